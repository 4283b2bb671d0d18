"""Checks a traced kernel, and reworks what the tile IR has no single operation for."""

from dataclasses import replace

from jumar.tilelang.algebra import bounds
from jumar.tilelang.buffers import Buffer, Region, swapped
from jumar.tilelang.statements import (
    Allocate,
    Body,
    Call,
    Statement,
    buffers_of,
    calls_in,
    replace_buffers,
    rewrite,
    route_of,
    walk,
)
from jumar.tilelang.tracing import Options, PrimFunc
from jumar.tilelang.upstream.handover import hoist_cube_sides
from jumar.tilelang.upstream.rules import check_kernel
from jumar.tilelang.upstream.scales import bind_scales, pack_nibbles
from jumar.tilelang.upstream.versions import rotate_versions


def converted_first(statement: Statement) -> Body | None:
    """A copy from UB to L1 cannot convert, so the vector unit does that before it."""
    if not isinstance(statement, Call) or route_of(statement) != ("ub", "l1"):
        return None
    target, source = statement.operands[:2]
    if source.dtype == target.dtype:
        return None
    shape = tuple(
        int(min(bounds(extent)[1], size))
        for extent, size in zip(source.extents, source.buffer.shape, strict=True)
    )
    staged = replace(Region.whole(Buffer(shape, target.dtype, "ub", "converted")), extents=source.extents)
    return [
        Allocate(staged.buffer, location=statement.location),
        replace(statement, operands=[staged, source], text=""),
        replace(statement, operands=[target, staged]),
    ]


def keep_transposed(body: Body) -> None:
    """The IR multiplies operands in L0 as they lie, and has scales with a row for each step along K. So those
    that upstream describes the other way round get a transposed twin, and copies to them change direction."""
    twins: dict[Buffer, Buffer] = {}
    plain: set[Buffer] = set()
    calls = [statement for statement in walk(body) if isinstance(statement, Call)]
    turned = [call.operands[1] for call in calls if call.text == "scales"]
    for product in calls_in(body, "gemm"):
        turned += product.operands[4:]
        for side, operand in enumerate(product.operands[1:3]):
            if operand.buffer.space != "l1" and product.numbers[side]:
                turned.append(operand)
                product.numbers[side] = 0
            elif operand.buffer.space != "l1":
                plain.add(operand.buffer)
    for buffer in (region.buffer for region in turned):
        twins.setdefault(buffer, replace(buffer, shape=swapped(buffer.shape)))
    viewed = {buffer.storage for call in calls for buffer in buffers_of(call) if buffer.viewed}
    for buffer in twins:
        if buffer in plain or buffer.storage in viewed:
            raise NotImplementedError(f"`{buffer}` as a transposed operand that also has other uses or views")
    for copy in (call for call in calls if call.opcode == "copy" and call.text != "scales"):
        if sum(region.buffer in twins for region in copy.operands[:2]) == 1:
            copy.text = "" if copy.text else "transpose"
    replace_buffers(body, twins, lambda region: (swapped(region.origin), swapped(region.extents)))


def prepare(function: PrimFunc, options: Options) -> None:
    check_kernel(function)
    rewrite(function.body, converted_first)
    hoist_cube_sides(function.body)
    bind_scales(function.body)
    rotate_versions(function.body)
    pack_nibbles(function.body)
    keep_transposed(function.body)
