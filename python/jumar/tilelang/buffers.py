"""Buffers, and their elements and regions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from jumar.tile.writer import Location
from jumar.tilelang.algebra import Size, simplified
from jumar.tilelang.dtypes import DataType
from jumar.tilelang.expressions import Expr, Symbol, as_expr, interned

BLOCK_BYTES = 32


def shape_of(shape: Any) -> tuple[Size, ...]:
    sizes = tuple(map(simplified, shape if isinstance(shape, Sequence) else [shape])) or (1,)
    if any(isinstance(size, int) and size < 0 for size in sizes):
        raise ValueError(f"the shape {list(sizes)} has a negative size")
    return sizes


def count_of(shape: Sequence[Any]) -> Size:
    return simplified(math.prod(shape))


def dense_strides(shape: Sequence[Size]) -> tuple[Size, ...]:
    return tuple(count_of(shape[axis + 1 :]) for axis in range(len(shape)))


def next_multiple(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def swapped(sizes: tuple[Size, ...]) -> tuple[Size, ...]:
    """With the last two axes exchanged."""
    return (*sizes[:-2], *sizes[:-3:-1])


@dataclass(eq=False)
class Buffer:
    """`space` is gm, ub, l1, l0a, l0b or l0c, or a name of the dialect's own that its passes replace."""

    shape: tuple[Size, ...]
    dtype: DataType
    space: str = "gm"
    name: str = ""
    location: Location | None = None
    given_strides: tuple[Size, ...] | None = None  # in elements
    viewed: "Buffer | None" = None  # whose storage it shares
    address: int | None = None
    versions: int | None = None
    notes: dict[str, Any] = field(default_factory=dict)  # for the dialect

    @property
    def strides(self) -> tuple[Size, ...]:
        return self.given_strides or dense_strides(self.shape)

    @property
    def storage(self) -> "Buffer":
        return self.viewed.storage if self.viewed else self

    @property
    def holds_matrices(self) -> bool:
        return self.space in ("l1", "l0a", "l0b", "l0c")

    def scope(self) -> str:
        return self.space

    def __getitem__(self, key: Any) -> "Element | Region":
        return Region.whole(self)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        from jumar.tilelang.tracing import store

        store(self[key], value)

    def __iter__(self) -> Any:
        raise TypeError(f"Python cannot iterate over the buffer `{self.name}`")

    def __repr__(self) -> str:
        return self.name or f"{self.dtype}{list(self.shape)}"


class Element(Expr):
    """One element as a value; or, where a region is wanted, that region's origin."""

    reads_state = True

    def __init__(self, buffer: Buffer, indices: tuple[Expr, ...]) -> None:
        self.buffer, self.operands, self.dtype = buffer, indices, buffer.dtype

    @property
    def indices(self) -> tuple[Expr, ...]:
        return self.operands

    def with_operands(self, operands: tuple[Expr, ...]) -> Expr:
        return element(self.buffer, operands)

    def __repr__(self) -> str:
        return f"{self.buffer}{list(self.operands)}"


def element(buffer: Buffer, indices: Sequence[Size]) -> Element:
    return interned((id(buffer),), Element(buffer, tuple(map(as_expr, indices))))


@dataclass(frozen=True, eq=False)
class Region:
    """A box, with an origin and an extent on every axis of its buffer."""

    buffer: Buffer
    origin: tuple[Size, ...]
    extents: tuple[Size, ...]

    @staticmethod
    def whole(buffer: Buffer) -> "Region":
        return Region(buffer, (0,) * len(buffer.shape), buffer.shape)

    @property
    def dtype(self) -> DataType:
        return self.buffer.dtype

    @property
    def shape(self) -> tuple[Size, ...]:
        return self.extents

    @property
    def long_extents(self) -> tuple[Size, ...]:
        return tuple(extent for extent in self.extents if not is_one(extent))

    def __getitem__(self, key: Any) -> "Element | Region":
        given = list(key) if isinstance(key, tuple | list) else [key]
        if len(given) > len(self.extents):
            raise IndexError(
                f"`{self.buffer}` has {len(self.extents)} axes, and is given {len(given)} indices"
            )
        given += [slice(None)] * (len(self.extents) - len(given))
        origin, extents = [], []
        for index, base, extent in zip(given, self.origin, self.extents, strict=True):
            part = index if isinstance(index, slice) else slice(index, index + 1)
            if part.step is not None and not is_one(simplified(part.step)):
                raise NotImplementedError("a slice with a step")
            start = 0 if part.start is None else part.start
            origin.append(simplified(base + start))
            extents.append(simplified((extent if part.stop is None else part.stop) - start))
        if not any(isinstance(index, slice) for index in given):
            return element(self.buffer, origin)
        return Region(self.buffer, tuple(origin), shape_of(extents))

    def __repr__(self) -> str:
        return f"{self.buffer}{list(self.extents)}"


def is_one(size: Size) -> bool:
    return isinstance(size, int) and size == 1


def as_origin(value: Any) -> Element | None:
    """An element, also when it has been given a name."""
    found = value.definition if isinstance(value, Symbol) else value
    return found if isinstance(found, Element) else None


def as_region(value: Any, extents: Sequence[Size] = ()) -> Region:
    """An element is an origin: its last axes take `extents`, and the others 1."""
    if isinstance(value, Region):
        return value
    if isinstance(value, Buffer):
        return Region.whole(value)
    if (origin := as_origin(value)) is None:
        raise TypeError(f"expected a buffer or a part of one, not `{value}`")
    rank, wanted = len(origin.indices), list(extents)
    while len(wanted) > rank and any(map(is_one, wanted)):
        del wanted[[*map(is_one, wanted)].index(True)]
    if len(wanted) > rank:
        wanted[: len(wanted) - rank + 1] = [count_of(wanted[: len(wanted) - rank + 1])]
    return Region(
        origin.buffer, tuple(map(simplified, origin.indices)), (*[1] * (rank - len(wanted)), *wanted)
    )


def paired_regions(source: Any, target: Any, transposed: bool = False) -> tuple[Region, Region]:
    """The two sides of a copy. One that is only an origin takes the other's extents."""

    def lent(value: Any) -> tuple[Size, ...]:
        extents = as_region(value).extents
        return swapped(extents) if transposed else extents

    return as_region(source, lent(target)), as_region(target, lent(source))
