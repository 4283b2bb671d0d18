"""`jumar.kernel`: launches a kernel of an Ascend C file from Python."""

import functools
import operator
import re
import struct
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, SupportsIndex

import numpy as np

from jumar import runtime
from jumar.argument_checks import findings_on
from jumar.arrays import is_array, numpy_type, strides_in_bytes
from jumar.errors import JumarError
from jumar.launches import Launcher, Parameter, Undefined, View
from jumar.memory import HostArray, host_array
from jumar.programs import PathLike, Settings
from jumar.results import Result

MOST_STRIDES = 4  # of an isa::Region


def view_of(value: Any, array: HostArray) -> View:
    # Of a wrapper only the start is known.
    if not is_array(value):
        return View(array, array.end - array.pointer, [])
    if value.nbytes == 0:
        return View(array, 0, [])
    run = value.itemsize
    strides: list[tuple[int, int]] = []
    for count, step in sorted(
        zip(value.shape, strides_in_bytes(value), strict=True), key=lambda axis: abs(axis[1])
    ):
        if step == run and not strides:
            run *= count
        elif count > 1 and step != 0:
            strides.append((count, step))
    # The innermost gaps beyond those count as a part of the view.
    while len(strides) > MOST_STRIDES and strides[0][1] > 0:
        count, step = strides.pop(0)
        run += (count - 1) * step
    return (
        View(array, run, strides)
        if len(strides) <= MOST_STRIDES
        else View(array, array.end - array.pointer, [])
    )


def argument_for(parameter: Parameter, value: Any) -> Any:
    kind, size, _ = parameter
    if kind == "pointer":
        if value is None or isinstance(value, Undefined):
            return value
        if array := host_array(value):
            return view_of(value, array)
        raise TypeError("a pointer takes a NumPy array, a torch tensor or None")
    if kind in ("signed", "unsigned"):
        return operator.index(value).to_bytes(size, "little", signed=kind == "signed")
    if kind == "float":
        return struct.pack({2: "e", 4: "f", 8: "d"}[size], value)
    if kind == "bfloat16" and not isinstance(value, bytes):
        return np.array(float(value), numpy_type("bfloat16")).tobytes()
    packed = memoryview(value).tobytes()
    if len(packed) != size:
        raise ValueError(f"it has {len(packed)} bytes, and the parameter has {size}")
    return packed


class Kernel:
    """`kernel[blocks](*arguments)` launches it, and writes its arrays in place."""

    def __init__(self, path: Path, name: str, settings: Settings) -> None:
        if not path.is_file():
            raise JumarError(f"{path}: no such file")
        if not re.fullmatch(r"[\w:<>, -]+", name):
            raise JumarError(f"`{name}` cannot be a kernel's name")
        self.name = name
        self._launcher = Launcher(path.resolve(), name, settings)

    def __call__(self, *values: Any, **named: Any) -> NoReturn:
        raise TypeError(f"give `{self.name}` a number of blocks first, as in kernel[8](...)")

    def __getitem__(self, blocks: int) -> Callable[..., Result]:
        if not isinstance(blocks, SupportsIndex):
            raise TypeError(f"`{self.name}` runs on a whole number of blocks, not on {blocks!r}")
        if not 1 <= blocks < 2**32:
            raise ValueError(f"`{self.name}` cannot run on {blocks} blocks")
        return functools.partial(self._launch, operator.index(blocks))

    def _argument(self, index: int, value: Any) -> Any:
        try:
            return argument_for(self._launcher.parameters[index], value)
        except (TypeError, ValueError, OverflowError, struct.error) as error:
            raise TypeError(f"argument {index + 1} of `{self.name}`: {error}") from None

    def _launch(self, blocks: int, *values: Any) -> Result:
        count = len(self._launcher.parameters)
        if len(values) != count:
            raise TypeError(f"`{self.name}` takes {count} arguments, not {len(values)}")
        arguments = [self._argument(*item) for item in enumerate(values)]
        result = self._launcher.launch(
            blocks, arguments, findings=findings_on(self.name, self._launcher.parameters, values)
        )
        sys.stdout.write(result.stdout)
        return result


def kernel(
    path: PathLike,
    name: str,
    arch: str | None = None,
    *,
    defines: Mapping[str, object] | None = None,
    include: Sequence[PathLike] = (),
    auto_sync: bool = True,
    options: Sequence[str] = (),
) -> Kernel:
    """Builds the kernel `name`, which may have template arguments, for an architecture or a chip.

    `options` are further options of `jumar run`.
    """
    options = [*([] if auto_sync else ["--cce-auto-sync=off"]), *options]
    settings = Settings(arch or runtime.target.get(), None, include, defines or {}, options, profile=True)
    return Kernel(Path(path), name, settings)
