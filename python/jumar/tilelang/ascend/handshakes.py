"""Automatic sync for kernels that list one core's work before the other's.

In such a kernel a read of a workspace stands before the write that it needs, so the order of the source says
nothing. Each write is paired with a read on the other core instead, and a flag passes between the two.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from jumar.tilelang.buffers import Buffer
from jumar.tilelang.dtypes import BOOL
from jumar.tilelang.expressions import Symbol
from jumar.tilelang.flags import WITHIN_GROUP
from jumar.tilelang.statements import Body, Branch, Call, Loop, Statement, calls_in, rewrite
from jumar.tilelang.tracing import PrimFunc, error

MOST_FLAGS = 11


@dataclass(frozen=True)
class Transfer:
    """A copy to or from global memory. `path` leads to it, and leaves out the scopes of the cores."""

    array: Buffer
    core: str
    writes: bool
    path: tuple[Statement, ...]

    @property
    def loops(self) -> list[int]:
        return [place for place, statement in enumerate(self.path) if isinstance(statement, Loop)]

    def within(self, depth: int) -> Statement:
        """The statement that holds it, in the body of its loop at that depth."""
        return self.path[self.loops[depth - 1] + 1 if depth else 0]


def transfers(body: Body, scopes: set[Symbol | None], path: tuple[Statement, ...] = ()) -> Iterator[Transfer]:
    for statement in body:
        is_scope = isinstance(statement, Branch) and statement.condition in scopes
        here = path if is_scope else (*path, statement)
        for inner in statement.bodies:
            yield from transfers(inner, scopes, here)
        if isinstance(statement, Call) and statement.opcode == "copy":
            target, source = (region.buffer.storage for region in statement.operands[:2])
            for array, other in ((target, source), (source, target)):
                if array.space == "gm":
                    yield Transfer(array, "vector" if other.space == "ub" else "cube", array is target, here)


def flag(kind: str, number: int, transfer: Transfer) -> Body:
    at, is_core = transfer.path[-1].location, Symbol(f"is_{transfer.core}", BOOL)
    pipe = "S" if kind == "wait" else "FIX" if transfer.core == "cube" else "MTE3"
    signal = Call("sync", [number], f"cross_{kind} {pipe}", [WITHIN_GROUP], location=at)
    return [
        Call("core", text=transfer.core, result=is_core, location=at),
        Branch(is_core, [signal], location=at),
    ]


def pair_transfers(function: PrimFunc) -> None:
    """Leaves alone a kernel whose source has every write before the reads on the other core."""
    scopes = {one.result for one in calls_in(function.body, "core")}
    routes: dict[tuple[Buffer, bool], list[Transfer]] = defaultdict(list)
    for transfer in transfers(function.body, scopes):
        routes[transfer.array, transfer.writes == (transfer.core == "cube")].append(transfer)
    used = [route for route in routes.values() if len({transfer.writes for transfer in route}) == 2]
    if all(route[0].writes for route in used):
        return

    before: dict[Statement, Body] = defaultdict(list)
    after: dict[Statement, Body] = defaultdict(list)
    for number, route in enumerate(used):
        writes, reads = ([one for one in route if one.writes == wanted] for wanted in (True, False))
        if len(writes) != len(reads) or number >= MOST_FLAGS:
            message = (
                f"the copies to `{route[0].array}` cannot be paired with the other core's copies from it"
            )
            fix = "order the cores with T.set_cross_flag and T.wait_cross_flag"
            raise error("unsupported", message, fix, route[0].path[-1].location)
        for write, read in zip(writes, reads, strict=True):
            depth = min(len(write.loops), len(read.loops))
            after[write.within(depth)] += flag("set", number, write)
            before[read.within(depth)] += flag("wait", number, read)
    rewrite(function.body, lambda statement: [*before[statement], statement, *after[statement]])
