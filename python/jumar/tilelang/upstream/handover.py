"""Copies from L0C to UB in a branch that only one of the two vector cores takes.

The cores can order their work only where all of them pass. So the cube core writes to a workspace before the
branch, for each vector core that will take it, and the branch reads from there.
"""

from collections.abc import Iterator
from dataclasses import replace

from jumar.tilelang.buffers import Buffer, Region, shape_of
from jumar.tilelang.exits import exits_of
from jumar.tilelang.expressions import Expr, Symbol, as_expr, nodes, substituted
from jumar.tilelang.statements import (
    Allocate,
    Body,
    Branch,
    Call,
    Loop,
    Statement,
    calls_in,
    rewrite,
    route_of,
)


def runs_once(statement: Statement) -> bool:
    limits = [limit for limit in statement.inputs if isinstance(limit, int)]
    return isinstance(statement, Loop) and limits == [0, 1, 1] and not [*exits_of(statement)]


def leading_copies(body: Body) -> Iterator[Call]:
    """Those that come before anything else, so that they mean the same outside the branch."""
    for statement in body:
        if runs_once(statement):
            index = statement.index if isinstance(statement, Loop) else None
            for copy in leading_copies(statement.bodies[0]):
                source = copy.operands[1]
                if any(index in set(nodes(as_expr(size))) for size in (*source.origin, *source.extents)):
                    return
                yield copy
        if not isinstance(statement, Call) or route_of(statement) != ("l0c", "ub"):
            return
        yield statement


def through_workspace(copy: Call, condition: Expr, sides: list[Symbol]) -> Body:
    """Changes `copy` to read the workspace, and gives the statements that fill it."""
    target, source = copy.operands[:2]
    slots = Buffer((2, *source.buffer.shape[-2:]), target.dtype, "workspace", "handed_over")
    filling: Body = [Allocate(slots, location=copy.location)]
    for side in (0, 1):
        seen = dict.fromkeys(sides, side)
        origin, extents = (
            shape_of([substituted(as_expr(size), seen) for size in sizes])
            for sizes in (source.origin, source.extents)
        )
        operands = [Region(slots, (side, 0, 0), (1, *extents[-2:])), Region(source.buffer, origin, extents)]
        send = replace(copy, operands=operands)
        filling.append(Branch(substituted(condition, seen), [send], location=copy.location))
    copy.operands[1], copy.text = Region(slots, (sides[0], 0, 0), (1, *source.extents[-2:])), ""
    return filling


def hoist_cube_sides(body: Body) -> None:
    sides = {query.result for query in calls_in(body, "core") if query.text == "sub"}

    def rule(branch: Statement) -> Body | None:
        if not isinstance(branch, Branch):
            return None
        asked = [node for node in nodes(branch.condition) if isinstance(node, Symbol) and node in sides]
        arms = ((branch.body, branch.condition), (branch.otherwise, ~branch.condition)) if asked else ()
        copies = [(copy, taken) for arm, taken in arms for copy in leading_copies(arm)]
        return [*(one for copy, taken in copies for one in through_workspace(copy, taken, asked)), branch]

    rewrite(body, rule)
