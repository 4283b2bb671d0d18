"""A chip takes just the types and forms that the manual lists for it."""

import re
from pathlib import Path

import pytest
from running import run_program

SOURCE = Path(__file__).with_name("types.asc")
LINES = SOURCE.read_text().splitlines()
VERDICT = re.compile(r"does not have `|does not have a reduction|does not list|no MERGING")


@pytest.mark.parametrize("chip", ["2002", "2201", "3510"])
def test_only_listed_types_and_forms_pass(tmp_path: Path, chip: str) -> None:
    calls = {
        line: call[1].split()
        for line in LINES
        if (call := re.match(r'  ON\("(.*?)"', line)) and (chip == "3510" or "Reg::" not in line)
    }
    run = run_program(SOURCE, tmp_path, arch=f"dav-{chip}", args=[len(calls)])
    assert len(run.report.get("kernels", [])) == len(calls), run.stderr
    verdicts = {
        LINES[found["locations"][0]["line"] - 1]: found["severity"]
        for found in run.findings
        if VERDICT.search(found["message"])
    }
    assert verdicts == {
        line: "warning" if f"~{chip}" in chips else "error"
        for line, chips in calls.items()
        if chip not in chips
    }
