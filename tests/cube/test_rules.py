"""The manual's constraints on copies, queues and the cube."""

import re
from pathlib import Path

import pytest
from running import run_program

SOURCE = Path(__file__).with_name("rules.asc")


@pytest.mark.parametrize("chip", ["2201", "3510"])
def test_just_the_marked_lines_draw_their_findings(chip, tmp_path):
    marks = [re.search(r"// ([\d ]+) (\S+) (\w+)$", line) for line in SOURCE.read_text().splitlines()]
    expected = {(line, *mark.group(2, 3)) for line, mark in enumerate(marks, 1) if mark and chip in mark[1]}
    run = run_program(SOURCE, tmp_path, arch=f"dav-{chip}")
    found = {(one["locations"][0]["line"], one["kind"], one["severity"]) for one in run.faults}
    assert found == expected, run.stderr
