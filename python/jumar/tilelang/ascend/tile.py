"""T.tile: vector operations on buffers of UB and on parts of them."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from jumar.tilelang import common, expressions, loops, tracing
from jumar.tilelang.ascend.operands import alike, is_region, lanes_of, plane_of, run_of, scratch, vector
from jumar.tilelang.buffers import as_region, is_one
from jumar.tilelang.options import one_of

ROUNDINGS = [f"CAST_{mode}" for mode in ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD")]
COMPARISONS = ("LT", "GT", "EQ", "LE", "GE", "NE")
SELECTIONS = ("VSEL_CMPMASK_SPR", "VSEL_TENSOR_SCALAR_MODE", "VSEL_TENSOR_TENSOR_MODE")
PATTERNS = ("P0101", "P1010", "P0001", "P0010", "P0100", "P1000", "P1111")


def __getattr__(name: str) -> NoReturn:
    if name.startswith("_"):
        raise AttributeError(name)
    raise NotImplementedError(f"`T.tile.{name}`")


def position_of(choice: str, choices: Sequence[str]) -> int:
    return choices.index(one_of(choice, choices, "the mode"))


def like(operand: Any, partner: Any) -> Any:
    """A region as it is, and anything else as a scalar of its partner's type."""
    return operand if is_region(operand) else expressions.cast(operand, as_region(partner).dtype)


def scalar(value: Any, partner: Any) -> Any:
    """A buffer of one element stands for that element."""
    if is_region(value) and not is_one(lanes_of(value)):
        raise ValueError(f"expected a scalar, and `{value}` has {lanes_of(value)} elements")
    return like(run_of(value)[0] if is_region(value) else value, partner)


def binary(name: str) -> Callable[..., None]:
    return lambda dst, src0, src1: vector(name, *alike(dst, src0), like(src1, src0))


def unary(name: str) -> Callable[..., None]:
    return lambda dst, src0: vector(name, *alike(dst, src0))


def with_scalar(name: str) -> Callable[..., None]:
    return lambda dst, src0, scalar_value: binary(name)(dst, src0, scalar(scalar_value, src0))


add, sub, mul, div, max, min = map(binary, ("add", "sub", "mul", "div", "max", "min"))
exp, ln, abs, sqrt, rsqrt = map(unary, ("exp", "ln", "abs", "sqrt", "rsqrt"))
reciprocal, relu, bitwise_not = map(unary, ("reciprocal", "relu", "not"))
axpy, leaky_relu, bitwise_lshift, bitwise_rshift = map(with_scalar, ("axpy", "leaky_relu", "shl", "shr"))


def fill(buffer: Any, value: Any) -> None:
    vector("fill", as_region(buffer), scalar(value, buffer))


def clear(buffer: Any) -> None:
    fill(buffer, 0)


def bitwise(name: str, dst: Any, src0: Any, src1: Any) -> None:
    if not is_region(src1):
        value, src1 = src1, scratch(as_region(dst))
        fill(src1, value)
    vector(name, *alike(dst, src0, src1))


bitwise_and, bitwise_or = functools.partial(bitwise, "and"), functools.partial(bitwise, "or")


def bitwise_xor(dst: Any, src0: Any, src1: Any) -> None:
    not_both = scratch(as_region(dst))
    bitwise_and(not_both, src0, src1)
    bitwise_not(not_both, not_both)
    bitwise_or(dst, src0, src1)
    bitwise_and(dst, dst, not_both)


def mul_add_dst(dst: Any, src0: Any, src1: Any) -> None:
    vector("mul_add", *alike(dst, src0, src1))


def logistic(dst: Any, src: Any, of_itself: bool) -> None:
    target, source = alike(dst, src)
    divisor = scratch(target)
    mul(divisor, source, -1)
    exp(divisor, divisor)
    add(divisor, divisor, 1)
    if not of_itself:
        fill(target, 1)
    div(target, source if of_itself else target, divisor)


sigmoid, silu = functools.partial(logistic, of_itself=False), functools.partial(logistic, of_itself=True)


def lane_by_lane(function: Callable[..., Any], count: Any, dst: Any, *sources: Any) -> None:
    """For functions that are not one instruction."""
    with loops.counting("lane", 0, count, parallel=True) as lane:
        operands = (run_of(source, count)[lane] if is_region(source) else source for source in sources)
        tracing.store(run_of(dst, count)[lane], function(*operands))


