"""The host API, end to end."""

import re
from pathlib import Path

import pytest
from running import run_program

SOURCE = Path(__file__).parent / "host_api.asc"


@pytest.mark.parametrize(
    "case",
    ["correct_use", "failures_without_findings", "platform_and_helpers", "calls_from_a_static_destructor"],
)
def test_draws_no_finding(tmp_path, case):
    run = run_program(SOURCE, tmp_path, args=(case,))
    run.assert_clean()
    assert not run.lines("leak")


@pytest.mark.parametrize(
    ("case", "kind", "severity", "words"),
    [
        ("undefined_values", "uninitialized", "warning", "512 of 1024 bytes"),
        ("forgotten_tail", "uninitialized", "warning", "64 of 1024 bytes, at 960..1024"),
        ("roomy", "uninitialized", "warning", "992 of 1024 bytes"),
        ("nothing", "uninitialized", "error", "undefined values: 1024 of 1024 bytes"),
        ("leak", "leak", "advice", "1024 bytes"),
        ("overrun", "out-of-bounds", "error", "2048 bytes at offset 0 of an allocation of 1024"),
        ("host_overrun", "out-of-bounds", "error", "allocation of 16 bytes"),
        ("over_capacity", "bad-parameter", "error", "said to hold 4"),
        ("wrong_direction", "bad-parameter", "warning", "mean ACL_MEMCPY_HOST_TO_DEVICE"),
        ("double_free", "bad-parameter", "error", "already freed"),
        ("use_after_free", "out-of-bounds", "error", "after it was freed"),
        ("wrong_free", "bad-parameter", "error", "aclrtMallocHost"),
        ("foreign_free", "bad-parameter", "warning", "never gave out"),
        ("host_freed_twice", "bad-parameter", "error", "already freed"),
        ("stale_stream", "bad-parameter", "error", "has been destroyed"),
    ],
)
def test_fault_is_reported_at_its_line(tmp_path, case, kind, severity, words):
    run = run_program(SOURCE, tmp_path, args=(case,))
    (line,) = [
        n
        for n, text in enumerate(SOURCE.read_text().splitlines(), 1)
        if re.search(rf";  //.*\b{case}\b", text)
    ]
    (finding,) = [found for found in run.findings if found["kind"] == kind]
    assert run.stdout == ""
    assert finding["severity"] == severity and words in finding["message"]
    assert line in run.lines(kind)


def test_a_failed_launch_fails_one_synchronisation(tmp_path):
    run = run_program(SOURCE, tmp_path, args=("failed_launch",))
    assert run.lines("deadlock") and run.stdout == ""
