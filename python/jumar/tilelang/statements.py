"""A traced kernel: a tree of statements, which a dialect may rework before it is written as tile IR."""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from jumar.tile.writer import Location
from jumar.tilelang.algebra import Size
from jumar.tilelang.buffers import Buffer, Element, Region
from jumar.tilelang.expressions import Expr, Symbol, Variable, as_expr, nodes

Body = list["Statement"]


@dataclass(eq=False, kw_only=True)
class Statement:
    location: Location = Location("", 0)

    @property
    def bodies(self) -> list[Body]:
        return [getattr(self, name) for name in ("body", "otherwise") if hasattr(self, name)]

    @property
    def inputs(self) -> list[Any]:
        """Its own expressions and regions, without those of its bodies."""
        return []


@dataclass(eq=False)
class Allocate(Statement):
    """Of storage, of a view, or of a variable."""

    made: Buffer | Variable


@dataclass(eq=False)
class Let(Statement):
    """Keeps the value that `symbol.definition` has at this point."""

    symbol: Symbol

    @property
    def inputs(self) -> list[Any]:
        return [self.symbol.definition]


@dataclass(eq=False)
class Store(Statement):
    target: Element | Variable
    value: Expr

    @property
    def inputs(self) -> list[Any]:
        return [self.target, self.value]


@dataclass(eq=False)
class Loop(Statement):
    """The iterations of a `parallel` loop are independent. `stages` bounds the versions of its buffers."""

    index: Symbol
    start: Size
    stop: Size
    step: Size = 1
    parallel: bool = False
    stages: int = 0
    implicit: bool = False  # an operation made it, and not a `for`
    body: Body = field(default_factory=list)

    @property
    def inputs(self) -> list[Any]:
        return [self.start, self.stop, self.step]


@dataclass(eq=False)
class While(Statement):
    condition: Expr
    body: Body = field(default_factory=list)

    @property
    def inputs(self) -> list[Any]:
        return [self.condition]


@dataclass(eq=False)
class Branch(Statement):
    condition: Expr
    body: Body = field(default_factory=list)
    otherwise: Body = field(default_factory=list)

    @property
    def inputs(self) -> list[Any]:
        return [self.condition]


@dataclass(eq=False)
class Exit(Statement):
    kind: str  # break, continue or return


@dataclass(eq=False)
class Call(Statement):
    """An operation of the tile IR, by its opcode. Each operand is a Region or a scalar.

    The first two operands of a `copy` are matched to one shape when they are written.
    """

    opcode: str
    operands: list[Any] = field(default_factory=list)
    text: str = ""
    numbers: list[int] = field(default_factory=list)
    result: Symbol | None = None
    notes: dict[str, Any] = field(default_factory=dict)  # for the dialect's passes

    @property
    def inputs(self) -> list[Any]:
        return self.operands


@dataclass(eq=False)
class Scope(Call):
    """Groups statements for a dialect's passes. Only its body is written."""

    body: Body = field(default_factory=list)


def walk(body: Body) -> Iterator[Statement]:
    """Each statement before those inside it."""
    for statement in body:
        yield statement
        for inner in statement.bodies:
            yield from walk(inner)


def calls_in(body: Body, opcode: str) -> list[Call]:
    return [one for one in walk(body) if isinstance(one, Call) and one.opcode == opcode]


def allocated_in(body: Body) -> list[Buffer]:
    return [one.made for one in walk(body) if isinstance(one, Allocate) and isinstance(one.made, Buffer)]


def route_of(statement: Statement) -> tuple[str, str] | None:
    """Of a copy, the spaces of its source and its target."""
    if not isinstance(statement, Call) or statement.opcode != "copy":
        return None
    return statement.operands[1].buffer.space, statement.operands[0].buffer.space


def rewrite(body: Body, rule: Callable[[Statement], Body | None]) -> None:
    """Replaces each statement for which `rule` gives a list, after those inside it."""
    for statement in body:
        for inner in statement.bodies:
            rewrite(inner, rule)
    replacements = [(old, rule(old)) for old in body]
    body[:] = [new for old, made in replacements for new in ([old] if made is None else made)]


Box = tuple[tuple[Size, ...], tuple[Size, ...]]  # an origin and extents


def replace_buffers(body: Body, twins: Mapping[Buffer, Buffer], moved: Callable[[Region], Box]) -> None:
    """For buffers that only regions reach. `moved` says where a region lies in its buffer's twin."""
    for statement in walk(body):
        if isinstance(statement, Allocate) and isinstance(statement.made, Buffer):
            statement.made = twins.get(statement.made, statement.made)
        elif isinstance(statement, Call):
            statement.operands = [
                Region(twins[one.buffer], *moved(one))
                if isinstance(one, Region) and one.buffer in twins
                else one
                for one in statement.operands
            ]


def scalars_of(statement: Statement) -> Iterator[Expr]:
    """Every node of its own expressions, and of its regions' origins and extents."""
    for value in statement.inputs:
        for root in (*value.origin, *value.extents) if isinstance(value, Region) else [value]:
            yield from nodes(as_expr(root))


def buffers_of(statement: Statement) -> Iterator[Buffer]:
    yield from (value.buffer for value in statement.inputs if isinstance(value, Region))
    yield from (node.buffer for node in scalars_of(statement) if isinstance(node, Element))


def copied(body: Body) -> Body:
    """Statements that can be reworked without changing these. Buffers and expressions are shared."""
    copies = [copy.copy(statement) for statement in body]
    for statement in copies:
        for name, value in vars(statement).items():
            if isinstance(value, list | dict):
                setattr(statement, name, copied(value) if name in ("body", "otherwise") else value.copy())  # type: ignore[arg-type]
    return copies