def sin(dst: Any, src: Any) -> None:
    lane_by_lane(common.sin, lanes_of(dst), dst, src)


def cos(dst: Any, src: Any) -> None:
    lane_by_lane(common.cos, lanes_of(dst), dst, src)


def pow(dst: Any, src0: Any, src1: Any) -> None:
    lane_by_lane(common.pow, lanes_of(dst), dst, src0, src1)


def round(out: Any, buffer: Any, count: Any) -> None:
    """Ties go to the even number."""
    lane_by_lane(common.nearbyint, count, out, buffer)


def clamp_max(out: Any, buffer: Any, scalar_value: Any, count: Any) -> None:
    min(run_of(out, count), run_of(buffer, count), scalar_value)


def clamp_min(out: Any, buffer: Any, scalar_value: Any, count: Any) -> None:
    max(run_of(out, count), run_of(buffer, count), scalar_value)


def clamp(out: Any, buffer: Any, min_scalar: Any, max_scalar: Any, count: Any) -> None:
    clamp_min(out, buffer, min_scalar, count)
    clamp_max(out, out, max_scalar, count)


def cast(dst: Any, src: Any, mode: str, count: Any) -> None:
    vector("cast", run_of(dst, count), run_of(src, count), numbers=[position_of(mode, ROUNDINGS)])


def createvecindex(dst: Any, firstValue: Any) -> None:
    vector("iota", as_region(dst), scalar(firstValue, dst))


def arith_progression(buffer: Any, first_value: Any, diff_value: Any, count: Any) -> None:
    target = run_of(buffer, count)
    if is_one(diff_value):
        return createvecindex(target, first_value)
    createvecindex(target, 0)
    mul(target, target, diff_value)
    add(target, target, first_value)


def broadcast(dst: Any, src: Any, axis: int | None = None) -> None:
    """`axis` is the one along which `src` is repeated."""
    (target, rows, columns), (source, source_rows, source_columns) = plane_of(dst), plane_of(src)
    if is_one(lanes_of(source)):
        target, axis = run_of(target), 1
    elif axis is None and len(source.extents) == 1:
        axis = int(source_columns == rows)
    elif axis is None:
        axis = int(is_one(source_columns) or (is_one(source_rows) and source_columns != columns))
    vector("broadcast", target, source, numbers=[axis])


def row_expand_mul(dst: Any, src0: Any, src1: Any, tmp: Any = None) -> None:
    """Multiplies each row of `src0` by one element of `src1`."""
    target, rows, columns = plane_of(dst)
    spread = scratch(target, (rows, columns))
    broadcast(spread, run_of(src1, rows), axis=1)
    mul(target, src0, spread)


def transpose(dst: Any, src: Any) -> None:
    common.copy(src, dst, transpose=True)


def compare(dst: Any, src0: Any, src1: Any, mode: str) -> None:
    """Gives one bit for each element."""
    operands = [as_region(dst), as_region(src0), like(src1, src0)]
    vector("compare", *operands, numbers=[position_of(mode, COMPARISONS)])


def select(dst: Any, selMask: Any, src0: Any, src1: Any, selMode: str) -> None:
    position_of(selMode, SELECTIONS)  # the operands themselves say which it is
    target, chosen = alike(dst, src0)
    vector("select", target, as_region(selMask), chosen, like(src1, src0))


def gather(dst: Any, src: Any, src_offset: Any, src_base_addr: Any) -> None:
    """Offsets are in bytes."""
    vector("gather", *map(as_region, (dst, src, src_offset)), src_base_addr)


def gather_mask(dst: Any, src: Any, src1Pattern: Any) -> None:
    if isinstance(src1Pattern, str):
        vector("gather_mask", dst, src, numbers=[1 + position_of(src1Pattern, PATTERNS)])
    else:
        vector("gather_mask", dst, src, src1Pattern)


def sort(dst: Any, src: Any, actual_num: Any) -> None:
    """Gives (value, index) pairs, largest first. The indices are floats."""
    vector("sort", dst, src, actual_num)


def topk(dst: Any, src: Any, K: Any, actual_num: Any) -> None:
    sort(run_of(dst, 2 * K), src, actual_num)


def merge_sort(dst: Any, src0: Any, src1: Any, src2: Any = None, src3: Any = None) -> None:
    vector("merge", dst, *(source for source in (src0, src1, src2, src3) if source is not None))


def atomic_add(dst: Any, src: Any) -> None:
    common.copy(src, dst, flags="add")
