"""A SIMT function runs beside its scalar unit, and flags order the two."""

from pathlib import Path

import pytest
from marks import assert_only_fault, marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("queue.asc")
FAULTS = [
    *(("to_a_copy", fault) for fault in ["kNoFence", "kLateStore", "kNoWait", "kEarlyAnswer"]),
    ("from_the_scalar_unit", "kLateStore"),
    ("through_the_scalar_unit", "kNoFence"),
    ("by_flags_in_gm", "kNoFence"),
    ("by_flags_in_gm", "kLateStore"),
    ("by_a_copied_flag", "kNoFence"),
]


def run(folder, case, fault, *options):
    return run_program(
        SOURCE, folder, "--step-budget", "50000000", *options, arch="dav-3510", args=[case, fault]
    )


@pytest.mark.parametrize(
    "options", [[], ["--no-check"], ["--schedule", "adversarial"], ["--cce-auto-sync=off"]], ids=str
)
@pytest.mark.parametrize(
    "case",
    ["to_a_copy", "from_the_scalar_unit", "through_the_scalar_unit", "by_flags_in_gm", "by_a_copied_flag"],
)
def test_a_queue_gives_its_values_and_is_clean(tmp_path, case, options):
    done = run(tmp_path, case, "kNone", *options)
    assert done.status == 0 and all(found["kind"] == "unchecked" for found in done.faults), done.stderr
    assert "--no-check" in options or not done.faults, done.stderr


@pytest.mark.parametrize(("case", "fault"), FAULTS)
def test_a_broken_queue_is_a_race(tmp_path, case, fault):
    done = run(tmp_path, case, fault)
    assert done.status == 66 and marked_lines(SOURCE, case) <= done.lines("race"), done.stderr


def test_a_wait_that_the_scalar_unit_never_ends_is_a_deadlock(tmp_path):
    assert_only_fault(run(tmp_path, "to_a_copy", "kNoAnswer"), SOURCE, "kNoAnswer", "deadlock", "error")
