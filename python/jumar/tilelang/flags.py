"""Hand-written flags and barriers, which the two dialects spell differently."""

from typing import Any

from jumar.tilelang import tracing
from jumar.tilelang.options import one_of

PIPES = ("S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX")
# The modes of a flag between cores.
AMONG_ONE_KIND, WITHIN_GROUP = 0, 2


def pipe_named(name: str, *others: str) -> str:
    return str(one_of(str(name).upper().removeprefix("PIPE_"), (*PIPES, *others), "a pipe"))


def between_pipes(action: str, source: str, waiter: str, flag: Any) -> None:
    tracing.call("sync", flag, text=f"{action} {pipe_named(source)} {pipe_named(waiter)}")


def between_cores(action: str, pipe: str, flag: Any, mode: int) -> None:
    tracing.call("sync", flag, text=f"cross_{action} {pipe_named(pipe)}", numbers=[mode])


def barrier(pipe: str) -> None:
    tracing.call("sync", text=f"barrier {pipe_named(pipe, 'ALL')}")
