"""A library of one operator, laid out as the published ones are."""

from pathlib import Path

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
