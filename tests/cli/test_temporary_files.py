"""However a process ends, its temporary files go; those of a living process, and of others, stay."""

import json
import os
import subprocess
import sys

import pytest
from running import JUMAR, jumar
from toolchain import write_files

MAKE_FOLDER = "import os, signal, sys; from jumar import installation; folder = installation.new_folder()\n"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.mark.parametrize(
    "ending",
    [
        "pass",
        "os._exit(0)",
        "os.kill(os.getpid(), signal.SIGKILL)",
        "os.fork() or (installation.new_folder(), sys.exit()); os.wait(); assert folder.is_dir()",
    ],
)
def test_a_script_leaves_nothing(temporary, ending):
    done = jumar("run", "--", sys.executable, "-c", MAKE_FOLDER + ending)
    assert "Traceback" not in done.stderr and list(temporary.iterdir()) == []


def test_only_the_folder_of_a_killed_run_is_removed_by_the_next(temporary):
    other = temporary / "jumar-notes"
    other.mkdir()
    command = [JUMAR, "run", "--", "sh", "-c", "echo started; cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        jumar("run", "--", "true")
        assert len(list(temporary.iterdir())) == 2
        process.kill()
    jumar("run", "--", "true")
    assert list(temporary.iterdir()) == [other]


def test_a_sweep_that_ends_its_workers_leaves_nothing(tmp_path, temporary):
    write_files(tmp_path, {"f.py": MAKE_FOLDER + "def f(n): pass"})
    done = jumar("fuzz", "f.py:f", "m=1..3", "-j", 2, cwd=tmp_path)
    assert "cannot call f(n)" in done.stderr and list(temporary.iterdir()) == []


def test_a_reader_that_leaves_costs_no_file(tmp_path, temporary):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run(
        [JUMAR, "run", "--report", "r.json", "--", "true"], cwd=tmp_path, stderr=writer, check=True
    )
    os.close(writer)
    assert json.loads((tmp_path / "r.json").read_text())["kernels"] == []
    assert list(temporary.iterdir()) == []
