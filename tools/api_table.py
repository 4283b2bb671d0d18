"""Prints docs/api.md from the chip files, and what the public headers declare for each."""

import re
import subprocess
import textwrap
from collections import defaultdict
from pathlib import Path

from check_chips import CHIPS

INCLUDE = Path(__file__).resolve().parents[1] / "include"
ARCHITECTURES = tuple(str(chip["number"]) for chip in CHIPS.values())


def features_of(architecture: str) -> list[str]:
    return [name for name, present in CHIPS[f"dav-{architecture}"]["features"].items() if present]


def having(feature: str) -> tuple[str, ...]:
    return tuple(chip for chip in ARCHITECTURES if feature in features_of(chip))


# A folder of include/jumar, its title, the header that leads to it, and the chips that have the hardware.
FAMILIES = [
    ("core", "Tensors, queues and synchronisation", "kernel_operator.h", ARCHITECTURES),
    ("copy", "Copies", "kernel_operator.h", ARCHITECTURES),
    ("vector", "Vector", "kernel_operator.h", ARCHITECTURES),
    ("cube", "Cube", "kernel_operator.h", ARCHITECTURES),
    ("scalar", "Scalar", "kernel_operator.h", ARCHITECTURES),
    ("debug", "Debugging", "kernel_operator.h", ARCHITECTURES),
    ("matmul", "Matmul", "lib/matmul_intf.h", ARCHITECTURES),
    ("library", "High-level library", "kernel_operator.h", ARCHITECTURES),
    ("registers", "Register vectors (`Reg::`)", "kernel_operator.h", having("vector_registers")),
    ("tensor", "Tensor API (`Te::`)", "tensor_api/tensor.h", having("tensor_api")),
    ("c_api", "C API", "c_api/asc_simd.h", having("c_api")),
    ("simt", "SIMT", "simt_api/asc_simt.h", having("simt")),
]
# What every chip's headers declare, but some chips refuse. A test runs each of these calls on every chip.
GAPS = INCLUDE.parent / "tests/api/chip_gaps.asc"
GAP = re.compile(r'^  ONLY\("([\d ]*)", (\w+), (?:\w+(?:::|\.))?(\w+)', re.MULTILINE)
PRIVATE_PART = re.compile(r"^ private:.*?^};", re.MULTILINE | re.DOTALL)
LINE_MARKER = re.compile(r'^# \d+ "([^"]*)".*$', re.MULTILINE)
# A function at namespace scope or in a class, in the vendor's spelling.
DEFINITION = re.compile(r"(?<=[\w>&*])(?<!&&) ([A-Z][A-Za-z0-9]+|asc_\w+)\((?=(?:[^;{]|\{\})*\)[\w ]*\{)")
CLASS = re.compile(r"\b(?:class|struct) (\w+)")

HEADER = """# Supported API

`tools/api_table.py` generates this page from the headers. A name that is listed may still lack an overload,
and a chip may lack some of its [types](hardware.md#types), paths or modes. A run names any such gap:
`unsupported` if it is Jumar's, `bad-parameter` if it is the chip's. The host's side is in
[host-api.md](host-api.md).
"""


def behind(header: str) -> list[str]:
    """The headers that a forwarding header leads to; any other is itself."""
    for line in (INCLUDE.parent / "cmake/forwarding_headers.txt").read_text().splitlines():
        targets, _, names = line.partition(": ")
        if not line.startswith("#") and {header, f"preferred/{header}"} & set(names.split()):
            return targets.split()
    return [header]


def functions_by_folder(architecture: str) -> dict[str, set[str]]:
    headers = dict.fromkeys(
        one for _, _, header, chips in FAMILIES if architecture in chips for one in behind(header)
    )
    source = "".join(f'#include "{header}"\n' for header in ["jumar/language/prelude.h", *headers])
    defines = [f"-DJUMAR_ARCH={architecture}", f"-D__NPU_ARCH__={architecture}", "-DJUMAR_DEVICE_PASS"]
    defines += [f"-DJUMAR_HAS_{feature}=1" for feature in features_of(architecture)]
    command = [
        "clang++-19",
        "-E",
        "-xc++",
        "-std=c++17",
        f"-I{INCLUDE}",
        *defines,
        "-",
    ]
    pieces = LINE_MARKER.split(
        subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    )
    lacked = {
        (folder, name) for chips, folder, name in GAP.findall(GAPS.read_text()) if architecture not in chips
    }
    routines = {name for chip in CHIPS.values() for name in chip["operations"]["library"]}
    lacked |= {
        ("library", name) for name in routines - set(CHIPS[f"dav-{architecture}"]["operations"]["library"])
    }
    texts: defaultdict[Path, str] = defaultdict(str)
    for path, text in zip(pieces[1::2], pieces[2::2], strict=True):
        texts[Path(path)] += text
    found: dict[str, set[str]] = {}
    for path, text in texts.items():
        if path.parent.parent == INCLUDE / "jumar":
            folder = path.parent.name
            names = set(DEFINITION.findall(PRIVATE_PART.sub("", text))) - set(CLASS.findall(text))
            found.setdefault(folder, set()).update(name for name in names if (folder, name) not in lacked)
    return found


def page() -> str:
    declared = {architecture: functions_by_folder(architecture) for architecture in ARCHITECTURES}
    table = [
        "| Functions of | " + " | ".join(f"dav-{chip}" for chip in ARCHITECTURES) + " |",
        "|---" * (len(ARCHITECTURES) + 1) + "|",
    ]
    sections = []
    for folder, title, header, chips in FAMILIES:
        names = {chip: declared[chip].get(folder, set()) for chip in chips}
        table.append(
            f"| {title} | "
            + " | ".join(str(len(names[chip])) if chip in chips else "-" for chip in ARCHITECTURES)
            + " |"
        )
        groups: dict[tuple[str, ...], list[str]] = {}
        for name in sorted(set().union(*names.values())):
            groups.setdefault(tuple(chip for chip in chips if name in names[chip]), []).append(f"`{name}`")
        sections.append(f"## {title}\n\nFrom `{header}`.")
        for where, listed in sorted(groups.items(), key=lambda group: (-len(group[0]), group[0])):
            sections.append(textwrap.fill(f"**dav-{', dav-'.join(where)}:** {', '.join(listed)}", 110))
    return "\n\n".join([HEADER.rstrip(), "\n".join(table), *sections]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
