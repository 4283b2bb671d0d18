"""Fails if a file includes a layer above its own, or if a public header includes anything private."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# From the top down. Folders on one row may not include each other.
LAYERS = [
    ["cli"],
    ["driver"],
    ["compiler"],
    ["library"],
    ["api"],
    ["runtime"],
    ["report"],
    ["check", "timing"],
    ["machine"],
    ["isa"],
    ["arch", "numeric"],
    ["diag"],
    ["base"],
]
DEPTH = {folder: depth for depth, row in enumerate(LAYERS) for folder in row}
DEPENDENCIES = {"boost", "fmt", "hwy", "nlohmann", "CLI", "toml++"}
INCLUDE = re.compile(r'^#include ["<](([^/">]+)/[^">]*)[">]', re.MULTILINE)


def violations(path: Path) -> list[str]:
    top, layer = path.relative_to(ROOT).parts[:2]
    if top == "src" and layer not in DEPTH:
        return [f"{path}: src/{layer} is not a known layer"]
    found = []
    for header, folder in INCLUDE.findall(path.read_text(encoding="utf-8")):
        private = folder in DEPTH and (ROOT / "src" / header).exists()
        if top == "include":
            allowed = not private and folder not in DEPENDENCIES
        else:
            allowed = not private or folder == layer or DEPTH[folder] > DEPTH[layer]
        if not allowed:
            found.append(f"{path.relative_to(ROOT)}: may not include {header}")
    return found


def main() -> int:
    files = [path for top in ("src", "include") for path in sorted((ROOT / top).rglob("*"))]
    found = [line for path in files if path.suffix in (".h", ".cpp") for line in violations(path)]
    for line in found:
        print(line)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
