"""Gives a launch its arrays. A tensor on the device stays where it is, and one on the host is lent.

The whole storage behind a lent array is copied to device memory, so views and aliases keep their meaning, and
an access outside the storage is out of bounds.
"""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from jumar import device
from jumar.errors import LaunchError

BY_ADDRESSES = 4  # an aclrtMemcpyKind


@dataclass(frozen=True)
class HostArray:
    pointer: int
    begin: int
    end: int
    writable: bool = True
    on_device: bool = False
    is_defined: bool = True


def host_array(value: Any) -> HostArray | None:
    """Describes a torch tensor or a NumPy array."""
    if hasattr(value, "untyped_storage"):
        storage = value.untyped_storage()
        if (place := storage.device.type) not in ("cpu", "npu"):
            raise TypeError(f"a tensor must be on the CPU or on the npu, not on `{storage.device}`")
        begin = storage.data_ptr()
        return HostArray(value.data_ptr() or begin, begin, begin + storage.nbytes(), on_device=place == "npu")
    if hasattr(value, "__array_interface__") and hasattr(value, "ctypes"):
        from numpy.lib.array_utils import byte_bounds

        if value.dtype.hasobject:
            raise TypeError("an array of Python objects cannot go to the device")
        owner = value
        while hasattr(owner.base, "ctypes"):
            owner = owner.base
        return HostArray(value.ctypes.data, *byte_bounds(owner), value.flags.writeable)
    # triton.reinterpret wraps a tensor.
    if hasattr(value, "data_ptr") and hasattr(value, "base"):
        return host_array(value.base)
    bounds = DeviceArray(value.data_ptr() if hasattr(value, "data_ptr") else None)
    if bounds.pointer and device.library().jumar_find_bounds(ctypes.byref(bounds)):
        return HostArray(bounds.pointer, bounds.begin, bounds.end, on_device=True)
    return None


class DeviceArray(ctypes.Structure):
    """A tile::Array."""

    _fields_ = (("pointer", ctypes.c_void_p), ("begin", ctypes.c_size_t), ("end", ctypes.c_size_t))


@dataclass
class Region:
    begin: int
    end: int
    is_lent: bool = True
    is_defined: bool = True
    device: int = 0

    def host_memory(self) -> memoryview:
        return memoryview((ctypes.c_char * (self.end - self.begin)).from_address(self.begin)).cast("B")

    def host_bytes(self) -> bytes:
        return self.host_memory().tobytes()


class Loan:
    """Storages that overlap share one region; within a `with` block, each region is on the device."""

    def __init__(self, arrays: Iterable[HostArray], copies_all: bool = False) -> None:
        self.regions: list[Region] = []
        self._numbers: dict[HostArray, int] = {}
        given = list(arrays)
        merged: list[Region] = []
        region_of: dict[HostArray, Region] = {}
        for array in sorted(given, key=lambda array: array.begin):
            if not merged or array.begin >= merged[-1].end:
                merged.append(
                    Region(array.begin, array.end, copies_all or not array.on_device, array.is_defined)
                )
            merged[-1].end = max(merged[-1].end, array.end)
            region_of[array] = merged[-1]
        # Numbered by first use, so that launches that alias alike are numbered alike.
        for array in given:
            if region_of[array] not in self.regions:
                self.regions.append(region_of[array])
            self._numbers[array] = self.regions.index(region_of[array])

    def number_of(self, array: HostArray) -> int:
        return self._numbers[array]

    def on_device(self, array: HostArray) -> DeviceArray:
        region = self.regions[self.number_of(array)]
        shift = region.device - region.begin
        return DeviceArray(array.pointer + shift, array.begin + shift, array.end + shift)

    def copy_back(self, kernel: str, numbers: Iterable[int]) -> None:
        for region in (self.regions[number] for number in numbers):
            if region.is_lent and (size := region.end - region.begin):
                device.library().jumar_receive(
                    kernel.encode(), ctypes.c_void_p(region.device), ctypes.c_int64(size)
                )
                ctypes.memmove(region.begin, region.device, size)

    def __enter__(self) -> "Loan":
        try:
            for region in self.regions:
                region.device = self._lend(region) if region.is_lent else region.begin
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for region in self.regions:
            if region.is_lent and region.device:
                device.library().aclrtFree(ctypes.c_void_p(region.device))
            region.device = 0

    @staticmethod
    def _lend(region: Region) -> int:
        size, pointer = region.end - region.begin, ctypes.c_void_p()
        if size == 0:
            return 0
        if device.is_capturing():
            raise LaunchError("a kernel in a graph takes only tensors that are on the npu")
        if device.library().aclrtMalloc(ctypes.byref(pointer), ctypes.c_size_t(size), 0) != 0:
            raise LaunchError(f"the device has no room for an array of {size} bytes")
        assert pointer.value is not None
        if region.is_defined:
            copy(pointer.value, region.begin, size)
        return pointer.value


def copy(target: int, source: int, size: int) -> None:
    count = ctypes.c_size_t(size)
    device.call("aclrtMemcpy", ctypes.c_void_p(target), count, ctypes.c_void_p(source), count, BY_ADDRESSES)
