"""`jumar tune`, on this machine's cores and on a Dask cluster."""

import json
import os
import signal
import subprocess
import time

import pytest
from running import JUMAR, ROOT, jumar

KERNEL = ROOT / "examples/sweeps/doubling.asc"

# More blocks share the work better. The case with 3 waits while the file `hold` exists.
SCRIPT = f"""
import os, pathlib, time, jumar, numpy as np
doubling = jumar.kernel({str(KERNEL)!r}, "doubling")
def run(blocks):
    with open("calls", "a") as calls: print(blocks, file=calls)
    while blocks == 3 and os.path.exists("hold"): time.sleep(0.02)
    x, y = np.ones(12 * 256, "f4"), np.zeros(12 * 256, "f4")
    doubling[blocks](x, y, x.size if blocks != 6 else 256)
    assert np.all(y == 2)
"""
SWEEP = ["tune", "blocks.py:run", "blocks=1,2,3,4,6", "--report", "tuned.json"]


def tuned(folder, key="ranked"):
    return [tuple(one["case"].values()) for one in json.loads((folder / "tuned.json").read_text())[key]]


def calls(folder):
    return (folder / "calls").read_text().split() if (folder / "calls").exists() else []


def start_and_hold(folder, *options):
    (folder / "blocks.py").write_text(SCRIPT)
    (folder / "hold").touch()
    process = subprocess.Popen([JUMAR, *SWEEP, *options], cwd=folder, stderr=subprocess.PIPE, text=True)
    while "3" not in calls(folder):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)
    return process


def test_the_optimum_is_found_and_a_faster_race_is_dropped(tmp_path):
    # Of 32768 elements, tiles of 2048 give each of the 8 cores two, and one of 32768 leaves 7 idle.
    defines = ["-D", "TILE=64,2048,32768", "-D", "FENCED=1,0"]
    done = jumar("tune", KERNEL, *defines, "--report", "tuned.json", "--", 32768, cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.endswith("-D TILE=2048 -D FENCED=1\n")
    assert tuned(tmp_path, "dropped") == [("2048", "0"), ("64", "0")]
    report = json.loads((tmp_path / "tuned.json").read_text())
    assert report["dropped"][0]["time_us"] < report["ranked"][0]["time_us"]
    assert "error[race]" in report["dropped"][0]["reason"]


def test_a_misspelt_macro_is_pointed_out_and_the_report_gets_its_folder(tmp_path):
    defines = ["-D", "TILE=64,2048", "-D", "FENCDE=1,0"]
    done = jumar("tune", KERNEL, *defines, "--report", "new/tuned.json", "--", 32768, cwd=tmp_path)
    assert done.stdout.count("made no difference") == 1 and "`FENCDE` made no difference" in done.stdout
    assert len(tuned(tmp_path / "new")) == 4


def test_tile_configurations_are_ranked(tmp_path):
    (tmp_path / "copying.py").write_text("""
import numpy as np, triton, triton.language as tl
@triton.jit
def copy(x, y, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(x + at))
def run(BLOCK):
    copy[(triton.cdiv(65536, BLOCK),)](np.ones(65536, "f4"), np.zeros(65536, "f4"), BLOCK)
""")
    jumar("tune", "copying.py:run", "BLOCK=16,3000,2048", "-j", 1, "--report", "tuned.json", cwd=tmp_path)
    assert (tuned(tmp_path), tuned(tmp_path, "dropped")) == ([(2048,), (16,)], [(3000,)])


@pytest.mark.parametrize(("edited", "repeated"), [(False, []), (True, ["1", "2"])])
def test_an_interrupted_sweep_goes_on_unless_a_source_has_changed(tmp_path, edited, repeated):
    process = start_and_hold(tmp_path, "-j", "1")
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate()[1] and process.returncode == 130
    (tmp_path / "hold").unlink()
    if edited:
        (tmp_path / "constants.h").touch()
    assert jumar(*SWEEP, "-j", 1, cwd=tmp_path).returncode == 0
    assert calls(tmp_path) == ["1", "2", "3", *repeated, "3", "4", "6"]
    assert (tuned(tmp_path), tuned(tmp_path, "dropped")) == ([(4,), (3,), (2,), (1,)], [(6,)])


def test_a_cluster_finishes_the_sweep_when_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    from distributed.deploy.spec import SpecCluster

    nanny = {"cls": distributed.Nanny, "options": {"nthreads": 1, "host": "127.0.0.1", "dashboard": False}}
    options = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    scheduler = {"cls": distributed.Scheduler, "options": options}
    with SpecCluster({0: nanny}, scheduler) as cluster:
        process = start_and_hold(tmp_path, "--dask", cluster.scheduler_address)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        (tmp_path / "hold").unlink()
        assert process.wait() == 0, process.stderr.read()
    assert calls(tmp_path).count("3") == 2
    assert (tuned(tmp_path), tuned(tmp_path, "dropped")) == ([(4,), (3,), (2,), (1,)], [(6,)])


def test_timing_only_ranks_alike_and_checks_from_the_fastest_down(tmp_path):
    defines = ["-D", "TILE=64,2048", "-D", "FENCED=1,0", "--timing-only"]
    done = jumar("tune", KERNEL, *defines, "--report", "tuned.json", "--", 32768, cwd=tmp_path)
    assert (tuned(tmp_path)[0], tuned(tmp_path, "dropped")) == (("2048", "1"), [("2048", "0")])
    assert done.stdout.count("(not checked)") == 2
