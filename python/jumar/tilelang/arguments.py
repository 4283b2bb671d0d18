"""Checks a launch's arguments against the kernel's parameters, and finds the sizes that it left open."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from jumar.tilelang.algebra import Size
from jumar.tilelang.buffers import Buffer, dense_strides
from jumar.tilelang.dtypes import DataType
from jumar.tilelang.expressions import Symbol, as_expr, nodes, static, substituted
from jumar.tilelang.tracing import PrimFunc, error


def strides_of(array: Any) -> tuple[int, ...]:
    """In elements, of a torch tensor or a NumPy array."""
    if hasattr(array, "stride"):
        return tuple(array.stride())
    return tuple(stride // array.itemsize for stride in array.strides)


def described_sizes(buffer: Buffer, array: Any) -> list[tuple[Size, int]]:
    """Each extent and stride that the buffer spells out, with the array's."""
    if not hasattr(array, "shape") or not hasattr(array, "dtype"):
        raise TypeError(f"`{buffer}` takes a torch tensor or a NumPy array, not {type(array).__name__}")
    sizes = zip(
        (*buffer.shape, *(buffer.given_strides or ())), (*array.shape, *strides_of(array)), strict=False
    )
    return list(sizes) if len(array.shape) == len(buffer.shape) else []


def open_sizes(function: PrimFunc) -> list[Symbol]:
    """The symbols in its arrays' shapes and strides that are not parameters themselves."""
    arrays = [parameter for parameter in function.parameters if isinstance(parameter, Buffer)]
    sizes = (as_expr(size) for array in arrays for size in (*array.shape, *array.strides))
    found = {node: None for size in sizes for node in nodes(size) if isinstance(node, Symbol)}
    return [symbol for symbol in found if symbol not in set(function.parameters)]


def new_array(shape: Sequence[int], dtype: DataType, place: Any) -> Any:
    """On a device of torch's, or with none in NumPy."""
    if place is not None:
        import torch

        return torch.empty(tuple(shape), dtype=getattr(torch, dtype), device=place)
    import ml_dtypes
    import numpy

    return numpy.zeros(shape, getattr(ml_dtypes, dtype, dtype))


class Binding:
    def __init__(self, function: PrimFunc, given: dict[Buffer | Symbol, Any]) -> None:
        self.function = function
        self.values = dict(given)
        arrays = {buffer: array for buffer, array in given.items() if isinstance(buffer, Buffer)}
        for symbol in (parameter for parameter in given if isinstance(parameter, Symbol)):
            self.values[symbol] = (float if symbol.dtype.is_float else operator.index)(given[symbol])
        for buffer, array in arrays.items():
            for size, number in described_sizes(buffer, array):
                if isinstance(size, Symbol):
                    self.values.setdefault(size, number)
        for buffer, array in arrays.items():
            self._check(buffer, array)

    def number(self, size: Size) -> int:
        known = {symbol: value for symbol, value in self.values.items() if isinstance(symbol, Symbol)}
        value = static(substituted(as_expr(size), known))
        if not isinstance(value, int):
            message = f"no argument of `{self.function.name}` gives the size `{value}`"
            fix = "use it as a whole extent of an input, or pass it as a scalar"
            raise error("bad-parameter", message, fix, self.function.location)
        return value

    def value_of(self, parameter: Buffer | Symbol) -> Any:
        is_open = isinstance(parameter, Symbol) and parameter not in self.values
        return self.number(as_expr(parameter)) if is_open else self.values[parameter]

    def _check(self, buffer: Buffer, array: Any) -> None:
        name, at = f"`{buffer}` of `{self.function.name}`", buffer.location
        if (dtype := str(array.dtype).removeprefix("torch.")) != buffer.dtype:
            raise error("bad-parameter", f"{name} is {buffer.dtype}, and is given {dtype}", "convert it", at)
        shape, given = [*map(self.number, buffer.shape)], list(array.shape)
        # Dense arrays of one size differ only in how they are indexed.
        differs = buffer.given_strides or len(shape) == len(given) or math.prod(shape) != math.prod(given)
        if shape != given and differs and self.function.dialect and self.function.dialect.checks_shapes:
            fix = "pass an array of that shape, or make the size T.dynamic"
            raise error("bad-parameter", f"{name} has the shape {shape}, and is given {given}", fix, at)
        if 0 not in given:
            self._check_strides(buffer, name, given, strides_of(array))

    def _check_strides(self, buffer: Buffer, name: str, shape: list[int], strides: tuple[int, ...]) -> None:
        long = [axis for axis, size in enumerate(shape) if size > 1]
        if sum(strides[axis] == 1 for axis in long) > 1:
            message = f"{name} has no clear major axis: with the strides {list(strides)}, its rows overlap"
            raise error("layout", message, "pass `.contiguous()` of it", buffer.location)
        expected = [*map(self.number, buffer.given_strides or dense_strides(shape))]
        if any(strides[axis] != expected[axis] for axis in long):
            message = (
                f"{name} is read with the strides {expected}, and is given an array with {list(strides)}"
            )
            fix = "pass `.contiguous()` of it, or describe its layout with T.StridedTensor"
            raise error("layout", message, fix, buffer.location)

    def allocate(self, buffers: Sequence[Buffer], place: Any) -> None:
        for buffer in buffers:
            self.values[buffer] = array = new_array([*map(self.number, buffer.shape)], buffer.dtype, place)
            self._check(buffer, array)
