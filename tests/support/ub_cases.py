"""Pairs the cases of a program that uses ub_cases.h with their inputs and NumPy references."""

import numpy as np
from running import run_program

SLOTS, SLOT_BYTES = 8, 8192
EVERY_ARCH = ("dav-2002", "dav-2201", "dav-3510")
NEWER = EVERY_ARCH[1:]
LATEST = EVERY_ARCH[2:]


class Cases:
    """A case fills the first slots from its inputs, and returns what the next slots must start with."""

    def __init__(self, program):
        self.program = program
        self.cases = {}
        self.images = {}

    def case(self, *inputs, archs=EVERY_ARCH, tolerance=0):
        def add(reference):
            self.cases[reference.__name__] = (inputs, reference, archs, tolerance)

        return add

    def pairs(self):
        return [(arch, name) for arch in EVERY_ARCH for name, case in self.cases.items() if arch in case[2]]

    def run(self, arch, folder):
        names = [name for at, name in self.pairs() if at == arch]
        for name in names:
            image = np.zeros((SLOTS, SLOT_BYTES), np.uint8)
            for row, values in zip(image, self.cases[name][0], strict=False):
                row[: values.nbytes] = np.frombuffer(values.tobytes(), np.uint8)
            image.tofile(folder / f"{name}.bin")
        run_program(self.program, folder, arch=arch, args=names).assert_clean()
        return {name: np.fromfile(folder / f"{name}.bin", np.uint8).reshape(SLOTS, -1) for name in names}

    def check(self, arch, name, folders):
        if arch not in self.images:
            self.images[arch] = self.run(arch, folders.mktemp(arch))
        inputs, reference, _, tolerance = self.cases[name]
        expected = reference(*inputs)
        for index, want in enumerate(expected if isinstance(expected, tuple) else (expected,)):
            got = (
                self.images[arch][name][len(inputs) + index].view(want.dtype)[: want.size].reshape(want.shape)
            )
            if tolerance:
                np.testing.assert_allclose(
                    got.astype(float), want.astype(float), rtol=tolerance, atol=tolerance
                )
            else:
                np.testing.assert_array_equal(got, want)


def run_on_zeros(program, folder, *names, arch="dav-2201"):
    for name in names:
        (folder / f"{name}.bin").write_bytes(bytes(SLOTS * SLOT_BYTES))
    return run_program(program, folder, arch=arch, args=names)


def normal(*shape, dtype=np.float32, seed=0, scale=1):
    return (np.random.default_rng(seed).standard_normal(shape) * scale).astype(dtype)


def integers(low, high, *shape, dtype=np.int32, seed=0):
    return np.random.default_rng(seed).integers(low, high, shape).astype(dtype)
