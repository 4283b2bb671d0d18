"""The manual's constraints on SIMT calls."""

from pathlib import Path

from marks import assert_findings_as_marked, marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("rules.asc")


def run(folder, form):
    return run_program(SOURCE, folder, arch="dav-3510", args=[form])


def test_calls_within_the_rules_are_clean(tmp_path):
    run(tmp_path, "good").assert_clean()


def test_each_broken_rule_is_reported_at_its_line(tmp_path):
    done = run(tmp_path, "bad")
    for severity in ("error", "warning"):
        found = [
            fault
            for fault in done.faults
            if (fault["kind"], fault["severity"]) == ("bad-parameter", severity)
        ]
        assert {fault["locations"][0]["line"] for fault in found} == marked_lines(SOURCE, severity), (
            done.stderr
        )


def test_a_kernel_must_leave_room_for_the_data_cache(tmp_path):
    done = run(tmp_path, "no_cache")
    assert done.status == 66 and all("data cache" in fault["message"] for fault in done.faults), done.stderr


def test_an_address_is_taken_only_in_its_own_space(tmp_path):
    source = SOURCE.with_name("addresses.asc")
    run_program(source, tmp_path, "--enable-simt", arch="dav-3510").assert_clean()
    assert_findings_as_marked(
        run_program(source, tmp_path, "--enable-simt", arch="dav-3510", args=["bad"]), source
    )
