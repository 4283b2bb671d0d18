import re
from pathlib import Path

import pytest
from running import run_program

PROGRAM = Path(__file__).with_name("tensor_api.asc")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs with another copy of the API on the include path, as sample repositories have."""
    folder = tmp_path_factory.mktemp("tensor")
    (folder / "tensor_api").mkdir()
    (folder / "tensor_api/tensor.h").write_text('#error "this copy is for another compiler"\n')
    return lambda case: run_program(PROGRAM, folder, "-I", folder, arch="dav-3510", args=[case])


def test_every_conversion_gives_the_product(run):
    run("products").assert_clean()


def test_each_misuse_is_reported_at_its_line(run):
    found = run("misuses")
    lines = enumerate(PROGRAM.read_text().splitlines(), 1)
    marked = [(mark[1], number) for number, line in lines if (mark := re.search(r"; +// ([a-z-]+)$", line))]
    assert found.status == 66
    assert len(found.faults) == len(marked) == 15
    assert any("a multiple of 64 bytes" in one["message"] for one in found.findings)
    for kind, number in marked:
        assert number in found.lines(kind)
