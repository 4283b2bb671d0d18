"""Reads MLIR's generic form, as Triton prints it: one operation to a line, with locations by alias."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jumar.tile.writer import Location

STRING = r'"(?:[^"\\]|\\.)*"'
HEAD = re.compile(
    r'(?:(?P<results>%\S+(?:, %\S+)*) = )?"(?P<name>[\w.]+)"\((?P<operands>[^)]*)\)'
    r"(?:\[(?P<successors>[^]]*)\])?"
)
PROPERTIES = re.compile(rf' <\{{((?:{STRING}|[^"])*?)\}}>')
TAIL = re.compile(r" -> (?P<types>[^\"]*?) loc\((?P<location>.*)\)$")
ARGUMENT = re.compile(
    rf"(%[^:\s]+): (\S+)(?: \{{[^}}]*\}})? loc\(((?:{STRING}|[^()\"]|\((?:{STRING}|[^()\"])*\))*)\)"
)


@dataclass
class Argument:
    name: str
    type: str
    hint: str


@dataclass
class Block:
    label: str
    arguments: list[Argument] = field(default_factory=list)
    ops: list["Op"] = field(default_factory=list)


@dataclass
class Op:
    name: str
    results: list[str]
    operands: list[str]
    successors: list[str]
    properties: dict[str, str]
    regions: list[list[Block]] = field(default_factory=list)
    types: list[str] = field(default_factory=list)  # of the results
    location: Location | None = None
    hint: str = ""  # the Python variable that it is assigned to

    def integer(self, name: str) -> int:
        return int(self.properties[name].partition(" ")[0])

    def integers(self, name: str) -> list[int]:
        return [
            int(number) for number in re.findall(r"-?\d+", self.properties.get(name, "").partition(":")[2])
        ]

    def string(self, name: str) -> str:
        return unquoted(self.properties[name].removeprefix("@"))


def unquoted(text: str) -> str:
    def unescaped(escape: re.Match[bytes]) -> bytes:
        return bytes.fromhex(escape[1].decode()) if len(escape[1]) == 2 else escape[1]

    raw = text[1:-1] if text.startswith('"') else text
    return re.sub(rb"\\([0-9A-F]{2}|.)", unescaped, raw.encode()).decode(errors="surrogateescape")


def split(text: str) -> list[str]:
    """At the commas that are outside all brackets and strings."""
    parts, depth = [""], 0
    for token in re.findall(rf"{STRING}|->|.", text):
        depth += (token in ("(", "<", "[", "{")) - (token in (")", ">", "]", "}"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


class Reader:
    def __init__(self, text: str) -> None:
        lines = [line.strip() for line in text.splitlines()]
        self._aliases = {
            found[1]: found[2] for line in lines if (found := re.fullmatch(r"(#loc\d*) = loc\((.*)\)", line))
        }
        self.lines: Iterator[str] = (line for line in lines if line and not line.startswith("#loc"))

    def locate(self, text: str) -> tuple[Location | None, str]:
        text = self._aliases.get(text, text)
        if found := re.match(rf"({STRING}):(\d+)", text):
            return Location(unquoted(found[1]), int(found[2])), ""
        if found := re.match(rf"({STRING})(?:\((.*)\))?", text):
            return self.locate(found[2] or "")[0], unquoted(found[1])
        return None, ""

    def op(self, line: str) -> Op:
        head = HEAD.match(line)
        if head is None:
            raise ValueError(f"not an operation in MLIR's generic form: {line}")
        results = []
        for result in split(head["results"] or ""):
            name, _, count = result.partition(":")
            results += [f"{name}#{index}" for index in range(int(count))] if count else [name]
        listed = PROPERTIES.match(line, head.end())
        properties = {
            name: value
            for name, _, value in (entry.partition(" = ") for entry in split(listed[1] if listed else ""))
        }
        op = Op(head["name"], results, split(head["operands"]), split(head["successors"] or ""), properties)
        while line.endswith("{"):
            line = self.region(op)
        if tail := TAIL.search(line, 0 if op.regions or listed is None else listed.end()):
            op.types = split(tail["types"].removeprefix("(").removesuffix(")"))
            op.location, op.hint = self.locate(tail["location"])
        return op

    def region(self, op: Op) -> str:
        """Returns the line that ends it."""
        blocks: list[Block] = []
        op.regions.append(blocks)
        while not (line := next(self.lines)).startswith("}"):
            if line.startswith("^"):
                arguments = [
                    Argument(name, type_, self.locate(at)[1]) for name, type_, at in ARGUMENT.findall(line)
                ]
                blocks.append(Block(re.split(r"[(:]", line)[0], arguments))
                continue
            if not blocks:
                blocks.append(Block(""))
            blocks[-1].ops.append(self.op(line))
        return line


def parse(text: str) -> list[Op]:
    """Returns the module's functions."""
    reader = Reader(text)
    return reader.op(next(reader.lines)).regions[0][0].ops
