"""Misuses of the vector API are reported at their line, and their legal neighbours are not."""

import re
from pathlib import Path

import pytest
from marks import assert_only_fault
from running import run_program
from ub_cases import SLOT_BYTES, SLOTS

PROGRAM = Path(__file__).with_name("faults.asc")


def run(folder, *names):
    for name in names:
        (folder / f"{name}.bin").write_bytes(bytes(SLOTS * SLOT_BYTES))
    return run_program(PROGRAM, folder, args=names)


def test_findings_are_exactly_the_marked_lines(tmp_path):
    marked = {
        (number, *mark.groups())
        for number, line in enumerate(PROGRAM.read_text().splitlines(), 1)
        if (mark := re.search(r"// (error|warning) (\S+)$", line))
    }
    done = run(tmp_path, "overlaps", "parameters", "masks", "queues")
    found = {
        (at["line"], finding["severity"], finding["kind"])
        for finding in done.faults
        for at in finding["locations"]
        if at["file"].endswith(PROGRAM.name)
    }
    assert found == marked, done.stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [("add", "`Add` on bfloat16_t"), ("cast", "`Cast` from float to int8_t"), ("subs", "`Subs`")],
)
def test_what_the_chip_lacks_is_named(name, words, tmp_path):
    done = run(tmp_path, name)
    assert done.status != 0
    assert any(words in finding["message"] and "dav-2201" in finding["message"] for finding in done.faults), (
        done.stderr
    )


def test_a_scatter_may_repeat_an_offset_only_with_one_value(tmp_path):
    source = PROGRAM.with_name("scatter.asc")
    run_program(source, tmp_path, arch="dav-3510").assert_clean()
    done = run_program(source, tmp_path, arch="dav-3510", args=["differ"])
    assert_only_fault(done, source, "collision", "race", "error")
    assert done.faults[0]["message"].startswith("elements 0 and 100 ")
