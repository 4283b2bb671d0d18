from pathlib import Path

import pytest
from marks import assert_only_fault
from running import run_program

SOURCE = Path(__file__).with_name("intrinsics.asc")


@pytest.mark.parametrize("case", ["sums", "product", "transposed"])
def test_kernel_matches_a_plain_loop(tmp_path, case):
    run_program(SOURCE, tmp_path, args=[case]).assert_clean()


def test_the_compiler_adds_no_fence(tmp_path):
    assert_only_fault(run_program(SOURCE, tmp_path, args=["unfenced"]), SOURCE, "unfenced", "race", "error")
