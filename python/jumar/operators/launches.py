"""One launch. src/runtime/operator/file_launch.cpp reads what is written here."""

import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jumar.errors import LaunchError
from jumar.kernels import Result, announce, findings_of
from jumar.operators import programs
from jumar.operators.arrays import as_numpy, is_array

PROGRAM = """{preamble}
{include}
#include "jumar/operator/file_launch.h"
int main(int, char** argv) {{ return jumar::operators::launch_from_file<{name}>(argv[1]); }}
"""


@dataclass(frozen=True)
class OperatorResult(Result):
    outputs: dict[str, Any] = field(repr=False)
    text: str = field(repr=False)  # the report as a terminal would show it
    stdout: str = field(repr=False)


@dataclass
class Undefined:
    """Device memory that starts undefined. If there is an array, it receives what the kernel leaves."""

    size: int
    array: Any = None


@dataclass
class Grid:
    blocks: int
    key: int = 0
    dynamic_ub_bytes: int = 0
    kernel_type: int | None = None


class Arguments:
    """Writes arguments to a folder, and reads the arrays back from it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.buffers: list[dict[str, Any]] = []
        self.results: list[tuple[NDArray[Any], Path]] = []
        self.places: dict[object, int] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, Undefined):
            return {"buffer": self.add(value.size, None if value.array is None else as_numpy(value.array))}
        if is_array(value):
            return {"buffer": self.add_array(as_numpy(value))}
        if isinstance(value, list):
            return {"list": [self.encode(item) | {"shape": shape_of(item)} for item in value]}
        return None if value is None else {"bytes": list(value)}

    def add_array(self, array: NDArray[Any]) -> int:
        # An array that is passed twice is one allocation, as it is for an operation in place.
        identity = (array.__array_interface__["data"][0], array.shape, array.strides)
        if identity not in self.places:
            source = self.folder / f"{len(self.buffers)}.in"
            source.write_bytes(array.tobytes())
            self.places[identity] = self.add(array.nbytes, array if array.flags.writeable else None, source)
        return self.places[identity]

    def add(self, size: int, target: NDArray[Any] | None, source: Path | None = None) -> int:
        file = None
        if target is not None:
            file = self.folder / f"{len(self.buffers)}.out"
            self.results.append((target, file))
        self.buffers.append({"bytes": size, "from": source and str(source), "to": file and str(file)})
        return len(self.buffers) - 1

    def read_back(self) -> None:
        # Only what changed is written, and all is compared first, since arrays may share memory.
        after = [(array, file.read_bytes()) for array, file in self.results if file.exists()]
        for array, contents in [
            (array, contents) for array, contents in after if contents != array.tobytes()
        ]:
            array[...] = np.frombuffer(contents, array.dtype).reshape(array.shape)


def shape_of(item: Any) -> list[int]:
    return list((item.array if isinstance(item, Undefined) else item).shape)


def launch(
    path: Path, name: str, grid: Grid, values: list[Any], settings: programs.Settings, preamble: str
) -> OperatorResult:
    """A value is an array, Undefined, a list of either, bytes, or None."""
    text = PROGRAM.format(preamble=preamble, include=programs.include_line(path), name=name)
    sources = [programs.generated_source(text, ".asc")]
    with tempfile.TemporaryDirectory(prefix="jumar-") as temporary:
        folder = Path(temporary)
        arguments = Arguments(folder)
        request = {
            **vars(grid),
            "arguments": list(map(arguments.encode, values)),
            "buffers": arguments.buffers,
        }
        (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
        flags = [*settings.build_flags(), *settings.options]
        ran = programs.run(
            "profile" if settings.profile else "run", sources, flags, folder, folder / "request.json"
        )
        arguments.read_back()

    launched = ran.report.get("kernels", [])
    result = OperatorResult(
        findings_of(ran.report), launched[0] if launched else {}, {}, ran.stderr, ran.stdout
    )
    if not launched and not result.errors:
        raise LaunchError(f"`{name}` was not launched:\n{ran.stderr}")
    announce(result)
    return result
