"""Tools for adding functions to Triton's language."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import triton
import triton.language as tl

Function = TypeVar("Function", bound=Callable[..., Any])


def builtin(function: Function) -> Function:
    """Marks a function that runs while a kernel is traced, with the tracer's `_semantic`."""
    marked: Function = tl.core.builtin(function)
    return marked


def jit(function: Function) -> Function:
    traced: Function = triton.jit(function)
    return traced


def constexpr_function(function: Function) -> Function:
    marked: Function = triton.constexpr_function(function)
    return marked


def plain(value: Any) -> Any:
    """The Python value of a compile-time constant."""
    return tl.core._unwrap_if_constexpr(value)


def tile_op(semantic: Any, symbol: str, operands: Sequence[Any], type_: Any) -> Any:
    """An operation of the tile IR that Triton has no word for. It travels as an external function."""
    handles = [operand.handle for operand in operands]
    return tl.tensor(
        semantic.builder.create_extern_elementwise(
            "jumar", "", symbol, handles, type_.to_ir(semantic.builder), True
        ),
        type_,
    )


def missing(name: str) -> Callable[..., Any]:
    """A function that is reported as unsupported, at the line of its call."""

    @builtin
    def call(*args: Any, _semantic: Any = None, **kwargs: Any) -> Any:
        return tile_op(
            _semantic,
            f"unsupported {name}",
            [],
            next((value.type for value in args if isinstance(value, tl.tensor)), tl.int32),
        )

    return call


def ignoring(function: Any, *keywords: str) -> Callable[..., Any]:
    """`function`, taking more keywords, whose effect Jumar's code always has."""

    @builtin
    def call(*args: Any, _semantic: Any = None, **kwargs: Any) -> Any:
        kept = {name: value for name, value in kwargs.items() if name not in keywords}
        return function(*args, **kept, _semantic=_semantic)

    return call


def in_float32(function: Any) -> Callable[..., Any]:
    """A function of Triton's standard library, rounding a 16-bit result once and not at each step."""

    @builtin
    def call(x: Any, *args: Any, _semantic: Any = None, _generator: Any = None, **kwargs: Any) -> Any:
        given = _semantic.to_tensor(x)
        if not given.dtype.is_floating() or given.dtype.primitive_bitwidth != 16:
            return _generator.call_JitFunction(function, [given, *args], kwargs)
        result = _generator.call_JitFunction(function, [_semantic.cast(given, tl.float32), *args], kwargs)
        return _semantic.cast(result, given.dtype)

    return call
