"""`--fix` narrows a barrier only if the run has shown every path that could need it."""

import subprocess

import pytest
from running import SUPPORT, jumar
from toolchain import write_files

HEAD = """\
#include "device.h"
#include "kernel_operator.h"
using namespace AscendC;
#define ALL PipeBarrier<PIPE_ALL>()
struct Tiles {
  GlobalTensor<float> data;
  __aicore__ LocalTensor<float> at(int slot) { return {TPosition::VECCALC, slot * 256U, 64}; }
  __aicore__ void load(int i, int slot = 0) { DataCopy(at(slot), data[i * 64], 64); }
  __aicore__ void work(int slot = 0) { Muls(at(slot + 2), at(slot), 2.0f, 64); }
  __aicore__ void store(int i, int slot = 0) { DataCopy(data[i * 64], at(slot + 2), 64); }
};
"""
MAIN = """\
int main(int count, char** words) {
  test::DeviceArray<float> x(std::vector<float>(1024, 1.0f));
  for (int i = 1; i < count; ++i) k<<<1, nullptr, nullptr>>>(x.get(), std::atoi(words[i]));
}
"""
BARRIER = "\nPipeBarrier<PIPE_ALL>();\n"
TILE = "t.load(i); | t.work(); | t.store(i);"


def program(body, helpers=""):
    """Each `|` is a barrier on a line of its own."""
    start = "__global__ __vector__ void k(__gm__ float* x, int n) {\n"
    start += "Tiles t; t.data.SetGlobalBuffer(x); int i = 0;\n"
    return f"{HEAD}{helpers}\n{start}{body} ALL; }}\n{MAIN}".replace("|", BARRIER)


def run(folder, *words):
    return jumar("run", "--arch=dav-2201", "-I", SUPPORT, "--werror", *words, cwd=folder)


def narrows(folder, *inputs):
    done = run(folder, "k.asc", "--fix", "fix.patch", "--", *inputs)
    assert done.returncode == 0 and "advice[broad-barrier]" in done.stderr, done.stderr
    return (folder / "fix.patch").read_text() != "", done.stderr


CASES = {
    "loop": (f"for (; i < n; ++i) {{ {TILE} }}", [1], [4], "never went round"),
    "do": (f"do {{ {TILE} }} while (++i < n);", [1], [4], "never went round"),
    "ping-pong": (
        "for (; i < n; ++i) { t.load(i, i % 2); | t.work(i % 2); ALL; t.store(i, i % 2); }",
        [2],
        [4],
        "before it used its buffers again",
    ),
    "inner loop": (
        "for (int j = 0; j < 3; ++j) { ALL;"
        "for (i = 0; i < n; ++i) { t.load(i); | t.work(); ALL; t.store(i); } }",
        [1],
        [3],
        "never went round",
    ),
    "branch": ("t.load(0); | t.work(); if (n) t.store(1, -2);", [0], [1], "branch at"),
    "case": ("t.load(0); | t.work(); switch (n) { case 1: t.store(1, -2); break; }", [0], [1], "branch at"),
    "other fences": (
        "Duplicate(t.at(3), 1.0f, 64); if (n) ALL; t.load(0); | t.work(); t.store(1, 1);",
        [1],
        [1, 0],
        "no input skipped it",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_patch_waits_for_the_inputs_that_show_every_path(tmp_path, name):
    body, few, enough, doubt = CASES[name]
    write_files(tmp_path, {"k.asc": program(body)})
    patched, text = narrows(tmp_path, *few)
    assert not patched and doubt in text, text

    done = run(tmp_path, "k.asc", "--fix", "fix.patch", "--", *enough)
    assert "leaves it alone" not in done.stderr, done.stderr
    assert (tmp_path / "fix.patch").read_text()
    subprocess.run(["patch", "-p0", "-i", "fix.patch"], cwd=tmp_path, check=True)
    done = run(tmp_path, "k.asc", "--", *range(7))
    assert done.returncode == 0, done.stderr


SYNC = "__aicore__ inline void sync_all() { | }\n"
OTHER = "template <int> __aicore__ void other(Tiles t) { t.work(); sync_all(); t.store(0); }\n"


@pytest.mark.parametrize(
    ("helpers", "more", "doubt"),
    [
        ("", "", None),
        (OTHER, "", "call of `sync_all` at k.asc"),
        ("#define WAIT \\\n  sync_all()", "", "call of `sync_all` at k.asc"),
        ("__aicore__ void maybe(Tiles t, int n) { if (n) t.store(1, -2); }", "maybe(t, n);", "branch at"),
        ("", "n ? t.store(1, -2) : void();", "tangled"),
        ("", "\n#ifdef OTHER\nt.store(1, -2);\n#endif\n", "branch at"),
    ],
)
def test_calls_that_never_ran(tmp_path, helpers, more, doubt):
    write_files(tmp_path, {"k.asc": program(f"t.load(0); sync_all(); t.work(); {more}", SYNC + helpers)})
    patched, text = narrows(tmp_path, 0)
    assert patched if doubt is None else not patched and doubt in text, text


def test_launches_that_need_different_fences_get_neither(tmp_path):
    write_files(tmp_path, {"k.asc": program(CASES["branch"][0])})
    done = run(tmp_path, "k.asc", "--fix", "fix.patch", "--", 0, 1)
    assert "advice" not in done.stderr and not (tmp_path / "fix.patch").read_text()


def test_another_program_that_shares_the_header(tmp_path):
    source = program("t.load(0); sync_all(); t.work();", '#include "sync.h"')
    write_files(tmp_path, {"k.asc": source, "sync.h": SYNC.replace("|", BARRIER)})
    assert narrows(tmp_path, 0)[0]
    write_files(tmp_path, {"other.asc": '#include "sync.h"\n' + OTHER})
    patched, text = narrows(tmp_path, 0)
    assert not patched and "at other.asc:2" in text


@pytest.mark.parametrize(
    ("script", "patched"), [("./k 0; ./k 0", True), ("./k 0; ./k 1", False), ("./k 1; ./k 0", False)]
)
def test_every_process_must_agree(tmp_path, script, patched):
    # With 1, the store needs the barrier too, on the same path.
    body = "Duplicate(t.at(3), 1.0f, 64); ALL; t.load(0); | t.work(); t.store(1, n ? -2 : 1);"
    write_files(tmp_path, {"k.asc": program(body)})
    assert jumar("cc", "--npu-arch=dav-2201", "-I", SUPPORT, "k.asc", "-o", "k", cwd=tmp_path).returncode == 0
    done = jumar("run", "--fix", "fix.patch", "--", "sh", "-c", script, cwd=tmp_path)
    assert done.returncode == 0 and bool((tmp_path / "fix.patch").read_text()) == patched, done.stderr
