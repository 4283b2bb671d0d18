import re
from pathlib import Path

import pytest
from running import run_program

SOURCE = Path(__file__).with_name("special_values.asc")


@pytest.mark.parametrize(("kind", "options"), [("mixed", ()), ("whole", ("--enable-simt", "-DWHOLE_KERNEL"))])
def test_numbers_are_those_of_the_manual(tmp_path, kind, options):
    run = run_program(SOURCE, tmp_path, *options, arch="dav-3510")
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    overruled = {number for number, line in lines if re.search(rf";  //.* {kind}\b", line)}
    assert run.status == 0 and all("has no effect" in fault["message"] for fault in run.faults), run.stderr
    assert {fault["locations"][0]["line"] for fault in run.faults} == overruled, run.stderr
