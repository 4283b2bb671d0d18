"""The command line: its forms, its statuses and its answers to bad input."""

import json
import sys

import pytest
from running import ROOT, SUPPORT, jumar, run_program
from toolchain import PROGRAM, shell, write_files

WILD_STORE = PROGRAM.replace("out[0] = VALUE", "out[1 << 20] = VALUE")


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        (["run", "absent.asc"], {}, "absent.asc: no such file"),
        (["run", "."], {}, ".: is a folder"),
        (["run"], {}, "nothing to run"),
        (["run", "notes.txt"], {}, "notes.txt is neither a source"),
        (["run", "k.asc", "notes.txt"], {}, "arguments go after `--`"),
        (["run", "k.asc", "1000"], {}, "arguments go after `--`"),
        (["run", "sh"], {}, "use `jumar run -- sh`"),
        (["run", "empty.asc"], {}, "there is no `main` in empty.asc"),
        (["run", "--fix", "k.asc", "empty.asc"], {}, "cannot write k.asc: it is a source"),
        (["run", "s.py"], {"JUMAR_PYTHON": "/absent"}, "JUMAR_PYTHON names /absent"),
        (["run", "--", "no-such-program"], {}, "cannot run no-such-program"),
        (["run", "k.asc", "--arch", "dav-9"], {}, "unknown architecture `dav-9`"),
        (["run", "k.asc"], {"ASCEND_NPU_ARCH": "sm_90"}, "ASCEND_NPU_ARCH: unknown architecture"),
        (["run", "k.asc", "--reprot", "r.json"], {}, "did you mean `--report`?"),
        (["run", "k.asc", "--threads", "many"], {}, "--threads"),
        (["run", "k.asc"], {"JUMAR_CLANG": "/absent/clang"}, "JUMAR_CLANG names /absent/clang"),
        (["run", "k.asc"], {"PATH": "/absent", "JUMAR_CLANG": ""}, "no clang 17 or newer"),
        (["run", "k.asc"], {"JUMAR_CACHE_DIR": "notes.txt"}, "cannot create"),
        (["porfile"], {}, "did you mean `profile`?"),
        (["k.asc"], {}, "did you mean `jumar run k.asc`?"),
        (["env", "now"], {}, "does not take `now`"),
        (["cc"], {}, "no input files"),
        (["cc", "absent.asc"], {}, "absent.asc: no such file"),
        (["cc", "k.asc", "--npu-arch=dav-1"], {}, "unknown architecture"),
        (["cc", "-c", "k.asc", "k.asc", "-o", "k.o"], {}, "-o names one file"),
        (["cc", "-c", "k.asc", "-o", "k.asc"], {}, "would overwrite"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(tmp_path, words, env, message):
    write_files(tmp_path, {"k.asc": PROGRAM, "notes.txt": "", "empty.asc": "", "s.py": ""})
    done = jumar(*words, cwd=tmp_path, env=env)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("options", "variable", "arch", "source"),
    [
        ([], "", "dav-3510", "the default"),
        ([], "2201", "dav-2201", "ASCEND_NPU_ARCH"),
        (["--arch", "DAV-2002"], "2201", "dav-2002", "--arch"),
        (["--soc", "ascend910b3"], "3510", "dav-2201", "--soc"),
    ],
)
def test_the_architecture_and_its_reason(tmp_path, options, variable, arch, source):
    env = {"ASCEND_NPU_ARCH": variable}
    facts = json.loads(jumar("doctor", "--json", *options, env=env).stdout)
    assert (facts["arch"], facts["arch_source"]) == (arch, source)
    write_files(tmp_path, {"k.asc": PROGRAM})
    done = jumar("run", "k.asc", "-I", SUPPORT, "-DVALUE=JUMAR_ARCH", *options, cwd=tmp_path, env=env)
    assert done.stdout == arch[4:] + "\n" and arch in done.stderr and source in done.stderr


def test_a_program_keeps_its_arguments_output_and_status(tmp_path):
    write_files(tmp_path, {"a.cpp": "int main(int, char** words) { puts(words[2]); return 7; }"})
    run = run_program("a.cpp", tmp_path, args=["--arch", "$x 'y'"])
    assert (run.status, run.stdout) == (7, "$x 'y'\n")
    assert run.stderr.endswith("; the program ended with status 7\n")


