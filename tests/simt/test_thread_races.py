"""Ways in which threads share memory: each is clean as it should be written, and found when broken."""

from pathlib import Path

import pytest
from marks import assert_only_fault, marked_lines
from running import run_program

IN_BLOCK = Path(__file__).with_name("in_block.asc")
BETWEEN_BLOCKS = Path(__file__).with_name("between_blocks.asc")
MIXED = Path(__file__).with_name("mixed_flags.asc")
ARRAYS = Path(__file__).with_name("arrays.asc")

RACES = [
    "fence_for_barrier",
    "shuffle_for_barrier",
    "reuse",
    "far_into_gm",
    "volatile_tree",
    "clear_then_count",
    "count_then_read",
    "different_values",
    "lanes_store",
    "bytes_of_a_word",
    "store_after_fence",
]
FLAGS = ["no_fence", "no_fence_and_late", "no_wait", "short_wait"]
BARRIERS = ["barrier_in_a_branch", "barrier_in_a_loop", "two_barriers"]

FENCES = ["kNoFence", "kBlockFence"]
PROTOCOLS = {
    "last_block": [*FENCES, "kNoBarrier", "kWrongTest", "kNoWait"],
    "grid_barrier": [*FENCES, "kNoBarrier", "kNoSecondBarrier", "kWrongTest", "kNoWait"],
    "spin_lock": FENCES,
    "store_before_a_lock": ["kWrongTest"],
    "last_block_skips_its_fence": ["kNoFence"],
    "ticket_lock": [*FENCES, "kNoWait"],
    "look_back": [*FENCES, "kNoWait"],
    "hash_table": [*FENCES, "kNoWait"],
    "relay": FENCES,
    "swap_loop": [],
    "test_then_max": [],
    "equal_stores": [],
    "clear_then_add": ["kNoWait"],
    "exchange_then_add": ["kNoBarrier", "kWrongTest"],
    "maximum_then_add": ["kNoBarrier", "kWrongTest"],
    "unrolled_loads": ["kNoWait"],
    "beside_an_atomic": ["kWrongTest"],
    "before_an_atomic": ["kWrongTest"],
    "wait_for_too_few": ["kWrongTest"],
    "first_items_only": ["kWrongTest"],
    "work_queue": ["kWrongTest"],
    "volatile_ring": ["kWrongTest"],
    "one_item_ahead": ["kWrongTest"],
    "one_flag_for_two": ["kWrongTest"],
    "lock_in_the_middle": ["kWrongTest"],
}


def run(source, folder, *args, threads=2):
    return run_program(source, folder, "--enable-simt", "--threads", str(threads), arch="dav-3510", args=args)


def assert_race(done, source, mark):
    errors = [found for found in done.faults if found["severity"] == "error"]
    assert errors and {found["kind"] for found in done.faults} == {"race"}, done.stderr
    assert marked_lines(source, mark) and marked_lines(source, mark) <= done.lines("race"), done.stderr


@pytest.mark.parametrize("case", [*RACES, *FLAGS, *BARRIERS, "after_a_shuffle"])
def test_threads_that_are_ordered_are_clean(tmp_path, case):
    run(IN_BLOCK, tmp_path, case, "right").assert_clean()


@pytest.mark.parametrize("case", RACES + FLAGS)
def test_a_race_between_threads_is_an_error(tmp_path, case):
    assert_race(run(IN_BLOCK, tmp_path, case, "faulty"), IN_BLOCK, "handed" if case in FLAGS else case)


def test_lanes_that_count_on_running_in_step_are_a_warning(tmp_path):
    done = run(IN_BLOCK, tmp_path, "after_a_shuffle", "faulty")
    assert_only_fault(done, IN_BLOCK, "after_a_shuffle", "race", "warning")


@pytest.mark.parametrize("case", BARRIERS)
def test_a_barrier_that_some_threads_miss_is_a_deadlock(tmp_path, case):
    assert_only_fault(run(IN_BLOCK, tmp_path, case, "faulty"), IN_BLOCK, case, "deadlock", "error")


