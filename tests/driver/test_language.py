"""The dialect, sources as people save them, and what a failed build says."""

import shutil
from pathlib import Path

import pytest
from running import SUPPORT, jumar, run_program
from toolchain import KERNEL, MAIN, PROGRAM, shell, write_files

PROGRAMS = Path(__file__).parent / "programs"


def run_text(folder, text, *options):
    write_files(folder, {"k.asc": text})
    return run_program("k.asc", folder, *options)


@pytest.mark.parametrize("arch", ["dav-2002", "dav-2201", "dav-3510"])
def test_every_form_of_kernel_launch_and_storage(tmp_path, arch):
    run = run_program(PROGRAMS / "language.asc", tmp_path, arch=arch)
    run.assert_clean()
    assert run.stdout == "0 failures\n"
    assert "warning" not in run.stderr


@pytest.mark.parametrize(
    "encoded",
    [
        ("\ufeff// 核函数\n" + KERNEL).replace("\n", "\r\n").encode(),
        # In GBK the last character ends in the byte of a backslash, which must not swallow the next line.
        KERNEL.replace("__global__", "// 核函数誠\n__global__").encode("gbk"),
    ],
    ids=["bom-crlf", "gbk"],
)
def test_encodings_and_awkward_paths(tmp_path, encoded):
    folder = tmp_path / "我的 kernel's #1 $x"
    write_files(folder, {"头 文件/k.h": encoded, "主 程序.asc": '#include "头 文件/../头 文件/k.h"\n' + MAIN})
    run = run_program("主 程序.asc", folder)
    run.assert_clean()
    assert run.stdout == "42\n"


def test_a_compile_error_shows_the_users_own_line_once(tmp_path):
    line = "  store<<<1, nullptr, nullptr>>>(misspelt);"
    text = PROGRAM.replace("  store<<<1, nullptr, nullptr>>>(out.get());", line)
    run = run_text(tmp_path, text)
    assert run.status == 2
    assert run.stderr.startswith(f"k.asc:{text.splitlines().index(line) + 1}:")
    assert run.stderr.count("undeclared identifier 'misspelt'") == 1
    assert line in run.stderr and "JUMAR_" not in run.stderr


def test_a_warning_is_shown_once_and_again_from_the_cache(tmp_path):
    for _ in range(2):
        run = run_text(tmp_path, "#warning mind this\n" + PROGRAM)
        assert run.status == 0 and run.stderr.count("warning: mind this") == 1


def test_api_addresses_static_settings_tables_in_gm_and_volatile_numbers(tmp_path):
    run = run_program(PROGRAMS / "valid.asc", tmp_path, "-DCOUNT=8", arch="dav-3510")
    run.assert_clean()
    assert run.stdout == "32 32 32 32 36 40 44 48 8 8 "
    run = run_program(PROGRAMS / "valid.asc", tmp_path, "-DCOUNT=24", arch="dav-3510")
    assert "64 bytes past the end of a GM allocation of 32 bytes" in run.faults[0]["message"]


@pytest.mark.parametrize(
    ("arch", "flags", "kinds"),
    [
        ("dav-2201", ["-DINLINING=inline", "--cce-res-usage"], []),
        ("dav-2201", ["-DINLINING=__attribute__((noinline))"], ["race"]),
        ("dav-2201", ["-DINLINING=inline", "--cce-unheard-of"], ["unchecked"]),
        ("dav-3510", ["-DINLINING=inline", "--cce-no-dcache-flush"], ["cache-coherence"]),
        ("dav-3510", ["-DINLINING=inline", "--cce-no-dcache-flush", "-DFLUSH"], []),
        ("dav-3510", ["-DINLINING=inline", "-DTOP=252", "--cce-disable-vf-stack-reserved-ubuf"], []),
        (
            "dav-3510",
            ["-DINLINING=inline", "-DTOP=252", "--cce-disable-asc-reserved-ubuf"],
            ["out-of-bounds"],
        ),
    ],
)
def test_how_a_kernel_is_built_changes_what_is_right(tmp_path, arch, flags, kinds):
    built = jumar(
        "cc", f"--npu-arch={arch}", *flags, "-I", SUPPORT, PROGRAMS / "built.asc", "-o", tmp_path / "built"
    )
    assert built.returncode == 0, built.stderr
    run = run_program(tmp_path / "built", tmp_path, arch=arch)
    assert sorted({fault["kind"] for fault in run.faults}) == kinds, run.stderr


