"""The manual's constraints on mutex ids, on mutexes within a pipe, and on the placeholder of a mask."""

from pathlib import Path

from marks import assert_findings_as_marked
from running import run_program

SOURCE = Path(__file__).with_name("arguments_3510.asc")


def test_calls_within_the_rules_are_clean(tmp_path):
    run_program(SOURCE, tmp_path, arch="dav-3510").assert_clean()


def test_each_broken_rule_is_reported_at_its_line(tmp_path):
    assert_findings_as_marked(run_program(SOURCE, tmp_path, arch="dav-3510", args=["bad"]), SOURCE)
