"""The part of `T` that both dialects have."""

import builtins
import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jumar.tilelang import buffers, eager, expressions, functions, loops, statements, tracing
from jumar.tilelang.dtypes import BOOL, FLOAT32, DataType
from jumar.tilelang.expressions import Expr, Variable, as_expr, binary, operation

prim_func, macro, Ref = functions.prim_func, functions.macro, functions.Ref
Tensor = Buffer = functions.Tensor
StridedTensor = functions.StridedTensor
symbolic = dynamic = functions.symbolic
const, empty = eager.const, eager.empty
serial = Serial = vectorized = loops.serial
unroll = Unroll = loops.unroll
grid, Parallel, Pipelined, Persistent = loops.grid, loops.Parallel, loops.Pipelined, loops.Persistent
dtype = DataType
cast = expressions.cast
if_then_else = Select = expressions.select


class _Integer(int):
    """Programs read a folded constant's `value`."""

    value = property(int)


def _folding(name: str) -> Callable[..., Any]:
    """Python numbers give a Python number."""

    def function(*values: Any) -> Any:
        result = functools.reduce(functools.partial(binary, name), values)
        if builtins.any(isinstance(one, Expr) for one in values):
            return result
        number = expressions.static(result)
        return _Integer(number) if isinstance(number, int) else number

    return function


max = Max = _folding("max")
min = Min = _folding("min")
floordiv, floormod, truncdiv, truncmod = map(_folding, ("floordiv", "floormod", "div", "rem"))
bitwise_and, bitwise_or, bitwise_xor, shift_left, shift_right = map(
    _folding, ("and", "or", "xor", "shl", "shr")
)
abs = builtins.abs


def _logical(name: str) -> Callable[..., Expr]:
    return lambda *values: functools.reduce(
        functools.partial(binary, name), (cast(one, BOOL) for one in values)
    )


And = all = _logical("and")
Or = any = _logical("or")


def Not(value: Any) -> Expr:
    return ~cast(value, BOOL)


def _real(name: str) -> Callable[..., Expr]:
    def function(first: Any, *rest: Any) -> Expr:
        operands = expressions.matched(first, *rest) if rest else (as_expr(first),)
        type_ = operands[0].dtype if operands[0].dtype.is_float else FLOAT32
        return operation(name, type_, *(cast(operand, type_) for operand in operands))

    return function


exp, exp2, log, log2, log10, log1p = map(_real, ("exp", "exp2", "log", "log2", "log10", "log1p"))
sqrt, rsqrt, erf, sin, cos, tan, tanh = map(_real, ("sqrt", "rsqrt", "erf", "sin", "cos", "tan", "tanh"))


def _is_run_time_integer(value: Any) -> bool:
    return isinstance(expressions.static(value), Expr) and not value.dtype.is_float


def _rounding(name: str) -> Callable[[Any], Any]:
    return lambda value: value if _is_run_time_integer(value) else _real(name)(value)


floor, ceil, trunc, round, nearbyint = map(_rounding, ("floor", "ceil", "trunc", "round", "rint"))


def pow(base: Any, exponent: Any) -> Expr:
    """Of integers it is a product, which float32 could not hold. A negative power is truncated."""
    if not _is_run_time_integer(base) or as_expr(exponent).dtype.is_float:
        return _real("pow")(base, exponent)
    square, bits = expressions.matched(base, exponent)
    power: Expr = Select((bits < 0) & (abs(square) != 1), 0, cast(1, square.dtype))
    for bit in range(bits.dtype.bits):
        power, square = Select(bits >> bit & 1, power * square, power), square * square
    return power


def sigmoid(value: Any) -> Any:
    return 1 / (1 + exp(-value))


def ceildiv(value: Any, unit: Any) -> Any:
    return (value + unit - 1) // unit


def clamp(value: Any, lowest: Any, highest: Any) -> Any:
    return min(max(value, lowest), highest)


