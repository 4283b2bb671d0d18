"""What happens to a traced kernel before it is written: buffers get their scopes, and options take effect."""

from jumar.tilelang.ascend.handshakes import pair_transfers
from jumar.tilelang.buffers import Element, Region
from jumar.tilelang.expressions import Constant, cast
from jumar.tilelang.lanes import nest_of
from jumar.tilelang.statements import (
    Body,
    Call,
    Loop,
    Statement,
    Store,
    allocated_in,
    buffers_of,
    calls_in,
    rewrite,
    walk,
)
from jumar.tilelang.tracing import Options, PrimFunc, error

# The spaces of T.alloc_shared and T.alloc_fragment, until their uses decide.
SHARED, FRAGMENT = "shared", "fragment"


def settle(region: Region, spaces: dict[str, str]) -> None:
    storage = region.buffer.storage
    storage.space = spaces.get(storage.space, storage.space)


def infer_spaces(function: PrimFunc) -> None:
    """What a product uses belongs to the cube core, and everything else lies in UB."""
    for total, left, right, _ in (call.operands for call in calls_in(function.body, "gemm")):
        settle(total, {FRAGMENT: "l0c"})
        settle(left, {SHARED: "l1", FRAGMENT: "l0a"})
        settle(right, {SHARED: "l1", FRAGMENT: "l0b"})
    copies = calls_in(function.body, "copy")
    for target, source in (call.operands[:2] for call in copies):
        if target.buffer.storage.space in ("l0a", "l0b"):
            settle(source, {SHARED: "l1"})
    for buffer in allocated_in(function.body):
        settle(Region.whole(buffer), {SHARED: "ub", FRAGMENT: "ub"})
        buffer.space = buffer.storage.space
    for call in copies:
        narrow_copy(call)


def narrow_copy(call: Call) -> None:
    """Applies the rules of T.copy that depend on where its two sides are."""
    target, source = call.operands[:2]
    is_load = (target.buffer.storage.space, source.buffer.space) == ("ub", "gm")
    if is_load and len(call.operands) == 2 and not target.dtype.startswith("float8"):
        call.operands.append(cast(0, target.dtype))
    elif not is_load and len(call.operands) > 2:
        raise error(
            "unsupported", "only a copy from global memory to UB takes a `pad_value`", at=call.location
        )
    for side, (near, far) in enumerate([(target, source), (source, target)]):
        # A vector in global memory is the first row of a matrix.
        if near.buffer.storage.space in ("l1", "l0c") and len(far.extents) == 1 and len(near.extents) > 1:
            row = (*[1] * (len(near.extents) - 1), near.extents[-1])
            call.operands[side] = Region(near.buffer, near.origin, row)
            call.operands[1 - side] = Region(far.buffer, far.origin, row[-1:])


def has_cross_flags(function: PrimFunc) -> bool:
    return any(one.text.startswith("cross_set") for one in calls_in(function.body, "sync"))


def cleared_sum(statement: Statement) -> Body | None:
    """Of all loops over the elements of L0C, the cube core can do only one that zeroes them."""
    nest = nest_of(statement) if isinstance(statement, Loop) and statement.parallel else []
    match nest[-1].body if nest else None:
        case [Store(Element(buffer=buffer, indices=indices), Constant(value=0) as zero)]:
            axes = [*zip(map(id, indices), buffer.shape, strict=True)]
            if buffer.space == "l0c" and axes == [(id(loop.index), loop.stop) for loop in nest]:
                return [Call("vector", [Region.whole(buffer), zero], "fill", location=statement.location)]
    return None


def refuse_elements_of_matrices(function: PrimFunc) -> None:
    for store in (one for one in walk(function.body) if isinstance(one, Store)):
        for buffer in buffers_of(store):
            if buffer.holds_matrices:
                message = f"`{buffer}` is in {buffer.space.upper()}, whose single elements no unit can reach"
                raise error("bad-parameter", message, "copy it to UB first", store.location)


def prepare(function: PrimFunc, options: Options) -> None:
    infer_spaces(function)
    rewrite(function.body, cleared_sum)
    refuse_elements_of_matrices(function)
    pragmas = []
    if not options.get("tl.ascend_auto_sync") and not function.attributes.get("enable_auto_sync"):
        pragmas.append("manual_fences")
    orders_cores = options.get("tl.ascend_auto_cross_core_sync")
    if orders_cores and not has_cross_flags(function):
        pair_transfers(function)
    if not orders_cores or has_cross_flags(function):
        pragmas.append("manual_core_sync")
    function.body[:0] = [Call("pragma", text=pragma, location=function.location) for pragma in pragmas]
