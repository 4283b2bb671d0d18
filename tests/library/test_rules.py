"""Breaches of the library's rules are reported at their line, and their legal neighbours are not."""

import re
from pathlib import Path

import pytest
from running import run_program
from ub_cases import LATEST, NEWER, SLOT_BYTES, SLOTS

PROGRAM = Path(__file__).with_name("rules.asc")
CASES = ("overlaps", "domains", "shapes", "scratch_space", "spoilt", "reserved_ub")
CASES += ("results", "welford", "types", "volumes")


@pytest.mark.parametrize("arch", NEWER)
def test_findings_are_exactly_the_marked_lines(arch, tmp_path):
    marked = {
        (number, mark[1].split("/")[-1 if arch in LATEST else 0], mark[2])
        for number, line in enumerate(PROGRAM.read_text().splitlines(), 1)
        if (mark := re.search(r"// ((?:error|warning|/)+) (\S+)$", line))
    }
    for name in CASES:
        (tmp_path / f"{name}.bin").write_bytes(bytes(SLOTS * SLOT_BYTES))
    done = run_program(PROGRAM, tmp_path, arch=arch, args=CASES)
    found = {
        (finding["locations"][0]["line"], finding["severity"], finding["kind"]) for finding in done.faults
    }
    assert found == {mark for mark in marked if mark[1]}, done.stderr


@pytest.mark.parametrize("arch", NEWER)
@pytest.mark.parametrize(
    ("fault", "kinds"), [(0, set()), (1, {"race"}), (2, {"race"}), (3, {"bad-parameter"}), (4, set())]
)
def test_a_fill_of_gm_goes_through_ub(arch, fault, kinds, tmp_path):
    done = run_program(PROGRAM.with_name("global_fill.asc"), tmp_path, arch=arch, args=(fault,))
    assert {finding["kind"] for finding in done.faults} == kinds, done.stderr
    assert done.status == (66 if "race" in kinds else 0), done.stderr
