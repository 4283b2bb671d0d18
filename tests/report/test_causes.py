"""One cause is one finding, and it shows the user's own line."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from marks import marked_lines
from running import jumar, run_program
from toolchain import write_files

PROGRAM = Path(__file__).with_name("causes.asc")


@pytest.mark.parametrize(
    ("name", "folded"), [("one", [3]), ("two", [0, 0]), ("cores", [1]), ("rounds", [1, 0])]
)
def test_races_are_folded_if_one_fence_fixes_them(tmp_path, name, folded):
    run = run_program(PROGRAM, tmp_path, args=[name])
    assert [len(found.get("folded", [])) for found in run.faults] == folded, run.stderr
    assert run.stderr.count("error[race]") == len(folded)


def test_a_folded_finding_keeps_every_line_and_count_and_needs_one_fix(tmp_path):
    source = Path(shutil.copy(PROGRAM, tmp_path))
    run = run_program(source, tmp_path, "--fix", "fix.patch", args=["one"])
    assert run.lines("race") == marked_lines(source, "one") and run.faults[0]["count"] == 4
    assert "3 more races, at causes.asc:20, causes.asc:22, causes.asc:23" in run.stderr

    jumar("report", "report.json", "--report", "again.json", cwd=tmp_path)
    assert json.loads((tmp_path / "again.json").read_text())["findings"] == run.findings
    (tmp_path / "report.json").rename(tmp_path / "old.json")
    assert run_program(source, tmp_path, "--baseline", "old.json", args=["one"]).status == 0

    assert (tmp_path / "fix.patch").read_text().count("WaitFlag") == 1
    subprocess.run(["patch", "-p0", "-i", "fix.patch"], cwd=tmp_path, check=True)
    run_program(source, tmp_path, args=["one"]).assert_clean()


def test_accepting_one_race_leaves_the_others_of_its_cause(tmp_path):
    source = tmp_path / "causes.asc"
    source.write_text(PROGRAM.read_text().replace("2.0f, 64);       // one", "2.0f, 64);  // jumar: ignore"))
    run = run_program(source, tmp_path, args=["one"])
    assert (run.status, len(run.report["suppressed"]), run.faults[0]["count"]) == (66, 1, 3)


FUNCTIONS = """\
#include "device.h"
#include "kernel_operator.h"
using namespace AscendC;
__simd_vf__ inline void add(__ubuf__ float* at) {
  Reg::RegTensor<float> a, b;
  Reg::LoadAlign(a, at);
  Reg::LoadAlign(b, at + 64);
  Reg::MaskReg all = Reg::CreateMask<float>();
  Reg::Add(a, a, b, all);
  Reg::StoreAlign(at + 512, a, all);
}
__global__ __vector__ void k(__gm__ float* x) {
  LocalTensor<float> tile(TPosition::VECCALC, 0, 1024);
  GlobalTensor<float> data;
  data.SetGlobalBuffer(x);
  DataCopy(tile, data, 128);
  asc_vf_call<add>((__ubuf__ float*)tile.GetPhyAddr());
  DataCopy(tile[128], data, 128);
  asc_vf_call<add>((__ubuf__ float*)tile[128].GetPhyAddr());
  PipeBarrier<PIPE_ALL>();
}
int main() { k<<<1, nullptr, nullptr>>>(test::DeviceArray<float>(std::vector<float>(128)).get()); }
"""


def test_each_call_of_a_vector_function_needs_its_own_fence(tmp_path):
    write_files(tmp_path, {"k.asc": FUNCTIONS})
    run = run_program(tmp_path / "k.asc", tmp_path, arch="dav-3510")
    assert [[edit["line"] for edit in found["edits"]] for found in run.faults] == [[17], [19]], run.stderr


LIBRARY = """\
#include "kernel_operator.h"
__aicore__ inline void inner(AscendC::LocalTensor<float> tile) { AscendC::Duplicate(tile[1], 1.0f, 8); }
__aicore__ inline void fill() { inner({AscendC::TPosition::VECCALC, 0, 64}); }
template <int> __global__ __vector__ void adapter() { fill(); }
"""
USER = """\
#include "vendor/library.h"
__global__ __vector__ void own() {
  fill();  // call
}
int main(int count, char**) {
  if (count == 1) own<<<1, nullptr, nullptr>>>();
  if (count == 2) adapter<0><<<1, nullptr, nullptr>>>();  // launch
}
"""


@pytest.mark.parametrize(("args", "mark"), [([], "call"), (["x"], "launch")])
def test_a_finding_in_a_library_shows_the_users_line(tmp_path, args, mark):
    write_files(tmp_path, {"vendor/library.h": LIBRARY, "user.asc": USER})
    run = run_program(tmp_path / "user.asc", tmp_path, args=args)
    assert f"// {mark}\n" in run.stderr and "this call leads to vendor/library.h:2" in run.stderr
    assert marked_lines(tmp_path / "user.asc", mark) <= run.lines("misaligned")
