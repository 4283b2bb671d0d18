"""`T.simd`: loads and stores, and the pointers that they can advance."""

from typing import Any

from jumar.tilelang import loops, tracing
from jumar.tilelang.buffers import BLOCK_BYTES
from jumar.tilelang.dtypes import INT32, DataType
from jumar.tilelang.expressions import cast, select, static
from jumar.tilelang.upstream.addresses import Address, Pointer
from jumar.tilelang.upstream.registers import (
    EVERY_LANE,
    REGISTER_BYTES,
    Predicate,
    Register,
    each_lane,
    lanes_in,
    picked,
    spread,
)
from jumar.tilelang.upstream.shuffles import vdintlv, vintlv

make_ubuf_ptr = Pointer
# How many lanes of memory's type there are in each lane of the register.
_UNPACKINGS = {("UNPK_B8", 8): 2, ("UNPK_B16", 16): 2, ("UNPK4_B8", 8): 4}
_PACKINGS = {("PK_B16", 8): 2, ("PK_B32", 16): 2, ("PK4_B32", 8): 4}


def _loaded(address: Address, dist: str) -> Register:
    bits = address.bits
    if dist.startswith("NORM"):
        return Register.held_in(Register(bits, address.aligned(lanes_in(bits))).stored())
    if dist == f"BRC_B{bits.bits}":
        value = tracing.kept(address.lanes()(0))
        return Register(bits, lambda lane: value)
    if dist == f"E2B_B{bits.bits}" and bits.bits > 8:
        memory, shift = address.lanes(), (BLOCK_BYTES // bits.bytes).bit_length() - 1
        return Register.held_in(Register(bits, lambda lane: memory(lane >> shift)).stored())
    if ratio := _UNPACKINGS.get((dist, bits.bits)):
        return spread(bits, address.aligned(lanes_in(bits) // ratio), ratio)
    raise NotImplementedError(f"T.simd.vld of {address.dtype} with `{dist}`")


def vld(addr: Any, dist: str = "NORM", *, post_inc: Any = None) -> Any:
    address = Address.of(addr)
    register = _loaded(address, dist).reinterpreted(address.dtype)
    return register if post_inc is None else (register, address + post_inc)


def vld2(addr: Any, dist: str = "DINTLV_B16") -> tuple[Register, ...]:
    address = Address.of(addr)
    if dist != f"DINTLV_B{address.dtype.bits}":
        raise NotImplementedError(f"T.simd.vld2 of {address.dtype} with `{dist}`")
    return vdintlv(vld(address), vld(address + lanes_in(address.dtype)))


def vgather2(base: Any, index: Register, mask: Predicate | None = None) -> Register:
    address = Address.of(base)
    if index.dtype.bits != address.dtype.bits:
        raise NotImplementedError(f"T.simd.vgather2 of {address.dtype} with indices of {index.dtype}")
    memory, active, width = address.lanes(), mask or EVERY_LANE, address.dtype.bytes
    places = Register(index.dtype, lambda lane: select(active.at(lane, width), index.at(lane), 0)).stored()
    found = Register(address.bits, lambda lane: memory(cast(places[lane], INT32))).stored()
    masked = Register(address.bits, lambda lane: select(active.at(lane, width), found[lane], 0))
    return masked.reinterpreted(address.dtype)


def vsts(
    addr: Any, src: Register, mask: Predicate | None = None, dist: str = "NORM_B32", extent: Any = None
) -> None:
    address, active = Address.of(addr), mask or EVERY_LANE
    bits = address.bits
    if ratio := _PACKINGS.get((dist, bits.bits)):
        width, value = bits.bytes * ratio, picked(src, bits, ratio)
    elif dist.startswith(("NORM", "ONEPT")):
        width, value = bits.bytes, src.reinterpreted(bits).at
    else:
        raise NotImplementedError(f"T.simd.vsts of {address.dtype} with `{dist}`")
    is_single = dist.startswith("ONEPT")
    count, memory = (1, address.lanes()) if is_single else (REGISTER_BYTES // width, address.aligned())
    with each_lane(count, lambda lane: is_single or active.at(lane, width)) as lane:
        tracing.store(memory(lane), value(lane))


def vst2(addr: Any, src0: Register, src1: Register) -> None:
    address = Address.of(addr)
    for half, register in enumerate(vintlv(src0, src1)):
        vsts(address + half * lanes_in(address.dtype), register)


def vsstb(src: Register, base: Any, stride: Any, mask: Predicate | None = None, update: bool = False) -> Any:
    """In blocks, the high half of `stride` is the distance between blocks, and the low half the update."""
    address, word, active = Address.of(base), cast(stride, DataType("uint32")), mask or EVERY_LANE
    gap, step = (static(cast(half, INT32)) for half in (word >> 16, word & 0xFFFF))
    if not update and not (isinstance(step, int) and step == 0):
        raise NotImplementedError("T.simd.vsstb with a repeat stride, but without `update`")
    width, memory, values = address.bits.bytes, address.aligned(), src.reinterpreted(address.bits).stored()
    lanes = BLOCK_BYTES // width
    with (
        loops.counting("block", 0, REGISTER_BYTES // BLOCK_BYTES, parallel=True) as block,
        each_lane(lanes, lambda lane: active.at(block * lanes + lane, width)) as lane,
    ):
        tracing.store(memory(block * gap * lanes + lane), values[block * lanes + lane])
    return address + step * lanes if update else None


def mem_bar(mem_type: str) -> None:
    """Jumar's code already keeps loads and stores in the order of the source."""
