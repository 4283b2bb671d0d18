"""The cache never gives a stale or a broken product."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from running import JUMAR, SUPPORT, jumar
from toolchain import PROGRAM, shell, write_files

RUN = ["run", "k.asc", "--arch", "dav-2201", "-I", str(SUPPORT)]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def run(folder, cache, *options):
    """Returns what the program printed, and how many times a compiler or linker ran."""
    done = jumar(*RUN, *options, cwd=folder, env={"JUMAR_CACHE_DIR": str(cache), "JUMAR_VERBOSE": "1"})
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), sum(" -o " in line for line in done.stderr.splitlines())


def test_runs_at_once_share_one_build(tmp_path, cache):
    write_files(tmp_path, {"k.asc": PROGRAM})
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: run(tmp_path, cache), range(4)))
    assert [output for output, _ in results] == ["42"] * 4
    # The host pass, a device pass in two steps, two precompiled headers for each, and the link.
    assert sum(tools for _, tools in results) <= 8
    assert run(tmp_path, cache) == ("42", 0)


def test_every_input_is_part_of_the_key(tmp_path, cache):
    head = '#include "value.h"\n#define NAME "computed.h"\n#include NAME\n'
    head += "#define VALUE (A + B + C + JUMAR_ARCH)\n"
    write_files(
        tmp_path, {"k.asc": head + PROGRAM, "far/value.h": "#define A 1", "computed.h": "#define B 10"}
    )
    options = ["-I", "far", "-DC=100"]
    assert run(tmp_path, cache, *options)[0] == "2312"

    # The same size and time: only the contents tell.
    before = (tmp_path / "far/value.h").stat()
    write_files(tmp_path, {"far/value.h": "#define A 2"})
    os.utime(tmp_path / "far/value.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(tmp_path, cache, *options)[0] == "2313"
    write_files(tmp_path, {"value.h": "#define A 3"})
    assert run(tmp_path, cache, *options)[0] == "2314"
    write_files(tmp_path, {"computed.h": "#define B 20"})
    assert run(tmp_path, cache, *options)[0] == "2324"
    assert run(tmp_path, cache, "-DC=200")[0] == "2424"
    assert run(tmp_path, cache, "-DC=200", "--arch", "dav-3510")[0] == "3733"


def test_a_killed_build_leaves_the_cache_sound(tmp_path, cache):
    write_files(tmp_path, {"k.asc": PROGRAM})
    environment = {**os.environ, "JUMAR_CACHE_DIR": str(cache)}
    for delay in (0.03, 0.08, 0.15, 0.3):
        with subprocess.Popen([JUMAR, *RUN], cwd=tmp_path, env=environment, start_new_session=True) as build:
            time.sleep(delay)
            os.killpg(build.pid, signal.SIGKILL)
    assert run(tmp_path, cache)[0] == "42"


@pytest.mark.parametrize("pattern", ["*.o", "*.manifest", "*.pch"])
def test_damaged_entries_are_made_again(tmp_path, cache, pattern):
    write_files(tmp_path, {"k.asc": PROGRAM})
    run(tmp_path, cache)
    for file in (cache / "entries").glob(pattern):
        os.truncate(file, file.stat().st_size // 2)
    options = ["-DUNUSED"] if pattern == "*.pch" else []
    output, tools = run(tmp_path, cache, *options)
    assert output == "42" and tools > 0


@pytest.mark.parametrize("suffix", [".o", "", ".pch"], ids=["object", "program", "header"])
def test_damage_that_keeps_size_and_time_is_noticed(tmp_path, cache, suffix):
    write_files(tmp_path, {"k.asc": PROGRAM})
    run(tmp_path, cache)
    for file in (cache / "entries").iterdir():
        if file.suffix == suffix:
            before = file.stat()
            file.write_bytes(bytes(before.st_size))  # as after a power cut
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    output, tools = run(tmp_path, cache, *(["-DUNUSED"] if suffix == ".pch" else []))
    assert output == "42" and tools > 0


def test_idle_entries_go_when_the_cache_is_over_its_limit(tmp_path, cache):
    write_files(tmp_path, {"k.asc": PROGRAM})
    write_files(cache, {"entries/idle.o": bytes(2 << 20), "trimmed": ""})
    for name in ("entries/idle.o", "trimmed"):
        os.utime(cache / name, (0, 0))
    done = jumar(*RUN, cwd=tmp_path, env={"JUMAR_CACHE_DIR": str(cache), "JUMAR_CACHE_MIB": "1"})
    assert done.stdout == "42\n" and not (cache / "entries/idle.o").exists()


def value_of(folder, cache, *more, **variables):
    """Runs a program that returns VALUE. The second run must need no tool."""
    environment = {"JUMAR_CACHE_DIR": str(cache), "JUMAR_VERBOSE": "1", **variables}
    first, second = (
        jumar("run", "m.asc", "--arch=dav-2201", *more, cwd=folder, env=environment) for _ in "12"
    )
    assert first.returncode == second.returncode and " -o " not in second.stderr, second.stderr
    return first.returncode


def choice(test):
    return f"#if {test}\n#define VALUE 7\n#else\n#define VALUE 1\n#endif\n"


RETURN = "int main() { return VALUE; }\n"
PATHS = {"CPATH": "near:later", "CPLUS_INCLUDE_PATH": "far"}


@pytest.mark.parametrize(
    ("head", "appears"),
    [
        ("#include <sub/v.h>\n", "near/sub/v.h"),
        ("#include <sub/v.h>\n", "later/sub/v.h"),  # the folder itself is new
        ('#include "sub/v.h"\n', "sub/v.h"),
        ('#define NAME "sub/v.h"\n#include NAME\n', "sub/v.h"),
        ("#define NAME <sub/v.h>\n#include NAME\n", "given/sub/v.h"),
        ("#include <outer/o.h>\n", "far/outer/sub/v.h"),
        ("#include <sys/utsname.h>\n#ifndef VALUE\n#define VALUE 1\n#endif\n", "near/bits/utsname.h"),
        (choice("__has_include(<new.h>)"), "far/new.h"),
        ("#define HAS(name) __has_include(name)\n" + choice('HAS("new.h")'), "new.h"),
        ("#define NAME <newer>\n" + choice("__has_include(NAME)"), "given/newer"),
    ],
)
def test_a_header_that_appears_is_used(tmp_path, cache, head, appears):
    files = {
        "far/sub/v.h": "#define VALUE 1",
        "far/outer/o.h": '#include "sub/v.h"',
        "near/a": "",
        "given/a": "",
    }
    write_files(tmp_path, {"m.asc": head + RETURN, **files})
    assert value_of(tmp_path, cache, "-I", "given", **PATHS) == 1
    rest = "#include_next <bits/utsname.h>\n" if "bits" in appears else ""
    write_files(tmp_path, {appears: rest + "#define VALUE 7\n"})
    assert value_of(tmp_path, cache, "-I", "given", **PATHS) == 7


def test_the_environment_is_part_of_the_key(tmp_path, cache):
    write_files(tmp_path, {"m.asc": choice("defined(OTHER)") + RETURN})
    assert value_of(tmp_path, cache) == 1
    assert value_of(tmp_path, cache, CCC_OVERRIDE_OPTIONS="# +-DOTHER") == 7


def test_a_header_that_only_clang_finds_may_keep_its_size_and_time(tmp_path, cache):
    for value in (1, 7):
        write_files(tmp_path, {"m.asc": "#include <v.h>\n" + RETURN, "far/v.h": f"#define VALUE {value}"})
        os.utime(tmp_path / "far/v.h", (1, 1))
        assert value_of(tmp_path, cache, **PATHS) == value


@pytest.mark.parametrize("library", ["v.o", "thin.a"])
def test_link_inputs_may_keep_their_size_and_time(tmp_path, cache, library):
    write_files(tmp_path, {"m.asc": "int value();\n#define VALUE value()\n" + RETURN})
    for value in (1, 7):
        write_files(tmp_path, {"v.cpp": f"int value() {{ return {value}; }}"})
        shell('"$JUMAR" cc -c v.cpp; touch -d @1 v.o; [ -e thin.a ] || ar rcsT thin.a v.o', tmp_path)
        assert value_of(tmp_path, cache, library) == value
