"""--timing-only gives the full profile's times, or says why it cannot."""

from pathlib import Path

import pytest
from running import ROOT, run_program

PROGRAM = Path(__file__).with_name("skipping.asc")


def both(program, folder, *arguments, arch="dav-2201", defines=()):
    return (
        run_program(program, folder, *options, *defines, arch=arch, args=arguments, command="profile")
        for options in ([], ["--timing-only"])
    )


def times(run):
    return [(kernel["time_us"], kernel["pipes"]) for kernel in run.report["kernels"]]


def assert_only_unchecked(run):
    assert [found["rule"] for found in run.faults] == ["checks off"], run.stderr


def test_integers_still_steer_while_floats_are_skipped(tmp_path):
    full, quick = both(PROGRAM, tmp_path, "indexed")
    full.assert_clean()
    assert_only_unchecked(quick)
    assert quick.status == 0 and times(quick) == times(full) and quick.stdout != full.stdout
    assert "skipped arithmetic" in quick.stderr


def test_a_product_takes_the_same_modelled_time(tmp_path):
    full, quick = both(ROOT / "bench" / "tensor_gemm.asc", tmp_path, arch="dav-3510", defines=["-DSIDE=512"])
    assert times(quick) == times(full)
    assert_only_unchecked(quick)
    assert "wrong" not in full.stdout and "wrong" in quick.stdout


@pytest.mark.parametrize("name", ["branches", "gathers", "counts"])
def test_it_stops_where_a_skipped_value_steers(name, tmp_path):
    full, quick = both(PROGRAM, tmp_path, name)
    assert full.status == 0, full.stderr
    lines = PROGRAM.read_text().splitlines()
    assert quick.status == 69 and [
        lines[line - 1].split("// ")[1] for line in quick.lines("unsupported")
    ] == [name]
    assert "--timing-only has skipped" in quick.stderr


def test_the_host_is_not_blamed_for_what_it_makes_of_skipped_results(tmp_path):
    full, quick = both(PROGRAM, tmp_path, "sized")
    full.assert_clean()
    assert quick.status == 69 and "skipped an earlier launch's results, a launch needs" in quick.stderr
