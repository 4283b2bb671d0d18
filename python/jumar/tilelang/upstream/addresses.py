"""Places in UB, as the loads and stores of T.SimdVF take them."""

from dataclasses import dataclass, replace
from typing import Any

from jumar.tilelang import common, tracing
from jumar.tilelang.algebra import Size, bounds, divisor
from jumar.tilelang.buffers import BLOCK_BYTES, Buffer, as_origin, count_of
from jumar.tilelang.dtypes import INT32, DataType
from jumar.tilelang.expressions import cast
from jumar.tilelang.upstream.registers import Lanes, unsigned
from jumar.tilelang.windows import offset_of


@dataclass(frozen=True, eq=False)
class Address:
    buffer: Buffer
    dtype: DataType
    start: Size  # in elements of `dtype`

    @staticmethod
    def of(given: Any) -> "Address":
        if isinstance(given, Address):
            return given
        if (origin := as_origin(given)) is None:
            raise TypeError(f"the address must be an element of a buffer, not `{given}`")
        start = tracing.kept(cast(offset_of(origin.buffer, origin.indices), INT32))
        return Address(origin.buffer, origin.dtype, start)

    def __add__(self, elements: Any) -> "Address":
        return replace(self, start=tracing.kept(self.start + elements))

    @property
    def bits(self) -> DataType:
        """The type that its elements are moved as."""
        return unsigned(1) if self.dtype.is_small_float else self.dtype

    def _size(self) -> int:
        return int(count_of(self.buffer.shape)) * self.buffer.dtype.bytes // self.dtype.bytes

    def lanes(self) -> Lanes:
        flat = common.view(self.buffer, self._size(), self.bits)
        flat.name = self.buffer.name
        return lambda lane: flat[self.start + lane]

    def aligned(self, loaded: int = 0) -> Lanes:
        """For an access that must start on a block. A load is of whole registers, even at a buffer's end."""
        unit, last = BLOCK_BYTES // self.dtype.bytes, bounds(self.start)[1]
        if last < self._size() < last + loaded:
            self.buffer.storage.notes["spare_bytes"] = loaded * self.dtype.bytes
        if divisor(self.start) % unit == 0 or not self.buffer.storage.notes.get("has_pointer"):
            return self.lanes()
        # Nothing is known of a pointer, and only evident alignment gives vector instructions.
        common.device_assert(self.start % unit == 0, f"this address is not a multiple of {BLOCK_BYTES} bytes")
        return replace(self, start=self.start // unit * unit).lanes()


class Pointer(tracing.Mutable):
    def __init__(self, buf_access: Any, dtype: object) -> None:
        first = Address.of(buf_access)
        self._first = replace(first, dtype=DataType(dtype))
        self._start = common.alloc_var(INT32, first.start * first.dtype.bytes // self._first.dtype.bytes)
        first.buffer.storage.notes["has_pointer"] = True

    def read(self) -> Address:
        return replace(self._first, start=tracing.kept(self._start))

    def assign(self, value: Any) -> None:
        if not isinstance(value, Address) or (value.buffer, value.dtype) != (
            self._first.buffer,
            self._first.dtype,
        ):
            raise TypeError(f"the pointer `{self.name}` can only be advanced within `{self._first.buffer}`")
        tracing.store(self._start, value.start)
