"""The inputs that a project ships: its case lists, and the shapes in its unit tests and examples."""

import ast
import contextlib
import csv
import io
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jumar.operators.arrays import ELEMENT_TYPES, PACKED_CODES
from jumar.operators.prototype import Parameter, Prototype
from jumar.search.inputs import Input, Spec

# Types that share another's array, and the formats that reorder elements, are not searched.
TYPES = [one for one in ELEMENT_TYPES if one.code not in PACKED_CODES and one.graph_name != "DT_HIFLOAT8"]
TYPE_NAMES = {one.python_name: one.graph_name for one in TYPES} | {"float": "DT_FLOAT", "double": "DT_DOUBLE"}
PLAIN_FORMATS = "ND", "NCHW", "NHWC", "NCL", "HWCN", "NCDHW", "NDHWC", "DHWCN"
MOST_FILE_BYTES = 4 << 20

EXTENTS = r"\{\s*((?:\d+\s*,\s*)*\d*)\s*\}"
SHAPE = re.compile(rf"\{{\s*{EXTENTS}\s*,\s*{EXTENTS}\s*\}}|[sS]hape\w*\s*=?\s*{EXTENTS}")
ATTRIBUTE = re.compile(r'"(\w+)"\s*,\s*[\w:]*CreateFrom<[^(]*>\(([^()]*)\)')


@dataclass
class Tolerance:
    relative: float = 0
    absolute: float = 0
    share: float = 0  # of the elements, which may differ by more


@dataclass
class Shipped:
    inputs: list[Input] = field(default_factory=list)
    sketches: list[tuple[list[tuple[int, ...]], list[str], dict[str, Any]]] = field(default_factory=list)
    """Of each test in C++: its shapes and its types in their order, and its attributes."""
    unread: list[str] = field(default_factory=list)  # case lists that gave no input
    tolerances: dict[str, Tolerance] = field(default_factory=dict)  # by the first output's type
    numbers: set[int] = field(default_factory=set)  # in the sources, where tile sizes are likely among them
    words: set[str] = field(default_factory=set)  # the strings that the host code names


def texts_of(files: Iterable[Path]) -> Iterator[str]:
    for file in sorted(files):
        if file.is_file() and file.stat().st_size < MOST_FILE_BYTES:
            yield file.read_text("utf-8-sig", "replace")


def literal(text: str | None) -> Any:
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(re.sub(r"""(?<![\w'"])(inf|nan)\b""", "1e999", (text or "").strip()))
    return None


def range_in(ends: Any) -> tuple[float, float] | None:
    is_pair = isinstance(ends, list | tuple) and len(ends) >= 2
    if is_pair and all(isinstance(end, int | float) and math.isfinite(end) for end in ends[:2]):
        return min(ends[:2]), max(ends[:2])
    return None


def tensors_in(row: dict[str, str], side: str, parameters: list[Parameter]) -> dict[str, tuple[Spec, ...]]:
    shapes, types, formats, ranges = (
        literal(row.get(f"{side}_{column}")) or ()
        for column in ("shapes", "dtypes", "formats", "data_ranges")
    )
    values = literal(row.get("attributes")) or {}

    def at(column: Any, index: int, is_list: bool, item: int) -> Any:
        """A short column repeats its last entry, and a list has an entry for each of its tensors."""
        entry: Any = column[min(index, len(column) - 1)] if column else None
        is_nested = is_list and isinstance(entry, list | tuple) and not isinstance(entry[0], int | float)
        return entry[min(item, len(entry) - 1)] if is_nested else entry

    tensors = {}
    for index, (parameter, shape) in enumerate(zip(parameters, shapes, strict=False)):
        if shape is None:
            continue
        is_list = any(isinstance(size, list | tuple) for size in shape)
        tensors[parameter.name] = tuple(
            Spec(
                TYPE_NAMES[at(types, index, is_list, item)],
                tuple(map(int, one)),
                PLAIN_FORMATS[PLAIN_FORMATS.index(at(formats, index, is_list, item) or "ND")],
                range_in(at(ranges, index, is_list, item)),
                values.get(parameter.name) if side == "input" else None,
            )
            for item, one in enumerate(shape if is_list else [shape])
        )
    return tensors


def read_case_list(text: str, prototype: Prototype, shipped: Shipped) -> None:
    known = {attribute["name"] for attribute in prototype.attributes}
    for row in csv.DictReader(io.StringIO(text, newline="")):
        # Lists for other layers have other columns, and a row may use a type that is not searched.
        with contextlib.suppress(LookupError, ValueError, TypeError, AttributeError):
            tensors = tensors_in(row, "input", prototype.inputs)
            outputs = tensors_in(row, "output", prototype.outputs)
            if not tensors or row.get("is_enabled", "").lower() in ("0", "false"):
                continue
            given = literal(row.get("attributes")) or {}
            attributes = {name: value for name, value in given.items() if name in known and value is not None}
            made = Input(tensors, attributes, outputs, is_shipped=True)
            if all(size >= 0 for spec in made.specs() for size in spec.shape):
                shipped.inputs.append(made)
            [(relative, share), *_] = literal(row.get("precision_tolerances"))
            absolute = literal(row.get("absolute_precision")) or 0
            absolute = absolute[0] if isinstance(absolute, list | tuple) else absolute
            tolerance = Tolerance(float(relative), float(absolute), float(share))
            shipped.tolerances.setdefault(next(iter(outputs.values()))[0].type, tolerance)


def read_tests(text: str, shipped: Shipped) -> None:
    for test in re.split(r"\bTEST(?:_F)?\s*\(", text):
        shapes = [
            tuple(map(int, re.findall(r"\d+", found[1] or found[3] or ""))) for found in SHAPE.finditer(test)
        ]
        types = re.findall(r"\b(?:ge::DT|ACL)_((?:U?INT|FLOAT|BF)\d*|BOOL|DOUBLE)\b", test)
        attributes = {
            name: literal(
                value.translate({123: "[", 125: "]"}).replace("true", "True").replace("false", "False")
            )
            for name, value in ATTRIBUTE.findall(test)
        }
        if shapes:
            shipped.sketches.append((shapes, [f"DT_{name}" for name in types], attributes))


def read(folder: Path, prototype: Prototype) -> Shipped:
    shipped = Shipped()
    for file in sorted(folder.glob("tests/**/*.csv")):
        before, text = len(shipped.inputs), "".join(texts_of([file]))
        with contextlib.suppress(csv.Error):
            read_case_list(text, prototype, shipped)
        is_for_kernels = file.name.startswith("ttk_kernel") or re.search(r"(?i)\binput.shapes", text)
        if is_for_kernels and len(shipped.inputs) == before:
            shipped.unread.append(file.name)
    for pattern in "tests/**/*tiling*.cpp", "tests/**/*infershape*.cpp", "examples/**/*.cpp":
        for text in texts_of(folder.glob(pattern)):
            read_tests(text, shipped)
    for part in "op_host", "op_kernel":
        files = itertools.chain(*((folder / part).rglob(f"*.{suffix}") for suffix in ("cpp", "h")))
        for text in texts_of(files):
            code = re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", text)
            shipped.numbers.update(map(int, re.findall(r"=\s*([1-9]\d{0,5})[uUlL]*\s*[;,]", code)))
            shipped.numbers.update(map(int, re.findall(r"#\s*define\s+\w+\s+\(?([1-9]\d{0,5})\b", code)))
            shipped.words.update(re.findall(r'(?:==|!=|compare\(|,)\s*"(\w{2,16})"', code))
    return shipped