def test_a_kernel_that_is_called_and_not_launched_is_an_error(tmp_path):
    write_files(tmp_path, {"k.asc": PROGRAM.replace("<<<1, nullptr, nullptr>>>", "")})
    run = run_program("k.asc", tmp_path)
    assert run.status == 66 and run.lines("bad-parameter") == {10}
    assert "`store` is called with no `<<<>>>`" in run.stderr and "field's width" not in run.stderr


def test_help_is_given_either_way():
    assert jumar("help", "tune").stdout == jumar("tune", "--help").stdout
    assert "--dask ADDRESS" in jumar("help", "tune").stdout


def test_a_crash_is_named(tmp_path):
    done = jumar("run", "--", "sh", "-c", "kill -SEGV $$", cwd=tmp_path)
    assert done.returncode == 139 and "Segmentation fault" in done.stderr


def test_findings_count_though_the_command_swallows_their_status(tmp_path):
    write_files(tmp_path, {"bad.asc": WILD_STORE, "good.asc": PROGRAM})
    script = f"for k in bad good; do bisheng -I '{SUPPORT}' $k.asc -o $k; ./$k; done; true"
    done = jumar("run", "--arch", "dav-2201", "--report", "r.json", "--", "sh", "-c", script, cwd=tmp_path)
    report = json.loads((tmp_path / "r.json").read_text())
    assert done.returncode == 66 and report["arch"] == "dav-2201" and len(report["kernels"]) == 2
    # The output that the launch never reached has the same cause.
    assert [finding["locations"][0]["line"] for finding in report["findings"]] == [5]


def test_a_script_has_jumars_package_on_its_path(tmp_path):
    folder = str(ROOT / "python")
    script = f"import os, sys\nprint({folder!r} in map(os.path.realpath, sys.path), sys.argv[1])"
    write_files(tmp_path, {"s.py": script})
    done = jumar("run", "s.py", "--", "x", cwd=tmp_path, env={"JUMAR_PYTHON": sys.executable})
    assert (done.returncode, done.stdout) == (0, "True x\n")


def test_env_can_be_repeated_and_undone(tmp_path):
    script = """eval "$($JUMAR env --undo)"; export ASCEND_HOME_PATH="/opt/it's cann"; env | sort > before
        eval "$($JUMAR env)"; env | sort > once
        eval "$($JUMAR env)"; env | sort | cmp - once
        test "$(command -v bisheng)" = "$ASCEND_HOME_PATH/bin/bisheng"
        eval "$($JUMAR env --undo)"; env | sort | diff - before"""
    assert shell(script, tmp_path) == ""


def test_doctor_reports_toolkits_that_disagree(tmp_path):
    for name, version in (("old", "8.1"), ("new", "9.0")):
        write_files(tmp_path / name, {"version.info": f"Version={version}\n", "bin/bisheng": ""})
        (tmp_path / name / "bin/bisheng").chmod(0o755)
    env = {
        "BISHENG_HOME": str(tmp_path / "old/bin"),
        "ASCEND_HOME_PATH": str(tmp_path / "new"),
        "JUMAR_HOME": "",
    }
    for activate in ("", 'eval "$($JUMAR env)";'):
        facts = json.loads(shell(f"{activate} $JUMAR doctor --json", tmp_path, env))
        assert [toolkit["version"] for toolkit in facts["cann"]] == ["8.1", "9.0"]
        notes = "\n".join(facts["cann_disagreements"])
        assert "(version 8.1), but ASCEND_HOME_PATH to" in notes and "no ld.lld" in notes


def test_doctor_fails_without_a_compiler():
    done = jumar("doctor", env={"JUMAR_CLANG": "/absent"})
    assert done.returncode == 2 and "JUMAR_CLANG" in done.stdout


def test_a_script_learns_the_chip_from_npu_smi(tmp_path):
    script = """eval "$($JUMAR env)"; export JUMAR_OPTIONS=--arch=dav-2201
        npu-smi info | awk '$2 == 7 { print $3, $5 }'
        npu-smi info -l | awk '/Total/ { print $NF }'
        npu-smi info -t board -i 0 -c 0 | awk '/Chip Name/ { print $NF }'
        npu-smi info -t board -i 8 2>&1 || echo $?
        npu-smi info -t power 2>/dev/null || echo $?"""
    lines = shell(script, tmp_path).splitlines()
    assert (
        lines[:3] == ["910B1 OK", "8", "910B1"] and "no device `8`" in lines[3] and lines[4:] == ["2", "69"]
    )
