"""Buffers, copies and matrix products."""

from collections.abc import Mapping
from typing import Any

from jumar.tilelang import common, tracing
from jumar.tilelang.ascend import preparing
from jumar.tilelang.ascend import tile as _tile
from jumar.tilelang.buffers import Buffer, as_region
from jumar.tilelang.dtypes import BOOL
from jumar.tilelang.expressions import cast

tile = _tile


alloc_ub, alloc_L1, alloc_L0A, alloc_L0B, alloc_L0C = map(
    tracing.allocator, ("ub", "l1", "l0a", "l0b", "l0c")
)
alloc_shared, alloc_fragment = map(tracing.allocator, (preparing.SHARED, preparing.FRAGMENT))


def annotate_address(addresses: Mapping[Buffer, Any]) -> None:
    for buffer, address in addresses.items():
        if int(address) < 0:
            raise ValueError(f"`{buffer}` cannot lie at the address {address}")
        buffer.storage.address = int(address)


def annotate_layout(layouts: Mapping[Buffer, Any]) -> None:
    """A layout changes where elements lie and not what they are, so Jumar keeps its own."""


def reinterpretcast(dst: Buffer, src: Buffer, casttype: str) -> None:
    """Makes `dst` another name for the bytes of `src`."""
    if src.storage is not dst:
        dst.viewed = src


def copy(
    src: Any, dst: Any, enable_relu: bool = False, transpose: bool = False, pad_value: Any = None
) -> None:
    """What a load leaves of its target in UB becomes `pad_value`, or zero."""
    common.copy(src, dst, transpose=transpose, pad_value=pad_value, flags="relu" * bool(enable_relu))


def gemm_v0(
    A: Any, B: Any, C: Any, transpose_A: bool = False, transpose_B: bool = False, init: Any = False
) -> None:
    """It orders itself against the copies into A and B and out of C, whatever flags the kernel has."""
    operands = [*map(as_region, (C, A, B)), cast(init, BOOL)]
    tracing.call("gemm", *operands, text="guarded", numbers=[int(transpose_A), int(transpose_B)])


def mma(A: Any, B: Any, C: Any, init: Any = False) -> None:
    tracing.call("gemm", *map(as_region, (C, A, B)), cast(init, BOOL), numbers=[0, 0])
