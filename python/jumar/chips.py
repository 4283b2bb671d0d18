"""What a chip's file says, as libjumar reports it."""

import ctypes
import functools
import json
from dataclasses import dataclass, field

from jumar import installation
from jumar.errors import JumarError


@dataclass(frozen=True)
class Chip:
    arch: str
    soc: str
    file: str  # empty for the chips that Jumar has built in
    cube_cores: int
    vector_cores: int
    memory_bytes: dict[str, int] = field(compare=False)  # by name: GM, L2, UB, L1, L0A, L0B, L0C
    system_workspace_bytes: int
    features: frozenset[str]
    families: frozenset[str]  # of all the architecture's chips, in lower case, as operators name them
    family: str  # this chip's
    relatives: dict[str, int] = field(compare=False)  # the vector cores of each chip of that family
    source_folders: frozenset[str]  # such as `arch35`, whose files are built only for this architecture

    def has(self, feature: str) -> bool:
        return feature in self.features


@functools.cache
def chip_in(reply: bytes) -> Chip:
    """libjumar replies with JSON, or else with a message."""
    if not reply.startswith(b"{"):
        raise JumarError(reply.decode(errors="replace"))
    facts = json.loads(reply)
    for key in ("features", "families", "source_folders"):
        facts[key] = frozenset(facts[key])
    return Chip(**facts)


def chip_named(arch: str | None, soc: str | None = None) -> Chip:
    """The chip that `--arch` and `--soc` would choose."""
    describe = installation.libjumar().jumar_describe_chip
    describe.restype = ctypes.c_char_p
    return chip_in(describe(str(arch or "").encode(), (soc or "").encode()))
