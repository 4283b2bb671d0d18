"""The constraints on the C API's pages, and the calls that a chip does not have."""

from pathlib import Path

import pytest
from marks import assert_findings_as_marked
from running import run_program


@pytest.mark.parametrize("number", [2201, 3510])
def test_each_broken_rule_is_reported_at_its_line(number, tmp_path):
    source = Path(__file__).with_name(f"rules_{number}.asc")
    lines = [str(at) for at, line in enumerate(source.read_text().splitlines(), 1) if "  CASE(" in line]
    assert_findings_as_marked(run_program(source, tmp_path, arch=f"dav-{number}", args=lines), source)


def test_two_pipes_may_not_arrive_on_one_flag_within_a_block(tmp_path):
    source = Path(__file__).with_name("intra_flags.asc")
    assert_findings_as_marked(run_program(source, tmp_path, arch="dav-3510"), source)
