"""Launches Ascend C in a process of its own, which no fault of the kernel's can outlast.

src/runtime/python/launch.cpp reads what is written here.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jumar import programs
from jumar.arrays import as_numpy, is_array
from jumar.errors import BuildError, LaunchError
from jumar.installation import temporary_folder
from jumar.memory import HostArray, Loan
from jumar.results import Json, Result, announce, findings_of

# The kernel's file may be a whole program. Its `main` has the second name in the cores' passes.
PROGRAM = """{preamble}
#define main jumar_unused_main
#define jumar_host_main jumar_unused_main
{include}
#undef main
#undef jumar_host_main
#include "jumar/python/launch.h"
int main(int, char** words) {{ return jumar::python::serve<{name}>(words); }}
"""


@dataclass
class Undefined:
    """Device memory that starts undefined. If there is an array, it receives what the kernel leaves."""

    size: int
    array: Any = None


def undefined(array: Any) -> Undefined:
    """Marks a kernel's output, so that elements which it reads first, or never writes, are reported."""
    if not is_array(array):
        raise TypeError(f"expected a NumPy array or a torch tensor, not {type(array).__name__}")
    if not as_numpy(array).flags.writeable:
        raise ValueError("an output cannot be read-only")
    return Undefined(as_numpy(array).nbytes, array)


@dataclass
class Grid:
    blocks: int
    key: int = 0
    dynamic_ub_bytes: int = 0
    kernel_type: int | None = None


class Parameter(NamedTuple):
    kind: str
    size: int


class Arguments:
    """Writes arguments to a folder, and reads the arrays back from it."""

    def __init__(self, folder: Path, values: Sequence[Any]) -> None:
        self._folder = folder
        self._targets: dict[Path, NDArray[Any]] = {}
        self._copies: dict[object, int] = {}
        self.buffers: list[Json] = []
        lent = [value for value in values if isinstance(value, HostArray)]
        self._loan = Loan(lent)
        for number, region in enumerate(self._loan.regions):
            storage = np.frombuffer(region.host_memory(), np.uint8)
            written = any(array.writable for array in lent if self._loan.number_of(array) == number)
            self._add(storage.size, storage, storage if written else None)
        self.encoded = [self._encode(value) for value in values]

    def _encode(self, value: Any) -> Json:
        if isinstance(value, HostArray):
            number = self._loan.number_of(value)
            return {"buffer": number, "offset": value.pointer - self._loan.regions[number].begin}
        if isinstance(value, Undefined):
            target = None if value.array is None else as_numpy(value.array)
            return {"buffer": self._add(value.size, None, target), "offset": 0}
        if is_array(value):
            return {"buffer": self._add_copy(as_numpy(value)), "offset": 0}
        if isinstance(value, list):
            shapes = [list((item.array if isinstance(item, Undefined) else item).shape) for item in value]
            return {
                "list": [self._encode(item) | {"shape": s} for item, s in zip(value, shapes, strict=True)]
            }
        return {"value": list(struct.pack("P", 0) if value is None else value)}

    def _add_copy(self, array: NDArray[Any]) -> int:
        # An array that is passed twice is one allocation, as it is for an operation in place.
        identity = (array.ctypes.data, array.shape, array.strides, array.itemsize)
        if identity not in self._copies:
            self._copies[identity] = self._add(array.nbytes, array, array if array.flags.writeable else None)
        return self._copies[identity]

    def _add(self, size: int, source: NDArray[Any] | None, target: NDArray[Any] | None) -> int:
        number = len(self.buffers)
        given, taken = self._folder / f"{number}.in", self._folder / f"{number}.out"
        buffer: Json = {"bytes": size, "from": None, "to": None}
        if source is not None:
            given.write_bytes(source.tobytes())
            buffer["from"] = str(given)
        if target is not None:
            self._targets[taken] = target
            buffer["to"] = str(taken)
        self.buffers.append(buffer)
        return number

    def name(self, names: Sequence[str]) -> None:
        """Memory that is passed twice keeps its first name."""
        for name, argument in zip(names, self.encoded, strict=False):
            items = {f"{name}[{index}]": item for index, item in enumerate(argument.get("list", []))}
            for label, place in ({name: argument} | items).items():
                if "buffer" in place:
                    self.buffers[place["buffer"]].setdefault("name", label)

    def read_back(self) -> None:
        # Only what changed is written, and all is compared first, since arrays may share memory.
        after = ((array, file.read_bytes()) for file, array in self._targets.items())
        for array, contents in [pair for pair in after if pair[1] != pair[0].tobytes()]:
            array[...] = np.frombuffer(contents, array.dtype).reshape(array.shape)


class Launcher:
    """A built kernel. `preamble` comes before its file."""

    def __init__(self, path: Path, name: str, settings: programs.Settings, preamble: str = "") -> None:
        text = PROGRAM.format(preamble=preamble, include=programs.include_line(path), name=name)
        source = programs.generated_source(text, ".asc")
        built = programs.ask([source], [*settings.build_flags(), *settings.options], {})
        if built.reply is None:
            announce(Result(findings_of(built.report), {}, text=built.stderr))
            raise BuildError(built.stderr)
        self.name = name
        self.parameters = [Parameter(**one) for one in built.reply["parameters"]]
        self._flags = settings.run_flags()
        self._program = programs.own_copy(built.reply["program"], self)

    def launch(self, grid: Grid, values: Sequence[Any], names: Sequence[str] = ()) -> Result:
        """Findings call the values by `names`. A value is one of these.

        bytes: the argument itself, and None a null pointer
        HostArray: a pointer into a copy of the array's whole storage
        an array: a pointer to a dense copy of it
        Undefined: a pointer to fresh memory
        a list of the last two: a pointer to a list of tensors
        """
        with temporary_folder() as folder:
            arguments = Arguments(folder, values)
            arguments.name(names)
            request = {**vars(grid), "arguments": arguments.encoded, "buffers": arguments.buffers}
            answer = programs.ask([self._program], self._flags, request)
            if answer.reply and answer.reply["completed"]:
                arguments.read_back()

        profile: Json = next(iter(answer.report.get("kernels", [])), {})
        result = Result(findings_of(answer.report), profile, text=answer.stderr, stdout=answer.stdout)
        announce(result)
        # A process that dies after its reply has still lost the findings that it had yet to report.
        if answer.reply is None or answer.status > programs.ENDED_BY_SIGNAL:
            raise LaunchError(
                f"the process that ran `{self.name}` ended early:\n{answer.stdout}{answer.stderr}"
            )
        return result
