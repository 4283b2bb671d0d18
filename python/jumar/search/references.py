"""The function that gives an operator's right results: the project's golden, or the user's own."""

import inspect
import runpy
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jumar.arrays import as_numpy, is_torch
from jumar.errors import JumarError
from jumar.operators.operator import Operator
from jumar.operators.project import snake_case
from jumar.search.inputs import Input, Tensors

Function = Callable[..., Any]
Arrays = dict[str, list[NDArray[Any]]]  # by parameter


def last_line_of(error: BaseException) -> str:
    return traceback.format_exception_only(error)[-1].strip().partition("\n")[0]


def names_in(file: Path) -> dict[str, Any]:
    sys.path.insert(0, str(file.parent))
    try:
        return runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        raise JumarError(f"{file} cannot be loaded: {last_line_of(error)}") from None


def users_function(target: str) -> Function:
    file, _, name = target.rpartition(":")
    if not file.endswith(".py"):
        raise JumarError(f"--reference takes FILE.py:FUNCTION, not `{target}`")
    function: Function | None = names_in(Path(file)).get(name)
    if not callable(function):
        raise JumarError(f"{file} has no function `{name}`")
    return function


def golden_function(operator: Operator) -> Function | None:
    file = operator.project.folder / "tests/assets/golden.py"
    if not file.is_file():
        return None
    names = names_in(file)
    listed = names.get("__golden__", {}).get("kernel", {})
    name = listed.get(snake_case(operator.prototype.name)) or next(iter(listed.values()), None)
    function: Function | None = names.get(name) if isinstance(name, str) else name
    if not callable(function):
        raise JumarError(f"{file} names no function under __golden__['kernel']")
    return function


def expected_of(
    function: Function, operator: Operator, call: Input, arrays: Arrays, outputs: Tensors
) -> list[NDArray[Any] | None]:
    """Takes the inputs in order and the attributes by name. It returns the outputs in order."""
    prototype = operator.prototype
    positional = [
        [array.copy() for array in arrays[one.name]] if one.name in arrays else [None]
        for one in prototype.inputs
    ]
    named = {one["name"]: call.attributes.get(one["name"], one["default"]) for one in prototype.attributes}
    named["short_soc_version"] = operator.chip.family.capitalize()
    for side, parameters, tensors in (
        ("input", prototype.inputs, call.tensors),
        ("output", prototype.outputs, outputs),
    ):
        specs = [spec for one in parameters for spec in tensors.get(one.name, [None])]
        named[f"{side}_dtypes"] = [spec and spec.dtype.name for spec in specs]
        named[f"{side}_shapes"] = named[f"{side}_ori_shapes"] = [spec and spec.shape for spec in specs]
        named[f"{side}_formats"] = named[f"{side}_ori_formats"] = [spec and spec.format for spec in specs]
    taken = inspect.signature(function).parameters
    if all(one.kind != one.VAR_KEYWORD for one in taken.values()):
        named = {name: value for name, value in named.items() if name in taken}
    values = [
        given if one.is_list else given[0] for one, given in zip(prototype.inputs, positional, strict=True)
    ]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return flattened(function(*values, **named))


def flattened(result: Any) -> list[NDArray[Any] | None]:
    if isinstance(result, list | tuple):
        return [array for item in result for array in flattened(item)]
    return [None if result is None else as_numpy(result) if is_torch(result) else np.asarray(result)]
