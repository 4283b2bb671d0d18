"""Writes a nest of T.Parallel loops as operations on tiles, with one lane for each iteration.

The iterations are cut into pieces: where a condition on an index changes, so that it need not be evaluated,
and so that intermediate tiles stay small. A nest that has no such form runs on the scalar unit.
"""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from jumar.tile.writer import Shape, Type, Value
from jumar.tilelang.algebra import Size, bounds, decided, polynomial, simplified
from jumar.tilelang.buffers import Element, count_of
from jumar.tilelang.expressions import Constant, Expr, Operation, Symbol, as_expr, nodes, substituted
from jumar.tilelang.statements import Body, Branch, Call, Let, Loop, Store, scalars_of, walk
from jumar.tilelang.values import Values, opcode_for, type_of
from jumar.tilelang.windows import Axis, Window, offset_of

MOST_LANES = 4096
REDUCTIONS = ("add", "max", "min")


class NotVector(Exception):
    """Says why."""


@dataclass(frozen=True)
class Run:
    """Some of one loop's iterations: `pieces` times `lanes` of them, from `start`."""

    start: int
    lanes: int
    pieces: int = 1


def nest_of(loop: Loop) -> list[Loop]:
    inner = loop.body[0] if len(loop.body) == 1 else None
    return [loop, *nest_of(inner)] if isinstance(inner, Loop) and inner.parallel else [loop]


def cuts_of(loop: Loop) -> list[int]:
    """Its limits, and where comparisons of its index with a constant change."""
    if not isinstance(loop.stop, int):
        raise NotVector("its extent is known only when the kernel runs")
    cuts = {0, loop.stop}
    for node in (node for statement in walk(loop.body) for node in scalars_of(statement)):
        if isinstance(node, Operation) and node.name in ("lt", "le") and not node.operands[0].dtype.is_float:
            left, right = node.operands
            if isinstance(limit := simplified(right - left + loop.index), int):
                cuts.add(limit + (node.name == "le"))
            elif isinstance(limit := simplified(left - right + loop.index), int):
                cuts.add(limit + (node.name == "lt"))
    return sorted(cut for cut in cuts if 0 <= cut <= loop.stop)


