"""Threads meet only where they come by the same calls, and the lanes of a warp cannot wait for each other."""

from pathlib import Path

import pytest
from marks import assert_only_fault
from running import run_program

SOURCE = Path(__file__).with_name("meetings.asc")


def run(folder, *args):
    return run_program(SOURCE, folder, "--enable-simt", arch="dav-3510", args=args)


@pytest.mark.parametrize("case", ["inlined_helper", "called_helper"])
def test_two_calls_of_a_helper_are_two_barriers(tmp_path, case):
    run(tmp_path, case, "right").assert_clean()
    assert_only_fault(run(tmp_path, case, "faulty"), SOURCE, case, "deadlock", "error")


@pytest.mark.parametrize("case", ["copied_calls", "lanes_in_a_helper", "rounds_of_a_loop"])
def test_lanes_meet_as_the_source_says(tmp_path, case):
    run(tmp_path, case, "right").assert_clean()


@pytest.mark.parametrize("case", ["waits_in_a_branch", "waits_for_a_later_lane", "lanes_share_a_lock"])
def test_a_wait_within_a_warp_may_hang(tmp_path, case):
    run(tmp_path, case, "right").assert_clean()
    severity = "error" if case == "lanes_share_a_lock" else "warning"
    assert_only_fault(run(tmp_path, case, "faulty"), SOURCE, case, "deadlock", severity)


def test_volatile_loads_of_ub_are_made_in_step(tmp_path):
    done = run(tmp_path, "volatile_scan", "right")
    assert done.status == 0, done.stderr
    assert {(found["kind"], found["severity"]) for found in done.faults} == {("race", "warning")}
