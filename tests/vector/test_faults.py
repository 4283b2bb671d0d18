"""Misuses of the vector API are reported at their line, and their legal neighbours are not."""

from pathlib import Path

import pytest
from marks import assert_findings_as_marked, assert_only_fault
from running import run_program
from ub_cases import run_on_zeros

PROGRAM = Path(__file__).with_name("faults.asc")


def test_findings_are_exactly_the_marked_lines(tmp_path):
    names = ("overlaps", "parameters", "masks", "results", "reserved_ub", "queues")
    assert_findings_as_marked(run_on_zeros(PROGRAM, tmp_path, *names), PROGRAM)


def test_findings_on_dav_3510(tmp_path):
    source = PROGRAM.with_name("faults_3510.asc")
    assert_findings_as_marked(run_on_zeros(source, tmp_path, "memory", "registers", arch="dav-3510"), source)


@pytest.mark.parametrize(
    ("name", "words"),
    [("add", "`Add` on bfloat16_t"), ("cast", "`Cast` from float to int8_t"), ("subs", "`Subs`")],
)
def test_what_the_chip_lacks_is_named(name, words, tmp_path):
    done = run_on_zeros(PROGRAM, tmp_path, name)
    assert done.status != 0
    assert any(words in finding["message"] and "dav-2201" in finding["message"] for finding in done.faults), (
        done.stderr
    )


def test_a_repeated_offset_of_a_scatter_is_an_error_if_the_values_differ(tmp_path):
    source = PROGRAM.with_name("scatter.asc")
    done = run_program(source, tmp_path, arch="dav-3510")
    assert_only_fault(done, source, "collision", "bad-parameter", "warning")
    done = run_program(source, tmp_path, arch="dav-3510", args=["differ"])
    assert_only_fault(done, source, "collision", "race", "error")
    assert done.faults[0]["message"].startswith("elements 0 and 100 ")


@pytest.mark.parametrize(("name", "arch"), [("2201", "2201"), ("3510", "3510"), ("copies", "3510")])
def test_each_type_and_form_that_a_page_rules_out(name, arch, tmp_path):
    source = PROGRAM.with_name(f"rules_{name}.asc")
    assert_findings_as_marked(run_program(source, tmp_path, arch=f"dav-{arch}"), source)