@pytest.mark.parametrize("case", PROTOCOLS)
def test_blocks_that_order_each_other_are_clean(tmp_path, case):
    run(BETWEEN_BLOCKS, tmp_path, case, "kNone").assert_clean()


@pytest.mark.parametrize(
    ("case", "fault"), [(case, fault) for case in PROTOCOLS for fault in PROTOCOLS[case]]
)
def test_a_broken_protocol_is_a_race(tmp_path, case, fault):
    assert_race(run(BETWEEN_BLOCKS, tmp_path, case, fault), BETWEEN_BLOCKS, case)


@pytest.mark.parametrize(
    ("source", "args"),
    [(IN_BLOCK, ["different_values", "right"]), (BETWEEN_BLOCKS, ["equal_stores", "kNone"])],
)
def test_equal_values_are_only_advice(tmp_path, source, args):
    findings = run(source, tmp_path, *args).report["findings"]
    assert [(found["kind"], found["severity"]) for found in findings] == [("race", "advice")]


@pytest.mark.parametrize(("fault", "severity"), [("kNone", "warning"), ("kWrongTest", "error")])
@pytest.mark.parametrize("case", ["glance", "search"])
def test_a_glance_at_a_volatile_flag_is_an_error_if_it_changes_a_result(tmp_path, case, fault, severity):
    done = run(BETWEEN_BLOCKS, tmp_path, case, fault)
    assert_only_fault(done, BETWEEN_BLOCKS, case, "race", severity)


def test_a_race_beside_a_protocol_does_not_discredit_it(tmp_path):
    done = run(BETWEEN_BLOCKS, tmp_path, "race_beside_tickets", "kNoWait")
    assert done.lines("race") == marked_lines(BETWEEN_BLOCKS, "beside"), done.stderr


def test_findings_do_not_depend_on_the_host_threads(tmp_path):
    one, many = (run(BETWEEN_BLOCKS, tmp_path, "ticket_lock", "kNoWait", threads=count) for count in (1, 4))
    assert one.faults and one.faults == many.faults


@pytest.mark.parametrize("case", ["to_threads", "from_threads", "round_trip", "last_core"])
def test_flags_order_threads_and_pipes_in_a_mixed_kernel(tmp_path, case):
    run_program(MIXED, tmp_path, arch="dav-3510", args=[case, "right"]).assert_clean()
    assert_race(run_program(MIXED, tmp_path, arch="dav-3510", args=[case, "faulty"]), MIXED, case)


@pytest.mark.parametrize(
    ("case", "severity"),
    [("dynamic", "error"), ("last_array", "error"), ("into_a_neighbour", "warning"), ("padding", "warning")],
)
def test_a_pointer_past_an_array_in_ub_is_reported(tmp_path, case, severity):
    run(ARRAYS, tmp_path, case, "0").assert_clean()
    done = run(ARRAYS, tmp_path, case, "1")
    found = [fault for fault in done.faults if fault["kind"] == "out-of-bounds"]
    assert [fault["severity"] for fault in found] == [severity], done.stderr
    assert marked_lines(ARRAYS, case) <= done.lines("out-of-bounds")


def test_a_flag_hands_data_to_a_pipe_while_its_function_waits_on(tmp_path):
    run_program(MIXED, tmp_path, arch="dav-3510", args=["early_answer", "right"]).assert_clean()


def test_a_flag_with_no_fence_hands_nothing_to_a_pipe(tmp_path):
    assert_race(
        run_program(MIXED, tmp_path, arch="dav-3510", args=["no_fence", "faulty"]), MIXED, "from_threads"
    )


def test_a_crowded_word_keeps_its_race_and_gets_no_false_one(tmp_path):
    run(IN_BLOCK, tmp_path, "crowded", "right").assert_clean()
    assert_race(run(IN_BLOCK, tmp_path, "crowded", "faulty"), IN_BLOCK, "crowded")