@pytest.mark.parametrize("call", ["AscendC::GetBlokIdx()", "GetBlockIdx()"])
def test_a_misspelt_or_unqualified_name_is_the_users_fault(tmp_path, call):
    run = run_text(tmp_path, '#include "kernel_operator.h"\n' + PROGRAM.replace("= VALUE", f"= {call}"))
    assert run.status == 2 and "error: " in run.stderr and not run.findings


def test_a_kernel_that_only_the_host_pass_sees_is_named(tmp_path):
    run = run_text(tmp_path, f"#ifndef __NPU_ARCH__\n{PROGRAM}#endif\n")
    assert run.status == 69 and "host-side #if" in run.findings[0]["message"]


def test_device_code_may_use_a_name_that_needs_an_architecture(tmp_path):
    head = "#if __NPU_ARCH__ == 2201\nconstexpr int kSeven = 7;\n#endif\n#define VALUE kSeven\n"
    run = run_text(tmp_path, head + PROGRAM)
    run.assert_clean()
    assert run.stdout == "7\n"


@pytest.mark.parametrize(
    "guard", ["#ifdef __NPU_DEVICE__", "#ifdef __DAV_VEC__\nstatic_assert(g_coreType == AscendC::AIV);"]
)
def test_device_code_may_use_a_name_that_needs_a_kind_of_core(tmp_path, guard):
    head = guard + "\nconstexpr int kSeven = 7;\n#endif\n#define VALUE kSeven\n"
    run = run_text(tmp_path, head + PROGRAM)
    run.assert_clean()
    assert run.stdout == "7\n"


def test_a_vector_kernel_is_not_compiled_for_the_cube_core(tmp_path):
    run = run_text(tmp_path, "#ifdef __DAV_CUBE__\n#error cube pass\n#endif\n" + PROGRAM)
    run.assert_clean()


def test_a_kernel_whose_head_comes_from_a_macro_runs(tmp_path):
    run = run_text(
        tmp_path,
        "#define KERNEL() __global__ __cube__\n" + PROGRAM.replace("__global__ __vector__", "KERNEL()"),
    )
    run.assert_clean()
    assert run.stdout == "42\n"


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_on_a_kernels_line(tmp_path):
    write_files(tmp_path, {"k.asc": PROGRAM})
    output = shell(
        """$JUMAR cc -g -O0 --npu-arch=dav-2201 -I $SUPPORT k.asc -o k
        LD_PRELOAD= gdb -nx -batch -iex 'set debuginfod enabled off' -ex "set env LD_PRELOAD=$LD_PRELOAD" \
            -ex 'break k.asc:5' -ex run -ex next -ex 'print out[0]' ./k""",
        tmp_path,
    )
    assert "k.asc:5\n5\t  out[0] = VALUE;" in output and "$1 = 42" in output


TWINS = """#include <cstdio>
#include "device.h"
__aicore__ inline long side(long x) { return x + bcnt1(7) + clz(1) + sff1(8); }
long side(long x) { return -x; }
__global__ __vector__ void k(__gm__ long* out) { *out = side(100); }
int main() {
  const test::DeviceArray<long> out(1);
  k<<<1, nullptr, nullptr>>>(out.get());
  std::printf("%ld %ld", out.read()[0], side(100));
}
"""


def test_the_host_and_the_cores_may_each_define_one_signature(tmp_path):
    assert run_text(tmp_path, TWINS).stdout == "169 -100"
    run = run_text(tmp_path, TWINS.replace("\nlong side", "\n__aicore__ long side"))
    assert run.status == 2 and "redefinition of 'side'" in run.stderr
