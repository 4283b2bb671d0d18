"""`jumar.kernel`: launches a kernel of an Ascend C file from Python."""

import ctypes
import functools
import operator
import os
import re
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jumar import installation, runtime
from jumar.errors import JumarError
from jumar.memory import Loan, host_array

CALLER = """#include "{path}"
#include "jumar/python/call.h"
extern "C" const char* jumar_parameters() {{ return jumar::python::describe(&{name}); }}
extern "C" int jumar_call(uint32_t blocks, void** arguments) {{
  jumar::python::unpack(&{name}, arguments, [&](auto... values) {{
    {name}<<<blocks, nullptr, nullptr>>>(values...);
  }});
  return aclrtSynchronizeStream(nullptr);
}}
"""


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    fix: str
    count: int
    locations: list[runtime.Json]

    def __str__(self) -> str:
        place = "".join(f"{at['file']}:{at['line']}: " for at in self.locations[:1])
        return f"{place}{self.severity}[{self.kind}]: {self.message}"


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    profile: runtime.Json  # the launch's entry under `kernels` in the JSON report

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


def findings_of(report: runtime.Json) -> list[Finding]:
    return [
        Finding(
            one["kind"], one["severity"], one["message"], one.get("fix", ""), one["count"], one["locations"]
        )
        for one in report.get("findings", [])
    ]


# Each hears of every launch; the pytest plug-in is one.
listeners: list[Callable[[Result], None]] = []


def announce(result: Result) -> None:
    for listener in listeners:
        listener(result)


def pack(value: Any, kind: str, size: int) -> bytes:
    """The bytes of a scalar or a struct, for a parameter that include/jumar/python/call.h describes."""
    if kind in "iu":
        return operator.index(value).to_bytes(size, "little", signed=kind == "i")
    if kind == "f":
        return struct.pack({2: "e", 4: "f", 8: "d"}[size], value)
    packed = memoryview(value).tobytes()
    if len(packed) != size:
        raise ValueError(f"it has {len(packed)} bytes, and the parameter has {size}")
    return packed


class Kernel:
    """`kernel[blocks](*arguments)` launches it, and writes its arrays in place."""

    def __init__(self, path: Path, name: str, arch: str | None, flags: Sequence[str]) -> None:
        if not path.is_file():
            raise JumarError(f"{path}: no such file")
        if re.search(r'["\n]', str(path)) or not re.fullmatch(r"[\w:<>, -]+", name):
            raise JumarError(f"`{name}` in {path} cannot be named in C++")
        self.name = name
        with runtime.targeting(arch):
            self._chip = runtime.chip()
        caller = installation.new_folder() / "caller.asc"
        caller.write_text(CALLER.format(path=path.resolve(), name=name))
        self._library = installation.load(installation.build_library(caller, self._chip.arch, flags))
        self._library.jumar_parameters.restype = ctypes.c_char_p
        self._parameters = [
            (word[0], int(word[1:])) for word in self._library.jumar_parameters().decode().split()
        ]

    def __getitem__(self, blocks: int) -> Callable[..., Result]:
        if not 1 <= blocks < 2**32:
            raise ValueError(f"`{self.name}` cannot run on {blocks} blocks")
        return functools.partial(self._launch, blocks)

    def _argument(self, index: int, value: Any, loan: Loan) -> bytes:
        kind, size = self._parameters[index]
        try:
            if kind != "p":
                return pack(value, kind, size)
            array = host_array(value)
            if array is None and value is not None:
                raise TypeError("a pointer takes a NumPy array, a torch tensor or None")
            return struct.pack("P", (array and loan.on_device(array).pointer) or 0)
        except (TypeError, ValueError, OverflowError, struct.error) as error:
            raise TypeError(f"argument {index + 1} of `{self.name}`: {error}") from None

    def _launch(self, blocks: int, *values: Any) -> Result:
        if len(values) != len(self._parameters):
            raise TypeError(f"`{self.name}` takes {len(self._parameters)} arguments, not {len(values)}")
        with runtime.targeting(self._chip.soc):
            runtime.chip()
        pointers = [value for value, (kind, _) in zip(values, self._parameters, strict=True) if kind == "p"]
        arrays = [array for value in pointers if (array := host_array(value))]
        with Loan(arrays) as loan, runtime.profiling():
            packed = [self._argument(index, value, loan) for index, value in enumerate(values)]
            if self._library.jumar_call(blocks, (ctypes.c_char_p * len(packed))(*packed)) == 0:
                loan.copy_back({loan.number_of(array) for array in arrays if array.writable})
        report = runtime.take_report()
        result = Result(findings_of(report), report["kernels"][-1] if report["kernels"] else {})
        announce(result)
        return result


def kernel(
    path: str | os.PathLike[str],
    name: str,
    arch: str | None = None,
    *,
    defines: Mapping[str, object] | None = None,
    include: Sequence[str | os.PathLike[str]] = (),
    auto_sync: bool = True,
) -> Kernel:
    """Builds the kernel `name`, which may have template arguments, for an architecture or a chip."""
    flags = [f"-D{macro}={value}" for macro, value in (defines or {}).items()]
    flags += [f"-I{os.fspath(folder)}" for folder in include]
    return Kernel(Path(path), name, arch, [*flags, f"--cce-auto-sync={'on' if auto_sync else 'off'}"])
