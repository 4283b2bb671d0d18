"""Regions in the flat form that the tile IR has: an offset, and a stride and a count for each axis."""

import math
from dataclasses import dataclass, replace

from jumar.tilelang.algebra import Size, bounds, simplified
from jumar.tilelang.buffers import Buffer, Element, Region, is_one
from jumar.tilelang.dtypes import INT32, INT64
from jumar.tilelang.expressions import as_expr, binary, cast


@dataclass(frozen=True, eq=False)
class Axis:
    extent: int | None  # the most lanes; None if only the other side of a copy limits them
    stride: Size
    count: Size


@dataclass(frozen=True, eq=False)
class Window:
    buffer: Buffer
    offset: Size
    axes: tuple[Axis, ...]

    @property
    def long_axes(self) -> list[int]:
        return [place for place, axis in enumerate(self.axes) if axis.extent != 1]

    def resized(self, extents: dict[int, int]) -> "Window":
        axes = (replace(axis, extent=extents.get(place, axis.extent)) for place, axis in enumerate(self.axes))
        return replace(self, axes=tuple(axes))

    def refolded(self, extents: list[int | None]) -> "Window | None":
        """The same elements in another shape, if they are adjacent and all exist."""
        lanes = 1
        for axis in reversed(self.axes):
            is_whole = isinstance(axis.count, int) and axis.count == axis.extent
            if not is_whole or (axis.extent != 1 and not is_one(simplified(axis.stride - lanes + 1))):
                return None
            lanes *= axis.extent or 0
        sizes = [extent or 0 for extent in extents]
        axes = (Axis(size, math.prod(sizes[place + 1 :]), size) for place, size in enumerate(sizes))
        return replace(self, axes=tuple(axes) or (Axis(1, 1, 1),)) if math.prod(sizes) == lanes else None


def offset_of(buffer: Buffer, origin: tuple[Size, ...]) -> Size:
    """In elements. An array in global memory may have more than 32 bits can count."""
    if buffer.space == "gm":
        origin = tuple(cast(index, INT64) for index in origin)
    origin = tuple(cast(index, INT32) if as_expr(index).dtype.bits < 32 else index for index in origin)
    return simplified(sum(index * stride for index, stride in zip(origin, buffer.strides, strict=True)))


def window_of(region: Region | Element) -> Window:
    """A region of global memory ends where its array does."""
    buffer = region.buffer
    if isinstance(region, Element):
        return Window(buffer, offset_of(buffer, region.indices), (Axis(1, 1, 1),))
    axes = []
    for start, count, size, stride in zip(
        region.origin, region.extents, buffer.shape, buffer.strides, strict=True
    ):
        most = count if isinstance(count, int) else min(bounds(count)[1], bounds(size)[1])
        if buffer.space == "gm" and bounds(simplified(size - start - count))[0] < 0:
            count = simplified(binary("min", count, size - start))
        axes.append(Axis(None if math.isinf(most) else max(int(most), 1), stride, count))
    return Window(buffer, offset_of(buffer, region.origin), tuple(axes))


def matched(target_region: Region, source_region: Region, transposed: bool) -> tuple[Window, Window]:
    """The two sides of a copy, in one shape. It is the target's, unless only the source is on the chip."""
    target, source = window_of(target_region), window_of(source_region)
    if len(target.long_axes) != len(source.long_axes) and not transposed:
        if refolded := target.refolded([source.axes[place].extent for place in source.long_axes]):
            return refolded, source
        if refolded := source.refolded([target.axes[place].extent for place in target.long_axes]):
            return target, refolded
    into, out_of = target.long_axes, source.long_axes
    if len(into) != len(out_of):
        # A side of one row, or one column, may still be a part of the other.
        rank = min(len(target.axes), len(source.axes))
        into, out_of = (list(range(len(side.axes) - rank, len(side.axes))) for side in (target, source))
        if not {*target.long_axes} <= {*into} or not {*source.long_axes} <= {*out_of}:
            raise ValueError(f"`{source_region}` cannot be copied to `{target_region}`: their shapes differ")
    if transposed:
        out_of[-2:] = out_of[:-3:-1]
    extents = []
    for to, of in zip(into, out_of, strict=True):
        sizes = [target.axes[to].extent, source.axes[of].extent]
        if target.buffer.space == "gm":
            sizes.reverse()
        if not (extent := sizes[0] or sizes[1]):
            raise NotImplementedError("a copy whose size has no bound that is known when it is compiled")
        extents.append(extent)
    return target.resized(dict(zip(into, extents, strict=True))), source.resized(
        dict(zip(out_of, extents, strict=True))
    )
