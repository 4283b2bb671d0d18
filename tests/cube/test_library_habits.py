"""What template libraries rely on, and small samples do not."""

import math
from pathlib import Path

import pytest
from marks import assert_only_fault, marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("library_habits.asc")
DIVIDENDS = [200, 60000, -70000, -5]


def run(case, folder):
    return run_program(SOURCE, folder, arch="dav-3510", args=[case])


def printed(done):
    return [int(word) for word in done.stdout.split()]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("by-seven", [part for a in DIVIDENDS for part in (int(a / 7), math.fmod(a, 7))]),
        ("copy-beside-cube", list(range(1, 9))),
        ("within-fb", [0] * 8),
        ("table-in-register", [32 * factor for factor in range(1, 9)]),
        ("shift", [(6 << 29) - 2**32] * 8),
    ],
)
def test_a_habit_draws_no_fault(case, expected, tmp_path):
    done = run(case, tmp_path)
    done.assert_clean()
    assert printed(done) == expected


def test_a_kernel_goes_on_after_dividing_by_zero(tmp_path):
    done = run("by-zero", tmp_path)
    assert marked_lines(SOURCE, "division") <= done.lines("bad-parameter"), done.stderr
    # The results fill the output.
    assert {(found["kind"], found["severity"]) for found in done.faults} == {
        ("bad-parameter", "warning"),
        ("uninitialized", "error"),
    }
    assert printed(done) == [part for a in DIVIDENDS for part in (0, a)]


def test_only_an_access_past_the_fixpipe_buffer_is_an_error(tmp_path):
    assert_only_fault(run("past-fb", tmp_path), SOURCE, "past-fb", "out-of-bounds", "error")


def test_the_old_fixpipe_compiles_but_is_named_if_it_runs(tmp_path):
    done = run("old-fixpipe", tmp_path)
    assert done.status == 69 and "FixpipeParams" in done.findings[0]["message"]
