"""Writes expressions as tile IR. Where symbols stand for tiles, the result is a tile too."""

import contextlib
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence

from jumar.tile.writer import Shape, Type, Value, Writer
from jumar.tilelang.algebra import Size, bounds
from jumar.tilelang.buffers import Buffer, Element
from jumar.tilelang.dtypes import BOOL, DataType
from jumar.tilelang.expressions import (
    COMPARISONS,
    FOLDS,
    Constant,
    Expr,
    Operation,
    Symbol,
    Variable,
    as_expr,
    cast,
    nodes,
    operation,
    select,
)
from jumar.tilelang.windows import Window, window_of

HAVE_UNSIGNED_TWINS = {"div", "rem", "max", "min", "shr", "lt", "le"}


def opcode_for(name: str, dtype: DataType) -> str:
    return name + "u" * (dtype.is_unsigned and name in HAVE_UNSIGNED_TWINS)


def stored_element(dtype: DataType) -> str:
    if dtype.bits < 8:
        raise NotImplementedError(f"{dtype}, except on its way from global memory to T.gemm_blockscaled")
    return "i8" if dtype == BOOL else dtype.element


def type_of(dtype: DataType) -> Type:
    if dtype.is_small_float:
        raise NotImplementedError(f"arithmetic on {dtype}, which only copies and T.gemm take")
    return Type(dtype.element)


def reads_memory(root: Expr) -> bool:
    return any(isinstance(node, Element) for node in nodes(root))


def without_flooring(node: Operation) -> Expr:
    """The IR's division truncates, and TileLang's rounds down."""
    left, right = node.operands
    quotient, rest = (operation(name, node.dtype, left, right) for name in ("div", "rem"))
    if node.dtype.is_unsigned or min(bounds(left)[0], bounds(right)[0]) >= 0:
        return quotient if node.name == "floordiv" else rest
    is_off = rest < 0 if bounds(right)[0] >= 0 else (rest != 0) & ((rest ^ right) < 0)
    return (
        select(is_off, quotient - 1, quotient)
        if node.name == "floordiv"
        else select(is_off, rest + right, rest)
    )


