"""Buffers, copies and matrix products."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jumar.tilelang import common, tracing
from jumar.tilelang.algebra import simplified
from jumar.tilelang.buffers import BLOCK_BYTES, Buffer, Region, as_region, next_multiple
from jumar.tilelang.dtypes import BOOL, DataType
from jumar.tilelang.expressions import cast
from jumar.tilelang.options import ignore_hints
from jumar.tilelang.statements import Call
from jumar.tilelang.upstream import state
from jumar.tilelang.upstream.scales import SCALED_DEPTH

alloc_shared, alloc_l1, alloc_l0a, alloc_l0b, alloc_l0c = map(
    tracing.allocator, ("ub", "l1", "l0a", "l0b", "l0c")
)


def _scales_allocator(space: str) -> Any:
    def allocate(buf: Buffer, sf_dtype: object = "uint16", sf_shape: Any = None) -> Buffer:
        """The scales of `buf`. They take no room of their own."""
        if buf.space != space or len(buf.shape) < 2:
            raise ValueError(f"`{buf}` is not a matrix in {space.upper()}")
        if DataType(sf_dtype).bits != 16:
            raise NotImplementedError(f"scales of {sf_dtype} in L0; use 16-bit pairs")
        shape = sf_shape or (*buf.shape[:-1], buf.shape[-1] // SCALED_DEPTH)
        scales = tracing.allocate(shape, sf_dtype, space)
        scales.notes["scales_of"] = buf
        return scales

    return allocate


alloc_l0a_sf, alloc_l0b_sf = map(_scales_allocator, ("l0a", "l0b"))


def alloc_fragment(shape: Any, dtype: object) -> Buffer:
    """Upstream keeps it in the threads' registers, and Jumar in UB."""
    return tracing.allocate(shape, dtype, "ub")


def annotate_buffer_versions(versions: Mapping[Buffer, Any]) -> None:
    for buffer, given in versions.items():
        count = int(given[0] if isinstance(given, tuple) else given)
        if count < 1:
            raise ValueError(f"`{buffer}` cannot have {count} versions")
        buffer.storage.versions = count


def annotate_layout(layouts: Mapping[Buffer, Any]) -> None:
    """A layout changes where elements lie and not what they are, so Jumar keeps its own."""
    for buffer in layouts:
        buffer.storage.notes["has_layout"] = True


def copy(
    src: Any,
    dst: Any,
    *,
    transpose: bool = False,
    pad_value: Any = None,
    data_select: bool = False,
    **hints: Any,
) -> None:
    ignore_hints("copy", hints)
    if data_select and pad_value is not None:
        raise ValueError("T.copy takes `pad_value` or `data_select`, not both")
    if pad_value is not None:
        state.set_pad_value(cast(pad_value, as_region(dst).dtype))
    elif data_select:
        pad_value = state.pad_value(as_region(dst).dtype)
    operands = common.copy(src, dst, transpose=transpose, pad_value=pad_value).operands
    target = operands[0]
    if pad_value is not None and target.buffer.space == "ub" and isinstance(width := target.extents[-1], int):
        # The padding runs to the end of each row's last block.
        padded = next_multiple(width, BLOCK_BYTES // target.dtype.bytes)
        operands[0] = replace(target, extents=(*target.extents[:-1], padded))


def _half(region: Region, axis: int) -> Region:
    origin, extents = list(region.origin), list(region.extents)
    extents[axis] = simplified(extents[axis] // 2)
    origin[axis] += tracing.sub_core("sid") * extents[axis]
    return Region(region.buffer, tuple(origin), tuple(extents))


def dual_copy(src: Any, dst: Any, **options: Any) -> None:
    """Each of the two vector cores takes its half of the side that is not in UB."""
    sides = [as_region(src), as_region(dst)]
    whole = int(sides[0].buffer.space == "ub")
    large, small = sides[whole].extents[-2:], sides[1 - whole].extents[-2:]
    excess = [
        [simplified(one - times * other) for one, other in zip(large, small, strict=False)]
        for times in (1, 2)
    ]
    equal, halved = ([isinstance(size, int) and size == 0 for size in sizes] for sizes in excess)
    if sides[1 - whole].buffer.space != "ub" or halved.count(True) != 1 or equal.count(False) != 1:
        message = f"T.dual_copy halves one of the last two axes, and is given {sides[0]} and {sides[1]}"
        raise tracing.error("layout", message, "give the buffer in UB half the rows or half the columns")
    axis = halved.index(True) - len(halved)
    if sides[0].buffer.space == "l0c" and axis == -1 and isinstance(large[-1], int) and large[-1] % 32:
        message = f"upstream TileLang would refuse this copy: it halves {large[-1]} columns of L0C"
        tracing.warn("layout", message, "use a multiple of 32 columns, or halve the rows")
    sides[whole] = _half(sides[whole], axis)
    copy(*sides, **options)


def gemm(
    A: Any,
    B: Any,
    C: Any,
    transpose_A: bool = False,
    transpose_B: bool = False,
    clear_accum: Any = False,
    **hints: Any,
) -> None:
    ignore_hints("gemm", hints)
    operands = [*map(as_region, (C, A, B)), cast(clear_accum, BOOL)]
    tracing.call("gemm", *operands, numbers=[int(transpose_A), int(transpose_B)])


def gemm_blockscaled(A: Any, B: Any, C: Any, SFA: Any = None, SFB: Any = None, **options: Any) -> None:
    """Each row of A and of B has a 16-bit pair of E8M0 scales for every 64 elements along K."""
    scales = [as_region(options.pop(name, given)) for name, given in (("sfa", SFA), ("sfb", SFB))]
    gemm(A, B, C, **options)
    product = tracing.current().body[-1]
    assert isinstance(product, Call)
    product.operands += scales


blockscaled_gemm = gemm_blockscaled
