"""A plain load that meets another thread's write is a race, unless it proves to be a poll or a guess."""

from pathlib import Path

import pytest
from marks import marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("plain_loads.asc")
POLLS = ["flush_in_the_loop", "flush_of_all"]
GUESSES = ["every_thread_counts", "one_thread_counts", "guess_is_kept"]

pytestmark = pytest.mark.parametrize("writer", ["0", "1"])


def run(folder, *args):
    return run_program(SOURCE, folder, "--enable-simt", arch="dav-3510", args=args)


@pytest.mark.parametrize("case", [*POLLS, *GUESSES, "shortest_path"])
def test_a_poll_or_a_guess_is_clean(tmp_path, case, writer):
    run(tmp_path, case, "right", writer).assert_clean()


@pytest.mark.parametrize("case", POLLS + GUESSES)
def test_a_load_that_only_looks_like_one_is_a_race(tmp_path, case, writer):
    done = run(tmp_path, case, "faulty", writer)
    assert done.status == 66 and {found["kind"] for found in done.faults} == {"race"}, done.stderr
    assert marked_lines(SOURCE, case) <= done.lines("race"), done.stderr
