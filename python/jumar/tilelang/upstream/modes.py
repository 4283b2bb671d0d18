"""Mode registers, random numbers, and hand-written synchronisation."""

import contextlib
import math
from typing import Any

from jumar.tilelang import common, flags, tracing
from jumar.tilelang.dtypes import FLOAT32, INT32, DataType
from jumar.tilelang.expressions import Expr, cast, constant
from jumar.tilelang.options import ignore_hints, one_of
from jumar.tilelang.statements import Loop, While
from jumar.tilelang.upstream import state


def set_atomic(op: str = "add", dtype: object = "float32") -> None:
    types = ("float32", "float16", "bfloat16", "int8", "int16", "int32")
    zero = constant(0, one_of(DataType(dtype), types, "the type of an atomic store"))
    tracing.call("mode", zero, text="atomic_" + one_of(op, ("add", "max", "min"), "an atomic store"))


def set_atomic_none() -> None:
    tracing.call("mode", text="atomic_none")


def set_hf32_mode(mode: str | None = None) -> None:
    one_of(mode, (None, "nearest_zero", "nearest_even"), "the HF32 mode")
    tracing.call("mode", text=f"hf32_{mode or 'off'}")


def set_mmad_direction(direction: str) -> None:
    tracing.call("mode", text="mmad_" + one_of(direction, ("m", "n"), "the Mmad direction"))


def ascend_set_copy_pad_value(value: Any, dtype: object = "float32") -> None:
    state.set_pad_value(cast(value, dtype))


def rng_init(seed: Any, seq: Any = None, off: Any = 0, **hints: Any) -> None:
    ignore_hints("rng_init", hints)
    sequence = tracing.query("program_id", "block", INT32, numbers=[0]) if seq is None else seq
    tracing.store(
        state.register("random", state.WORD), state.mixed(state.mixed(state.mixed(0, seed), sequence), off)
    )
    state.mark("random_set")


def rng_rand() -> Expr:
    """A hash of the seed, the call and the loops' indices. It is not the stream of upstream's generator."""
    trace = tracing.current()
    if any(isinstance(statement, While) for statement in trace.enclosing):
        raise NotImplementedError("random numbers inside a `while` loop")
    state.mark("random_use")
    draws = trace.function.attributes["draws"] = trace.function.attributes.get("draws", 0) + 1
    bits = state.mixed(state.register("random", state.WORD), draws)
    for loop in (statement for statement in trace.enclosing if isinstance(statement, Loop)):
        bits = state.mixed(bits, loop.index)
    return bits


def rng_rand_float(bit: int = 32, dist: str = "uniform") -> Any:
    one_of(bit, (32,), "the width of a random float")
    uniform = cast(cast(rng_rand() >> 8, INT32), FLOAT32) * 2.0**-24
    if one_of(dist, ("uniform", "normal"), "the distribution") == "uniform":
        return uniform
    return common.sqrt(common.log(1 - uniform) * -2) * common.cos(rng_rand_float() * math.tau)


def _between_cores(action: str, pipe: str, flag: Any) -> None:
    """Among all the cores of the kind that has the pipe."""
    owners = {"cube": ("M", "MTE1", "FIX"), "vector": ("V", "MTE3")}
    kind = next((kind for kind, pipes in owners.items() if flags.pipe_named(pipe) in pipes), None)
    with tracing.on_core(kind) if kind else contextlib.nullcontext():
        flags.between_cores(action, pipe, cast(flag, INT32), flags.AMONG_ONE_KIND)


def ascend_sync_inter_arrive(pipe: str, flag_id: Any) -> None:
    _between_cores("set", pipe, flag_id)


def ascend_sync_inter_wait(pipe: str, flag_id: Any) -> None:
    _between_cores("wait", pipe, flag_id)


def _flag(action: str, event: str, flag: Any) -> None:
    source, _, waiter = event.partition("_")
    flags.between_pipes(action, source, waiter, cast(flag, INT32))


def ascend_set_flag(event: str, event_id: Any) -> None:
    _flag("set", event, event_id)


def ascend_wait_flag(event: str, event_id: Any) -> None:
    _flag("wait", event, event_id)


def ascend_pipe_barrier(pipe: str = "PIPE_ALL") -> None:
    flags.barrier(pipe)
