"""The eager style: a kernel takes arrays, describes them in its body, and returns what `T.empty` gave it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from jumar.tilelang.algebra import simplified
from jumar.tilelang.arguments import described_sizes
from jumar.tilelang.buffers import Buffer
from jumar.tilelang.dtypes import DataType
from jumar.tilelang.expressions import Symbol, as_expr, substituted
from jumar.tilelang.functions import Tensor, begin, finish, parameter_for, sizes_named
from jumar.tilelang.tracing import PrimFunc, current, tracing


class Open(Symbol):
    """What `T.const` gives: a size that the first array to be described with it fixes."""


def const(name: str, dtype: object = "int32") -> Any:
    return sizes_named(Open, name, dtype)


def empty(*shape: Any, dtype: object = None) -> Buffer:
    if isinstance(shape[0], Sequence):
        shape, dtype = shape[0], shape[1] if len(shape) > 1 else dtype  # type: ignore[assignment]
    buffer = Tensor(shape, dtype or "float32")
    buffer.location = current().location
    current().function.parameters.append(buffer)
    return buffer


def trace(
    python: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[PrimFunc, list[Any]]:
    """The kernel for these arguments, and those of them that it takes when it runs."""
    given = inspect.signature(python).bind(*arguments, **keywords)
    given.apply_defaults()
    function, execution = begin(python, {})
    names, values = execution.names, []
    fixed: dict[Symbol, int] = {}
    names.update(given.arguments)

    def declare(name: str, annotation: Any) -> None:
        parameter = parameter_for(name, annotation, current().location)
        if name not in given.arguments or parameter is None:
            return
        array = given.arguments[name]
        if isinstance(parameter, Buffer):
            sizes = (*parameter.shape, *(parameter.given_strides or ()))
            for size, number in described_sizes(parameter, array):
                if isinstance(size, Open):
                    fixed.setdefault(size, number)
            known = [simplified(substituted(as_expr(size), fixed)) for size in sizes]
            rank = len(parameter.shape)
            parameter.shape, parameter.given_strides = tuple(known[:rank]), tuple(known[rank:]) or None
            names.update(
                {key: fixed[one] for key, one in names.items() if isinstance(one, Open) and one in fixed}
            )
        names[name] = parameter
        function.parameters.append(parameter)
        values.append(array)

    execution.declare = declare
    with tracing(function):
        for name, annotation in python.__annotations__.items():
            if isinstance(annotation, Buffer | DataType):
                declare(name, annotation)
        result = execution.run()
        function.outputs = (
            list(result) if isinstance(result, tuple | list) else [result] * (result is not None)
        )
        return finish(function), values
