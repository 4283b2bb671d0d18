"""Seeded random Triton kernels agree with NumPy.

JUMAR_RANDOM_KERNELS sets how many, and JUMAR_RANDOM_SEED the first seed.
"""

import os
import runpy

import numpy as np
import numpy_language
import pytest
import triton
import triton.language as tl
from jumar import runtime
from random_kernels import RandomKernel

FIRST, COUNT = int(os.environ.get("JUMAR_RANDOM_SEED", 0)), int(os.environ.get("JUMAR_RANDOM_KERNELS", 12))

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def by_numpy(kernel):
    names = {"tl": numpy_language, "jit": lambda function=None, **options: function or (lambda inner: inner)}
    exec(kernel.source, names)
    arrays = [array.copy() for array in kernel.arrays.values()]
    scalars = [numpy_language.tile(value, np.int32) for value in kernel.scalars.values()]
    for numpy_language.program in range(kernel.programs):
        names["kernel"](*map(numpy_language.Pointer, arrays), *scalars)
    return arrays


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_a_random_kernel_agrees_with_numpy(seed, tmp_path, monkeypatch):
    kernel = RandomKernel(seed)
    expected = by_numpy(kernel)
    (source := tmp_path / "kernel.py").write_text(kernel.source)
    compiled = runpy.run_path(str(source), {"tl": tl, "jit": triton.jit})["kernel"]
    monkeypatch.setenv("JUMAR_OPTIONS", "--no-rewrites" if seed % 8 > 5 else "")
    with runtime.targeting(["dav-2201", "dav-3510"][seed % 2]):
        compiled[(kernel.programs,)](*kernel.arrays.values(), *kernel.scalars.values())
    for (name, result), wanted in zip(kernel.arrays.items(), expected, strict=True):
        if name.startswith("rounded"):
            np.testing.assert_allclose(result, wanted, 2e-6, 2e-11, err_msg=name)
        else:
            type_ = result.dtype if result.dtype.kind in "iu" else "f4"
            np.testing.assert_array_equal(result.astype(type_), wanted.astype(type_), err_msg=name)
