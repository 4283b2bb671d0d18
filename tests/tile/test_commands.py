"""Scripts under `jumar run` and `jumar compile`, as a user would run them."""

import json
import os
import re
import subprocess

import pytest
from running import BUILD, JUMAR, ROOT, jumar


def test_an_exported_kernel_builds_and_passes_without_python(tmp_path):
    script = ROOT / "examples/triton/softmax.py"
    done = jumar(
        "compile",
        script,
        "-o",
        "out",
        "--arch",
        "dav-2201",
        "--dump-ir",
        "--report",
        "report.json",
        cwd=tmp_path,
    )
    assert done.returncode == 0 and done.stdout == "softmax matches torch\n", done.stderr
    assert "# after legalize\nkernel softmax(" in done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert [launch["name"] for launch in report["kernels"]] == ["softmax"] and not report["findings"]
    assert [(note["name"], note["applied"]) for note in report["rewrites"]] == [("specialize-argument", True)]

    project = tmp_path / "out/softmax"
    for path in [*project.glob("*.*"), *project.glob("ascend_tile/*")]:
        assert "jumar" not in path.read_text().replace(str(script), "").lower(), path
    build = "cmake -S . -B build >/dev/null && cmake --build build >/dev/null && build/replay data"
    environment = {**os.environ, "JUMAR_HOME": str(BUILD)}
    built = subprocess.run(
        [JUMAR, "run", "--", "sh", "-c", build],
        cwd=project,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert built.returncode == 0 and built.stdout == "passed\n", built.stderr

    # The replay is a real comparison.
    (project / "data/output1.bin").write_bytes(bytes(200 * 781 * 4))
    assert subprocess.run(["build/replay"], cwd=project, capture_output=True, check=False).returncode == 1


def test_an_unsupported_kernel_sets_the_status_even_if_the_script_goes_on(tmp_path):
    (tmp_path / "script.py").write_text(
        "import numpy, triton, triton.language as tl\n"
        "@triton.jit\n"
        "def kernel(x):\n"
        "    tl.store(x, tl.inline_asm_elementwise('nop', '=r', [], tl.int32, True, 1))\n"
        "try:\n"
        "    kernel[(1,)](numpy.zeros(1, 'i4'))\n"
        "except Exception:\n"
        "    pass\n"
    )
    done = jumar("run", "script.py", cwd=tmp_path)
    assert (
        done.returncode == 69
        and "`tl.inline_asm_elementwise`" in done.stderr
        and "script.py:4" in done.stderr
    )


def test_advice_that_is_located_at_exit_points_at_python_and_nothing_is_left_behind(tmp_path):
    (tmp_path / "script.py").write_text(
        "import numpy, triton, triton.language as tl\n"
        "@triton.jit\n"
        "def kernel(x, out):\n"
        "    at = tl.arange(0, 4096)\n"
        "    tl.store(out + at, tl.load(x + at * at % 8192))\n"
        "kernel[(1,)](numpy.zeros(8192, 'f4'), numpy.zeros(4096, 'f4'))\n"
    )
    (tmp_path / "tmp").mkdir()
    done = jumar(
        "profile", "script.py", "--report", "report.json", cwd=tmp_path, env={"TMPDIR": str(tmp_path / "tmp")}
    )
    findings = json.loads((tmp_path / "report.json").read_text())["findings"]
    loops = [finding["locations"][0] for finding in findings if finding["kind"] == "scalar-loop"]
    assert done.returncode == 0 and [(at["file"], at["line"]) for at in loops] == 2 * [("script.py", 5)]
    assert not list((tmp_path / "tmp").iterdir())


def test_the_launcher_checks_what_the_code_assumes(tmp_path):
    (tmp_path / "k.tile").write_text("""
        kernel k(%x: *i32 array 0, %y: *i32 array 1, %n: i32 given 3) given [2, 1, 1] {
          %yes: i1 = constant [1]()
          %at: *i32 = advance(%x, %n)
          %value: i32 = load(%at, %yes, %n)
          store(%y, %yes, %value)
        }""")
    (tmp_path / "main.asc").write_text("""
        #include <cstdio>
        #include "k_kernel.asc"
        int main() {
          const tile::Array x{nullptr, 0, 8}, y{nullptr, 8, 16}, both{nullptr, 0, 16};
          std::puts(launch_k(nullptr, 3, 1, 1, x, y, 3));
          std::puts(launch_k(nullptr, 2, 1, 1, x, both, 3));
          std::puts(launch_k(nullptr, 2, 1, 1, x, y, 4));
        }""")
    assert jumar("compile", "k.tile", "-o", ".", cwd=tmp_path).returncode == 0
    assumptions = ["a grid of (2, 1, 1)", "x and y that do not overlap", "n = 3"]
    assert jumar("run", "main.asc", cwd=tmp_path).stdout.splitlines() == [
        f"k was compiled for {what}" for what in assumptions
    ]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["k.tile"], 2, "-o FOLDER"),
        (["missing.py", "-o", "out"], 2, "no such file"),
        (["k.asc", "-o", "out"], 2, "neither a .py script nor a .tile file"),
        (["bad.tile", "-o", "out"], 66, "`frobnicate` is not an operation"),
        (["k.tile", "-o", "out", "--arch", "dav-2002"], 69, "does not target dav-2002"),
        (["k.tile", "--interpret"], 2, "needs a `given` grid"),
    ],
)
def test_bad_requests_name_their_cause(words, status, message, tmp_path):
    for name, text in {
        "k.tile": "kernel k() {}",
        "k.asc": "",
        "bad.tile": "kernel k() { frobnicate() }",
    }.items():
        (tmp_path / name).write_text(text)
    done = jumar("compile", *words, cwd=tmp_path)
    assert done.returncode == status and message in done.stderr


def test_tiles_that_are_read_together_start_on_different_banks(tmp_path):
    (tmp_path / "k.tile").write_text("""
        kernel k(%out: *i32 array 0) {
          %a: i32[1024] = iota [0]()
          %b: i32[1024] = iota [7]()
          %product: i32[1024] = mul(%a, %b)
          %sum: i32[1024] = add(%product, %a)
          %yes: i1 = constant [1]()
          %all: i1[1024] = broadcast(%yes)
          %outs: *i32[1024] = broadcast(%out)
          %to: *i32[1024] = advance(%outs, %a)
          store(%to, %all, %sum)
        }""")
    assert jumar("compile", "k.tile", "-o", ".", "--arch", "dav-2201", cwd=tmp_path).returncode == 0
    source = (tmp_path / "k_kernel.asc").read_text()
    addresses = dict(re.findall(r"(\w+)\(TPosition::VECCALC, (\d+)", source))
    pairs = re.findall(r" (?:Mul|Add)\(\w+, (\w+), (\w+),", source)
    # 16 groups of banks are 512 bytes wide, and a repeat reads 256.
    assert [(int(addresses[a]) - int(addresses[b])) % 512 for a, b in pairs] == [256, 256]


def test_a_lone_kernel_does_not_precompile_the_standard_library(tmp_path):
    (tmp_path / "k.tile").write_text("kernel k() {}")
    assert jumar("compile", "k.tile", "-o", ".", cwd=tmp_path).returncode == 0
    cache = tmp_path / "cache"
    done = jumar("cc", "-c", "k_kernel.asc", cwd=tmp_path, env={"JUMAR_CACHE_DIR": str(cache)})
    # One for the host's pass and one for the vector core's.
    assert done.returncode == 0 and len([*cache.rglob("*.pch")]) == 2, done.stderr
