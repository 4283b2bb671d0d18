"""Cube groups, whose server the kernel writes itself."""

from pathlib import Path

import pytest
from running import run_program

PROGRAM = Path(__file__).with_name("groups.asc")


@pytest.mark.parametrize("arch", ["dav-2201", "dav-3510"])
def test_each_message_is_served(tmp_path, arch):
    run_program(PROGRAM, tmp_path, arch=arch, args=(0,)).assert_clean()


@pytest.mark.parametrize(("fault", "words"), [(1, "`SetQuit`"), (2, "`SetSkipMsg`"), (3, "one vector core")])
def test_misuse_is_named(tmp_path, fault, words):
    run = run_program(PROGRAM, tmp_path, args=(fault,))
    assert run.status != 0 and words in run.stderr, run.stderr


@pytest.mark.parametrize(
    ("offset", "byte", "kinds"), [(512, 0, set()), (32, 0, {"misaligned"}), (0, 1, {"uninitialized"})]
)
def test_a_barrier_needs_an_aligned_workspace_of_zeros(tmp_path, offset, byte, kinds):
    run = run_program(PROGRAM.with_name("group_barrier.asc"), tmp_path, args=(offset, byte))
    assert {finding["kind"] for finding in run.faults} == kinds, run.stderr
    assert run.status == (66 if kinds else 0), run.stderr
