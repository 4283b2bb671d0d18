"""Past a limit there is a clear refusal, under caps on memory and time. A full disk loses nothing."""

import json
import subprocess
from pathlib import Path

import pytest
from running import JUMAR, SANITIZED, SUPPORT, UNDER_TSAN, jumar
from toolchain import PROGRAM, write_files

# Most of this is address space that the cores' buffers reserve.
CAPS = "ulimit -t 200" if SANITIZED else f"ulimit -v {30 << 20} -t 20"
needs_memory_cap = pytest.mark.skipif(SANITIZED, reason="a sanitizer's shadow memory fits under no such cap")
# Writes then fail as on a full disk. Pipes are not affected.
FULL_DISK = "trap '' XFSZ; ulimit -f 0"
needs_full_disk = pytest.mark.skipif(UNDER_TSAN, reason="TSan maps a file that it writes at start-up")
ENDLESS = 2**63


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / "limits"
    done = jumar("cc", "--npu-arch=2201", "-I", SUPPORT, Path(__file__).with_name("limits.asc"), "-o", path)
    assert done.returncode == 0, done.stderr
    return path


def limited(limits, folder, *words):
    command = ["bash", "-c", f'{limits}; exec "$@"', "bash", *map(str, [JUMAR, *words])]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("command", "case", "number", "status", "message"),
    [
        ("run", "allocate", 2**36 + 1, 1, "of the device's 64 GiB are free"),
        ("run", "allocate", 2**64 - 1, 1, "of the device's 64 GiB are free"),
        pytest.param("run", "allocate", 2**35, 1, "the host refused the memory", marks=needs_memory_cap),
        ("run", "blocks", 65535, 0, "no errors in 1 launch"),
        ("run", "blocks", 65536, 66, "1 to 65535 blocks, not 65536"),
        ("run", "blocks", 0, 66, "1 to 65535 blocks, not 0"),
        ("run", "recurse", ENDLESS, 66, "stack"),
        ("run --step-budget 1000000", "instructions", ENDLESS, 66, "error[deadlock]"),
        ("profile --trace-limit 100000", "instructions", ENDLESS, 69, "too long to profile: over 100000"),
        ("profile --trace-limit 100000", "instructions", 1000, 0, "no errors in 1 launch"),
        (
            "profile --trace-limit 100000 --trace t.json",
            "instructions",
            1000,
            0,
            "leaves out a launch of `fill`",
        ),
        ("profile --trace t.json", "launches", 33, 0, "a timeline holds 32 launches"),
    ],
)
def test_at_and_past_a_limit(tmp_path, program, command, case, number, status, message):
    done = limited(CAPS, tmp_path, *command.split(), "--threads", 2, program, "--", case, number)
    assert done.returncode == status and message in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("name", "text", "words", "message"),
    [
        ("k.tile", "kernel k() {" + "if () {" * 10**6, "compile k.tile -o out", "nest more than 64 deep"),
        ("k.tile", "kernel k(%x: f32[4096, 4097]) {}", "compile k.tile -o out", "at most 16777216"),
        ("k.tile", f"kernel k(%x: f32{[1] * 25}) {{}}", "compile k.tile -o out", "at most 24 axes"),
        ("jumar.toml", "a = " + "[" * 10**6, "doctor", "nested value depth"),
        ("old.json", "[" * 10**6 + "]" * 10**6, "run --baseline old.json -- true", "not a Jumar report"),
        ("flags", "@flags", "cc @flags", "without end"),
    ],
    ids=["ir-nesting", "ir-lanes", "ir-axes", "toml", "json", "response-file"],
)
def test_boundless_files_are_refused(tmp_path, name, text, words, message):
    write_files(tmp_path, {name: text})
    done = limited(CAPS, tmp_path, *words.split())
    assert done.returncode in (2, 66) and message in done.stderr, done.stderr


@needs_memory_cap
def test_running_out_of_memory_is_said(tmp_path):
    done = limited("ulimit -v 262144 -t 20", tmp_path, "run", "--baseline", "/dev/zero", "--", "true")
    assert (done.returncode, done.stderr) == (2, "jumar: out of memory\n")


@needs_memory_cap
def test_too_little_address_space_is_said(tmp_path, program):
    done = limited("ulimit -v 4194304", tmp_path, "run", program, "--", "blocks", 1)
    assert done.returncode == 2 and "raise the limit on virtual memory" in done.stderr


@needs_full_disk
def test_a_full_disk_leaves_earlier_files_whole_and_the_findings_on_the_terminal(tmp_path, program):
    write_files(tmp_path, {"report.json": "earlier", "linked": "earlier"})
    (tmp_path / "out.sarif").symlink_to("linked")
    outputs = ["--report", "report.json", "--sarif", "out.sarif"]
    done = limited(FULL_DISK, tmp_path, "run", *outputs, program, "--", "overrun", 0)
    assert done.returncode == 66
    assert "error[out-of-bounds]" in done.stderr and "cannot write report.json" in done.stderr
    assert {file.read_text() for file in tmp_path.iterdir()} == {"earlier"}

    assert jumar("run", *outputs, program, "--", "overrun", 0, cwd=tmp_path).returncode == 66
    assert (tmp_path / "out.sarif").is_symlink() and "out-of-bounds" in (tmp_path / "linked").read_text()


@needs_full_disk
def test_a_lost_part_fails_the_run_though_the_command_swallows_its_status(tmp_path, program):
    script = f'{FULL_DISK}; "$0" overrun 0; true'
    done = jumar("run", "--report", "r.json", "--", "bash", "-c", script, program, cwd=tmp_path)
    assert done.returncode == 2 and "error[out-of-bounds]" in done.stderr
    assert "this report is incomplete" in done.stderr.splitlines()[-1]
    assert json.loads((tmp_path / "r.json").read_text())["incomplete"]


def test_a_build_on_a_full_disk_fails_and_the_next_one_works(tmp_path):
    write_files(tmp_path, {"k.asc": PROGRAM})
    run = ["run", "k.asc", "--arch", "2201", "-I", SUPPORT]
    for kibibytes in (0, 2):
        done = limited(f"trap '' XFSZ; ulimit -f {kibibytes}", tmp_path, *run)
        assert done.returncode == 2 and "File too large" in done.stderr, done.stderr
    assert jumar(*run, cwd=tmp_path).stdout == "42\n"


def test_output_that_cannot_be_written_is_a_failure(tmp_path):
    done = limited("exec >/dev/full", tmp_path, "env")
    assert done.returncode == 2 and "No space left" in done.stderr
