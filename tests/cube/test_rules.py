"""The manual's constraints on copies, queues and the cube."""

from pathlib import Path

import pytest
from marks import assert_findings_by_chip
from running import run_program

HERE = Path(__file__).parent


@pytest.mark.parametrize("chip", ["2201", "3510"])
def test_just_the_marked_lines_draw_their_findings(chip, tmp_path):
    source = HERE / "rules.asc"
    assert_findings_by_chip(run_program(source, tmp_path, arch=f"dav-{chip}"), source, chip)


def test_gemm_and_conv2d_match_plain_loops_on_the_chip_that_has_them(tmp_path):
    run_program(HERE / "whole_products.asc", tmp_path, arch="dav-2002").assert_clean()
