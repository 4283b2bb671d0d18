"""pointer-to-offset: drops `p += s` from a loop, and reads `p + t * s` in its place, with `t` in 64 bits."""

import ast
from collections.abc import Sequence

from jumar.patching.functions import Function
from jumar.patching.notes import Note
from jumar.patching.source import Edit, Source, Unsafe
from jumar.patching.syntax import LOOPS, assignments, integer, mentions, operand, read_by, written_by


def starts_afresh(statement: ast.AST, name: str) -> bool:
    return isinstance(statement, ast.Assign) and name in written_by(statement) - read_by(statement)


def outlives(function: Function, loop: ast.For, name: str) -> bool:
    """Whether anything may read the value that the loop leaves in this variable."""
    statement: ast.AST = loop
    for outer in function.ancestors(loop):
        assert isinstance(statement, ast.stmt)
        block = function.block_of(statement)
        if later := [one for one in block[block.index(statement) + 1 :] if mentions(one, name)]:
            return not starts_afresh(later[0], name)
        if isinstance(outer, LOOPS):
            first = next(one for one in outer.body if mentions(one, name))
            if not starts_afresh(first, name) or mentions(
                outer.iter if isinstance(outer, ast.For) else outer.test, name
            ):
                return True
        statement = outer
    return False


def iteration_number(function: Function, loop: ast.For, start: ast.expr | None, step: ast.expr | None) -> str:
    source, language = function.source, function.language()
    text = f"{language}.cast({source.text_of(loop.target)}, {language}.int64)"
    if start is not None and integer(start) != 0:
        text = f"({text} - {operand(source, start)})"
    return text if step is None or integer(step) == 1 else f"{text} // {operand(source, step)}"


def update_of(function: Function, line: int, name: str) -> tuple[ast.stmt, str, ast.expr]:
    for statement in function.on_line(line):
        match assignments(statement):
            case [
                (
                    ast.Name(id=target),
                    ast.BinOp(left=ast.Name(id=old), op=ast.Add() | ast.Sub() as op, right=by),
                )
            ]:
                if target == old == name and isinstance(statement, ast.stmt):
                    return statement, "+" if isinstance(op, ast.Add) else "-", by
    raise Unsafe(f"`{name}` is not advanced by a plain `+=` or `-=`")


def rebase(function: Function, line: int, name: str) -> None:
    source = function.source
    update, sign, amount = update_of(function, line, name)
    loop = function.parent(update)
    if isinstance(loop, ast.If):
        raise Unsafe(f"`{name}` is advanced only under the condition {function.where(loop)}")
    if not isinstance(loop, ast.For) or (bounds := function.loop_range(loop)) is None:
        raise Unsafe("its loop is not a `for` over a range")
    others = [statement for statement in loop.body if statement is not update]
    if again := {name, *written_by(loop.target)} & {
        one for statement in others for one in written_by(statement)
    }:
        raise Unsafe(f"`{min(again)}` is also assigned elsewhere in the loop")
    for part in filter(None, (amount, *bounds)):
        if read_by(part) & written_by(loop) or not function.is_pure(part):
            raise Unsafe(f"`{ast.unparse(part)}` may change in the loop")
    if outlives(function, loop, name):
        raise Unsafe(f"the value that the loop leaves in `{name}` may be used")

    done = iteration_number(function, loop, *bounds)
    edits = [Edit(*source.with_comments(update))]
    for statement in others:
        count = done if loop.body.index(statement) < loop.body.index(update) else f"({done} + 1)"
        for use in mentions(statement, name):
            user, text = function.parent(use), f"{name} {sign} {count} * {operand(source, amount)}"
            if not (isinstance(user, ast.Attribute) and user.attr in ("dtype", "type", "shape")):
                alone = isinstance(user, ast.Call | ast.keyword | ast.Assign)
                edits.append(Edit(*source.span(use), text if alone else f"({text})"))
    source.edit(edits)


def pointer_to_offset(source: Source, line: int, notes: Sequence[Note]) -> None:
    names = {note.pointer for note in notes}
    if len(names) != 1:
        raise Unsafe("several pointers advance on this line")
    rebase(Function.at(source, line), line, names.pop())
