import re
from pathlib import Path

from running import run_program

PROGRAM = Path(__file__).with_name("by_hand.asc")


def test_a_tiling_runs_in_a_built_context_and_broken_rules_are_reported(tmp_path):
    done = run_program(PROGRAM, tmp_path)
    assert done.stdout.split() == ["73", "3c00", "64"], done.stderr
    assert "tiling node" in done.stderr and "dropped" not in done.stderr
    marked = [
        (number, mark[1])
        for number, line in enumerate(PROGRAM.read_text().splitlines(), 1)
        if (mark := re.search(r";  // (.*)", line))
    ]
    found = [
        (one["locations"][0]["line"], one["message"]) for one in done.faults if one["kind"] == "bad-parameter"
    ]
    assert len(found) == len(marked), done.stderr
    for number, words in marked:
        assert any(line == number and words in message for line, message in found), done.stderr
