"""Compiles a traced kernel for the launch at hand, and runs it on the simulated device."""

import ctypes
import json
import math
import os
import platform
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jumar import device, installation, runtime
from jumar.errors import CompileError, JumarError, LaunchError
from jumar.memory import DeviceArray, HostArray, Loan, host_array
from jumar.tile import addresses, cache, exporting
from jumar.tile.traced import Grid, Traced

# After this many specialised variants, a kernel gets one that serves all sizes.
MOST_VARIANTS = 8

SCALARS: dict[str, Any] = {
    "i1": ctypes.c_bool,
    "i8": ctypes.c_int8,
    "i16": ctypes.c_int16,
    "i32": ctypes.c_int32,
    "i64": ctypes.c_int64,
    **dict.fromkeys(("f16", "bf16", "f32"), ctypes.c_float),
}


@dataclass(frozen=True)
class Facts:
    """What a launch lets the compiler assume. Arrays and integers are keyed by the parameter's position."""

    arrays: dict[int, int]
    integers: dict[int, int]
    grid: Grid | None

    def imply(self, assumed: "Facts") -> bool:
        return (
            self.arrays == assumed.arrays
            and assumed.integers.items() <= self.integers.items()
            and assumed.grid in (None, self.grid)
        )


@dataclass
class Variant:
    assumed: Facts
    source: Path
    launcher_name: str
    launcher: Any
    written: list[int]
    remarks: runtime.Json  # until its first real launch reports them


def fail(error: CompileError) -> CompileError:
    """Records the error as a finding too, so that it counts even if the script catches it."""
    if not runtime.Trial.active:
        runtime.add_finding(error.kind, "error", error.message, error.file, error.line, error.fix)
    return error


def kernel_text(traced: Traced, facts: Facts) -> str:
    parameters = [
        declaration
        + (f" array {facts.arrays[index]}" if index in facts.arrays else "")
        + (f" given {facts.integers[index]}" if index in facts.integers else "")
        for index, declaration in enumerate(traced.declarations)
    ]
    grid = f" given {list(facts.grid)}" if facts.grid else ""
    return f"kernel {traced.name}({', '.join(parameters)}){grid} at {traced.location} {{\n{traced.body}\n}}\n"


def python_versions() -> dict[str, str]:
    loaded = (sys.modules[name] for name in ("numpy", "torch", "triton") if name in sys.modules)
    return {"python": platform.python_version(), **{one.__name__: str(one.__version__) for one in loaded}}


def generate(traced: Traced, facts: Facts, chip: runtime.Chip) -> tuple[Path, runtime.Json]:
    """The Ascend C, and the compiler's description of it."""
    folder = installation.new_folder()
    text = folder / f"{traced.name}.tile"
    text.write_text(kernel_text(traced, facts))
    flags = ["--dump-ir"] if os.environ.get("JUMAR_DUMP_IR") else []
    flags += ["--arch", chip.file] if chip.file else []
    done = installation.run_command("compile", text, "-o", folder, "--soc", chip.soc, "--json", *flags)
    if not done.stdout:
        raise JumarError(
            f"the tile compiler failed on `{traced.name}` (status {done.returncode}): {done.stderr}"
        )
    os.write(2, done.stderr.encode())
    manifest = json.loads(done.stdout)
    for finding in manifest["report"]["findings"]:
        if finding["severity"] == "error":
            at = finding["locations"][0]
            raise fail(
                CompileError(
                    finding["kind"], finding["message"], at["file"], at["line"], finding.get("fix", "")
                )
            )
    manifest["report"]["made_by"].update(python_versions())
    return folder / manifest["source"], manifest


def compile_variant(traced: Traced, facts: Facts, chip: runtime.Chip) -> Variant:
    sources = []

    def build() -> tuple[Path, runtime.Json]:
        source, manifest = generate(traced, facts, chip)
        sources.append(source)
        return installation.build_library(source, chip.file or chip.arch, ["--cce-auto-sync=off"]), manifest

    shows_work = os.environ.get("JUMAR_DUMP_IR") or os.environ.get(exporting.FOLDER_VARIABLE)
    library, manifest = build() if shows_work else cache.cached(kernel_text(traced, facts), chip, build)
    manifest["report"]["made_by"].update(python_versions())
    return variant_in(installation.load(library), traced, facts, sources[0] if sources else library, manifest)


