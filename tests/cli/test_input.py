"""Input as people save and type it gives the same result, or a message that names the cause."""

import codecs
import json
import os
import shlex
import subprocess

import pytest
from report_parts import finding, finish
from running import JUMAR, SUPPORT, jumar
from toolchain import PROGRAM, write_files

# In GBK, the second byte of 誠 is that of a backslash.
SAVED_AS = {
    "utf-8": str.encode,
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "gbk": lambda text: text.encode("gbk"),
    "gbk-crlf": lambda text: text.replace("\n", "\r\n").encode("gbk"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}

RACY = """\
#include "kernel_operator.h"
#include "device.h"
__global__ __vector__ void copy(__gm__ float* data) {
  AscendC::GlobalTensor<float> far;
  far.SetGlobalBuffer(data);
  AscendC::LocalTensor<float> near(AscendC::TPosition::VECIN, 0, 64);
  AscendC::DataCopy(near, far, 64);  // 搬入誠
  /* 搬出 */ AscendC::DataCopy(far[64], near, 64);
  AscendC::PipeBarrier<PIPE_ALL>();
}
int main() {
  test::DeviceArray<float> data(std::vector<float>(128));
  copy<<<1, nullptr, nullptr>>>(data.get());
}
"""


def chip_of(folder, *options, env=None):
    done = jumar("doctor", "--json", *options, cwd=folder, env=env)
    assert done.returncode == 0, done.stderr
    facts = json.loads(done.stdout)
    return facts["soc"], facts["arch_source"]


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("utf-8", "核 函数.ASC"),
        ("bom-crlf", 'it\'s "a" $(k); #1.asc'),
        ("gbk", os.fsdecode("核函数誠.asc".encode("gbk"))),
        ("gbk-crlf", "-o k.asc"),
        ("cr", "k.asc"),
    ],
    ids=list(SAVED_AS),
)
def test_a_race_is_shown_and_patched_however_the_source_is_saved(tmp_path, form, name):
    folder = tmp_path / "我的 项目"
    write_files(folder, {name: SAVED_AS[form](RACY)})
    run = ["run", f"./{name}", "--arch", "2201", "-I", SUPPORT]
    done = jumar(*run, "--fix", "修复 1.patch", "--html", "page.html", cwd=folder)
    assert done.returncode == 66, done.stderr
    assert "8 |   /* 搬出 */ AscendC::DataCopy(far[64], near, 64);\n" in done.stderr
    assert "|" + " " * len("   /* 1234 */ ") + "^" * len("AscendC::DataCopy") in done.stderr
    assert "// 搬入誠" in (folder / "page.html").read_text()
    subprocess.run(["patch", "-p0", "--binary", "-i", "修复 1.patch"], cwd=folder, check=True)
    assert jumar(*run, cwd=folder).returncode == 0
    assert SAVED_AS[form]("// 搬入誠\n").removeprefix(codecs.BOM_UTF8) in (folder / name).read_bytes()


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_config_is_read_however_it_is_saved(tmp_path, form):
    config = '# 配置誠\n[options]\nD = "名=誠"\n[[suppress]]\nkind = "Race"\nfile = "第三方 誠/*"  # 已审查\n'
    write_files(tmp_path, {"jumar.toml": SAVED_AS[form](config), "第三方 誠/k.asc": "f();", "k.asc": "f();"})
    assert finish(tmp_path, [finding(tmp_path / "第三方 誠/k.asc", 1)]).status == 0
    assert finish(tmp_path, [finding(tmp_path / "k.asc", 1)]).status == 66
    passed_on = jumar("run", "--", "printenv", "JUMAR_OPTIONS", cwd=tmp_path).stdout
    assert shlex.split(passed_on) == ["-D", "名=誠"]


@pytest.mark.parametrize("form", SAVED_AS)
def test_baselines_tile_ir_and_response_files_are_read_however_they_are_saved(tmp_path, form):
    save = SAVED_AS[form]
    old = json.dumps({"findings": [finding(tmp_path / "k.asc", 1)]}, indent=1)
    tile = "# 注释\nkernel empty() given [1, 1, 1] {\n}\n"
    files = {"old.json": save(old), "k.tile": save(tile), "flags": save("-DA=7\n-E\n"), "a.c": "int a = A;"}
    write_files(tmp_path, files)
    assert finish(tmp_path, [finding(tmp_path / "k.asc", 1)], "--baseline", "old.json").status == 0
    assert jumar("compile", "k.tile", "-o", "输 出", cwd=tmp_path).returncode == 0
    assert "int a = 7;" in jumar("cc", "@flags", "a.c", cwd=tmp_path).stdout


@pytest.mark.parametrize("form", ["utf-8", "gbk"])
@pytest.mark.parametrize(
    ("comment", "status"),
    [
        ("Jumar: ignore[RACE]", 0),
        ("jumar：ignore【overlap，race】已审查", 0),
        ("jumar: ignore（overlap）", 66),
        ("jumar: ignore［overlap］", 66),
        ("jumar: ignore\u3000[overlap]", 66),
        ("for jumar's sake, jumar : ignore [out_of_bounds ｒａｃｅ]", 0),
        ("jumar: ignored", 66),
    ],
)
def test_a_comment_may_be_typed_with_a_chinese_input_method(tmp_path, form, comment, status):
    write_files(tmp_path, {"k.asc": SAVED_AS[form](f"{{\n  Load(a);  // {comment}\n}}\n")})
    assert finish(tmp_path, [finding(tmp_path / "k.asc", 2, 3)]).status == status


