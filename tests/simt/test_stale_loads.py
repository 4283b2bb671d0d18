"""A thread's plain load may get what its core cached before another block's write."""

from pathlib import Path

import pytest
from marks import assert_only_fault
from running import run_program

SOURCE = Path(__file__).with_name("stale_loads.asc")
MIXED = SOURCE.with_name("stale_in_mixed.asc")

pytestmark = pytest.mark.parametrize("writer", ["0", "1"])


def run(folder, *args):
    return run_program(SOURCE, folder, "--enable-simt", arch="dav-3510", args=args)


@pytest.mark.parametrize("how", ["plain", "other_line_flushed"])
def test_a_line_cached_before_the_flag_is_stale(tmp_path, how, writer):
    assert_only_fault(run(tmp_path, "same_line", how, writer), SOURCE, "stale", "cache-coherence", "warning")


@pytest.mark.parametrize("how", ["volatile", "bypass", "line_flush", "entire_flush", "many_other_lines"])
def test_a_load_that_reaches_gm_is_clean(tmp_path, how, writer):
    run(tmp_path, "same_line", how, writer).assert_clean()


@pytest.mark.parametrize("before", ["next_line", "bypass", "plain_store", "cg_store"])
def test_a_line_first_cached_after_the_flag_is_clean(tmp_path, before, writer):
    run(tmp_path, before, "plain", writer).assert_clean()


def test_a_store_caches_its_words_and_asc_stwt_its_line(tmp_path, writer):
    assert_only_fault(
        run(tmp_path, "own_word", "plain", writer), SOURCE, "stored", "cache-coherence", "warning"
    )
    run(tmp_path, "own_word", "bypass", writer).assert_clean()
    assert [found["kind"] for found in run(tmp_path, "wt_store", "plain", writer).faults] == [
        "cache-coherence"
    ]


@pytest.mark.parametrize("how", ["copy", "scalar", "thread", "flag"])
def test_a_line_is_stale_whatever_writes_it(tmp_path, how, writer):
    right, faulty = (
        run_program(MIXED, tmp_path, arch="dav-3510", args=[how, writer, form])
        for form in ("right", "faulty")
    )
    right.assert_clean()
    if (how, writer) == ("thread", "0"):
        faulty.assert_clean()  # the threads' own store updates their cache
    else:
        assert_only_fault(faulty, MIXED, "stale", "cache-coherence", "warning")
