"""What the compiler says that it did, in a report's entry for a rewrite."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from jumar.results import Json


@dataclass(frozen=True)
class Note:
    constants: Mapping[str, int] = field(default_factory=dict)  # the parameters that it fixed
    pointer: str = ""  # the variable that it computes anew
    before_line: int = 0  # of the load that it put another in front of


def note_in(rewrite: Json) -> Note:
    if given := {key: rewrite[key] for key in ("constants", "pointer", "before_line") if key in rewrite}:
        return Note(**given)
    # A stored report that lacks those keys has the same facts in these words.
    reason = rewrite["reason"]
    pointer, line = re.match(r"`(\w+)`", reason), re.search(r"line (\d+)", reason)
    constants = {name: int(value) for name, value in re.findall(r"`(\w+)` = (-?\d+)", reason)}
    return Note(constants, pointer[1] if pointer else "", int(line[1]) if line else 0)
