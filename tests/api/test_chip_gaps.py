"""The list from which docs/api.md learns what each chip lacks agrees with what a run refuses."""

import re
from pathlib import Path

import pytest
from running import run_program

SOURCE = Path(__file__).with_name("chip_gaps.asc")
LINES = SOURCE.read_text().splitlines()
CHIPS_OF_LINE = {
    number: call[1] for number, line in enumerate(LINES, 1) if (call := re.match(r'  ONLY\("(.*?)"', line))
}


@pytest.mark.parametrize("chip", ["2002", "2201", "3510"])
def test_a_chip_refuses_just_the_calls_that_are_not_listed_for_it(tmp_path, chip):
    run = run_program(SOURCE, tmp_path, arch=f"dav-{chip}", args=[len(CHIPS_OF_LINE)])
    assert len(run.report.get("kernels", [])) == len(CHIPS_OF_LINE), run.stderr
    refusals = [found for found in run.findings if found["message"].startswith(f"dav-{chip} does not have")]
    refused = {LINES[found["locations"][0]["line"] - 1] for found in refusals}
    assert refused == {LINES[number - 1] for number, chips in CHIPS_OF_LINE.items() if chip not in chips}
