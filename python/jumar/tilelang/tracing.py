"""The kernel that is being traced, and how operations add to it."""

import abc
import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from jumar import runtime
from jumar.errors import CompileError
from jumar.tile.launching import fail
from jumar.tile.writer import Location
from jumar.tilelang.algebra import Size, bounds
from jumar.tilelang.buffers import Buffer, Element, Region, as_region, shape_of
from jumar.tilelang.dtypes import BOOL, INT32, DataType
from jumar.tilelang.expressions import Expr, Symbol, Variable, as_expr, cast
from jumar.tilelang.statements import Allocate, Body, Branch, Call, Let, Statement, Store

Added = TypeVar("Added", bound=Statement)
Options = dict[str, Any]  # TileLang's `pass_configs`


@dataclass(frozen=True)
class Dialect:
    name: str  # for people
    module: str  # that has its names; see namespace.py
    arch: str  # that its kernels imply
    # Reworks the statements, which are its own copies, into those that the tile IR has.
    prepare: Callable[["PrimFunc", Options], None]
    # Without it, a declared shape only says how to index, and the checker finds accesses past the array.
    checks_shapes: bool = True


@dataclass(eq=False)
class PrimFunc:
    name: str
    location: Location
    parameters: list[Buffer | Symbol] = field(default_factory=list)
    body: Body = field(default_factory=list)
    # T.Kernel sets these two.
    dialect: Dialect | None = None
    blocks: Size = 0
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: list[Buffer] = field(default_factory=list)  # that an eager kernel returns


class Trace:
    def __init__(self, function: PrimFunc) -> None:
        self.function = function
        self.location = function.location
        self.body = function.body  # that statements are added to
        self.enclosing: list[Statement] = []  # outermost first


active: ContextVar[Trace | None] = ContextVar("trace", default=None)


def current() -> Trace:
    if (trace := active.get()) is None:
        raise RuntimeError("this operation of TileLang can be used only inside a kernel")
    return trace


@contextlib.contextmanager
def tracing(function: PrimFunc) -> Iterator[None]:
    token = active.set(Trace(function))
    try:
        yield
    finally:
        active.reset(token)


def error(kind: str, message: str, fix: str = "", at: Location | None = None) -> CompileError:
    """To be raised. It is a finding as well."""
    place = at or current().location
    return fail(CompileError(kind, message, place.file, place.line, fix))


def warn(kind: str, message: str, fix: str, at: Location | None = None) -> None:
    place = at or current().location
    runtime.add_finding(kind, "warning", message, place.file, place.line, fix)


def add(statement: Added) -> Added:
    trace = current()
    statement.location = trace.location
    trace.body.append(statement)
    return statement


@contextlib.contextmanager
def inside(statement: Statement, body: Body | None = None) -> Iterator[None]:
    """Statements go into `body`; by default, into the first body of `statement`."""
    trace = current()
    outer, trace.body = trace.body, statement.bodies[0] if body is None else body
    trace.enclosing.append(statement)
    try:
        yield
    finally:
        trace.enclosing.pop()
        trace.body = outer


def call(opcode: str, *operands: Any, text: str = "", numbers: Sequence[int] = (), **notes: Any) -> Call:
    given = [as_region(one) if isinstance(one, Buffer | Region) else as_expr(one) for one in operands]
    return add(Call(opcode, given, text, list(numbers), notes=notes))


def allocate(shape: Any, dtype: object, space: str, viewed: Buffer | None = None) -> Buffer:
    buffer = Buffer(shape_of(shape), DataType(dtype), space, location=current().location, viewed=viewed)
    add(Allocate(buffer))
    return buffer


def allocator(space: str) -> Callable[..., Buffer]:
    return lambda shape, dtype, scope=None: allocate(shape, dtype, space)


def store(target: Any, value: Any) -> None:
    if isinstance(target, Mutable):
        return target.assign(kept(value))
    if not isinstance(target, Element | Variable):
        raise TypeError(f"only one element can be assigned to, and `{target}` is a region; use T.copy")
    add(Store(target, cast(value, target.dtype)))


class Mutable(abc.ABC):
    """Like a Variable, it changes when its name is assigned to; but what it holds is not a scalar."""

    name = ""

    @abc.abstractmethod
    def read(self) -> Any: ...

    @abc.abstractmethod
    def assign(self, value: Any) -> None: ...


def kept(value: Any, name: str = "") -> Any:
    """The value as it is now, if later stores could change it."""
    if isinstance(value, Mutable):
        return value.read()
    if not isinstance(value, Expr) or not value.reads_state:
        return value
    symbol = Symbol(name, value.dtype, *bounds(value))
    symbol.definition = value
    add(Let(symbol))
    return symbol


def query(
    opcode: str, name: str, dtype: DataType, *operands: Any, high: float = math.inf, **rest: Any
) -> Symbol:
    """An operation that gives a scalar. With `high`, the scalar lies between 0 and that."""
    result = Symbol(name, dtype, -math.inf if math.isinf(high) else 0, high)
    call(opcode, *operands, **rest).result = result
    return result


def sub_core(name: str) -> Symbol:
    """Which of its group's two vector cores this is."""
    return query("core", name, INT32, high=1, text="sub")


@contextlib.contextmanager
def on_core(kind: str) -> Iterator[None]:
    """Statements for the `cube` or the `vector` cores alone."""
    with inside(add(Branch(query("core", f"is_{kind}", BOOL, text=kind)))):
        yield


def launch(dialect: Dialect, blocks: Any) -> Symbol:
    """For a dialect's T.Kernel. Gives the block's index."""
    function = current().function
    if function.dialect is not None:
        raise NotImplementedError("a second T.Kernel in one function")
    function.dialect, (function.blocks,) = dialect, shape_of([blocks])
    block = query("program_id", "block", INT32, numbers=[0])
    block.low, block.high = 0, bounds(function.blocks)[1] - 1
    return block
