"""Each of the cases is a program with a correct and a faulty form."""

import re
from pathlib import Path

import pytest
from running import run_program

CASES = sorted(Path(__file__).with_name("cases").glob("*.asc"))


def header(case, key):
    return re.search(rf"// {key}: (\S+)", case.read_text())[1]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_only_the_faulty_form_is_reported_and_at_a_marked_line(case, tmp_path):
    run_program(case, tmp_path, "-DFAULT=0", arch=header(case, "arch")).assert_clean()

    run = run_program(case, tmp_path, "-DFAULT=1", arch=header(case, "arch"))
    marked = {number for number, line in enumerate(case.read_text().splitlines(), 1) if "<- here" in line}
    expected = [fault for fault in run.faults if fault["kind"] in header(case, "expect").split("|")]
    assert any(at["line"] in marked for fault in expected for at in fault["locations"]), run.stderr
