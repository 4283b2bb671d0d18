from pathlib import Path

import pytest
from marks import assert_findings_as_marked, assert_only_fault, marked_lines
from running import run_program

SOURCE = Path(__file__).with_name("faults.asc")


def run(case, folder, arch="dav-3510"):
    # With automatic sync, a scalar load that was charged to the wrong pipe would go unnoticed.
    return run_program(SOURCE, folder, "--cce-auto-sync=off", arch=arch, args=[case])


@pytest.mark.parametrize(
    ("case", "kind", "severity"),
    [
        ("store_then_load", "race", "warning"),
        ("load_then_store", "race", "warning"),
        ("two_stores", "race", "warning"),
        ("neighbour", "race", "warning"),
        ("long_chain", "race", "warning"),
        ("scalar_then_store", "race", "warning"),
        ("collision", "race", "error"),
        ("two_scopes", "race", "warning"),
        ("used_head", "race", "error"),
        ("used_tail", "race", "error"),
        ("misaligned", "misaligned", "error"),
        ("past_ub", "out-of-bounds", "error"),
        ("unprimed", "uninitialized", "warning"),
        ("unflushed", "state-leak", "warning"),
        ("unwritten", "uninitialized", "warning"),
    ],
)
def test_fault_is_reported_at_its_lines(tmp_path, case, kind, severity):
    assert_only_fault(run(case, tmp_path), SOURCE, case, kind, severity)


@pytest.mark.parametrize(
    "case",
    [
        "fenced",
        "same_register",
        "dependent",
        "disjoint_stores",
        "dropped_tail",
        "two_functions",
        "whole_chain",
        "scalar_dependent",
        "dropped_head",
        "masked_comparison",
        "declared_in_loop",
        "narrow_in_place",
    ],
)
def test_correct_form_is_silent(tmp_path, case):
    run(case, tmp_path).assert_clean()


def test_a_repeated_index_with_one_value_is_a_warning(tmp_path):
    assert_only_fault(run("equal_values", tmp_path), SOURCE, "collision", "bad-parameter", "warning")


@pytest.mark.parametrize("case", ["used_tail", "direct_call"])
def test_race_with_another_pipe_names_the_load_and_is_fixed_at_the_call(tmp_path, case):
    found = run(case, tmp_path)
    assert marked_lines(SOURCE, "misaligned") <= found.lines("race")
    [inserted] = [line for line in found.stderr.splitlines() if "AscendC::SetFlag" in line]
    assert inserted.startswith(f"{max(marked_lines(SOURCE, case))} +")


def test_an_older_chip_says_that_it_has_no_registers(tmp_path):
    [finding] = run("fenced", tmp_path, arch="dav-2201").faults
    assert finding["message"] == "dav-2201 does not have register-vector programming"


def test_each_type_form_and_limit_that_a_page_rules_out(tmp_path):
    source = SOURCE.with_name("rules.asc")
    done = run_program(source, tmp_path, arch="dav-3510")
    assert_findings_as_marked(done, source)
    [spill] = [found for found in done.report["findings"] if "`RegTensor` values" in found["message"]]
    assert (spill["severity"], {spill["locations"][0]["line"]}) == ("advice", marked_lines(source, "spills"))
