"""A thread's plain load may get what its core cached before another block's write."""

from pathlib import Path

import pytest
from marks import assert_only_fault
from running import run_program

SOURCE = Path(__file__).with_name("stale_loads.asc")

pytestmark = pytest.mark.parametrize("writer", ["0", "1"])


def run(folder, *args):
    return run_program(SOURCE, folder, "--enable-simt", arch="dav-3510", args=args)


@pytest.mark.parametrize("how", ["plain", "other_line_flushed"])
def test_a_line_cached_before_the_flag_is_stale(tmp_path, how, writer):
    assert_only_fault(run(tmp_path, "same_line", how, writer), SOURCE, "stale", "cache-coherence", "warning")


@pytest.mark.parametrize("how", ["volatile", "bypass", "line_flush", "entire_flush", "many_other_lines"])
def test_a_load_that_reaches_gm_is_clean(tmp_path, how, writer):
    run(tmp_path, "same_line", how, writer).assert_clean()


@pytest.mark.parametrize("before", ["next_line", "bypass"])
def test_a_line_first_cached_after_the_flag_is_clean(tmp_path, before, writer):
    run(tmp_path, before, "plain", writer).assert_clean()
