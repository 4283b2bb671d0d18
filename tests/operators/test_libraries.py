"""An operator of a library is built as the library's own files say."""

import json
import subprocess
from pathlib import Path

import jumar
import numpy as np
import pytest
from jumar.installation import prefix

PROTOTYPE = """#include "register/op_def_registry.h"
struct Floor : ops::OpDef {
  explicit Floor(const char* name) : OpDef(name) {
    Output("y").DataType({ge::DT_INT32});
    AICore().AddConfig("ascend910b").AddConfig("ascend950");
  }
};
OP_ADD(Floor);
"""
TILING = """#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
namespace sizes { struct half {}; }
using namespace sizes;
half no_kernel_names_here;
int shade();
BEGIN_TILING_DATA_DEF(Ink)
TILING_DATA_FIELD_DEF(int32_t, shade);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InkOp, Ink)
BEGIN_TILING_DATA_DEF(FloorTiling)
TILING_DATA_FIELD_DEF_STRUCT(Ink, ink);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Floor, FloorTiling)
static void choose(Ink copy) { copy.set_shade(shade()); }
static ge::graphStatus tile(gert::TilingContext* context) {
  FloorTiling data;
  choose(data.ink);
  data.SaveToBuffer(context->GetRawTilingData()->GetData(), 64);
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());
  context->SetTilingKey(0b101);
  return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Floor).Tiling(tile);
"""
# It leaves the fence from V to S to the compiler.
FILL = """#include "kernel_operator.h"
#ifndef __CCE_AICORE__
#error "only for the cores"
#endif
__aicore__ inline void fill(GM_ADDR y, int32_t value) {
  AscendC::TPipe pipe;
  AscendC::TBuf<> scratch;
  pipe.InitBuffer(scratch, 32);
  AscendC::Duplicate(scratch.Get<int32_t>(), value, 8);
  *(__gm__ int32_t*)y = scratch.Get<int32_t>().GetValue(0);
}
"""
PLAIN_ENTRY = """#include "../shared/fill.h"
extern "C" __global__ __aicore__ void floor(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  fill(y, data.ink.shade);
}
"""
TEMPLATE_ENTRY = """#include "../../shared/fill.h"
#include "ascendc/host_api/tiling/template_argument.h"
namespace keys {
ASCENDC_TPL_ARGS_DECL(Floor, ASCENDC_TPL_BOOL_DECL(ON, 0, 1),
                      ASCENDC_TPL_UINT_DECL(SIZE, 2, ASCENDC_TPL_UI_LIST, 10, 20, 30));
}
template <bool ON, int SIZE>
__global__ __aicore__ void floor(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  fill(y, data.ink.shade + ON + SIZE + EXTRA);
}
"""
UNIT_TEST = """#include <gtest/gtest.h>
#include <unistd.h>
extern "C" __global__ __aicore__ void floor(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling);
TEST(Floor, StoresTheShade) {
  ASSERT_EQ(access("../../../../math/floor/op_host", F_OK), 0);
  auto* y = (uint8_t*)AscendC::GmAlloc(32);
  auto* tiling = (FloorTiling*)AscendC::GmAlloc(sizeof(FloorTiling));
  *tiling = {{SHADE}};
  ICPU_RUN_KF(floor, 1, y, nullptr, (uint8_t*)tiling);
  EXPECT_EQ(*(int32_t*)y, 5);
}
"""
FILES = {
    "CMakeLists.txt": "project(library)\n",
    "cmake/func.cmake": "function(note_operator)\nendfunction()\n",
    "math/floor/CMakeLists.txt": """note_operator()
set(UNITS ascend950 ascend910b)
add_modules_sources(OPTYPE floor ACLNNTYPE aclnn COMPUTE_UNIT ${UNITS} TILING_DIR new old DEPENDENCIES shared)
""",
    "math/floor/op_host/floor_def.cpp": PROTOTYPE,
    "math/floor/op_host/floor_fallback_tiling.cpp": "#error wraps aclnn\n",
    "math/floor/op_host/new/shade_tiling.cpp": "int shade() { return 900; }\n",
    "math/floor/op_host/old/shade_tiling.cpp": "int shade() { return 7; }\n",
    "math/floor/op_kernel/CMakeLists.txt": """if(ASCEND_COMPUTE_UNIT STREQUAL ascend950)
  add_kernel_sources(KERNEL_SRC arch35/floor.cpp AUTO_SYNC false OPTIONS -DEXTRA=4)
endif()
""",
    "math/floor/op_kernel/floor.cpp": PLAIN_ENTRY,
    "math/floor/op_kernel/arch35/floor.cpp": TEMPLATE_ENTRY,
    "math/floor/tests/ut/op_kernel/CMakeLists.txt": 'AddOpTestCase(floor "ascend910B1" "-DSHADE=5")\n',
    "math/floor/tests/ut/op_kernel/test_floor.cpp": UNIT_TEST,
    "other/shared/op_host/shared_tiling.cpp": TILING,
    "other/shared/op_kernel/fill.h": FILL,
}


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "算子 library", FILES)
    return tmp_path / "算子 library"


def call(root, arch, **more):
    return jumar.operator(root / "math/floor", arch=arch, **more)(y=np.zeros(1, np.int32))


def test_each_chip_gets_its_own_files_and_options(root):
    before = sorted(root.rglob("*"))
    old, new = call(root, "dav-2201"), call(root, "dav-3510")
    assert (old.outputs["y"][0], new.outputs["y"][0]) == (7, 900 + 1 + 30 + 4)
    assert not old.errors and old.profile["auto_sync"] == {"on": True, "origin": "the default"}
    place = f"{root}/math/floor/op_kernel/CMakeLists.txt:2"
    assert new.profile["auto_sync"] == {"on": False, "origin": place}
    [race] = new.errors
    assert race.kind == "race" and race.place.endswith("other/shared/op_kernel/fill.h:10")
    assert f"switched off by {place}" in new.text
    assert sorted(root.rglob("*")) == before