def Cast(dtype: object, value: Any) -> Expr:
    return cast(value, dtype)


def reinterpret(first: Any, second: Any) -> Expr:
    """Takes a type and a value, in either order."""
    wanted, value = (first, second) if isinstance(first, str) else (second, first)
    type_, given = DataType(wanted), as_expr(value)
    if type_.bits != given.dtype.bits:
        raise TypeError(f"{given.dtype} cannot be reinterpreted as {type_}, which has another width")
    return operation("bitcast", type_, given)


def infinity(dtype: object) -> Expr:
    return cast(math.inf, dtype)


def max_value(dtype: object) -> Expr:
    return cast(DataType(dtype).largest, dtype)


def min_value(dtype: object) -> Expr:
    return -max_value(dtype) if DataType(dtype).is_float else max_value(dtype) + 1


def alloc_var(dtype: object, init: Any = None, scope: str = "") -> Variable:
    variable = Variable(DataType(dtype))
    tracing.add(statements.Allocate(variable))
    tracing.store(variable, 0 if init is None or isinstance(init, str) else init)
    return variable


def alloc_local(shape: Any, dtype: object) -> buffers.Buffer:
    return tracing.allocate(shape, dtype, "scalar")


def view(
    source: buffers.Buffer, shape: Any = None, dtype: object = None, strides: Any = None
) -> buffers.Buffer:
    """The same storage, with another shape or type."""
    if source.given_strides is not None and strides is None:
        raise ValueError(f"`{source}` has strides of its own, so a view of it needs `strides`")
    made = tracing.allocate(
        source.shape if shape is None else shape, dtype or source.dtype, source.space, source
    )
    if strides is not None:
        made.given_strides = buffers.shape_of(strides)
        if source.space != "gm" or len(made.strides) != len(made.shape):
            raise ValueError("only a view of global memory takes strides, and one for each axis")
    have, need = (buffers.count_of([*one.shape, one.dtype.bits]) for one in (source, made))
    if isinstance(have, int) and isinstance(need, int) and need > have:
        message = f"this view has {need // 8} bytes, and `{source}` has {have // 8}"
        raise tracing.error("out-of-bounds", message, "give the view a shape that fits")
    return made


def copy(
    src: Any, dst: Any, *, transpose: bool = False, pad_value: Any = None, flags: str = ""
) -> statements.Call:
    """A side that is one element is an origin, and takes the other's extents."""
    source, target = buffers.paired_regions(src, dst, transpose)
    padding = [] if pad_value is None else [cast(pad_value, target.dtype)]
    return tracing.call(
        "copy", target, source, *padding, text=f"{'transpose' * bool(transpose)} {flags}".strip()
    )


def reshape(source: buffers.Buffer, shape: Any) -> buffers.Buffer:
    return view(source, shape)


@contextlib.contextmanager
def If(condition: Any) -> Iterator[None]:
    with tracing.inside(tracing.add(statements.Branch(cast(condition, BOOL)))):
        yield


def _arm(which: int) -> contextlib.AbstractContextManager[None]:
    enclosing = tracing.current().enclosing
    if not enclosing or not isinstance(enclosing[-1], statements.Branch):
        raise ValueError("T.Then and T.Else belong directly inside T.If")
    return tracing.inside(enclosing[-1], enclosing[-1].bodies[which])


Then, Else = functools.partial(_arm, 0), functools.partial(_arm, 1)


def loop_break() -> None:
    if not builtins.any(
        isinstance(one, statements.Loop | statements.While) for one in tracing.current().enclosing
    ):
        raise ValueError("T.loop_break belongs inside a loop")
    tracing.add(statements.Exit("break"))


def device_assert(condition: Any, msg: str = "", no_stack_info: bool = False) -> None:
    tracing.call("assert", cast(condition, BOOL), text=msg)


def func_attr(attributes: Mapping[str, Any]) -> None:
    tracing.current().function.attributes.update(attributes)
