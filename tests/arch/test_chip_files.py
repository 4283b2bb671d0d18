"""A chip that Jumar has never heard of needs one file and no code."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from marks import assert_only_fault
from running import ROOT, SUPPORT, Run, jumar, run_program

HERE = Path(__file__).parent
CHIP, SOURCE = HERE / "made_up.toml", HERE / "made_up.asc"
BUILT_IN = ROOT / "src/arch/chips"


def run(folder: Path, name: str, *options: str, command: str = "run") -> Run:
    return run_program(
        SOURCE, folder, "--cce-auto-sync=off", *options, arch=CHIP, args=[name], command=command
    )


def test_kernels_and_the_host_see_its_sizes_and_use_its_features(tmp_path: Path) -> None:
    done = run(tmp_path, "")
    done.assert_clean()
    assert "host: 15 cores, L1 262144\n" in done.stdout
    assert "kernel: 9001, UB 327680, L0C 32768, workspace 4194304\n" in done.stdout
    assert (done.report["arch"], done.report["soc"]) == ("dav-9001", "Sample1")


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("race", "race", "MTE2"),
        ("sqrt", "bad-parameter", "dav-9001 does not have `Sqrt`"),
        ("integers", "bad-parameter", "dav-9001 does not have `Add` on int16_t"),
        ("stride", "bad-parameter", "100"),
        ("event", "event-misuse", "ids run from 0 to 5"),
    ],
)
def test_kernels_are_checked_by_its_rules(tmp_path: Path, name: str, kind: str, words: str) -> None:
    done = run(tmp_path, name)
    assert_only_fault(done, SOURCE, name, kind, "error")
    assert words in done.stderr


def test_its_buffers_end_where_it_says(tmp_path: Path) -> None:
    done = run(tmp_path, "beyond")
    assert done.status != 0 and any("327680" in one["message"] for one in done.faults), done.stderr


def test_kernels_are_profiled_with_its_clock_and_banks(tmp_path: Path) -> None:
    def profile(*options: str) -> tuple[dict, set[str]]:
        done = run(tmp_path, "accumulate", *options, command="profile")
        done.assert_clean()
        return done.report["kernels"][0], {one["kind"] for one in done.findings}

    fast, advice = profile()
    # 101 instructions of 64 repeats, at one repeat in a cycle and 1,000 cycles in a microsecond.
    assert 6.464 < fast["time_us"] < 1.5 * 6.464 and "bank-conflict" not in advice
    [ub] = fast["profile"]["buffers"]
    assert (ub["capacity"], ub["bank_bytes"], ub["bank_groups"]) == (320 << 10, 80 << 10, 32)
    assert profile("--soc", "Sample1Slow")[0]["time_us"] == pytest.approx(4 * fast["time_us"], rel=1e-3)

    narrow = tmp_path / "narrow.toml"
    narrow.write_text(CHIP.read_text().replace("ub_groups = 32", "ub_groups = 16"))
    slow, advice = profile("--arch", str(narrow))
    assert slow["time_us"] > 1.5 * fast["time_us"] and "bank-conflict" in advice


def test_matmul_tiles_for_its_buffers(tmp_path: Path) -> None:
    run_program(ROOT / "examples/faults/sync-iterate.asc", tmp_path, "-DFAULT=0", arch=CHIP).assert_clean()


def test_a_cube_core_may_have_one_vector_core(tmp_path: Path) -> None:
    single = tmp_path / "single.toml"
    text = CHIP.read_text().replace("per_cube = 3", "per_cube = 1")
    single.write_text(text.replace("vector_cores = 15", "vector_cores = 5").replace("cores = 9", "cores = 3"))
    assert "host: 5 cores" in run(tmp_path, "", "--arch", str(single)).stdout
    run(tmp_path, "pair").assert_clean()
    [refusal] = run(tmp_path, "pair", "--arch", str(single)).faults
    assert "one vector core for each cube core" in refusal["message"]


def test_the_tile_compiler_targets_it(tmp_path: Path) -> None:
    done = run_program(ROOT / "examples/triton/softmax.py", tmp_path, arch=CHIP)
    done.assert_clean()
    assert done.stdout == "softmax matches torch\n" and done.report["arch"] == "dav-9001"


def test_a_built_program_finds_the_file_or_asks_for_it(tmp_path: Path) -> None:
    (tmp_path / "sub").mkdir()
    shutil.copy(CHIP, tmp_path / "chip.toml")
    flags = ["--npu-arch=chip.toml", "--cce-auto-sync=off", "-I", SUPPORT]
    assert jumar("cc", *flags, SOURCE, "-o", "program", cwd=tmp_path).returncode == 0
    alone = subprocess.run([tmp_path / "program"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert alone.returncode != 0 and "dav-9001 is not one of Jumar's chips" in alone.stderr

    elsewhere = ["--", "sh", "-c", f"cd / && {tmp_path}/program"]
    assert "host: 15 cores" in jumar("run", "--arch", "chip.toml", *elsewhere, cwd=tmp_path).stdout
    (tmp_path / "jumar.toml").write_text('[options]\narch = "chip.toml"\nsoc = "Sample1Slow"\n')
    assert "host: 9 cores" in jumar("run", *elsewhere, cwd=tmp_path / "sub").stdout


def doctor(folder: Path, content: bytes) -> subprocess.CompletedProcess[str]:
    (folder / "我的 chip.toml").write_bytes(content)
    return jumar("doctor", "--json", "--arch", "我的 chip.toml", cwd=folder)


@pytest.mark.parametrize("original", sorted(BUILT_IN.iterdir()), ids=lambda path: path.stem)
def test_a_copy_of_a_built_in_file_needs_no_base(tmp_path: Path, original: Path) -> None:
    text = original.read_text().replace("\nnumber = ", "\nnumber = 1").replace('"Ascend', '"Copy')
    assert json.loads(doctor(tmp_path, text.encode()).stdout)["arch"] == original.stem.replace("-", "-1")
    for line, complaint in [
        ("\nflag = ", "[timing] lacks `flag`"),
        ("\ngeneration = ", "lacks `generation`"),
    ]:
        assert complaint in doctor(tmp_path, text.replace(line, "\n# ").encode()).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_file_may_be_saved_on_windows(tmp_path: Path, encoding: str) -> None:
    text = ("# 我的芯片\n" + CHIP.read_text()).replace("\n", "\r\n")
    assert json.loads(doctor(tmp_path, text.encode(encoding)).stdout)["soc"] == "Sample1"
    line = text.splitlines().index("UB = 320") + 1
    assert f"chip.toml:{line}: " in doctor(tmp_path, text.replace("320", '"320"').encode(encoding)).stderr


@pytest.mark.parametrize(
    ("good", "bad", "complaint"),
    [
        ("UB = 320", "UB = 320K", "expected"),
        ("UB = 320", "UB = 327680", "`UB` takes a whole number from 16 to 2048"),
        ("UB = 320", "VB = 320", "unknown buffer `VB`"),
        ("[banks]", "[bank]", "unknown key `bank`; did you mean `banks`?"),
        ("number = 9001", "number = 2201", "there already is a dav-2201"),
        ('"dav-2201"', '"dav-2200"', "unknown base `dav-2200`"),
        ('"Sample1Slow"', '"Ascend910B1"', "there already is a chip named `Ascend910B1`"),
        ("vector_cores = 9", "vector_cores = 6", "`vector_cores_per_cube`, which is 3"),
        ("event_ids = 6", "event_ids = 9", "`event_ids` takes a whole number from 4 to 8"),
        ("clock_mhz = 250, ", "", "this chip lacks `clock_mhz`"),
        ("ub_groups = 32", "ub_groups = 12", "power of two"),
        ("mutexes = true", "mutex = true", "unknown feature `mutex`; did you mean `mutexes`?"),
        ("mutexes = true", 'mutexes = "yes"', "`mutexes` takes true or false"),
        ("block_us = 0", "hbm_gbps = 0", "`hbm_gbps` must be at least 1"),
        ("block_us = 0", "block_us = nan", "`block_us` takes a number, 0 or more"),
        ("Sqrt = false", "Sqr = false", "unknown operation `vector.Sqr`"),
        ("half bfloat16_t", "half bfloat16", "unknown type `bfloat16`; did you mean `bfloat16_t`?"),
        ("Sqrt = false", 'Cast.signatures = ["half to float"]', 'written as "half -> float"'),
        ("[0, 100]", "[100, 0]", "`srcStride` takes a whole number from 100"),
        ("srcStride =", "srcStrides =", "unknown parameter `srcStrides`"),
        ("[banks]", '[paths]\nGM = { UB = "MTE1" }\n[banks]', "from GM to UB cannot do so on MTE1"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path: Path, good: str, bad: str, complaint: str) -> None:
    text = CHIP.read_text()
    done = doctor(tmp_path, text.replace(good, bad).encode())
    line = text[: text.index(good)].count("\n") + 1
    assert done.returncode != 0 and f"我的 chip.toml:{line}: " in done.stderr and complaint in done.stderr


def test_a_missing_file_is_named(tmp_path: Path) -> None:
    assert "cannot read none.toml" in jumar("doctor", "--arch", "none.toml", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    "code",
    [
        "if (core.arch() == Arch::Dav3510) return;",
        "#if JUMAR_ARCH != 2002",
        'if chip.arch in ("dav-2201", "dav-3510"):',
        'const wide = report.arch === "dav-3510";',
        'core.has("mutexs")',
        "#if JUMAR_HAS(smt)",
        'request.require("vector.Addd", type)',
    ],
)
def test_lint_refuses_a_test_of_the_architecture_or_an_unknown_name(code: str) -> None:
    pytest.importorskip("tomllib")
    sys.path.insert(0, str(ROOT / "tools"))
    from check_chips import violations

    fine = 'core.has("mutexes")\n'
    assert {line.split()[0] for line in violations({"src/api/a.cpp": fine + code})} == {"src/api/a.cpp:2:"}
