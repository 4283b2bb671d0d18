"""T.prim_func and T.macro, and the annotations of their parameters."""

import ast
import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from jumar.tile.writer import Location
from jumar.tilelang.buffers import Buffer, shape_of
from jumar.tilelang.dtypes import INT32, DataType
from jumar.tilelang.execution import Execution, located
from jumar.tilelang.expressions import Symbol, Variable
from jumar.tilelang.options import ignore_hints
from jumar.tilelang.tracing import Mutable, PrimFunc, error, kept, tracing


class TensorType:
    """`T.Tensor(shape, dtype)` or `T.Tensor[shape, dtype]`: an array that is dense, unless it has strides."""

    def __call__(self, shape: Any, dtype: object = "float32", strides: Any = None, **hints: Any) -> Buffer:
        ignore_hints("Tensor", hints)
        buffer = Buffer(shape_of(shape), DataType(dtype), given_strides=strides and shape_of(strides))
        if len(buffer.strides) != len(buffer.shape):
            raise ValueError(f"a tensor of {len(buffer.shape)} axes is given {len(buffer.strides)} strides")
        return buffer

    def __getitem__(self, key: tuple[Any, ...]) -> Buffer:
        return self(*key)


Tensor = TensorType()


def StridedTensor(shape: Any, strides: Any, dtype: object = "float32") -> Buffer:
    return Tensor(shape, dtype, strides)


def sizes_named(kind: type[Symbol], names: str, dtype: object) -> Any:
    """Several names give a tuple."""
    symbols = tuple(kind(name, DataType(dtype), low=0) for name in names.replace(",", " ").split())
    return symbols[0] if len(symbols) == 1 else symbols


def symbolic(name: str, dtype: object = INT32) -> Any:
    """A size or a stride that each launch takes from its arrays."""
    return sizes_named(Symbol, name, dtype)


class Ref:
    """Annotates a macro's parameter that stands for its caller's variable."""


def parameter_for(name: str, annotation: Any, location: Location) -> Buffer | Symbol | None:
    if isinstance(annotation, Buffer):
        return replace(annotation, name=name, location=location, notes={})
    if isinstance(annotation, str) or annotation in (int, float, bool):
        return Symbol(name, DataType(annotation))
    return None


def finish(function: PrimFunc) -> PrimFunc:
    if function.dialect is None:
        raise error(
            "bad-parameter", f"`{function.name}` has no T.Kernel", "put its work in `with T.Kernel(...)`"
        )
    return function


def begin(python: Callable[..., Any], names: dict[str, Any]) -> tuple[PrimFunc, Execution]:
    execution = Execution(python, names)
    return PrimFunc(python.__name__, Location(execution.file, execution.definition.lineno)), execution


def prim_func(python: Callable[..., Any] | None = None, **hints: Any) -> Any:
    """Traces the function now. A parameter whose annotation is a value, such as None, is that value."""
    if python is None:
        return prim_func
    # Annotations that are not evaluated can name locals that the function itself does not capture.
    function, execution = begin(python, dict(sys._getframe(1).f_locals))
    with tracing(function):
        bound = {}
        for argument in execution.definition.args.args:
            with located(location := Location(execution.file, argument.lineno)):
                if argument.annotation is None:
                    raise TypeError(f"the parameter `{argument.arg}` needs an annotation, such as T.Tensor")
                annotation = execution.value(argument.annotation)
                parameter = parameter_for(argument.arg, annotation, location)
            bound[argument.arg] = annotation if parameter is None else parameter
            function.parameters += [] if parameter is None else [parameter]
        execution.names.update(bound)
        execution.run()
        return finish(function)


def macro(python: Callable[..., Any] | None = None, **hints: Any) -> Any:
    """Each call traces the function in place."""
    if python is None:
        return macro

    @functools.wraps(python)
    def expand(*arguments: Any, **keywords: Any) -> Any:
        given = inspect.signature(python).bind(*arguments, **keywords)
        given.apply_defaults()
        execution = Execution(python, {}, is_macro=True)
        references = {
            parameter.arg
            for parameter in execution.definition.args.args
            if isinstance(parameter.annotation, ast.Attribute) and parameter.annotation.attr == Ref.__name__
        }
        for name, value in given.arguments.items():
            is_reference = name in references and isinstance(value, Variable | Mutable)
            execution.names[name] = value if is_reference else kept(value, name)
        return execution.run()

    return expand
