from pathlib import Path

import pytest
from marks import assert_only_fault, marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("undefined.asc")
SKIPPED = SOURCE.with_name("skipped.asc")
CASES = {
    "maximum": "error",
    "two_functions": "error",
    "index": "error",
    "mask": "error",
    "count": "error",
    "merge": "warning",
    "stored_mask": "warning",
}


@pytest.mark.parametrize(("case", "severity"), CASES.items())
def test_undefined_lanes_are_reported_where_they_entered(tmp_path, case, severity):
    run = run_program(SOURCE, tmp_path, arch="dav-3510", args=[case, "faulty"])
    assert_only_fault(run, SOURCE, case, "uninitialized", severity)
    assert len(run.faults) == 1


def test_a_raw_load_is_followed_too(tmp_path):
    run = run_program(SOURCE, tmp_path, arch="dav-3510", args=["raw_load", "faulty"])
    assert run.status == 66 and marked_lines(SOURCE, "raw_load") <= run.lines("uninitialized")


@pytest.mark.parametrize("case", [*CASES, "raw_load"])
def test_padding_that_reaches_nothing_is_silent(tmp_path, case):
    run_program(SOURCE, tmp_path, arch="dav-3510", args=[case, "correct"]).assert_clean()


def profile(use, folder):
    return run_program(SKIPPED, folder, "--timing-only", arch="dav-3510", args=[use], command="profile")


@pytest.mark.parametrize("use", ["gather", "scalar"])
def test_a_skipped_address_is_not_the_kernels_fault(tmp_path, use):
    run = profile(use, tmp_path)
    assert run.status == 69 and run.lines("unsupported") == marked_lines(SKIPPED, use), run.stderr


def test_skipped_values_that_steer_nothing_can_be_timed(tmp_path):
    assert profile("as_data", tmp_path).status == 0
