import subprocess
import sys
from pathlib import Path

import pytest
from marks import assert_only_fault
from running import JUMAR, SANITIZED, SUPPORT, run_program

SOURCE = Path(__file__).with_name("debug.asc")


def run(case, folder):
    return run_program(SOURCE, folder, arch="dav-3510", args=[case])


def test_printf_formats_by_type_in_core_order(tmp_path):
    done = run("print", tmp_path)
    done.assert_clean()
    assert done.stdout == "".join(f"block {b}:  1.50 {2**40} ff 100%\n" for b in range(3)) + "host ok 0.5\n"


def test_long_output_is_whole(tmp_path):
    lines = run("long", tmp_path).stdout.splitlines()
    for block in range(2):
        numbers = [int(line.split()[3]) for line in lines if line.startswith(f"block {block}")]
        assert numbers == list(range(50000))


def test_endless_output_ends_in_bounded_memory(tmp_path):
    run("print", tmp_path).assert_clean()  # so that no compiler runs below
    command = [
        JUMAR,
        "run",
        SOURCE,
        "--arch=dav-3510",
        "-I",
        SUPPORT,
        "--step-budget=20000000",
        "--",
        "endless",
    ]
    # A child's peak starts from its parent's size, so the parent must be small.
    measure = (
        "import resource, subprocess, sys;"
        "status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
        "print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-c", measure, *command], capture_output=True, check=True)
    status, peak_kib = map(int, done.stdout.split())
    assert status == 66
    assert SANITIZED or peak_kib < 200 << 10


def test_a_wrong_format_is_printed_as_written(tmp_path):
    done = run("misprint", tmp_path)
    assert_only_fault(done, SOURCE, "misprint", "bad-parameter", "warning")
    assert done.stdout.startswith("%s and %d\n")


def test_dumps_show_shape_and_offset(tmp_path):
    done = run("dump", tmp_path)
    done.assert_clean()
    assert done.stdout.splitlines()[:-1] == [
        "DumpTensor: desc=7, addr=0x40, data_type=float16, position=UB, dump_size=3",
        "shape is [2, 2], dumpSize is 3, data is not enough.",
        "[[0.000000,0.250000],",
        "[0.500000,-]]",
        "DumpTensor: desc=8, addr=0x1c, data_type=float16, position=GM, dump_size=2",
        "[3.500000, 3.750000]",
    ]


def test_a_dump_stays_inside_its_allocation(tmp_path):
    assert_only_fault(run("overdump", tmp_path), SOURCE, "overdump", "out-of-bounds", "error")


def test_a_race_that_only_a_dump_prevents_is_a_warning(tmp_path):
    assert_only_fault(run("leaning", tmp_path), SOURCE, "leaning", "race", "warning")


def test_a_dump_of_the_fixpipe_buffer_shows_only_the_fields(tmp_path):
    done = run("fixpipe", tmp_path)
    done.assert_clean()
    fields = sum(1 << bit for bit in [*range(8), *range(13, 32), *range(37, 47)])
    assert f"position=FIXBUF, dump_size=1\n[{fields}]" in done.stdout


def test_scalar_atomics_go_in_core_order(tmp_path):
    done = run("tickets", tmp_path)
    done.assert_clean()
    assert done.stdout.startswith("10:1 11:1 12:1 13:1 ")


@pytest.mark.parametrize("case", ["trap", "assertion", "c_assertion"])
def test_a_failed_check_ends_the_launch_but_not_the_program(tmp_path, case):
    done = run(case, tmp_path)
    assert_only_fault(done, SOURCE, case, "assertion", "error")
    assert done.status == 66 and done.stdout.endswith("host failed 0.5\n")
    assert ("value is 5" in done.stdout) == (case == "assertion")
