"""The values that a sweep may give to each name."""

import ast
import itertools
import math
import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jumar.errors import JumarError

Choices = Mapping[str, Iterable[Any]]
Case = dict[str, Any]

MOST_CASES = 100_000


def split_values(text: str) -> list[str]:
    """At the commas that are outside all brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|<<|.""", text, re.DOTALL):
        depth = max(0, depth + (token in tuple("([{<")) - (token in tuple(")]}>")))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def is_literal(value: object) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False


def python_value(text: str) -> Any:
    # As text, `false` would count as true.
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text
    return value if is_literal(value) else text


def plain_numbers(text: str) -> str:
    """A Chinese input method types digits and punctuation in full width. Among words they are left alone."""
    plain = unicodedata.normalize("NFKC", text).replace("、", ",").replace("。", ".")
    return plain if re.fullmatch(r"[-\d\s.,:]+", plain) else text


def parse(word: str, *, macro: bool = False) -> tuple[str, Sequence[Any]]:
    """Reads `NAME=A,B,C`, `NAME=FIRST..LAST` or `NAME=FIRST..LAST:STEP`. A macro's values stay text."""
    name, equals, text = word.partition("=")
    if not equals:
        return name, ["1"]
    text = plain_numbers(text).strip()
    if found := re.fullmatch(r"(-?\d+)\s*\.\.\s*(-?\d+)(?:\s*:\s*(\d+))?", text):
        first, last, step = int(found[1]), int(found[2]), int(found[3] or 1)
        if first > last or step == 0 or last - first >= 2**62:
            raise JumarError(f"`{word}`: a range runs upwards, in steps of 1 or more, over less than 2^62")
        return name, range(first, last + 1, step)
    values = [value.strip() for value in split_values(text)]
    if any(re.match(r"-?\d+\s*\.\.", value) for value in values) or (len(values) > 1 and "" in values):
        raise JumarError(f"`{word}`: give values as A,B,C or FIRST..LAST or FIRST..LAST:STEP")
    return name, values if macro else list(map(python_value, values))


def checked(name: str, values: Iterable[Any]) -> Sequence[Any]:
    if not name.isidentifier():
        raise JumarError(f"`{name}` cannot be the name of a parameter or of a macro")
    if isinstance(values, range):
        choices: Sequence[Any] = values if values.step > 0 else values[::-1]
    else:
        given = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
        choices = list({repr(value): value for value in given}.values())
        if odd := [value for value in choices if not is_literal(value)]:
            raise JumarError(f"`{name}` takes numbers, text and other Python literals, not {odd[0]!r}")
    if not choices:
        raise JumarError(f"`{name}` has no values")
    return choices


@dataclass(frozen=True)
class Space:
    choices: dict[str, Sequence[Any]]
    macros: frozenset[str]

    @staticmethod
    def of(parameters: Choices | None, defines: Choices | None) -> "Space":
        parameters, defines = parameters or {}, defines or {}
        if both := parameters.keys() & defines.keys():
            raise JumarError(f"`{min(both)}` is both a parameter and a macro")
        choices = {name: checked(name, values) for name, values in {**parameters, **defines}.items()}
        return Space(choices, frozenset(defines))

    @property
    def size(self) -> int:
        return math.prod(map(len, self.choices.values()))

    def __iter__(self) -> Iterator[Case]:
        if self.size > MOST_CASES:
            raise JumarError(f"that makes {self.size} cases, and a sweep runs at most {MOST_CASES}")
        return (
            dict(zip(self.choices, row, strict=True)) for row in itertools.product(*self.choices.values())
        )

    def spell(self, case: Case) -> str:
        """As a command line takes it."""

        def word(name: str, value: Any) -> str:
            if name in self.macros:
                return "-D " + shlex.quote(f"{name}={value}")
            plain = isinstance(value, str) and value.isidentifier() and python_value(value) == value
            return shlex.quote(f"{name}={value if plain else repr(value)}")

        return " ".join(itertools.starmap(word, case.items()))