@pytest.mark.parametrize(
    "name", ["DAV-2201", "dav_2201", "2201", "Ascend910B1", "ASCEND910b1", "910b", "2201\r"]
)
def test_every_spelling_of_an_architecture_works_everywhere(tmp_path, name):
    assert chip_of(tmp_path, "--arch", name)[0] == "Ascend910B1"
    assert chip_of(tmp_path, env={"ASCEND_NPU_ARCH": name})[0] == "Ascend910B1"
    write_files(tmp_path, {"jumar.toml": f"[options]\narch = {json.dumps(name)}"})
    assert chip_of(tmp_path) == ("Ascend910B1", "jumar.toml")
    # The driver would refuse two architectures.
    assert jumar("cc", f"--npu-arch={name}", "--npu-arch=dav-2201", "--version", cwd=tmp_path).returncode == 0


def test_the_configured_chip_is_named_and_yields_to_the_command_line(tmp_path):
    write_files(tmp_path, {"jumar.toml": '[options]\nsoc = "Ascend910B3"', "k.asc": PROGRAM})
    assert chip_of(tmp_path, "--arch", "2201") == ("Ascend910B3", "jumar.toml")
    assert chip_of(tmp_path, "--arch", "Ascend910B1") == ("Ascend910B1", "--arch")
    assert chip_of(tmp_path, "--arch", "2002") == ("Ascend310P3", "--arch")
    script = f'bisheng -I "{SUPPORT}" k.asc -o k && cd / && "$OLDPWD/k"'
    done = jumar("run", "--", "sh", "-c", script, cwd=tmp_path)
    assert done.stderr.endswith("1 launch on dav-2201 (Ascend910B3, from jumar.toml)\n")


def test_a_chip_in_the_environment_is_the_one_that_the_program_sees(tmp_path):
    write_files(tmp_path, {"k.asc": '#include "acl/acl.h"\nint main() { puts(aclrtGetSocName()); }'})
    done = jumar("run", "k.asc", cwd=tmp_path, env={"ASCEND_NPU_ARCH": "910b3"})
    assert done.stdout == "Ascend910B3\n" and "(Ascend910B3, from ASCEND_NPU_ARCH)" in done.stderr


@pytest.mark.parametrize(
    ("words", "config", "variable", "message"),
    [
        (
            "doctor",
            "[options]\n\nwerorr = false",
            "",
            "jumar.toml:3: unknown option `werorr`; did you mean `werror`?",
        ),
        ("doctor", "[options]\nstep_budget = 9", "", "did you mean `step-budget`?"),
        ("doctor", "[option]\nwerror = true", "", "did you mean `[options]`?"),
        ("doctor", "[options]".encode("utf-16"), "", "jumar.toml is in UTF-16; save it as UTF-8"),
        ("doctor", "werror = true", "", "put it under [options]"),
        ("doctor", '[options]\nwerror = "false"', "", "jumar.toml:2: `werror` takes true or false"),
        ("doctor", "[options]\ncce-auto-sync = false", "", "`cce-auto-sync` takes a string"),
        ("doctor", "[options]\nthreads = 0", "", "jumar.toml:2: --threads"),
        ("doctor", '[options]\narch = "dav-2210"', "", "jumar.toml:2: --arch: unknown architecture"),
        ("doctor", '[[suppress]]\nkind = "rase"', "", "did you mean `race`?"),
        ("doctor", '[[suppress]]\nfiel = "a"', "", "did you mean `file`?"),
        ("doctor", '[[suppress]]\nkind = "race"\nline = "7"', "", "`line` takes a number"),
        ("doctor", "", "--wrror", "JUMAR_OPTIONS: unknown option `--wrror`; did you mean `--werror`?"),
        ("doctor --arch dav2201", "", "", "did you mean `dav-2201`?"),
        ("doctor --soc Asend910B3", "", "", "did you mean `Ascend910B3`?"),
        ("cc --npu-acrh=2201 k.asc", "", "", "did you mean `--npu-arch`?"),
        ("cc --cce-auto-snyc=off k.asc", "", "", "did you mean `--cce-auto-sync`?"),
        ("msprof --ouput=x true", "", "", "did you mean `--output`?"),
        ("run --htlm x", "", "", "did you mean `--html`?"),
        ("explain dedlock", "", "", "did you mean `deadlock`?"),
    ],
)
def test_a_slip_is_named_with_the_nearest_word(tmp_path, words, config, variable, message):
    write_files(tmp_path, {"jumar.toml": config})
    done = jumar(*words.split(), cwd=tmp_path, env={"JUMAR_OPTIONS": variable})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


def test_a_name_cannot_steer_the_terminal_or_forge_a_patch(tmp_path):
    done = jumar("run", "\x1b[2J\n.asc", cwd=tmp_path)
    assert "\x1b" not in done.stderr and done.stderr.count("\n") == 1
    name = 'a\\b"\n+++ other.asc'
    write_files(tmp_path, {name: "{\n  Load(a);\n}\n"})
    edit = {
        "file": str(tmp_path / name),
        "line": 2,
        "column": 3,
        "action": "insert-before",
        "lines": ["Wait();"],
    }
    finish(tmp_path, [finding(tmp_path / name, 2, 3, edits=[edit])], "--fix", "p")
    subprocess.run(["patch", "-p0", "-i", "p"], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    assert (tmp_path / name).read_text() == "{\n  Wait();\n  Load(a);\n}\n"


def test_msprof_keeps_a_quoted_argument_whole(tmp_path):
    command = [JUMAR, "msprof", "--application=printf [%s] '我 的' $HOME"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout == "[我 的][$HOME]"
