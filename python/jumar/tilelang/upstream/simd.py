"""`T.simd`: the predicates and the arithmetic of T.SimdVF, named as the chip's instructions are."""

import functools
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from jumar.tilelang import common, tracing
from jumar.tilelang.buffers import Buffer
from jumar.tilelang.dtypes import FLOAT32, DataType
from jumar.tilelang.expressions import Expr, binary, cast, select
from jumar.tilelang.upstream import elements
from jumar.tilelang.upstream.registers import (
    EVERY_LANE,
    REGISTER_BYTES,
    Lanes,
    Predicate,
    Register,
    RegisterFile,
    RegisterVariable,
    each_lane,
    lanes_in,
    new_storage,
    picked,
    spread,
    unsigned,
)

_PARTS = {"PART_EVEN": 0, "PART_ODD": 1, **{f"PART_P{part}": part for part in range(4)}}
alloc_local, alloc_var = RegisterFile, RegisterVariable


def pset(elem_width: int, dist: str = "PAT_ALL") -> Predicate:
    lanes = REGISTER_BYTES * 8 // elem_width
    counts = {"PAT_ALL": lanes, "PAT_ALLF": 0, "PAT_H": lanes // 2, "PAT_Q": lanes // 4}
    if periodic := re.fullmatch(r"PAT_M([34])", dist):
        return Predicate(elem_width // 8, lambda lane: lane % int(periodic[1]) == 0)
    if dist not in counts and not re.fullmatch(r"PAT_VL\d+", dist):
        raise ValueError(f"`{dist}` is not a pattern of lanes")
    return update_mask(counts[dist] if dist in counts else int(dist.removeprefix("PAT_VL")), elem_width)


pge = pset


def update_mask(value: Any, width: int = 32) -> Predicate:
    count = tracing.kept(value)
    return Predicate(width // 8, lambda lane: lane < count)


def _logic(combine: Callable[..., Any]) -> Callable[..., Predicate]:
    def operation(*predicates: Predicate) -> Predicate:
        *sources, mask = predicates
        width = min(predicate.width for predicate in predicates)
        return Predicate(
            width, lambda lane: combine(*(one.at(lane, width) for one in sources)) & mask.at(lane, width)
        )

    return operation


pand, por, pxor = map(_logic, (operator.and_, operator.or_, operator.xor))
pnot = _logic(operator.invert)


def _masked(dtype: DataType, value: Lanes, mask: Predicate | None, mode: str = "MODE_ZEROING") -> Register:
    if mode != "MODE_ZEROING":
        raise NotImplementedError(f"`{mode}` in T.simd")
    return Register(
        dtype, lambda lane: select((mask or EVERY_LANE).at(lane, dtype.bytes), cast(value(lane), dtype), 0)
    )


def _lanes_of(operand: Any, dtype: DataType) -> Lanes:
    if not isinstance(operand, Register):
        scalar = tracing.kept(cast(operand, dtype))
        return lambda lane: scalar
    if operand.dtype.bits != dtype.bits:
        raise TypeError(f"registers of {dtype} and {operand.dtype} cannot be combined")
    return operand.at


def _unary(function: Callable[[Any], Any]) -> Callable[..., Register]:
    def operation(
        src: Register, mask: Predicate | None = None, mode: str = "MODE_ZEROING", precision: Any = None
    ) -> Register:
        return _masked(src.dtype, lambda lane: function(src.at(lane)), mask, mode)

    return operation


def _binary(function: Callable[[Any, Any], Any]) -> Callable[..., Register]:
    def operation(
        src0: Register,
        src1: Any,
        mask: Predicate | None = None,
        mode: str = "MODE_ZEROING",
        precision: Any = None,
    ) -> Register:
        other = _lanes_of(src1, src0.dtype)
        return _masked(src0.dtype, lambda lane: function(src0.at(lane), other(lane)), mask, mode)

    return operation


def _named(*names: str) -> list[Callable[..., Register]]:
    return [_binary(functools.partial(binary, name)) for name in names]


vadd, vmul, vmax, vmin = vadds, vmuls, vmaxs, vmins = _named("add", "mul", "max", "min")
vshl, vshr = vshls, vshrs = _named("shl", "shr")
vsub, vdiv, vand, vor, vxor = _named("sub", "div", "and", "or", "xor")
vexp, vln, vsqrt, vabs, vneg = map(_unary, (common.exp, common.log, common.sqrt, abs, operator.neg))
vrelu = _unary(lambda value: binary("max", value, 0))
vlrelu = vprelu = _binary(lambda value, slope: select(value >= 0, value, value * slope))
vexpdif = _binary(lambda left, right: common.exp(left - right))
vabsdif = _binary(lambda left, right: abs(left - right))


def vnot(src: Register | Predicate, mask: Predicate | None = None, mode: str = "MODE_ZEROING") -> Any:
    if isinstance(src, Predicate):
        return pnot(src, mask or pset(8 * src.width))
    return _unary(operator.invert)(src, mask, mode)


def vmula(dst: Register, src0: Register, src1: Any, mask: Predicate | None = None) -> None:
    if dst.home is None:
        raise TypeError("this operation updates a register of T.simd.alloc_local")
    vadd(dst, vmul(src0, src1), mask).write(dst.home, 0)


vaxpy = vmula


def vdup(src: Any, dtype_str: object, mask: Predicate | None = None, mode: str = "MODE_ZEROING") -> Register:
    return _masked(dtype := DataType(dtype_str), _lanes_of(src, dtype), mask, mode)


def vdupv(src: Register, mask: Predicate | None = None, pos: str = "POS_LOWEST") -> Register:
    return vdup(src.stored()[{"POS_LOWEST": 0, "POS_HIGHEST": lanes_in(src.dtype) - 1}[pos]], src.dtype, mask)


def vci(index: Any, dtype_str: object, order: str = "INC_ORDER") -> Register:
    dtype, step = DataType(dtype_str), {"INC_ORDER": 1, "DEC_ORDER": -1}[order]
    first = _lanes_of(index, dtype)
    return Register(dtype, lambda lane: first(lane) + cast(lane * step, dtype))


def vcmp(src0: Register, src1: Any, mask: Predicate | None = None, op: str = "eq") -> Predicate:
    if op not in ("eq", "ne", "lt", "le", "gt", "ge"):
        raise ValueError(f"`{op}` is not a comparison")
    left, right, width = src0.at, _lanes_of(src1, src0.dtype), src0.dtype.bytes
    return Predicate(
        width,
        lambda lane: getattr(operator, op)(left(lane), right(lane)) & (mask or EVERY_LANE).at(lane, width),
    )


def vcmps(src: Register, scalar: Any, mask: Predicate | None = None, op: str = "lt") -> Predicate:
    return vcmp(src, scalar, mask, op)


def vsel(src0: Register, src1: Any, mask: Predicate) -> Register:
    other = _lanes_of(src1, src0.dtype)
    return Register(
        src0.dtype, lambda lane: select(mask.at(lane, src0.dtype.bytes), src0.at(lane), other(lane))
    )


def _reduced(kind: str, src: Register, mask: Predicate | None) -> Expr:
    total = elements.alloc_reducer(1, src.dtype, kind)
    elements.reducer_init(total)
    chosen = vsel(src, total[0], mask or EVERY_LANE)
    with each_lane(lanes_in(src.dtype)) as lane:
        elements.reducer_update(total[0], chosen.at(lane))
    return cast(tracing.kept(total[0]), src.dtype)


def vcadd(src: Register, mask: Predicate | None = None) -> Register:
    if not src.dtype.is_float and src.dtype.bits < 32:
        raise NotImplementedError(f"T.simd.vcadd on {src.dtype}")
    return vdup(_reduced("sum", src, mask), src.dtype, update_mask(1, src.dtype.bits))


def _extreme(kind: str, src: Register, mask: Predicate | None = None) -> Register:
    """Lane 0 has the value, and lane 1 the bits of the first lane's number that holds it."""
    value, numbers = _reduced(kind, src, mask), DataType(f"int{src.dtype.bits}")
    place = common.reinterpret(src.dtype, _reduced("min", vci(0, numbers), vcmp(src, value, mask)))
    return Register(src.dtype, lambda lane: select(lane < 1, value, select(lane < 2, place, 0)))


vcmax, vcmin = functools.partial(_extreme, "max"), functools.partial(_extreme, "min")


def _converted(src: Register, dtype: DataType) -> Buffer:
    """The first lanes of `src`, between float32 and an 8-bit float, which only a copy can convert."""
    lanes, result = slice(0, lanes_in(FLOAT32)), new_storage(dtype)
    common.copy(src.stored()[lanes], result[lanes])
    return result


def _widened(src: Register, part: int) -> Lanes:
    if src.dtype.bits > 8:
        return src.at if src.dtype == FLOAT32 else picked(src, src.dtype, 2, part)
    codes, values = new_storage(unsigned(1)), picked(src, unsigned(1), 4, part)
    with each_lane(lanes_in(FLOAT32)) as lane:
        codes[lane] = values(lane)
    return _converted(Register.held_in(codes).reinterpreted(src.dtype), FLOAT32).__getitem__


def vcvt(
    src: Register,
    target_dtype: object,
    mask: Predicate | None = None,
    round: str = "ROUND_R",
    sat: bool = True,
    part: int | str = 0,
) -> Register:
    dtype, place = DataType(target_dtype), _PARTS.get(str(part), part)
    are_floats = all(one.is_float and not one.startswith("float4") for one in (dtype, src.dtype))
    is_plain = are_floats or (dtype == FLOAT32 and src.dtype.bits == 32)
    if not is_plain or round != "ROUND_R" or FLOAT32 not in (dtype, src.dtype):
        raise NotImplementedError(f"T.simd.vcvt from {src.dtype} to {dtype} with {round}")
    if not isinstance(place, int) or not 0 <= place < 4 // min(dtype.bytes, src.dtype.bytes):
        raise ValueError(f"a conversion from {src.dtype} to {dtype} has no part {part}")
    if dtype == FLOAT32:
        return _masked(dtype, src.at if src.dtype.bits == 32 else _widened(src, place), mask)
    limit = cast(dtype.largest if sat else math.inf, FLOAT32)
    bounded = _masked(FLOAT32, lambda lane: common.clamp(src.at(lane), -limit, limit), mask)
    if dtype.is_small_float:
        codes = Register.held_in(_converted(bounded, dtype)).reinterpreted(unsigned(1))
        return spread(dtype, codes.at, 4, place)
    return spread(dtype, lambda lane: cast(bounded.at(lane), dtype), 2, place)
