"""Arrays that a kernel reaches through addresses that are passed as integers.

The address of a tensor on the device is good as it is. But for a CPU tensor `data_ptr()` gives a host
address, and the kernel works on the device's copy. So each integer that the kernel makes a pointer from, and
that lies within a CPU tensor whose address was taken, is exchanged for the address of the copy, and that
tensor is lent too.
"""

import contextlib
import ctypes
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from jumar.memory import HostArray, Loan, copy
from jumar.tile.traced import Traced

# The storages of CPU tensors whose address has been taken.
exposed: "weakref.WeakSet[Any]" = weakref.WeakSet()


@dataclass(frozen=True)
class Address:
    target: HostArray
    parameter: int  # its position
    offset: int | None = None  # in bytes, if the parameter is a table


def targets_of(words: Sequence[int]) -> Iterator[tuple[int, HostArray]]:
    """Of the words that are addresses, each with its position."""
    bounds = [(storage.data_ptr(), storage.data_ptr() + storage.nbytes()) for storage in exposed]
    for position, word in enumerate(words):
        yield from ((position, HostArray(word, begin, end)) for begin, end in bounds if begin <= word < end)


def too_narrow(traced: Traced, values: Sequence[Any]) -> tuple[int, ...]:
    """The 32-bit parameters that are given an address. The host's heap may lie that low."""
    narrow = (index for index in traced.address_sources if traced.types[index] == "i32")
    return tuple(index for index in narrow if any(targets_of([int(values[index])])))


def find(traced: Traced, values: Sequence[Any]) -> list[Address]:
    """`values` has a HostArray for each pointer."""
    found: list[Address] = []
    for index in traced.address_sources:
        value = values[index]
        if traced.types[index] == "i64":
            found += (Address(target, index) for _, target in targets_of([int(value)]))
        elif traced.types[index] == "*i64":
            table = (ctypes.c_int64 * ((value.end - value.pointer) // 8)).from_address(value.pointer)
            found += (Address(target, index, 8 * position) for position, target in targets_of(table[:]))
    return found


@contextlib.contextmanager
def exchanged(addresses: Sequence[Address], values: Sequence[Any], loan: Loan) -> Iterator[list[Any]]:
    """Gives the launcher's arguments. Tables that are copied back get the host's addresses again."""
    arguments = [loan.on_device(value) if isinstance(value, HostArray) else value for value in values]
    entries = []
    for address in addresses:
        moved = loan.on_device(address.target).pointer
        if address.offset is None:
            arguments[address.parameter] = moved
            continue
        word = ctypes.c_int64(moved)
        copy(arguments[address.parameter].pointer + address.offset, ctypes.addressof(word), 8)
        entry = ctypes.c_int64.from_address(values[address.parameter].pointer + address.offset)
        entries.append((entry, moved, address.target.pointer))
    yield arguments
    for entry, moved, original in entries:
        if entry.value == moved:
            entry.value = original
