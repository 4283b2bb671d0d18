"""Writes the text form of the tile IR; see docs/tile-ir.md."""

import contextlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from jumar.tile.traced import Traced

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{quoted(self.file)}:{self.line}"


@dataclass(frozen=True)
class Type:
    element: str
    shape: Shape = ()
    pointer: bool = False

    def __str__(self) -> str:
        return "*" * self.pointer + self.element + (str(list(self.shape)) if self.shape else "")

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "f" in self.element and not self.pointer

    def shaped(self, shape: Sequence[int]) -> "Type":
        return replace(self, shape=tuple(shape))

    def of(self, element: str) -> "Type":
        return Type(element, self.shape)


@dataclass(frozen=True)
class Value:
    name: str
    type: Type

    def __str__(self) -> str:
        return f"%{self.name}: {self.type}"


def quoted(text: str) -> str:
    plain = range(ord(" "), ord("~") + 1)
    octets = text.encode(errors="surrogateescape")
    return (
        '"'
        + "".join(chr(code) if code in plain and code not in b'"\\' else f"\\{code:03o}" for code in octets)
        + '"'
    )


def identifier(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


class Writer:
    """Operations take their line from `location`, and their results' names from `hint`."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.hint = ""
        self.lines: list[str] = []
        self.results: list[Value] = []
        self._values = 0
        self._start = location
        # What each value is computed from. All that a loop or a branch passes along shares one list.
        self._sources: dict[Value, list[Value]] = {}
        self._passed: list[list[Value]] = []
        self._addresses: list[Value] = []  # the integers that become pointers

    def traced(self, name: str, parameters: Sequence[Value]) -> Traced:
        """The kernel that has been written."""
        found, waiting = set(), self._addresses.copy()
        while waiting:
            if (value := waiting.pop()) not in found:
                found.add(value)
                # An index into a table is no address.
                waiting += (
                    one for one in self._sources.get(value, []) if one.type.pointer or not value.type.pointer
                )
        sources = [position for position, parameter in enumerate(parameters) if parameter in found]
        return Traced(
            identifier(name), str(self._start), [*map(str, parameters)], "\n".join(self.lines), sources
        )

    def value(self, type_: Type, hint: str | None = None) -> Value:
        self._values += 1
        return Value(f"{identifier(self.hint if hint is None else hint)}.{self._values}", type_)

    def _statement(
        self,
        opcode: str,
        operands: Sequence[Value],
        results: Sequence[Value] = (),
        numbers: Sequence[float] = (),
        text: str = "",
    ) -> str:
        head = [
            f"{listed(results)} =" if results else "",
            opcode,
            quoted(text) if text else "",
            f"[{listed(numbers)}]" if numbers else "",
        ]
        names = [f"%{operand.name}" for operand in operands]
        return f"{' '.join(filter(None, head))}({listed(names)}) at {self.location}"

    def effect(
        self, opcode: str, operands: Sequence[Value], text: str = "", numbers: Sequence[int] = ()
    ) -> None:
        self.lines.append(self._statement(opcode, operands, (), numbers, text))

    def op(
        self,
        opcode: str,
        operands: Sequence[Value],
        type_: Type,
        numbers: Sequence[float] = (),
        text: str = "",
    ) -> Value:
        result = self.value(type_)
        self.lines.append(self._statement(opcode, operands, [result], numbers, text))
        self._sources[result] = list(operands[:1] if opcode == "load" else operands)
        if opcode == "convert" and type_.pointer:
            self._addresses += operands
        return result

    @contextlib.contextmanager
    def with_regions(
        self, opcode: str, operands: Sequence[Value], numbers: Sequence[int] = ()
    ) -> Iterator[list[Type]]:
        """Write the regions inside, and list the result types; `results` then holds the results."""
        place, location, hint = len(self.lines), self.location, self.hint
        self.lines.append("")
        types: list[Type] = []
        self._passed.append(list(operands))
        yield types
        self.location, self.hint = location, hint
        self.results = [self.value(type_) for type_ in types]
        self._sources.update(dict.fromkeys(self.results, self._passed.pop()))
        self.lines[place] = self._statement(opcode, operands, self.results, numbers)

    def begin_region(self, arguments: Sequence[Value]) -> None:
        self._sources.update(dict.fromkeys(arguments, self._passed[-1]))
        self.lines.append(f"{{ ({listed(arguments)})")

    def end_region(self, yielded: Sequence[Value]) -> None:
        self._passed[-1] += yielded
        self.effect("yield", yielded)
        self.lines.append("}")

    def constant(self, number: float, type_: Type) -> Value:
        return self.broadcast(self.op("constant", [], type_.shaped(()), [number]), type_.shape)

    def broadcast(self, value: Value, shape: Shape) -> Value:
        return value if value.type.shape == shape else self.op("broadcast", [value], value.type.shaped(shape))

    def reshape(self, value: Value, shape: Sequence[int]) -> Value:
        return self.op("reshape", [value], value.type.shaped(shape))

    def convert(self, value: Value, element: str) -> Value:
        return self.op(
            "convertu" if value.type.element == "i1" else "convert", [value], value.type.of(element)
        )

    def binary(self, opcode: str, left: Value, right: Value) -> Value:
        compares = opcode in ("eq", "ne", "lt", "le", "ltu", "leu")
        return self.op(
            opcode,
            [left, self.broadcast(right, left.type.shape)],
            left.type.of("i1") if compares else left.type,
        )

    def along(self, line: Value, axis: int, shape: Shape) -> Value:
        """Spreads a tile of one axis over `shape`."""
        return self.broadcast(
            self.reshape(line, [extent if other == axis else 1 for other, extent in enumerate(shape)]), shape
        )

    def slice(self, whole: Value, offsets: Sequence[int], shape: Shape, steps: Sequence[int]) -> Value:
        starts = [self.constant(offset, Type("i32")) for offset in offsets]
        return self.op("slice", [whole, *starts], whole.type.shaped(shape), steps)
