"""The launch, the cores, the vector functions and the hints for the schedule."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from jumar.tilelang import common, loops, tracing
from jumar.tilelang.expressions import Symbol
from jumar.tilelang.statements import Scope
from jumar.tilelang.upstream.preparing import prepare

_DIALECT = tracing.Dialect("upstream TileLang", __package__, "dav-3510", prepare)
_MOST_THREADS = 2048


@contextlib.contextmanager
def Kernel(*blocks: Any, threads: Any = None) -> Iterator[Symbol]:
    if threads is not None or len(blocks) != 1:
        message = "on Ascend, T.Kernel takes only the number of blocks"
        raise tracing.error("bad-parameter", message, "flatten the grid, and give `threads` to T.SimtVF")
    yield tracing.launch(_DIALECT, blocks[0])


@contextlib.contextmanager
def MixedKernel(blocks: Any) -> Iterator[tuple[Symbol, Symbol]]:
    with Kernel(blocks) as block:
        yield block, tracing.sub_core("sid")


def Cube() -> contextlib.AbstractContextManager[None]:
    return tracing.on_core("cube")


@contextlib.contextmanager
def Vector() -> Iterator[Symbol]:
    with tracing.on_core("vector"):
        yield tracing.sub_core("sid")


def SimtVF(threads: int = 128, **hints: Any) -> contextlib.AbstractContextManager[None]:
    if not 1 <= threads <= _MOST_THREADS:
        raise ValueError(f"T.SimtVF takes 1 to {_MOST_THREADS} threads, not {threads}")
    return tracing.inside(tracing.add(Scope("SimtVF")))


def SimdVF(**hints: Any) -> contextlib.AbstractContextManager[None]:
    return tracing.inside(tracing.add(Scope("SimdVF")))


def serial(*limits: Any, annotations: Any = None, **hints: Any) -> loops.Iteration:
    """Each iteration takes the next version of the buffers that are `multi_buffer_eligible`."""

    @contextlib.contextmanager
    def enter(names: Sequence[str]) -> Iterator[Any]:
        with loops.serial(*limits, **hints).enter(names) as index:
            for buffer in (annotations or {}).get("multi_buffer_eligible", []):
                tracing.call("next_version", buffer=buffer.storage)
            yield index

    return loops.Iteration(enter)


Serial = serial


def _schedule_hint(*arguments: Any, **hints: Any) -> contextlib.AbstractContextManager[None]:
    """These guide upstream's scheduler and cannot change a result. Jumar keeps the order of the source."""
    return contextlib.nullcontext()


Stage = Task = PerCoreTask = assume_no_conflict = assume_conflict = _schedule_hint


def assume(condition: Any) -> contextlib.AbstractContextManager[None]:
    """Upstream's compiler relies on the promise, so the kernel checks it."""
    common.device_assert(condition, "the condition of T.assume is false")
    return contextlib.nullcontext()
