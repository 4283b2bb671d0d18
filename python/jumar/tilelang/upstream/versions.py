"""Buffer versions that a kernel can tell apart.

Versions usually change only the timing, and are left to the compiler. But an iteration that takes the next
version and does not refill it finds what an earlier iteration left there. Such a buffer gets an axis for its
versions, and a variable that says which is current.
"""

from dataclasses import replace

from jumar.tilelang.buffers import Buffer
from jumar.tilelang.dtypes import INT32
from jumar.tilelang.expressions import Variable, constant
from jumar.tilelang.statements import (
    Allocate,
    Body,
    Call,
    Statement,
    Store,
    buffers_of,
    replace_buffers,
    rewrite,
    walk,
)


def advanced_by(statement: Statement) -> Buffer | None:
    if isinstance(statement, Call) and statement.opcode == "next_version":
        buffer: Buffer = statement.notes["buffer"]
        return buffer
    return None


def refills(statement: Statement, buffer: Buffer) -> bool:
    is_copy = isinstance(statement, Call) and statement.opcode == "copy" and statement.text != "scales"
    return is_copy and statement.inputs[0].buffer.storage is buffer


def may_keep_contents(buffer: Buffer, iteration: Body) -> bool:
    """In UB, vector functions refill buffers too, so there it takes a refill under a condition."""
    if any(refills(statement, buffer) for statement in iteration):
        return False
    return buffer.holds_matrices or any(refills(statement, buffer) for statement in walk(iteration))


def rotate_versions(body: Body) -> None:
    current: dict[Buffer, Variable] = {}
    for inner in (inner for statement in walk(body) for inner in statement.bodies):
        for buffer in filter(None, map(advanced_by, inner)):
            if (buffer.versions or 1) > 1 and may_keep_contents(buffer, inner):
                current[buffer] = Variable(INT32, f"{buffer.name}_version")
    for used in (used for statement in walk(body) for used in buffers_of(statement)):
        if used.storage in current and (used.viewed or not used.holds_matrices):
            raise NotImplementedError(f"keeping the contents of the versions of `{used}`, in UB or in a view")

    def rule(statement: Statement) -> Body | None:
        at = statement.location
        if isinstance(statement, Allocate) and isinstance(made := statement.made, Buffer) and made in current:
            first = Store(current[made], constant(0, INT32), location=at)
            return [statement, Allocate(current[made], location=at), first]
        if (buffer := advanced_by(statement)) is None:
            return None
        version = current.get(buffer)
        return [] if version is None else [Store(version, (version + 1) % buffer.versions, location=at)]

    rewrite(body, rule)
    twins = {one: replace(one, shape=(one.versions or 1, *one.shape), versions=1) for one in current}
    replace_buffers(
        body, twins, lambda region: ((current[region.buffer], *region.origin), (1, *region.extents))
    )
