"""The launch, the scopes of the two kinds of core, and hand-written synchronisation."""

import contextlib
from collections.abc import Iterator
from typing import Any

from jumar.tilelang import common, flags, tracing
from jumar.tilelang.ascend.preparing import prepare

_DIALECT = tracing.Dialect("tilelang-ascend", __package__, "dav-2201", prepare, checks_shapes=False)


@contextlib.contextmanager
def Kernel(*blocks: Any, threads: int | None = None, is_npu: bool = True) -> Iterator[Any]:
    """Gives the block's index and the vector core's. With `threads` there is no vector core's to give."""
    if not is_npu or len(blocks) != 1 or threads not in (None, 1, 2):
        message = "T.Kernel takes one number of blocks, `is_npu=True`, and perhaps `threads` of 1 or 2"
        raise tracing.error("bad-parameter", message, "flatten the grid")
    block = tracing.launch(_DIALECT, blocks[0])
    yield block if threads else (block, tracing.sub_core("vid"))


def Scope(name: str) -> contextlib.AbstractContextManager[None]:
    if name not in ("C", "V"):
        raise ValueError(f'T.Scope takes "C" for the cube core or "V" for the vector cores, not {name!r}')
    return tracing.on_core("cube" if name == "C" else "vector")


def set_flag(src: str, dst: str, eventId: Any) -> None:
    flags.between_pipes("set", src, dst, eventId)


def wait_flag(src: str, dst: str, eventId: Any) -> None:
    flags.between_pipes("wait", src, dst, eventId)


pipe_barrier = flags.barrier


def barrier_all() -> None:
    flags.barrier("ALL")


def set_cross_flag(pipe: str, flag: Any, mode: int = flags.WITHIN_GROUP) -> None:
    flags.between_cores("set", pipe, flag, mode)


def wait_cross_flag(flag: Any, pipe: str = "") -> None:
    flags.between_cores("wait", pipe or "S", flag, flags.WITHIN_GROUP)


def sync_all() -> None:
    tracing.call("sync", text="all")


def use_swizzle(
    cid: Any,
    m: Any,
    n: Any,
    k: Any,
    block_m: Any,
    block_n: Any,
    off: int = 1,
    dir: int = 0,
    in_loop: bool = False,
) -> Any:
    """Renumbers the tiles so that neighbours lie in one band of `off` rows, or of columns if `dir` is 1."""
    rows, columns = common.ceildiv(m, block_m), common.ceildiv(n, block_n)
    across, along = (columns, rows) if dir else (rows, columns)
    first, within = cid // (off * along) * off, cid % (off * along)
    width = common.max(common.min(off, across - first), 1)
    line, place = first + within % width, within // width
    tile = place * columns + line if dir else line * columns + place
    return common.if_then_else(cid < rows * columns, tile, cid)
