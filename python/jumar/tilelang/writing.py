"""Writes a traced kernel as tile IR, at the buffer level of docs/tile-ir.md."""

import math
from collections.abc import Sequence

from jumar import runtime
from jumar.tile.traced import Traced
from jumar.tile.writer import Type, Value, Writer
from jumar.tilelang import windows
from jumar.tilelang.buffers import Buffer, Element, Region
from jumar.tilelang.execution import located
from jumar.tilelang.exits import remove_exits
from jumar.tilelang.expressions import Expr, Symbol, Variable
from jumar.tilelang.lanes import Piece, write_parallel
from jumar.tilelang.statements import (
    Allocate,
    Body,
    Branch,
    Call,
    Let,
    Loop,
    Scope,
    Statement,
    Store,
    While,
    rewrite,
    scalars_of,
    walk,
)
from jumar.tilelang.tracing import PrimFunc
from jumar.tilelang.values import Values, stored_element, type_of


def remove_unused_lets(body: Body) -> None:
    """A name for an element may serve only as the origin of a region, in memory that has no scalar reads."""
    used: set[Expr] = set()
    for statement in reversed(list(walk(body))):
        if not isinstance(statement, Let) or statement.symbol in used:
            used.update(scalars_of(statement))
    rewrite(body, lambda one: [] if isinstance(one, Let) and one.symbol not in used else None)


class KernelWriter:
    def __init__(self, function: PrimFunc) -> None:
        self.writer = Writer(function.location)
        self.values = Values(self.writer)

    def declare(self, parameter: Buffer | Symbol) -> Value:
        is_array = isinstance(parameter, Buffer)
        type_ = Type(stored_element(parameter.dtype), pointer=True) if is_array else type_of(parameter.dtype)
        self.values.known[parameter] = self.writer.value(type_, parameter.name)
        return self.values.known[parameter]

    def block(self, body: Body) -> None:
        for statement in body:
            self.writer.location, self.writer.hint = statement.location, ""
            with located(statement.location):
                self._statement(statement)

    def _statement(self, statement: Statement) -> None:
        values = self.values
        match statement:
            case Allocate(made):
                self._allocate(made)
            case Let(symbol) if symbol.definition is not None:
                self.writer.hint = symbol.name
                values.known[symbol] = values.of(symbol.definition)
            case Store(target, value):
                values.write(values.place_of(target), values.of(value))
            case Loop():
                self._loop(statement)
            case While(condition, body):
                with self.writer.with_regions("while", []):
                    with values.region() as yielded:
                        yielded.append(values.of(condition))
                    with values.region():
                        self.block(body)
            case Branch(condition):
                with self.writer.with_regions("if", [values.of(condition)]):
                    for body in statement.bodies:
                        with values.region():
                            self.block(body)
            case Scope(body=body):
                self.block(body)
            case Call("atomic", [Element() as target, operand], kind):
                Piece(values, {}, [], ()).to_global(kind, target, operand)
            case Call():
                self._call(statement)

    def _allocate(self, made: Buffer | Variable) -> None:
        if isinstance(made, Buffer) and made.viewed:
            return
        self.writer.hint = made.name
        buffer = made if isinstance(made, Buffer) else Buffer((1,), made.dtype, "scalar")
        shape = tuple(size for size in buffer.shape if isinstance(size, int))
        if len(shape) < len(buffer.shape) or 0 in shape:
            raise ValueError(f"the shape of `{made}` must be positive constants, and is {list(buffer.shape)}")
        if spare := buffer.notes.get("spare_bytes"):
            shape = (math.prod(shape) + spare // buffer.dtype.bytes,)
        numbers = [buffer.versions or 0, *([] if buffer.address is None else [buffer.address])]
        type_ = Type(stored_element(buffer.dtype), shape, pointer=True)
        self.values.known[made] = self.writer.op("alloc", [], type_, numbers * (numbers != [0]), buffer.space)

    def _loop(self, loop: Loop) -> None:
        holds_parallel = any(isinstance(inner, Loop) and inner.parallel for inner in walk(loop.body))
        if loop.parallel:
            if not (obstacle := write_parallel(self.values, loop)):
                return
            self.writer.location = at = loop.location
            if not holds_parallel:
                message = f"this T.Parallel loop runs on the scalar unit, because {obstacle}"
                fix = "index buffers with the loops' own indices, over constant extents"
                runtime.add_finding("scalar-loop", "advice", message, at.file, at.line, fix)
        with self.values.loop(loop.index, loop.inputs, loop.stages):
            self.block(loop.body)

    def _call(self, call: Call) -> None:
        given = list(call.operands)
        if call.opcode == "copy" and "sides_differ" not in call.notes:
            given[:2] = windows.matched(given[0], given[1], "transpose" in call.text)
        given = [windows.window_of(one) if isinstance(one, Region) else one for one in given]
        operands = [
            self.values.window(one) if isinstance(one, windows.Window) else self.values.of(one)
            for one in given
        ]
        if call.result is None:
            return self.writer.effect(call.opcode, operands, call.text, call.numbers)
        self.writer.hint, type_ = call.result.name, type_of(call.result.dtype)
        self.values.known[call.result] = self.writer.op(call.opcode, operands, type_, call.numbers, call.text)


def written(function: PrimFunc, parameters: Sequence[Buffer | Symbol]) -> Traced:
    remove_exits(function.body)
    remove_unused_lets(function.body)
    kernel = KernelWriter(function)
    declarations = [kernel.declare(parameter) for parameter in parameters]
    kernel.block(function.body)
    return kernel.writer.traced(function.name, declarations)
