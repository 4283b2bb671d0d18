"""A custom operator project from msopgen to its callers, and operators of libraries through aclnn."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from running import JUMAR, ROOT, Run, jumar, run_program

HERE = Path(__file__).parent
TENSOR = {"name": "x", "param_type": "required", "format": ["ND"], "type": ["fp32"]}
PROTOTYPE = [
    {
        "op": "Blend",
        "input_desc": [TENSOR],
        "output_desc": [TENSOR | {"name": "y"}],
        "attr": [{"name": "axes", "param_type": "optional", "type": "list_int", "default_value": [1, 2]}],
    }
]
USE_PACKAGE = ". opp/vendors/customize/bin/set_env.bash"
NUMBERS = np.arange(12, dtype=np.float32)


def shell(script, folder):
    """In a user's shell, with `jumar` at hand."""
    command = ["bash", "-ec", f'eval "$("$0" env)"\n{script}', JUMAR]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def generate(folder, prototype=PROTOTYPE):
    (folder / "op.json").write_text(json.dumps(prototype), encoding="utf-8-sig")
    return shell("msopgen gen -i op.json -c ai_core-Ascend910B1 -lan cpp -out project", folder)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The project is gone by the time that its package is used."""
    folder = tmp_path_factory.mktemp("算子 package")
    assert generate(folder).returncode == 0
    shutil.copytree(HERE / "blend", folder / "project", dirs_exist_ok=True)
    shutil.copy(HERE / "call_blend.cpp", folder)
    done = shell(
        """project/build.sh
        ldd project/build_out/op_host/libcust_opmaster_rt2.0.so
        project/build_out/custom_opp_*.run --install-path="$PWD/opp"
        api=$PWD/opp/vendors/customize/op_api
        c++ -std=c++11 -g call_blend.cpp -I"$ASCEND_HOME_PATH/include" -I"$api/include" -L"$api/lib" \\
            -L"$ASCEND_HOME_PATH/$(arch)-linux/lib64" -lcust_opapi -lnnopbase -lacl_rt -o call""",
        folder,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    shutil.rmtree(folder / "project")
    return folder


def call(folder, how, options=""):
    done = shell(f"{USE_PACKAGE}; jumar run ./call --report report.json {options} -- '{how}'", folder)
    return Run(done.returncode, done.stdout, done.stderr, json.loads((folder / "report.json").read_text()))


def assert_gives(run, y, total):
    run.assert_clean()
    expected = np.concatenate([y.ravel(), NUMBERS[6:] + 100]), total
    np.testing.assert_array_equal(
        [line.split() for line in run.stdout.splitlines()], np.char.mod("%g", expected)
    )


def assert_plain_result(run):
    assert_gives(run, NUMBERS[:6] * 3 + 3020.5, NUMBERS + 200 + NUMBERS * (NUMBERS < 6))


@pytest.mark.parametrize("options", ["", "--schedule adversarial"])
def test_every_kind_of_argument_arrives(installed, options):
    assert_plain_result(call(installed, "plain", options))


def test_a_package_gives_its_tiling_function(installed):
    shutil.copy(HERE / "load_tiling.asc", installed)
    done = shell(
        """jumar cc --npu-arch=dav-2201 load_tiling.asc -o load
        ./load opp/vendors/customize/op_impl/ai_core/tbe/op_tiling/liboptiling.so""",
        installed,
    )
    assert done.returncode == 0, done.stderr


def test_a_framework_may_free_the_workspace_before_the_launch(installed):
    assert_plain_result(call(installed, "freed workspace"))


def test_a_later_version_takes_more(installed):
    x = NUMBERS[:6]
    assert_gives(
        call(installed, "version"), x * 3 + x + 50 + 3000 - 10.5, NUMBERS + 200 + NUMBERS * (NUMBERS < 6)
    )


def test_views_are_made_contiguous_and_copied_back(installed):
    x, total = NUMBERS.reshape(3, 4)[:, 1:3].T, NUMBERS + 200
    total[::2] += x.ravel()
    assert_gives(call(installed, "views", "--schedule adversarial"), x * 3 + 3020.5, total)


def test_a_repeatable_executor_takes_other_storage(installed):
    total = NUMBERS + 200 + (2 * NUMBERS + 7) * (NUMBERS < 6)
    assert_gives(call(installed, "repeat"), (NUMBERS[:6] + 7) * 3 + 3020.5, total)


def test_a_launch_is_a_command_of_its_stream(installed):
    lines = (HERE / "call_blend.cpp").read_text().splitlines()
    launch = next(number for number, line in enumerate(lines, 1) if "// launch" in line)
    assert launch in call(installed, "no wait").lines("race")


@pytest.mark.parametrize(
    ("how", "code", "severity", "cause"),
    [
        ("rank", "561002", "warning", "the tiling of Blend refused"),
        ("type", "161002", "warning", "x: DT_INT32"),
        ("strided output", "161002", "warning", "`y` of Blend must be contiguous"),
        ("destroyed", "161002", "error", "`aclTensorList` that was never created, or has been destroyed"),
        ("twice", "", "error", "`aclOpExecutor` that was never created, or has been destroyed"),
        ("small workspace", "", "error", "workspace of 16777280 bytes, but was given 16777279"),
    ],
)
def test_a_bad_call_names_its_cause(installed, how, code, severity, cause):
    run = call(installed, how)
    [fault] = run.faults
    assert run.stdout.startswith(code) and fault["severity"] == severity and cause in fault["message"]
    assert fault["locations"][0]["file"].endswith("call_blend.cpp")


def test_dlopen_finds_the_libraries(installed):
    script = "from ctypes import *; CDLL('libopapi.so').aclCreateTensor; CDLL('libcust_opapi.so').aclnnBlend"
    done = shell(f'{USE_PACKAGE}; "{sys.executable}" -c "{script}"', installed)
    assert done.returncode == 0, done.stderr


def test_a_new_project_builds_until_its_kernel_has_a_mistake(tmp_path):
    assert generate(tmp_path).returncode == 0
    done = shell("project/build.sh", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    kernel = tmp_path / "project/op_kernel/blend.cpp"
    kernel.write_text(edited := "nonsense;\n" + kernel.read_text())
    done = shell("cmake --build project/build_out --target binary", tmp_path)
    assert done.returncode != 0 and "blend.cpp:1:1: error" in done.stderr
    assert "blend.cpp exists" in generate(tmp_path).stderr and kernel.read_text() == edited


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"op": "my op"}, "`my op` is not a name"),
        ({"input_desc": [TENSOR | {"type": ["flaot"]}]}, "`flaot` is not a type"),
        ({"input_desc": [TENSOR | {"format": ["ND", "ND"]}]}, "a format for each"),
    ],
)
def test_a_bad_prototype_writes_nothing(tmp_path, change, cause):
    done = generate(tmp_path, [PROTOTYPE[0] | change])
    assert done.returncode == 2 and "op.json: " in done.stderr and cause in done.stderr
    assert not (tmp_path / "project").exists()


def test_one_command_runs_the_example_of_an_operator(tmp_path):
    options = "--operator", HERE / "blend"
    assert_plain_result(run_program(HERE / "call_blend.cpp", tmp_path, *options, args=["plain"]))


def test_a_layer_that_is_written_by_hand_is_refused_by_name(tmp_path):
    shutil.copytree(ROOT / "tests/operators/scale", tmp_path / "scale")
    (tmp_path / "scale/CMakeLists.txt").write_text(
        "add_modules_sources(OPTYPE scale_rows ACLNNTYPE aclnn_exclude)"
    )
    (tmp_path / "CMakeLists.txt").write_text("project(library)")
    done = jumar("package", "scale", "-o", "out", cwd=tmp_path)
    assert done.returncode == 69 and "CMakeLists.txt:1: the aclnn layer of ScaleRows" in done.stderr
