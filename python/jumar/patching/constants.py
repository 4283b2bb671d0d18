"""specialize-argument: marks strides as `tl.constexpr`.

A constexpr is a Python number, whose division floors, which does not wrap, and which takes the type of what
it meets. None of that shows where it only multiplies an index of 32 or 64 bits.
"""

import ast
from collections import defaultdict
from collections.abc import Sequence

from jumar.patching.functions import SCALAR_SOURCES, Function
from jumar.patching.notes import Note
from jumar.patching.source import Edit, Source, Unsafe
from jumar.patching.syntax import integer, mentions


def is_index(function: Function, node: ast.AST | None) -> bool:
    """Whether this is a run-time number of 32 bits or more."""
    match node:
        case ast.Name(id=name):
            definition = function.definition(name)
            circular = isinstance(definition, ast.expr) and mentions(definition, name)
            return not circular and is_index(function, definition)
        case ast.For(iter=ast.Call() as call):
            return function.loop_range(node) is not None and function.operation(call)[0] != "static_range"
        case ast.Subscript(value=value):
            return is_index(function, value)
        case ast.BinOp(left=left, right=right):
            return is_index(function, left) or is_index(function, right)
        case ast.Call():
            name, operands = function.operation(node)
            if name in ("to", "cast") and len(operands) == 2:
                return function.imported(operands[1]).endswith((".int32", ".int64"))
            return name == "arange" or name in SCALAR_SOURCES
    return False


def is_block_size(function: Function, node: ast.expr) -> bool:
    parameter = function.definition(node.id) if isinstance(node, ast.Name) else None
    if isinstance(parameter, ast.arg) and parameter.annotation:
        return function.imported(parameter.annotation).endswith(".constexpr")
    return integer(node) is not None


def scales_an_index(function: Function, use: ast.expr) -> bool:
    product = function.parent(use)
    if not isinstance(product, ast.BinOp) or not isinstance(product.op, ast.Mult):
        return False
    other = product.right if use is product.left else product.left
    if is_index(function, other):
        return True
    # As in `pointers += BLOCK * stride`.
    update = function.parent(product)
    advances = isinstance(update, ast.AugAssign) and isinstance(update.op, ast.Add | ast.Sub)
    return is_block_size(function, other) and (
        scales_an_index(function, product) or (advances and is_address(function, update))
    )


def is_address(function: Function, update: ast.AST) -> bool:
    """Whether the variable that this updates is, as it stands, what a load or a store goes through."""
    accesses = [function.operation(node) for node in ast.walk(function.node)]
    pointers = [
        ast.unparse(operands[0]) for name, operands in accesses if name in ("load", "store") and operands
    ]
    return isinstance(update, ast.AugAssign) and ast.unparse(update.target) in pointers


def objection(function: Function, name: str, values: set[int]) -> str | None:
    parameter = function.parameters.get(name)
    if parameter is None or parameter.annotation is not None:
        return "is not a parameter without a type"
    if len(values) > 1:
        return "changes between launches"
    if any(abs(value) >= 2**31 for value in values):
        return "needs 64 bits"
    for use in mentions(function.node, name):
        if not scales_an_index(function, use):
            return f"is more than a stride {function.where(use)}"
    return None


def make_strides_constant(source: Source, line: int, notes: Sequence[Note]) -> str | None:
    function = Function.at(source, line)
    seen = defaultdict(set)
    for name, value in (pair for note in notes for pair in note.constants.items()):
        seen[name].add(value)
    objections = {name: objection(function, name, values) for name, values in seen.items()}
    left = ", ".join(f"`{name}` {why}" for name, why in objections.items() if why)
    ends = [source.span(function.parameters[name])[1] for name, why in objections.items() if not why]
    if not ends:
        raise Unsafe(left or "no parameter is fixed")
    source.edit(Edit(end, end, f": {function.language()}.constexpr") for end in ends)
    return left or None
