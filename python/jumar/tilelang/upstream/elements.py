"""Filling, reducing and atomic updates, all written as T.Parallel loops."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any

from jumar.tilelang import common, loops, tracing
from jumar.tilelang.buffers import Buffer, Region, as_region, is_one
from jumar.tilelang.dtypes import DataType
from jumar.tilelang.expressions import binary, cast
from jumar.tilelang.options import ignore_hints, one_of
from jumar.tilelang.upstream import memory

_OPERATIONS = {"sum": "add", "max": "max", "min": "min"}


@contextlib.contextmanager
def _each_index(region: Region) -> Iterator[list[Any]]:
    with contextlib.ExitStack() as stack:
        yield [
            stack.enter_context(loops.counting("i", 0, size, parallel=True, implicit=True))
            for size in region.extents
        ]


def _identity(kind: str, dtype: DataType) -> Any:
    if kind == "sum":
        return 0
    if dtype.is_float:
        return math.inf if kind == "min" else -math.inf
    return common.max_value(dtype) if kind == "min" else common.min_value(dtype)


def fill(buffer: Any, value: Any) -> None:
    region = as_region(buffer)
    if region.buffer.space not in ("ub", "scalar"):
        raise NotImplementedError(
            f"filling a buffer in {region.buffer.space.upper()}; T.gemm has `clear_accum`"
        )
    with _each_index(region) as indices:
        tracing.store(region[indices], value)


def clear(buffer: Any) -> None:
    fill(buffer, 0)


def _reduce(kind: str, buffer: Any, out: Any, dim: int = -1, clear: bool = True) -> None:
    source, target = as_region(buffer), as_region(out)
    if clear:
        fill(target, _identity(kind, target.dtype))
    with _each_index(source) as indices:
        others = list(zip(indices, source.extents, strict=True))
        del others[dim]
        if [size for _, size in others if not is_one(size)] != list(target.long_extents):
            raise ValueError(f"`{source}`, reduced along axis {dim}, does not have the shape of `{target}`")
        kept = (index for index, size in others if not is_one(size))
        total = target[[0 if is_one(size) else next(kept) for size in target.extents]]
        tracing.store(total, binary(_OPERATIONS[kind], total, cast(source[indices], target.dtype)))


reduce_sum, reduce_max, reduce_min = (functools.partial(_reduce, kind) for kind in _OPERATIONS)


def alloc_reducer(shape: Any, dtype: object, op: str = "sum", **hints: Any) -> Buffer:
    ignore_hints("alloc_reducer", hints)
    buffer = memory.alloc_fragment(shape, dtype)
    buffer.notes["reduces"] = one_of(op, [*_OPERATIONS], "a reducer's op")
    return buffer


def reducer_init(reducer: Buffer, value: Any = None) -> None:
    fill(reducer, _identity(reducer.notes["reduces"], reducer.dtype) if value is None else value)


def reducer_update(total: Any, value: Any) -> None:
    tracing.store(total, binary(_OPERATIONS[total.buffer.notes["reduces"]], total, cast(value, total.dtype)))


def finalize_reducer(reducer: Buffer, result: Any = None) -> None:
    if result is not None:
        common.copy(reducer, result)


def _atomic(kind: str, dst: Any, value: Any, **hints: Any) -> None:
    ignore_hints("atomic_*", hints)
    if as_region(dst).buffer.space != "gm":
        raise NotImplementedError(f"T.atomic_{kind} on a buffer that is not in global memory")
    if isinstance(value, Buffer | Region):
        common.copy(value, dst, flags=kind)
    else:
        tracing.call("atomic", dst, cast(value, dst.dtype), text=kind)


atomic_add, atomic_max, atomic_min = (functools.partial(_atomic, kind) for kind in ("add", "max", "min"))
