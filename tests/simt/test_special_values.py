from pathlib import Path

import pytest
from running import run_program

SOURCE = Path(__file__).with_name("special_values.asc")


@pytest.mark.parametrize("options", [(), ("--enable-simt", "-DWHOLE_KERNEL")])
def test_numbers_are_those_of_the_manual(tmp_path, options):
    run_program(SOURCE, tmp_path, *options, arch="dav-3510").assert_clean()