def runs_of(start: int, stop: int, most: int) -> list[Run]:
    lanes = stop - start
    if lanes <= most:
        return [Run(start, lanes)]
    size = 1 << most.bit_length() - 1
    return [Run(start, size, lanes // size), *[Run(stop - lanes % size, lanes % size)] * (lanes % size > 0)]


def boxes_of(nest: list[Loop]) -> Iterator[list[Run]]:
    if not nest:
        yield []
        return
    for inner, (start, stop) in itertools.product(boxes_of(nest[1:]), itertools.pairwise(cuts_of(nest[0]))):
        for run in runs_of(start, stop, max(MOST_LANES // math.prod(run.lanes for run in inner), 1)):
            yield [run, *inner]


class Piece:
    """The body, for one box of iterations. `indices` gives each loop's index in terms of `lanes`."""

    def __init__(
        self, values: Values, indices: dict[Symbol, Expr], lanes: list[Symbol], shape: Shape
    ) -> None:
        self.values, self.writer = values, values.writer
        self.indices, self.lanes, self.shape = indices, lanes, shape
        self.varying: set[Expr] = set(lanes)
        self.mask: Value | None = None

    def local(self, root: Size) -> Expr:
        return decided(substituted(as_expr(root), self.indices))

    def varies(self, root: Expr) -> bool:
        return any(node in self.varying for node in nodes(root))

    def value(self, root: Expr) -> Value:
        for axis, lane in enumerate(self.lanes):
            if lane not in self.values.known and lane in set(self._outside_indices(root)):
                line = self.writer.op("iota", [], Type("i32", (self.shape[axis],)), [0])
                self.values.known[lane] = self.writer.reshape(line, self._shape_along({axis}))
        return self.values.of(root)

    def _outside_indices(self, node: Expr) -> Iterator[Expr]:
        yield node
        if self.varies(node) and not isinstance(node, Element):
            for operand in node.operands:
                yield from self._outside_indices(operand)

    def _shape_along(self, axes: set[int]) -> Shape:
        return tuple(extent if axis in axes else 1 for axis, extent in enumerate(self.shape))

    def _window(self, element: Element) -> tuple[Window, Shape] | None:
        """Its lanes as a window with the shape that they vary over; None if they are not evenly spaced."""
        offset = as_expr(offset_of(element.buffer, element.indices))
        strides = dict.fromkeys(range(len(self.lanes)), 0)
        for term, factor in polynomial(offset).items():
            if axes := [axis for axis, lane in enumerate(self.lanes) if term == {(lane, 1)}]:
                strides[axes[0]] = factor
            elif any(self.varies(atom) for atom, _ in term):
                return None
        spanned = [
            Axis(self.shape[axis], stride, self.shape[axis]) for axis, stride in strides.items() if stride
        ]
        if any(stride < 0 for stride in strides.values()):
            return None
        corner = simplified(substituted(offset, dict.fromkeys(self.lanes, 0)))
        shape = self._shape_along({axis for axis, stride in strides.items() if stride})
        return Window(element.buffer, corner, tuple(spanned) or (Axis(1, 1, 1),)), shape if spanned else ()

    def _pointers(self, element: Element) -> list[Value]:
        """And the mask, for an access to global memory."""
        base = self.values.named(element.buffer.storage)
        if base.type.element != element.dtype.element:
            raise NotVector(f"`{element.buffer}` is a view with another type")
        offset = self.value(as_expr(offset_of(element.buffer, element.indices)))
        base, offset, mask = self.values.spread([base, offset, self.mask or self.values.of(True)])
        return [self.writer.op("advance", [base, offset], base.type), mask]

    def read(self, element: Element) -> Value:
        if element.buffer.space == "gm" and (self.varies(element) or self.mask):
            pointers, mask = self._pointers(element)
            zero = self.writer.constant(0, pointers.type.of(element.dtype.element))
            return self.writer.op("load", [pointers, mask, zero], zero.type)
        if found := self._window(element):
            return self.values.read(self.values.window(found[0]), element.dtype, found[1])
        return self._gather(element)

    def _gather(self, element: Element) -> Value:
        lanes = int(count_of(element.buffer.shape))
        whole = self.values.window(Window(element.buffer, 0, (Axis(lanes, 1, lanes),)))
        offsets = self.value(as_expr(offset_of(element.buffer, element.indices)))
        line = self.writer.reshape(offsets, [offsets.type.count])
        table = self.values.read(whole, element.dtype, (lanes,))
        picked = self.writer.op("gather", [table, line], line.type.of(table.type.element), [0])
        return self.writer.reshape(picked, offsets.type.shape)

    def _check_reads(self, root: Expr, is_guarded: bool) -> None:
        """Every lane is read, even one that a condition leaves out."""
        if isinstance(root, Element) and is_guarded and (root.buffer.space != "gm" or not self.mask):
            low, high = bounds(offset_of(root.buffer, root.indices))
            if low < 0 or high >= bounds(count_of(root.buffer.shape))[0]:
                raise NotVector(f"only a condition keeps its indices within `{root.buffer}`")
        chooses = isinstance(root, Operation) and root.name == "select"
        for place, operand in enumerate(root.operands if root.reads_state else ()):
            self._check_reads(operand, is_guarded or (chooses and place > 0))

    def checked(self, root: Expr) -> Value:
        self._check_reads(root, self.mask is not None)
        return self.value(root)

    def _reduced(self, target: Element, update: Expr, shape: Shape) -> Value:
        """For `sums[i] += x[i, j]`, where several lanes have one target."""
        is_update = isinstance(update, Operation) and update.name in REDUCTIONS
        others = [operand for operand in update.operands if operand is not target]
        if not is_update or len(others) != 1 or self.mask or target in set(nodes(others[0])):
            raise NotVector(f"several iterations write one element of `{target.buffer}`")
        assert isinstance(update, Operation)
        value = self.writer.broadcast(self.checked(others[0]), self.shape)
        for axis in reversed(range(len(self.shape))):
            if not shape or shape[axis] != self.shape[axis]:
                pair = [self.writer.value(type_of(update.dtype)) for _ in "ab"]
                with self.writer.with_regions("reduce", [value], [axis]) as types:
                    with self.values.region(pair) as yielded:
                        yielded.append(self.values.apply(update, pair))
                    types.append(value.type.shaped(value.type.shape[:axis] + value.type.shape[axis + 1 :]))
                value = self.writer.results[0]
        return self.values.apply(
            update, [self.read(target), self.writer.reshape(value, shape) if shape else value]
        )

    def to_global(self, kind: str, target: Element, value: Expr) -> None:
        pointers, mask, data = self.values.spread([*self._pointers(target), self.checked(value)])
        if kind:
            self.writer.op("atomic", [pointers, mask, data], data.type, text=opcode_for(kind, target.dtype))
        else:
            self.writer.effect("store", [pointers, mask, data])

    def _store(self, target: Expr, value: Expr) -> None:
        if not isinstance(target, Element):
            raise NotVector(f"it assigns to the variable `{target}`")
        found = self._window(target)
        is_shared = found is not None and (found[1] or (1,) * len(self.shape)) != self.shape
        if target.buffer.space == "gm" and not is_shared:
            return self.to_global("", target, value)
        if found is None or not is_injective(found[0]) or target.buffer.space == "gm":
            raise NotVector(f"its iterations may write `{target.buffer}` in any pattern")
        window, shape = found
        if is_shared and (self.mask or self.varies(value) or target in set(nodes(value))):
            new = self._reduced(target, value, shape)
        else:
            new = self.writer.broadcast(self.checked(value), shape)
        if self.mask:
            self._check_reads(target, is_guarded=True)
            operands = self.values.spread([self.mask, new, self.read(target)])
            new = self.writer.op("select", operands, operands[1].type)
        self.values.write(self.values.window(window), new)

    def _branch(self, branch: Branch) -> None:
        condition = self.local(branch.condition)
        if isinstance(condition, Constant):
            return self.run(branch.body if condition else branch.otherwise)
        outer, holds = self.mask, self.writer.broadcast(self.checked(condition), self.shape)
        fails = self.writer.binary("xor", holds, self.values.of(True))
        for body, mask in ((branch.body, holds), (branch.otherwise, fails)):
            self.mask = self.writer.binary("and", mask, outer) if outer else mask
            self.run(body)
        self.mask = outer

    def _loop(self, loop: Loop) -> None:
        limits = [self.local(limit) for limit in loop.inputs]
        if loop.parallel or any(map(self.varies, limits)):
            raise NotVector("its iterations hold loops that differ")
        with self.values.loop(loop.index, limits):
            self.run(loop.body)

    def run(self, body: Body) -> None:
        for statement in body:
            self.writer.location = statement.location
            match statement:
                case Let(symbol) if symbol.definition is not None:
                    value = self.values.known[symbol] = self.checked(self.local(symbol.definition))
                    if value.type.shape:
                        self.varying.add(symbol)
                case Store(target, stored):
                    self._store(self.local(target), self.local(stored))
                case Branch():
                    self._branch(statement)
                case Loop():
                    self._loop(statement)
                case Call("atomic", [target, operand], kind):
                    element = self.local(target)
                    assert isinstance(element, Element)
                    self.to_global(kind, element, self.local(operand))
                case _:
                    raise NotVector("its body holds more than assignments to elements")


def is_injective(window: Window) -> bool:
    reach = 0
    for stride, count in sorted((int(axis.stride), int(axis.count)) for axis in window.axes):
        if stride <= reach:
            return False
        reach += stride * (count - 1)
    return True


def write_box(values: Values, nest: list[Loop], box: list[Run]) -> None:
    indices: dict[Symbol, Expr] = {}
    lanes = []
    with contextlib.ExitStack() as stack:
        stack.enter_context(values.scope())
        for loop, run in zip(nest, box, strict=True):
            indices[loop.index] = as_expr(run.start)
            if run.pieces > 1:
                piece = Symbol("piece", low=0, high=run.pieces - 1)
                stack.enter_context(values.loop(piece, [0, run.pieces, 1]))
                indices[loop.index] += piece * run.lanes
            if run.lanes > 1:
                lanes.append(Symbol(loop.index.name, low=0, high=run.lanes - 1))
                indices[loop.index] += lanes[-1]
        body = Piece(values, indices, lanes, tuple(run.lanes for run in box if run.lanes > 1))
        values.read_lanes = body.read
        body.run(nest[-1].body)


def write_parallel(values: Values, loop: Loop) -> str:
    """If it cannot, it writes nothing and returns the reason."""
    nest, known, written = nest_of(loop), values.known, len(values.writer.lines)
    try:
        for box in boxes_of(nest):
            write_box(values, nest, box)
    except NotVector as reason:
        values.known = known
        del values.writer.lines[written:]
        return str(reason)
    finally:
        values.read_lanes = None
    return ""
