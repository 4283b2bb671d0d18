"""Tells whether a finding rests on an index, a length or a value that only the search would choose."""

from collections.abc import Iterator
from dataclasses import replace

from jumar.search.bench import HOLE, Bench, Cause
from jumar.search.host_search import MOST_BYTES, Point
from jumar.search.inputs import INDEX_FILLS, Input, Tensors
from jumar.search.tilings import Tiling


def with_one_axis_longer(tensors: Tensors, length: int) -> Iterator[Tensors]:
    for name, (spec, *rest) in tensors.items():
        for axis in range(len(spec.shape) or 1):
            longer = replace(spec, shape=(*spec.shape[:axis], length, *spec.shape[axis + 1 :]))
            if longer.bytes <= MOST_BYTES and spec.values is None:
                yield {**tensors, name: (longer, *rest)}


def unnoticed_changes(bench: Bench, point: Point) -> Iterator[tuple[Input, Tiling]]:
    """A length that the tiling never looks at is one that it expects its caller to get right."""
    call = point.call
    length = 2 * max([64, *call.extents()])
    changed = [replace(call, tensors=one) for one in with_one_axis_longer(call.tensors, length)]
    changed += [replace(call, outputs=one) for one in with_one_axis_longer(call.outputs, length)]
    for one in changed:
        if isinstance(tiling := bench.tiling_of(one), Tiling) and tiling.is_like(point.tiling):
            yield one, tiling


def is_made_up(bench: Bench, point: Point, cause: Cause) -> bool:
    call, outputs = point.call, point.tiling.outputs
    if call.is_shipped or cause.kind in ("unsupported", "unchecked", "tiling"):
        return False
    if cause == HOLE and any(tiling.outputs != outputs for _, tiling in unnoticed_changes(bench, point)):
        return True
    others = [replace(call, indices=fill) for fill in INDEX_FILLS if call.has_made_up_indices()]
    if cause.kind == "bad-parameter":
        others.append(replace(call, fill="mild"))
    if cause.kind == "out-of-bounds":
        # An input that sizes an output is no free choice, though the tiling may look only at the others.
        changes = unnoticed_changes(bench, point)
        others += [one for one, its in changes if one.outputs != call.outputs or its.outputs == outputs]
    tiled = ((one, bench.tiling_of(one)) for one in others if one != call)
    return any(isinstance(its, Tiling) and cause not in bench.run(one, its).causes() for one, its in tiled)
