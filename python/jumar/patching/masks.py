"""modulo-to-mask: drops the `% m` of an index, and masks the loads that go through it with `i < m`."""

import ast
from collections.abc import Iterator, Sequence

from jumar.patching.dead_lanes import DeadLanes
from jumar.patching.functions import Function
from jumar.patching.notes import Note
from jumar.patching.source import Edit, Source, Unsafe
from jumar.patching.syntax import argument, arguments, assignments, operand, surround
from jumar.patching.terms import Frame, Term


def lane_axis(index: Term) -> int | None:
    """The one axis along which a row of indices lies, however it is viewed."""
    for axis in range(-(index.rank() or 0), 0):
        row, along = index.behind_views(axis)
        if along == -1 and row.rank() == 1:
            return axis
    return None


def variable_for(function: Function, modulo: ast.BinOp) -> str | None:
    """The variable that is the modulo and nothing else, and so becomes the index."""
    for statement in ast.walk(function.node):
        for target, value in assignments(statement):
            if value is modulo and isinstance(target, ast.Name) and function.definition(target.id):
                return target.id
    return None


def mask_edits(function: Function, load: ast.Call, row: str, axis: int, modulus: str) -> Iterator[Edit]:
    source, call = function.source, function.as_function(load)
    rank, mask = function.rank(call.args[0]), argument(call, 1, "mask")
    if rank is None or (mask is not None and function.rank(mask) is None):
        raise Unsafe(f"the shape of the load {function.where(load)} is not evident")
    view = ", ".join(":" if place == axis else "None" for place in range(-rank, 0))
    test = f"{row}[{view}] < {modulus}" if rank > 1 else f"{row} < {modulus}"
    if mask is None:
        last = max((source.span(one)[1] for one in arguments(load)), default=None)
        close = source.span(load)[1] - 1
        # The last argument's own parentheses lie outside its span.
        end = close if last is None or source.text[last:close].strip().startswith(")") else last
        yield Edit(end, end, f"{', ' * (last is not None)}mask={test}")
    elif isinstance(mask, ast.Compare | ast.BoolOp | ast.IfExp) or (
        isinstance(mask, ast.BinOp | ast.UnaryOp) and isinstance(mask.op, ast.BitOr | ast.BitXor | ast.Not)
    ):
        yield from surround(source, mask, f"({test}) & (", ")")
    else:
        yield from surround(source, mask, f"({test}) & ", "")


def drop(function: Function, modulo: ast.BinOp, axis: int) -> None:
    source, frame = function.source, Frame(function)
    index, modulus = Term(modulo.left, frame), Term(modulo.right, frame)
    for term in index, modulus:
        if term.identity() != term.identity():
            raise Unsafe(f"`{ast.unparse(term.node)}` does not keep one value")
    lanes = DeadLanes(modulo, frame, axis)
    if blamed := index.maybe_negative():
        text, language = ast.unparse(blamed.node), function.language()
        raise Unsafe(f"`{text}` may be negative; if it never is, add `{language}.assume({text} >= 0)`")
    scope = next(one for one in function.ancestors(modulo) if isinstance(one, ast.stmt))
    for load in lanes.loads:
        if not {load, *function.ancestors(load)}.intersection(function.block_of(scope)):
            raise Unsafe(f"the load {function.where(load)} lies outside the branch that computes the index")

    viewed = modulo.left
    while isinstance(viewed, ast.Subscript):
        viewed = viewed.value
    if function.rank(viewed) != 1:
        raise Unsafe(f"`{ast.unparse(viewed)}` is not a row of indices")
    variable = variable_for(function, modulo)
    row = variable if variable and viewed is modulo.left else operand(source, viewed)
    begin, end = source.span(modulo)
    alone = variable and "\n" not in source.text_of(modulo.left)
    unwrapped = source.text_of(modulo.left) if alone else operand(source, modulo.left)
    if (
        isinstance(function.parent(modulo), ast.Subscript)
        and source.text[begin - 1] + source.text[end] == "()"
    ):
        begin, end = begin - 1, end + 1
    edits = [Edit(begin, end, unwrapped)]
    for load, along in lanes.loads.items():
        edits += mask_edits(function, load, row, along, operand(source, modulo.right))
    source.edit(edits)


def modulo_to_mask(source: Source, line: int, notes: Sequence[Note]) -> str | None:
    refusals: list[str] = []
    dropped = False
    while True:
        function = Function.at(source, line)
        candidates = [
            (node, axis)
            for node in function.on_line(line)
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and function.rank(node.right) == 0
            if (axis := lane_axis(Term(node.left, Frame(function))))
        ]
        if len(candidates) <= len(refusals):
            break
        try:
            drop(function, *sorted(candidates, key=lambda pair: source.span(pair[0]))[len(refusals)])
            dropped = True
        except Unsafe as refusal:
            refusals.append(str(refusal))
    if not dropped:
        raise Unsafe("; ".join(refusals) or "no `%` here is evidently of a row of indices by one number")
    return "; ".join(refusals) or None
