"""What a kernel cannot know of an array, since it gets only its address: its type and its strides."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from jumar.arrays import is_array, is_torch, strides_in_bytes, type_name
from jumar.launches import Parameter, Undefined
from jumar.results import Json

# Signs are left out, since the bits are the same. NumPy has no bfloat16, so words may stand for one.
TYPES = {
    "float": ["float32", "complex64"],
    "half": ["float16", "uint16", "int16"],
    "bfloat16_t": ["bfloat16", "uint16", "int16"],
    **{f"{sign}int{bits}_t": [f"int{bits}", f"uint{bits}"] for sign in ("", "u") for bits in (16, 32, 64)},
}
RAW_BYTES = "uint8", "int8"


def type_faults(parameter: Parameter, array: Any) -> Iterator[Json]:
    name = type_name(array)
    if name in RAW_BYTES or name.startswith("void"):
        return
    if name not in (expected := TYPES.get(parameter.element, [name])):
        message = f"is an array of {name}, and the kernel takes a pointer to `{parameter.element}`"
        yield {
            "kind": "bad-parameter",
            "severity": "error",
            "message": message,
            "fix": f"convert it to {expected[0]}",
        }
    elif name == "float64":
        message = "is an array of float64, which the chip cannot compute on"
        yield {
            "kind": "bad-parameter",
            "severity": "warning",
            "message": message,
            "fix": "convert it to float32",
        }


def numbers_in(values: Sequence[Any]) -> set[int]:
    """What the launch may tell the kernel: integers, and the words of structs and of small tables."""
    numbers = {int(value) for value in values if isinstance(value, int | np.integer)}
    for value in values:
        if is_array(value):
            if "int" not in type_name(value) or value.nbytes > 4096 or (is_torch(value) and not value.is_cpu):
                continue
            packed = np.asarray(value).tobytes()
        elif isinstance(value, int | float | Undefined | None):
            continue
        else:
            packed = memoryview(value).tobytes()
        for word in np.int16, np.int32, np.int64:
            numbers.update(np.frombuffer(packed, word, len(packed) // word().itemsize).tolist())
    return numbers


def steps_not_dense(array: Any, order: Sequence[int]) -> list[int]:
    """The steps that differ from those of a dense array whose axes have this order, outermost first."""
    steps, dense, others = strides_in_bytes(array), array.itemsize, []
    for axis in reversed(order):
        if array.shape[axis] > 1 and steps[axis] != dense:
            others.append(steps[axis])
        dense *= array.shape[axis]
    return others if dense else []


def stride_faults(array: Any, values: Sequence[Any]) -> Iterator[Json]:
    axes, steps = range(array.ndim), strides_in_bytes(array)
    if not (unknown := steps_not_dense(array, axes)):
        return
    # Work on single elements is right in any dense layout that all the arrays share.
    layouts = {
        (tuple(one.shape), tuple(step // one.itemsize for step in strides_in_bytes(one)))
        for one in values
        if is_array(one)
    }
    if len(layouts) == 1 and not steps_not_dense(array, sorted(axes, key=lambda axis: -steps[axis])):
        return
    told = {1, *numbers_in(values)}
    if all(step in told or step // array.itemsize in told for step in unknown):
        return
    strides = [step // array.itemsize for step in steps]
    message = f"has the strides {strides}, but the kernel gets only its address, and no argument gives them"
    yield {"kind": "layout", "severity": "warning", "message": message, "fix": "pass a contiguous copy of it"}


def findings_on(kernel: str, parameters: Sequence[Parameter], values: Sequence[Any]) -> Json:
    """For the worker's request."""
    findings = []
    for index, (parameter, value) in enumerate(zip(parameters, values, strict=True)):
        array = value.array if isinstance(value, Undefined) else value
        if parameter.kind == "pointer" and is_array(array):
            faults = [
                *type_faults(parameter, array),
                *(stride_faults(array, values) if array is value else ()),
            ]
            findings += [
                one | {"message": f"argument {index + 1} of `{kernel}` {one['message']}"} for one in faults
            ]
    if not findings:
        return {"findings": []}
    frame = sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).is_relative_to(Path(__file__).parent):
        frame = frame.f_back
    return {
        "findings": findings,
        "file": str(Path(frame.f_code.co_filename).absolute()),
        "line": frame.f_lineno,
    }
