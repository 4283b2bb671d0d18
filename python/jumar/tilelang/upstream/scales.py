"""Block-scaled products whose operands the kernel stages itself: scales in L0, and 4-bit floats."""

from dataclasses import replace

from jumar.tilelang.algebra import Size, simplified
from jumar.tilelang.buffers import Buffer, Region
from jumar.tilelang.dtypes import DataType
from jumar.tilelang.expressions import binary
from jumar.tilelang.statements import (
    Allocate,
    Body,
    Box,
    Call,
    allocated_in,
    calls_in,
    replace_buffers,
    rewrite,
)
from jumar.tilelang.tracing import error

SCALED_DEPTH = 64  # that one pair of scales covers
NIBBLE_PAIR = DataType("float4_e2m1fn_x2")


def scaled_by(region: Region) -> Buffer | None:
    return region.buffer.notes.get("scales_of")


def pad_depth(copies: list[Call], scaled: set[Buffer]) -> None:
    """Such a product takes K in whole steps, so a load into L1 ends its last step with zeros."""
    axes = {
        copy.operands[1].buffer: -2 if copy.text == "transpose" else -1
        for copy in copies
        if copy.operands[0].buffer in scaled and copy.text != "scales"
    }
    for copy in copies:
        target = copy.operands[0]
        if axis := axes.get(target.buffer):
            extents, room = list(target.extents), target.buffer.shape[axis] - target.origin[axis]
            steps = (extents[axis] + SCALED_DEPTH - 1) // SCALED_DEPTH
            extents[axis] = simplified(binary("min", steps * SCALED_DEPTH, room))
            copy.operands[0] = replace(target, extents=tuple(extents))


def bind_scales(body: Body) -> None:
    """In the tile IR, scales in L0 are a part of their matrix."""
    copies, scaled = calls_in(body, "copy"), set()
    for copy in copies:
        target, source = copy.operands[:2]
        if scaled_by(source):
            raise error("bad-parameter", f"no pipe copies from `{source}`", at=copy.location)
        if values := scaled_by(target):
            if copy.text or any(not isinstance(start, int) or start for start in target.origin[-2:]):
                raise NotImplementedError(
                    f"a copy to `{target}` that transposes or does not begin at its corner"
                )
            scaled.add(values)
            copy.operands[0] = Region(values, target.origin, (*target.extents[:-2], *values.shape[-2:]))
            copy.text, copy.notes["sides_differ"] = "scales", True
    for product in calls_in(body, "gemm"):
        owners = [*map(scaled_by, product.operands[4:])]
        if not any(owners):
            continue
        if owners != [operand.buffer for operand in product.operands[1:3]]:
            message = "these scales in L0 do not belong to the product's operands"
            fix = "pass what T.alloc_l0a_sf and T.alloc_l0b_sf give for those two buffers"
            raise error("bad-parameter", message, fix, product.location)
        product.text, product.operands = "scaled", product.operands[:4]
    pad_depth(copies, scaled)
    rewrite(
        body,
        lambda one: (
            [] if isinstance(one, Allocate) and "scales_of" in getattr(one.made, "notes", ()) else None
        ),
    )


def halved(sizes: tuple[Size, ...], rounding: int = 0) -> tuple[Size, ...]:
    return (*sizes[:-1], simplified((sizes[-1] + rounding) // 2))


def in_pairs(region: Region) -> Box:
    if isinstance(start := region.origin[-1], int) and start % 2:
        raise ValueError(f"`{region}` starts in the middle of a byte")
    return halved(region.origin), halved(region.extents, 1)


def pack_nibbles(body: Body) -> None:
    """The tile IR has 4-bit floats in pairs, along the last axis."""
    twins = {}
    for buffer in allocated_in(body):
        if buffer.dtype.bits == 4 and buffer.space != "ub":
            outer = [simplified(stride // 2) for stride in buffer.strides[:-1]]
            strides = (*outer, 1) if buffer.given_strides else None
            twins[buffer] = replace(
                buffer, shape=halved(buffer.shape, 1), dtype=NIBBLE_PAIR, given_strides=strides
            )
    for product in calls_in(body, "gemm"):
        if product.operands[1].buffer in twins and product.numbers != [0, 1]:
            raise NotImplementedError("a product of 4-bit floats whose rows in L0 do not run along K")
    for copy in calls_in(body, "copy"):
        if copy.operands[1].buffer in twins and copy.text == "transpose":
            copy.notes["sides_differ"] = True
    replace_buffers(body, twins, in_pairs)
