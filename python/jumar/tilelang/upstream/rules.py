"""The rules of upstream's dialect that can be checked from the statements alone.

A rule of the hardware or of the language is an error. Where upstream lacks only a way to do something, Jumar
does it, and warns that upstream would refuse.
"""

from collections.abc import Iterator

from jumar.tilelang.algebra import bounds, divisor, simplified
from jumar.tilelang.buffers import BLOCK_BYTES, Buffer, Region, count_of, next_multiple
from jumar.tilelang.expressions import Variable
from jumar.tilelang.statements import (
    Allocate,
    Body,
    Call,
    Loop,
    Scope,
    Statement,
    Store,
    buffers_of,
    route_of,
    walk,
)
from jumar.tilelang.tracing import PrimFunc, error, warn
from jumar.tilelang.windows import offset_of

FRACTAL_ROWS = 16
# The columns that upstream's conversion to fractals takes at a time, if it also casts.
CAST_COLUMNS = {("float32", "bfloat16"): 64, ("bfloat16", "float32"): 128}


def fractal_obstacles(target: Region, source: Region) -> Iterator[tuple[str, str]]:
    """Why upstream cannot turn rows in UB into fractals, each with its remedy."""
    buffer, (rows, columns) = source.buffer, (1, *source.extents)[-2:]
    if not isinstance(rows, int) or not isinstance(columns, int):
        yield "its extents are known only when the kernel runs", "copy the whole tile"
        return
    if rows % FRACTAL_ROWS:
        yield (
            f"{rows} rows are not a multiple of {FRACTAL_ROWS}",
            f"use {next_multiple(rows, FRACTAL_ROWS)} rows",
        )
    if divisor(offset_of(buffer, source.origin)) * buffer.dtype.bytes % BLOCK_BYTES:
        yield (
            f"its source may not start on {BLOCK_BYTES} bytes",
            f"start it at a multiple of {BLOCK_BYTES // buffer.dtype.bytes} elements",
        )
    types = (source.dtype, target.dtype)
    unit = BLOCK_BYTES // source.dtype.bytes if source.dtype == target.dtype else CAST_COLUMNS.get(types)
    if unit is None or source.dtype not in ("float16", "bfloat16", "float32"):
        yield (
            "it does not take {} to {}".format(*types),
            "use float16, bfloat16 or float32, and convert in a vector function first",
        )
    elif columns % unit:
        yield (
            "from {} to {}, ".format(*types) + f"{columns} columns are not a multiple of {unit}",
            f"use {next_multiple(columns, unit)} columns",
        )
    if columns != buffer.shape[-1] or buffer.storage.notes.get("has_layout"):
        yield f"its source is not whole, plain rows of `{buffer}`", "copy them to a buffer of their own first"


def check_fractal_copy(copy: Call) -> None:
    if found := [*fractal_obstacles(*copy.operands[:2])]:
        reasons, remedies = ("; ".join(parts) for parts in zip(*found, strict=True))
        message = f"upstream TileLang would refuse this copy from ND to NZ, which Jumar pads: {reasons}"
        warn("layout", message, remedies, copy.location)


def check_view(view: Buffer) -> None:
    """A fractal's shape depends on the element's width, and its place on the matrix's shape."""
    storage = view.storage
    if storage.holds_matrices and (view.dtype.bits, view.shape[-2:]) != (
        storage.dtype.bits,
        storage.shape[-2:],
    ):
        assert storage.location is not None
        message = (
            f"`{view}`, {view.dtype}{list(view.shape)}, and `{storage}`, {storage.dtype}"
            f"{list(storage.shape)} on line {storage.location.line}, are views of one buffer "
            f"in {storage.space.upper()} with different fractals"
        )
        raise error(
            "layout",
            message,
            "keep the element width and the last two axes, or use two buffers",
            view.location,
        )


def check_span(region: Region, statement: Statement) -> None:
    buffer = region.buffer
    last = tuple(start + extent - 1 for start, extent in zip(region.origin, region.extents, strict=True))
    reach, size = bounds(simplified(offset_of(buffer, last) + 1))[0], count_of(buffer.shape)
    if buffer.space != "gm" and isinstance(size, int) and reach > size:
        beyond = "its next version" if (buffer.storage.versions or 1) > 1 else "another buffer"
        message = f"this region reaches element {reach} of `{buffer}`, which has {size}, and so into {beyond}"
        raise error(
            "out-of-bounds", message, f"shorten the region, or enlarge `{buffer}`", statement.location
        )


def check_outside_functions(body: Body, registers: set[Variable], escaped: set[Buffer | Variable]) -> None:
    for statement in body:
        at = statement.location
        if outlived := escaped.intersection(buffer.storage for buffer in buffers_of(statement)):
            message = f"`{outlived.pop()}` is used outside the vector function that allocates it"
            raise error(
                "bad-parameter", message, "copy it to a T.alloc_shared buffer inside that function", at
            )
        if isinstance(statement, Scope):
            escaped |= check_function(statement, registers)
            continue
        if isinstance(statement, Loop) and statement.parallel and not statement.implicit:
            message = "T.Parallel needs a vector function around it"
            raise error("bad-parameter", message, "put it inside `with T.SimtVF(threads=...)`", at)
        if isinstance(statement, Call) and statement.opcode == "copy":
            target, source = statement.operands[:2]
            if (
                target.dtype != source.dtype
                and source.buffer.space != "l0c"
                and route_of(statement) != ("ub", "l1")
            ):
                message = f"a DMA cannot convert {source.dtype} to {target.dtype}"
                raise error("bad-parameter", message, "convert in UB, inside `with T.SimtVF(...)`", at)
        for inner in statement.bodies:
            check_outside_functions(inner, registers, escaped)


def check_function(function: Scope, registers: set[Variable]) -> set[Buffer | Variable]:
    """Returns what it allocates."""
    own = {statement.made for statement in walk(function.body) if isinstance(statement, Allocate)}
    for statement in walk(function.body):
        at = statement.location
        if isinstance(statement, Scope):
            raise error("bad-parameter", "vector functions cannot nest", "end the outer one first", at)
        for buffer in buffers_of(statement):
            if buffer.holds_matrices or (buffer.space, function.opcode) == ("gm", "SimdVF"):
                message = f"T.{function.opcode} cannot reach `{buffer}`, which is in {buffer.space.upper()}"
                raise error(
                    "bad-parameter", message, "copy it to a T.alloc_shared buffer before the function", at
                )
        target = statement.target if isinstance(statement, Store) else None
        if isinstance(target, Variable) and target not in own and target not in registers:
            message = f"a vector function gets `{target}` by value, so it cannot assign to it"
            raise error("bad-parameter", message, "pass the result through a T.alloc_shared buffer", at)
    return own


def check_kernel(function: PrimFunc) -> None:
    registers = {value for value in function.attributes.values() if isinstance(value, Variable)}
    check_outside_functions(function.body, registers, set())
    for statement in walk(function.body):
        if isinstance(statement, Allocate) and isinstance(statement.made, Buffer):
            check_view(statement.made)
        for region in (value for value in statement.inputs if isinstance(value, Region)):
            check_span(region, statement)
        if isinstance(statement, Call) and route_of(statement) == ("ub", "l1"):
            check_fractal_copy(statement)
