"""Fails if code outside src/arch tests the architecture, or asks for a name that no chip file has."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parents[1]
CHIPS: dict[str, dict[str, Any]] = {
    path.stem: tomllib.loads(path.read_text()) for path in sorted((ROOT / "src/arch/chips").glob("*.toml"))
}
SUFFIXES = (".h", ".cpp", ".py", ".js", ".cmake", ".txt")
# The vendor's compiler builds this header too, and has no chip file.
EXEMPT = ("src/arch/", "include/ascend_tile/chip.h")

NUMBER = "|".join(str(chip["number"]) for chip in CHIPS.values())
CHIP = rf"""["']?(?:dav[-_]|NpuArch::DAV_)?(?:{NUMBER})\b"""
TEST = re.compile(
    rf"Arch::Dav|(?:JUMAR_ARCH|__NPU_ARCH__|__CCE_AICORE__) *[=!<>]=?(?!{{)"
    rf"""|(?:[=!<>]=|STREQUAL|MATCHES|\bcase|\bin [(\[{{]|startswith\() *{CHIP}"""
    rf"""|{CHIP}["']? *[=!<>]=|{CHIP}["']:"""
)
USES = {
    "features": re.compile(
        r"""\b(?:has|needs)\(\s*"(\w+)"|\b(?:JUMAR|ASCEND_TILE)_HAS\((?!feature\))(\w+)\)"""
    ),
    "numbers": re.compile(r"""\bnumber(?:\(\s*|s\[)"(\w+)"|\bJUMAR_CHIP\((?!name\))([a-z]\w+)\)"""),
    "operations": re.compile(
        r'"((?:copy|cube|utility|scalar|simt|vector|registers|library|opcodes)\.[A-Z]\w+)"'
    ),
}


def defined(chip: dict[str, Any], kind: str) -> set[str]:
    if kind != "operations":
        return set(chip[kind])
    return {f"{group}.{name}" for group, entries in chip[kind].items() for name in entries}


def violations(sources: dict[str, str]) -> Iterator[str]:
    def place(path: str, match: re.Match[str]) -> str:
        return f"{path}:{len(sources[path][: match.start() + 1].splitlines())}"

    for path, text in sources.items():
        if not path.startswith(EXEMPT):
            for match in TEST.finditer(text):
                yield f"{place(path, match)}: tests the architecture; ask for a feature of its chip file"
    for kind, use in USES.items():
        known = set().union(*(defined(chip, kind) for chip in CHIPS.values()))
        for path, text in sources.items():
            for match in use.finditer(text):
                if (name := match[match.lastindex or 0]) not in known:
                    yield f"{place(path, match)}: no chip file has `{name}` in its {kind}"
        if kind == "numbers":
            for chip, facts in CHIPS.items():
                yield from (f"{chip}.toml lacks the number `{name}`" for name in known - set(facts[kind]))


def main() -> int:
    paths = [
        path for top in ("src", "include", "python", "cmake") for path in sorted((ROOT / top).rglob("*"))
    ]
    sources = {str(path.relative_to(ROOT)): path.read_text() for path in paths if path.suffix in SUFFIXES}
    found = list(violations(sources))
    for line in found:
        print(line)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
