from pathlib import Path

from running import run_program

PROGRAM = Path(__file__).with_name("unit_style.asc")


def test_the_key_picks_the_branch_and_the_mode_picks_the_cores(tmp_path):
    run = run_program(PROGRAM, tmp_path)
    run.assert_clean()
    assert run.stdout.splitlines() == ["13 13 13 13 13 13", "21 21 0 0 0 0", "0 0 0 0 -1 -1"]


def test_freeing_other_memory_is_an_error(tmp_path):
    run = run_program(PROGRAM, tmp_path, args=["free"])
    assert run.status == 66
    assert "GmAlloc" in run.faults[0]["message"]
