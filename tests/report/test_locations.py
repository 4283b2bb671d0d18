"""From a running program to the user's lines, however the program ends."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from running import SUPPORT, jumar, run_program

SOURCE = Path(__file__).with_name("located.asc")


def line_of(mark):
    return next(
        number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if text.endswith(mark)
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("located")
    shutil.copy(SOURCE, folder)
    (folder / "tile.py").write_text("def kernel(x):\n    tile = load(x + 1)\n")
    built = jumar("cc", "--npu-arch=dav-2201", "-I", SUPPORT, SOURCE.name, "-o", "located", cwd=folder)
    assert built.returncode == 0, built.stderr
    return folder


def test_a_fault_in_a_shared_function_is_one_finding_with_its_callers(folder):
    run = run_program("located", folder, args=["return"])
    (race,) = run.faults
    assert race["count"] == 2
    assert run.lines("race") == {line_of(mark) for mark in ["shared", "load", "first call", "second call"]}
    assert {at["file"] for at in race["locations"]} == {"located.asc"}
    assert [buffer["name"] for buffer in race["buffers"]] == ["staging"]


def test_lines_that_never_ran(folder):
    run = run_program("located", folder, "--coverage", args=["return"])
    assert [at["line"] for at in run.report["never_ran"]] == [line_of("never runs")]
    assert "1 of 3 copy and compute lines never ran" in run.stderr


SKIPPED = {
    "vector function": "__simd_vf__ inline void f() {\n}",
    "test of the architecture": "__aicore__ inline void f() {\n#if __NPU_ARCH__ == 1\n#endif\n}",
    "block local": "__BLOCK_LOCAL__ int counter;",
}


def test_lines_are_right_after_code_that_is_not_compiled(tmp_path):
    text = '#include "kernel_operator.h"\n'
    for code in SKIPPED.values():
        check = "static_assert(__LINE__ == @);"
        text += (
            f"#if 0\n#if 1\n{code}\n#endif\n#elif 1 /* two\nlines */\n{check}\n#else\n{code}\n#endif // end\n"
        )
        text += f"{check}\n#ifdef NEVER\n{code}\n#else\n{check}\n#endif\n"
    lines = [line.replace("@", str(number)) for number, line in enumerate(text.splitlines(), 1)]
    (tmp_path / "k.asc").write_text("\n".join([*lines, "__global__ __vector__ void k() {}\n"]))
    done = jumar("cc", "-c", "k.asc", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("condition", "line"), [("0", 9), ("1", 105)])
def test_a_line_directive_counts_only_if_it_is_compiled(tmp_path, condition, line):
    lines = ['#include "kernel_operator.h"', f"#if {condition}", "#line 100", "#else", "#endif"]
    lines += [SKIPPED["vector function"], "", f"static_assert(__LINE__ == {line});"]
    (tmp_path / "k.asc").write_text("\n".join([*lines, "__global__ __vector__ void k() {}\n"]))
    done = jumar("cc", "-c", "k.asc", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_columns_are_right_on_a_line_that_was_rewritten(tmp_path):
    line = "__global__ __vector__ void k() { Op op; Size size; size.n = 8; op.fill(TWICE(size.n)); }"
    text = f"""#include "kernel_operator.h"
#define TWICE(n) 2 * (n)
using namespace AscendC;
struct Size {{ int n; }};
struct Op {{ __aicore__ void fill(int n) {{ int i[1];
int j[1]; Duplicate(LocalTensor<float>(TPosition::VECCALC, 4, n), 1.0f, n); }} }};
{line}
int main() {{ k<<<1, nullptr, nullptr>>>(); }}
"""
    (tmp_path / "k.asc").write_text(text)
    run = run_program(tmp_path / "k.asc", tmp_path)
    at = next(found for found in run.faults if "Duplicate" in found["message"])["locations"][0]
    assert text.splitlines()[5][at["column"] - 1 :].startswith("Duplicate(")
    assert line[at["called_from"][0]["column"] - 1 :].startswith("fill(")


def test_line_directives_lead_to_python(folder):
    run = run_program("located", folder, args=["python"])
    assert "tile.py:2 " in run.stderr and "tile = load(x + 1)" in run.stderr


@pytest.mark.parametrize("ending", ["abort", "_exit"])
def test_findings_outlive_the_process(folder, ending):
    assert run_program("located", folder, args=[ending]).status == 66


@pytest.mark.parametrize("ending", ["return", "abort"])
def test_a_program_started_by_itself_reports(folder, ending):
    environment = {**os.environ, "JUMAR_OPTIONS": f"--report 'own {ending}.json'"}
    done = subprocess.run(
        ["./located", ending], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout) == (66, "launched\n")
    assert "error[race]" in done.stderr
    assert json.loads((folder / f"own {ending}.json").read_text())["arch"] == "dav-2201"


def test_a_built_program_keeps_its_architecture(folder):
    run = run_program("located", folder, arch="dav-3510", args=["return"])
    assert run.status == 2 and "built for dav-2201" in run.stderr