def test_a_tiling_is_found_in_a_file_of_another_name(root):
    (root / "other/shared/op_host/shared_tiling.cpp").rename(root / "math/floor/op_host/floor_cpu.cpp")
    assert call(root, "dav-2201").outputs["y"][0] == 7


def test_a_kernel_finds_catlass_and_the_common_folders_above_it(root):
    entry = '#include "catlass/a.hpp"\n#include "helpers/b.h"\n' + PLAIN_ENTRY.replace(
        "shade", "shade + A + B"
    )
    files = {
        "third_party/catlass/include/catlass/a.hpp": "constexpr int A = 100;\n",
        "math/common/helpers/b.h": "constexpr int B = 20;\n",
        "math/floor/op_kernel/floor.cpp": entry,
    }
    write(root, files)
    assert call(root, "dav-2201").outputs["y"][0] == 127


def test_the_matmul_tiling_s_half_takes_eight_bytes(root):
    source = '#include "tiling/tiling_api.h"\nint shade() { return sizeof(matmul_tiling::half); }\n'
    write(root, {"math/floor/op_host/old/shade_tiling.cpp": source})
    assert call(root, "dav-2201").outputs["y"][0] == 8


def test_the_library_s_table_switches_sync_off_and_an_option_wins(root):
    table = "scripts/kernel/binary_config/ascendc_config.json"
    entry = {"name": "Floor", "compute_units": ["ascend910b"], "auto_sync": {"ascend910b": False}}
    write(root, {table: f"[\n{json.dumps(entry)}\n]"})
    result = call(root, "dav-2201")
    assert result.errors and result.profile["auto_sync"] == {"on": False, "origin": f"{root / table}:2"}
    assert not call(root, "dav-2201", options=["--cce-auto-sync=on"]).errors


def test_opbase_is_the_user_s_copy(root, tmp_path):
    shade = '#include "op_common/shade.h"\nint shade() { return base_shade(); }\n'
    write(root, {"math/floor/op_host/old/shade_tiling.cpp": shade})
    with pytest.raises(jumar.BuildError, match=r"(?s)unsupported.*op_common/shade.h.*--opbase"):
        call(root, "dav-2201")
    copy = {
        "include/op_common/shade.h": "int base_shade();",
        "src/op_common/a.cpp": "int base_shade() { return 3; }",
    }
    write(tmp_path / "elsewhere", copy)
    assert call(root, "dav-2201", opbase=tmp_path / "elsewhere").outputs["y"][0] == 3
    (root / "third_party").mkdir()
    (tmp_path / "elsewhere").rename(root / "third_party/opbase")
    assert call(root, "dav-2201").outputs["y"][0] == 3
    (root / "third_party/opbase/include").rename(root / "third_party/opbase/pkg_inc")
    assert call(root, "dav-2201").outputs["y"][0] == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("add_kernel_source(AUTO_SYNC false)", "Unknown CMake command"),
        ("add_kernel_sources(KERNEL_SRC missing.cpp)", "no kernel file"),
        ("add_modules_sources(OPTYPE a b ACLNNTYPE aclnn)", "as many values"),
    ],
)
def test_a_fault_in_a_list_is_named_at_its_line(root, line, cause):
    write(root, {"math/floor/op_kernel/CMakeLists.txt": f"\n\n{line}\n"})
    with pytest.raises(jumar.BuildError, match=rf"(?s)op_kernel/CMakeLists.txt:3.*{cause}"):
        call(root, "dav-2201")


def test_a_unit_test_gets_the_generated_tiling_header(root):
    files = {
        name: text.replace("void floor(", "void stamp(").replace("KF(floor", "KF(stamp")
        for name, text in FILES.items()
    }
    write(root, files)
    command = [prefix() / "bin/jumar", "unittest", root / "math/floor"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "[  PASSED  ] 1 test" in done.stdout and "1 launch on dav-2201" in done.stderr, done.stderr


HABITS = """#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline void fill(GM_ADDR y, int32_t) {
  TPipe pipe;
  TBuf<> scratch;
  pipe.InitBuffer(scratch, 1024);
  const LocalTensor<half> x = scratch.Get<half>();
  const LocalTensor<uint8_t> bits = scratch.Get<uint8_t>()[512];
  for (int at = 0; at < 8; ++at) x.SetValue(at, half(at < 3 ? 60000 : 1));
  BARRIER;
  Mutex::Lock<PIPE_V>(0);
  Add(x, x, x, 8);
  PipeBarrier<PIPE_V>();
  CompareScalar(bits, x, half(65504), CMPMODE::GT, 8);
  Mutex::Unlock<PIPE_V>(0);
  PipeBarrier<PIPE_ALL>();
  *(__gm__ int32_t*)y = bits.GetValue(0);
}
"""


@pytest.mark.parametrize(("barrier", "errors"), [("DataSyncBarrier<MemDsbT::UB>()", []), ("", ["race"])])
def test_a_kernel_for_dav_3510_may_count_on_what_the_libraries_do(root, barrier, errors):
    """Those are the barrier, overflow to infinity, the tail of a comparison, and a mutex beside no queue."""
    write(root, {"other/shared/op_kernel/fill.h": HABITS.replace("BARRIER", barrier)})
    result = call(root, "dav-3510")
    assert result.outputs["y"][0] == 0b111
    assert [one.kind for one in result.errors] == errors
    assert "event-misuse" not in result.text
