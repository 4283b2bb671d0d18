"""Streams, events, host threads and devices. The rules are those of the runtime's manual."""

import os
import re
from pathlib import Path

import pytest
from running import run_program

SOURCE = Path(__file__).with_name("streams.asc")
ADVERSARIAL = ("--schedule", "adversarial")

FAULTS = [
    ("copy_too_soon", "race", "error", "`aclrtMemcpy` may read device memory before the launch of `add_one`"),
    ("two_streams", "race", "error", "`aclrtStreamWaitEvent`"),
    ("long_ago", "race", "error", "before `aclrtMemsetAsync` has written it"),
    ("free_too_soon", "race", "error", "`aclrtFree` may free"),
    ("results_too_soon", "race", "error", "the host uses pinned memory"),
    ("source_changed", "race", "error", "the host changes pinned memory"),
    ("source_freed", "race", "error", "may free host memory"),
    ("read_after_free", "out-of-bounds", "error", "after it has been freed"),
    ("asked_once", "race", "error", "`aclrtSynchronizeStream`"),
    ("same_values", "race", "warning", "already held the same values"),
    ("threads_apart", "race", "warning", "no order between the two threads"),
    ("never_recorded", "deadlock", "error", "cannot go on"),
    ("other_devices_memory", "out-of-bounds", "error", "on device 7 uses memory of device 0"),
    ("other_devices_stream", "bad-parameter", "error", "a stream of device 0"),
    ("other_contexts_stream", "bad-parameter", "warning", "another context"),
    ("no_device", "bad-parameter", "warning", "has chosen no device"),
    ("after_reset", "bad-parameter", "error", "`aclrtResetDevice` has released"),
    ("no_sync_flag", "bad-parameter", "error", "without `ACL_EVENT_SYNC`"),
    ("time_too_soon", "race", "warning", "before its stream has reached it"),
    ("within_host", "bad-parameter", "error", "within the host"),
    ("rows_on_device", "bad-parameter", "error", "only between the host and a device"),
    ("forked_graph", "race", "error", "before the launch of `add_one`"),
    ("wait_in_capture", "bad-parameter", "error", "while the stream is capturing"),
]


@pytest.mark.parametrize(("case", "kind", "severity", "words"), FAULTS)
def test_a_fault_is_one_finding_with_its_lines(tmp_path, case, kind, severity, words):
    run = run_program(SOURCE, tmp_path, args=(case,))
    (finding,) = run.faults
    assert (finding["kind"], finding["severity"]) == (kind, severity) and words in run.stderr
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    assert {number for number, text in lines if re.search(rf";  //.*\b{case}\b", text)} <= run.lines(kind)
    assert "line" not in run.stdout


@pytest.mark.parametrize("options", [(), ADVERSARIAL])
@pytest.mark.parametrize(
    "case",
    [*(fault[0] for fault in FAULTS), "threads_in_order", "callbacks", "halves_of_pinned_memory", "queries"],
)
def test_correct_use_draws_no_finding(tmp_path, case, options):
    run_program(SOURCE, tmp_path, *options, args=(case, "mended")).assert_clean()


def test_the_adversary_makes_a_race_happen(tmp_path):
    assert run_program(SOURCE, tmp_path, args=("copy_too_soon",)).stdout == "2\n"
    run = run_program(SOURCE, tmp_path, *ADVERSARIAL, args=("copy_too_soon",))
    assert run.stdout == "1\n" and "`aclrtMemcpy` may read" in run.stderr


def test_a_failure_belongs_to_its_stream_unless_it_stops_the_context(tmp_path):
    run = run_program(SOURCE, tmp_path, args=("failures",))
    assert run.stdout == "" and {found["kind"] for found in run.faults} == {"deadlock"}


def test_a_mode_that_is_left_on_reaches_the_next_launch_on_its_device_only(tmp_path):
    run = run_program(SOURCE, tmp_path, args=("modes_of_a_device",))
    assert run.stdout == "2\n3\n" and {found["kind"] for found in run.faults} == {"state-leak"}


@pytest.mark.parametrize("options", [(), ADVERSARIAL])
def test_random_programs_agree_with_a_search_of_all_orders(tmp_path, options):
    count = int(os.environ.get("JUMAR_RANDOM_PROGRAMS", "400"))
    arguments = (os.environ.get("JUMAR_RANDOM_SEED", "1"), str(count))
    run = run_program(SOURCE.with_name("random_commands.asc"), tmp_path, *options, args=arguments)
    assert re.fullmatch(r"\d+ \d+\n", run.stdout), run.stdout
    racy, wrong_values = map(int, run.stdout.split())
    assert 0.2 * count < racy < 0.8 * count
    assert (wrong_values > 0) == bool(options)