def variant_in(
    library: ctypes.CDLL, traced: Traced, facts: Facts, source: Path, manifest: runtime.Json
) -> Variant:
    launcher = library[manifest["launcher"]]
    launcher.restype = ctypes.c_char_p
    scalars = [DeviceArray if type_.startswith("*") else SCALARS[type_] for type_ in traced.types]
    launcher.argtypes = [ctypes.c_void_p, *3 * [ctypes.c_int32], *scalars]
    assumed = Facts(
        facts.arrays,
        {index: facts.integers[index] for index in manifest["fixed"]},
        facts.grid if manifest["grid_fixed"] else None,
    )
    return Variant(assumed, source, manifest["launcher"], launcher, manifest["written"], manifest["report"])


@dataclass
class TileKernel:
    traced: Traced
    specialisable: Sequence[bool]  # for each parameter
    variants: dict[runtime.Chip, list[Variant]] = field(default_factory=dict)

    def launch(
        self, grid: Grid, values: Sequence[Any], outputs: Sequence[int] = (), scratch: Sequence[int] = ()
    ) -> None:
        """The arrays at these positions were allocated for the launch, and so hold no values yet."""
        name = self.traced.name
        if min(grid) < 0 or math.prod(grid) >= 2**31:
            raise LaunchError(f"`{name}` cannot run on a grid of {grid}")
        if 0 in grid:
            return
        arrays = {
            index: self._array(index, values[index])
            for index, type_ in enumerate(self.traced.types)
            if type_.startswith("*")
        }
        for index in (*outputs, *scratch):
            arrays[index] = replace(arrays[index], is_defined=False)
        integers = {
            index: int(SCALARS[type_](values[index]).value)
            for index, type_ in enumerate(self.traced.types)
            if type_.startswith("i") and self.specialisable[index]
        }
        arguments = [arrays.get(index, value) for index, value in enumerate(values)]
        hidden = addresses.find(self.traced, arguments)
        # An address must not become a constant.
        integers = {} if self.traced.address_sources else integers
        loan = Loan(
            [*arrays.values(), *(address.target for address in hidden)], copies_all=runtime.Trial.active
        )
        variant = self._variant(
            Facts({index: loan.number_of(array) for index, array in arrays.items()}, integers, grid)
        )
        if not runtime.Trial.active and variant.remarks:
            runtime.add_to_report(variant.remarks)
            variant.remarks = {}
        # A pointer that is made from an integer may reach any array.
        written = (
            range(len(loan.regions))
            if hidden
            else [one for one in variant.written if one < len(loan.regions)]
        )
        if any(not array.writable and loan.number_of(array) in variant.written for array in arrays.values()):
            raise LaunchError(f"`{name}` writes to an array that is read-only")

        fetched = {*written, *(loan.number_of(arrays[index]) for index in outputs)}
        fetched -= {loan.number_of(arrays[index]) for index in scratch}

        with (
            device.work(),
            loan,
            addresses.exchanged(hidden, arguments, loan) as on_device,
            exporting.recording(
                self.traced, variant.source, variant.launcher_name, grid, arguments, loan, written
            ),
        ):
            failure = variant.launcher(None, *grid, *on_device)
            if failure is not None:
                raise LaunchError(f"`{name}`: {failure.decode()}; Jumar's report says why")
            if not runtime.Trial.active:
                loan.copy_back(name, sorted(fetched))

    def _array(self, index: int, value: Any) -> HostArray:
        if (array := host_array(value)) is None:
            raise TypeError(
                f"`{self.traced.name}` takes a torch tensor or a NumPy array as argument {index + 1}, "
                f"not {type(value).__name__}"
            )
        return array

    def _variant(self, facts: Facts) -> Variant:
        chip = runtime.chip()
        variants = self.variants.setdefault(chip, [])
        for variant in variants:
            if facts.imply(variant.assumed):
                return variant
        if len(variants) >= MOST_VARIANTS:
            facts = Facts(facts.arrays, {}, None)
        variants.append(compile_variant(self.traced, facts, chip))
        return variants[-1]
