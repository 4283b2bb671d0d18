"""Runs the programs of examples/faults. All of them are built as one, which is ten times quicker."""

import functools
import tempfile
from pathlib import Path

from running import ROOT, jumar, run_program

FOLDER = ROOT / "examples" / "faults"
KINDS = sorted(path.stem for path in FOLDER.glob("*.asc"))


@functools.cache
def scratch():
    return tempfile.TemporaryDirectory(prefix="jumar-examples-")


@functools.cache
def program():
    lines = ["#include <cstring>", '#include "matmul_example.h"']
    calls = []
    for index, kind in enumerate(KINDS):
        source = FOLDER / f"{kind}.asc"
        text = f'#line 1 "{source}"\n' + source.read_text().replace("int main()", "int start()")
        for fault in (0, 1):
            space = f"example{index}_{fault}"
            lines += [f"#define FAULT {fault}", f"namespace {space} {{", text, "}", "#undef FAULT"]
            calls.append(f'if (!std::strcmp(words[1], "{kind} {fault}")) return {space}::start();')
    folder = Path(scratch().name)
    (folder / "all.asc").write_text(
        "\n".join([*lines, "int main(int, char** words) {", *calls, "return 9; }\n"])
    )
    built = jumar("cc", "--npu-arch=dav-2201", "-I", FOLDER, "all.asc", "-o", "all", cwd=folder)
    assert built.returncode == 0, built.stderr
    return folder / "all"


def run_example(kind, faulty, folder, *options, command="profile"):
    return run_program(program(), folder, *options, args=[f"{kind} {int(faulty)}"], command=command)