class Values:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        # Symbols, storage, and expressions that have been written and cannot change.
        self.known: ChainMap[Expr | Buffer, Value] = ChainMap()
        # Reads an element whose indices may stand for tiles.
        self.read_lanes: Callable[[Element], Value] | None = None

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        self.known = self.known.new_child()
        yield
        self.known = self.known.parents

    @contextlib.contextmanager
    def region(self, arguments: Sequence[Value] = ()) -> Iterator[list[Value]]:
        """List what it yields."""
        yielded: list[Value] = []
        self.writer.begin_region(arguments)
        with self.scope():
            yield yielded
        self.writer.end_region(yielded)

    @contextlib.contextmanager
    def loop(self, index: Symbol, limits: Sequence[Size], stages: int = 0) -> Iterator[None]:
        operands = [self.of(cast(limit, index.dtype)) for limit in limits]
        counter = self.writer.value(type_of(index.dtype), index.name)
        with self.writer.with_regions("for", operands, [stages] * (stages > 1)), self.region([counter]):
            self.known[index] = counter
            yield

    def named(self, thing: Expr | Buffer) -> Value:
        if thing not in self.known:
            raise NameError(
                f"`{thing}` has no value here: it belongs to another scope, or to no argument's shape"
            )
        return self.known[thing]

    def window(self, window: Window) -> Value:
        buffer, axes = window.buffer, window.axes
        if not all(axis.extent for axis in axes):
            raise NotImplementedError(f"a region of `{buffer}` whose size has no bound when it is compiled")
        sizes = [window.offset, *(axis.stride for axis in axes), *(axis.count for axis in axes)]
        operands = [self.named(buffer.storage), *map(self.of, sizes)]
        type_ = Type(stored_element(buffer.dtype), tuple(axis.extent or 0 for axis in axes), pointer=True)
        return self.writer.op("region", operands, type_, text=buffer.dtype.reading)

    def place_of(self, target: Element | Variable) -> Value:
        return self.named(target) if isinstance(target, Variable) else self.window(window_of(target))

    def read(self, place: Value, dtype: DataType, shape: Shape = ()) -> Value:
        type_of(dtype)  # refuses what has no arithmetic
        value = self.writer.op("read", [place], Type(stored_element(dtype), shape))
        return self.converted(value, DataType("int8"), BOOL) if dtype == BOOL else value

    def write(self, place: Value, value: Value) -> None:
        stored = self.writer.convert(value, "i8") if value.type.element == "i1" else value
        self.writer.effect("write", [place, stored])

    def converted(self, value: Value, source: DataType, target: DataType) -> Value:
        element = type_of(target).element
        if target == BOOL:
            return self.writer.binary("ne", value, self.writer.constant(0, value.type))
        if element == value.type.element:
            return value
        is_unsigned = source.is_unsigned or (source.is_float and target.is_unsigned)
        return self.writer.op("convertu" if is_unsigned else "convert", [value], value.type.of(element))

    def spread(self, values: Sequence[Value]) -> list[Value]:
        shape = tuple(map(max, zip(*(value.type.shape for value in values if value.type.shape), strict=True)))
        return [self.writer.broadcast(value, shape) for value in values]

    def of(self, given: Size) -> Value:
        # What reads state may be used twice within one expression, but no longer.
        return self._value(as_expr(given), {})

    def _value(self, node: Expr, current: dict[Expr, Value]) -> Value:
        if isinstance(node, Variable | Element | Operation) and node.reads_state:
            if node not in current:
                current[node] = self._compute(node, current)
            return current[node]
        if isinstance(node, Constant | Operation) and node not in self.known:
            self.known[node] = self._compute(node, current)
        return self.named(node)

    def _compute(self, node: Expr, current: dict[Expr, Value]) -> Value:
        if isinstance(node, Constant):
            signed = node.dtype if node.dtype == BOOL else DataType(node.dtype.removeprefix("u"))
            number = node.value if signed.is_float else signed.wrapped(int(node.value))
            return self.writer.constant(number, type_of(signed))
        if isinstance(node, Element) and self.read_lanes:
            return self.read_lanes(node)
        if isinstance(node, Element | Variable):
            return self.read(self.place_of(node), node.dtype)
        assert isinstance(node, Operation)
        if node.name in ("floordiv", "floormod"):
            return self._value(without_flooring(node), current)
        if not self.read_lanes and (choice := self._guarded_read(node)):
            return choice
        return self.apply(node, [self._value(operand, current) for operand in node.operands])

    def _guarded_read(self, node: Operation) -> Value | None:
        """A condition may be what keeps a read in bounds."""
        condition, *choices = node.operands
        is_logical = node.dtype == BOOL and node.name in ("and", "or")
        if not (is_logical or node.name == "select") or not any(map(reads_memory, choices)):
            return None
        if is_logical:
            choices.insert(int(node.name == "and"), as_expr(node.name == "or"))
        with self.writer.with_regions("if", [self.of(condition)]) as types:
            for choice in choices:
                with self.region() as yielded:
                    yielded.append(self.of(choice))
            types.append(type_of(node.dtype))
        return self.writer.results[0]

    def apply(self, node: Operation, given: Sequence[Value]) -> Value:
        name, source, operands = node.name, node.operands[-1].dtype, self.spread(given)
        if name == "cast":
            return self.converted(operands[0], source, node.dtype)
        type_ = operands[0].type.of("i1" if name in COMPARISONS else type_of(node.dtype).element)
        if name not in FOLDS and name != "bitcast":
            return self.writer.op("math", operands, type_, text=name)
        return self.writer.op(opcode_for(name, source), operands, type_)
