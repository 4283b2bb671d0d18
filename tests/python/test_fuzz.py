"""`jumar fuzz`, on kernels, programs, operators and tile kernels."""

import json
import shlex
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import jumar as package
import pytest
from jumar.sweeps import spaces
from jumar.sweeps.fuzzing import draw_cases
from jumar.sweeps.journal import Journal
from jumar.sweeps.outcomes import Outcome
from jumar.sweeps.sizes import Sizes
from jumar.sweeps.targets import Target
from running import ROOT, jumar
from toolchain import write_files

EXAMPLE = ROOT / "examples/sweeps"
CHECK = f"{EXAMPLE / 'test_doubling.py'}:check"
# The tail lacks a fence, which matters once its core has had a tile before: 8 cores, 256 elements each.
SMALLEST = 8 * 256 + 1


def fuzz(folder, *words, args=()):
    done = jumar("fuzz", *words, "--report", "fuzzed.json", "--", *args, cwd=folder)
    file = folder / "fuzzed.json"
    return done, json.loads(file.read_text()) if file.exists() else None


def texts(lines):
    return [(ROOT / file).read_text().splitlines()[line - 1].strip() for file, line in lines]


def test_a_fault_that_the_usual_shape_misses_is_found_shrunk_and_fails_the_plug_in(tmp_path):
    done, report = fuzz(tmp_path, CHECK, "n=1..100000", "--runs", 12)
    [failure] = report["failures"]
    assert (done.returncode, failure["problem"]["kind"], failure["case"]) == (66, "race", {"n": SMALLEST})
    assert not report["never_ran"]

    again = jumar(*shlex.split(done.stdout.splitlines()[-2])[1:], cwd=tmp_path)
    assert again.returncode == 66 and "1 fault in 1 case" in again.stdout

    (tmp_path / "test_shapes.py").write_text(
        f"from test_doubling import *\ndef test_shrunk(): check({SMALLEST}, np.random.default_rng(0))\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "jumar.pytest_plugin", "-o", f"pythonpath={EXAMPLE}"]
    tested = jumar("run", "--", *command, cwd=tmp_path).stdout
    assert "1 failed, 1 passed" in tested and "test_shrunk - Failed" in tested


def test_a_clean_sweep_of_a_program_lists_the_lines_that_it_missed(tmp_path):
    done, report = fuzz(tmp_path, EXAMPLE / "doubling.asc", "n=256..8192:256", "--runs", 4, args=["{n}"])
    assert done.returncode == 0 and len(report["cases"]) == 4
    assert [text.partition("(")[0] for text in texts(report["never_ran"])] == ["DataCopyPad", "DataCopyPad"]
    assert "DataCopyPad(target[at], tile, tail);" in done.stdout


def test_an_operator_is_fuzzed_through_its_own_tiling(tmp_path):
    (tmp_path / "rows.py").write_text(f"""
import jumar, numpy
scale = jumar.operator({str(ROOT / "tests/operators/scale")!r})
def check(shape): scale(x=numpy.ones(shape, "float32"))
""")
    done, report = fuzz(tmp_path, "rows.py:check", "shape=(8,),(2,8),(1,9)")
    assert report["refused"] == [{"shape": [8]}]
    assert [(one["case"], one["problem"]["kind"]) for one in report["failures"]] == [
        ({"shape": [1, 9]}, "out-of-bounds")
    ]


def test_a_tile_kernel_is_fuzzed_on_the_users_own_indices(tmp_path):
    (tmp_path / "gather.py").write_text('''
import numpy as np, triton, triton.language as tl

@triton.jit(do_not_specialize=["n"])
def gather(x, picks, out, n):
    """Unlike a plain copy,
    tl.load(x) goes through a table."""
    for start in range(0, n, 16):
        at = start + tl.arange(0, 16)
        picked = tl.load(picks + at, at < n)
        tl.store(out + at, tl.load(x + picked, at < n), (at < n) | (start >= 32))
    if n > 1000:
        tl.store(out, 0.0)

def check(n, rng):
    x, picks, out = rng.random(5, "f4"), rng.integers(0, 5, n, "i4"), np.zeros(n, "f4")
    gather[(1,)](x, picks, out, n)
    assert np.array_equal(out, x[picks].copy())
''')
    _, report = fuzz(tmp_path, "gather.py:check", "n=2..200", "--tiles", 16, "--runs", 10, "-j", 1)
    assert [(one["case"], one["problem"]["place"]) for one in report["failures"]] == [
        ({"n": 33}, "gather.py:11")
    ]
    assert report["never_ran"] == [["gather.py", 13]]


def test_exceptions_and_deaths_shrink_alike_on_any_executor(tmp_path):
    (tmp_path / "plain.py").write_text("""
import os, jumar
def check(rows, width, kind):
    jumar.assume(rows != 3)
    print("not a reply")
    if kind == "'b'" and width >= 77: raise ValueError
    if (rows, width, kind) == (1, 1, "a"): os._exit(3)
    assert not (rows >= 3 and width % 32 == 1 and width > 1)
""")
    space = {"rows": range(1, 50), "width": range(1, 200), "kind": ["a", "'b'"]}
    arguments = {"runs": 30, "tiles": [32], "cores": [1]}
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        result = package.fuzz(f"{tmp_path}/plain.py:check", space, executor=executor, **arguments)
    assert sorted(tuple(failure.case.values()) for failure in result.failures) == [
        (1, 1, "a"),
        (1, 77, "'b'"),
        (4, 33, "a"),
    ]


def test_draws_follow_the_seed_and_crowd_at_the_boundaries():
    space, sizes = spaces.Space.of({"n": range(1, 10**6), "m": range(16, 4097, 16)}, None), Sizes([200], [24])
    cases = draw_cases(space, sizes, 300, 1)
    assert cases == draw_cases(space, sizes, 300, 1) != draw_cases(space, sizes, 300, 2)
    assert all(case[name] in values for case in cases for name, values in space.choices.items())
    assert {199, 200, 201, 4799, 4800, 4801} <= set(sizes.boundaries(space.choices["n"]))
    # By chance it would be 1.5%.
    assert sum(case["n"] > 1 and (case["n"] + 1) % 200 < 3 for case in cases) > 30


def test_values_survive_the_command_that_is_printed():
    values = ["a b", "1", 1, "x,y", (1, "$("), "", None, 0.5, "1..2", "形状"]
    space = spaces.Space.of({"v": values}, None)
    assert [spaces.parse(*shlex.split(space.spell(case)))[1] for case in space] == [
        [value] for value in values
    ]
    assert spaces.parse("T=Shape<1,2>,1<<4,010", macro=True) == ("T", ["Shape<1,2>", "1<<4", "010"])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("64，128", [64, 128]),
        ("６４、１２８", [64, 128]),
        ("true, FALSE, 'false'", [True, False, "false"]),
        ("a, b\r", ["a", "b"]),
        (" 1 .. 5 : 2", [1, 3, 5]),
        ("1。。5：2", [1, 3, 5]),
        ("行，列", ["行，列"]),
    ],
)
def test_values_may_be_typed_with_blanks_or_in_full_width(typed, meant):
    assert list(spaces.parse(f"n={typed}")[1]) == meant


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "nothing to run"),
        (["gone.py:f"], "gone.py: no such file"),
        (["f.py:g", "n=1"], "no function `g`; it has f"),
        (["f.py:f", "m=1"], "cannot call f(n)"),
        (["f.py:f", "n=1"], "no case launched a kernel"),
        (["f.py:f", "n=9..1"], "runs upwards"),
        (["f.py:f", "n=1,4..8"], "give values as"),
        (["f.py:f", "n=1", "n=2"], "`n` is given twice"),
        (["f.py", "n=1,2"], "nothing takes `n`"),
        (["broken.py:f"], "ZeroDivisionError"),
        (["f.py:f", "--runs", "0"], "--runs takes a whole number"),
        (["f.py:f", "--sarif", "x"], "only --report"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, words, cause):
    (tmp_path / "f.py").write_text("def f(n): pass")
    (tmp_path / "broken.py").write_text("1 / 0")
    done = jumar("fuzz", *words, cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr, done.stderr


def test_a_fault_while_the_file_is_loaded_is_not_lost(tmp_path):
    lines = [
        f"sys.path.append({str(EXAMPLE)!r})",
        "from test_doubling import check",
        f"check({SMALLEST}, rng)",
    ]
    text = "\n".join(["import sys, numpy", "rng = numpy.random.default_rng(0)", *lines])
    (tmp_path / "loading.py").write_text(text + "\ndef small(n):\n    check(n, rng)\n")
    done, _ = fuzz(tmp_path, "loading.py:small", "n=8,16")
    assert done.returncode == 66 and "error[race]" in done.stdout


def test_a_sweep_with_the_checks_off_says_so_once(tmp_path):
    done, _ = fuzz(tmp_path, CHECK, f"n=8,{SMALLEST}", "--no-check")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "No fault in 2 cases with checks off.")


def test_an_interrupted_sweep_forgets_what_a_deeper_header_may_have_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"k.asc": "", "deep/er/sizes.h": ""})
    target = Target.of(["k.asc"], spaces.Space.of({"n": [1]}, None), ["{n}"], [], 1)
    Journal(target, resume=False).add({"n": 1}, Outcome())
    assert Journal(target, resume=True).resumed == 1
    write_files(tmp_path, {"deep/er/sizes.h": "#define N 2"})
    assert Journal(target, resume=True).resumed == 0
