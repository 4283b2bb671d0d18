from pathlib import Path

import pytest
from marks import assert_only_fault, marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("threads.asc")


def run(case, folder):
    return run_program(SOURCE, folder, "--enable-simt", "--threads", "2", arch="dav-3510", args=[case])


@pytest.mark.parametrize("case", ["coordinates", "barrier", "scan", "tickets", "long_loop"])
def test_kernel_matches_a_plain_loop(tmp_path, case):
    run(case, tmp_path).assert_clean()


def test_a_chain_through_the_lanes_of_a_warp_gives_its_values_and_a_warning(tmp_path):
    done = run("chain", tmp_path)
    assert done.status == 0, done.stderr
    assert [(found["kind"], found["severity"]) for found in done.faults] == [("deadlock", "warning")]


def test_functions_and_groups_give_their_known_values(tmp_path):
    run_program(SOURCE.with_name("library.asc"), tmp_path, "--enable-simt", arch="dav-3510").assert_clean()


def test_a_missing_barrier_is_a_race(tmp_path):
    done = run("no_barrier", tmp_path)
    assert done.status == 66 and done.lines("race") == marked_lines(SOURCE, "no_barrier")


def test_a_thread_past_the_end_is_reported(tmp_path):
    done = run("overrun", tmp_path)
    assert_only_fault(done, SOURCE, "overrun", "out-of-bounds", "error")
    assert done.faults[0]["message"].startswith("`SIMT function` writes")


def test_an_endless_wait_is_a_deadlock(tmp_path):
    assert_only_fault(run("forgotten", tmp_path), SOURCE, "forgotten", "deadlock", "error")


@pytest.mark.parametrize(
    ("case", "kind", "severity"),
    [
        ("on_a_plain_word", "race", "error"),
        ("behind_a_fence", "race", "error"),
        ("all_lanes_lock", "deadlock", "error"),
        ("unlock_in_the_loop", "deadlock", "warning"),
        ("lanes_take_turns", "deadlock", "warning"),
    ],
)
def test_a_doubtful_wait_ends_and_is_reported(tmp_path, case, kind, severity):
    source = SOURCE.with_name("waits.asc")
    done = run_program(source, tmp_path, "--enable-simt", arch="dav-3510", args=[case])
    assert done.stdout == "64", done.stderr
    assert_only_fault(done, source, case, kind, severity)


def test_an_endless_wait_on_a_plain_word_is_a_deadlock(tmp_path):
    source = SOURCE.with_name("waits.asc")
    options = ("--enable-simt", "--step-budget", "10000000")
    done = run_program(source, tmp_path, *options, arch="dav-3510", args=["never_written"])
    assert_only_fault(done, source, "never_written", "deadlock", "error")
    assert "not `volatile`" in done.stderr


@pytest.mark.parametrize("case", ["into_a_result", "into_an_index"])
def test_a_shuffle_from_an_absent_lane_is_reported_only_if_it_does_harm(tmp_path, case):
    source = SOURCE.with_name("absent_lanes.asc")
    right, faulty = (
        run_program(source, tmp_path, "--enable-simt", arch="dav-3510", args=[case, form])
        for form in ("right", "faulty")
    )
    right.assert_clean()
    assert_only_fault(faulty, source, case, "uninitialized", "error")
