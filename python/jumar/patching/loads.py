"""hoist-load: moves a load's statement up, with the arithmetic of its address.

Any two pointers may be one array in some launch, so it crosses only arithmetic and other plain loads.
"""

import ast
from collections.abc import Sequence

from jumar.patching.functions import WITHOUT_EFFECT, Function
from jumar.patching.notes import Note
from jumar.patching.source import Source, Unsafe
from jumar.patching.syntax import calls_in, read_by, written_by


def only_reads(function: Function, statement: ast.stmt) -> bool:
    def harmless(call: ast.Call) -> bool:
        name, _ = function.operation(call)
        plain = len(call.args) < 8 and not any(one.arg in ("volatile", None) for one in call.keywords)
        return name in WITHOUT_EFFECT or (name == "load" and plain)

    leaves = any(isinstance(node, ast.Return | ast.Assert) for node in ast.walk(statement))
    return not leaves and all(map(harmless, calls_in(statement)))


def hoist_load(source: Source, line: int, notes: Sequence[Note]) -> None:
    function = Function.at(source, line)
    holders = [
        node for node in ast.walk(function.node) if isinstance(node, ast.Assign) and source.covers(node, line)
    ]
    if len(holders) != 1 or not only_reads(function, load := holders[0]):
        raise Unsafe("the load is not an assignment of its own")
    block = function.block_of(load)
    above = block[: block.index(load)]
    first = next((one for one in above if any(source.covers(one, note.before_line) for note in notes)), None)
    if first is None:
        raise Unsafe("the load that waits is not above it in the same block")

    moving: list[ast.stmt] = [load]
    for statement in reversed(above[above.index(first) :]):
        if not only_reads(function, statement):
            raise Unsafe(f"it would cross what may write to its array {function.where(statement)}")
        read = {name for one in moving for name in read_by(one)}
        written = {name for one in moving for name in written_by(one)}
        if written_by(statement) & (read | written) or read_by(statement) & written:
            if statement is first or not function.is_pure(statement):
                raise Unsafe(f"it shares a variable with the load {function.where(statement)}")
            moving.insert(0, statement)
    source.move([source.with_comments(one) for one in moving], source.with_comments(first)[0])
