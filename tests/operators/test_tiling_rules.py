"""The manual's rules for tiling templates, tiling structs and AscendC::Std."""

from running import run_program

KEYS = """#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_operator.h"
#include "register/tilingdata_base.h"
#include <cstdio>
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_FORMAT_DECL(F, C_FORMAT_DHWNC, C_FORMAT_ND,),
                      ASCENDC_TPL_UINT_DECL(WIDE, 2, ASCENDC_TPL_UI_RANGE, 1, 0, 4),
                      ASCENDC_TPL_UINT_DECL(SHORT, 4, ASCENDC_TPL_UI_RANGE, 2, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_FORMAT_SEL(F, C_FORMAT_DHWNC)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_VECTORCORE)));
BEGIN_TILING_DATA_DEF(Data)
TILING_DATA_FIELD_DEF(bool, flag) TILING_DATA_FIELD_DEF(double, ratio)
END_TILING_DATA_DEF
using Pair = AscendC::Std::tuple<int, float>;
static_assert(std::is_same_v<decltype(AscendC::Std::get<0>(std::declval<const Pair>())), const int&&>);
int main() {
  std::printf("%ld %ld", GET_TPL_TILING_KEY(C_FORMAT_DHWNC, 1, 1,), GET_TPL_TILING_KEY(C_FORMAT_ND, 0, 0));
  return AscendC::Std::min(0, 1L);
}
"""

REFUSED = """#include "kernel_operator.h"
#include "register/tilingdata_base.h"
struct Plain { int value; };
BEGIN_TILING_DATA_DEF(Outer) TILING_DATA_FIELD_DEF_STRUCT(Plain, plain) END_TILING_DATA_DEF
AscendC::Std::tuple<int[2]> with_an_array;
"""


def test_malformed_declarations_are_warned_of(tmp_path):
    (tmp_path / "keys.asc").write_text(KEYS)
    run = run_program("keys.asc", tmp_path)
    assert run.stdout == f"{36 | 1 << 8 | 1 << 10} -1", run.stderr
    for said in ("WIDE is declared with 5 values", "SHORT is declared with 2 ranges", "1 of 2 combinations"):
        assert any(said in fault["message"] for fault in run.faults), run.stderr
    assert "are reserved" in run.stderr and "both arguments to have one type" in run.stderr
    assert "`ratio` needs an integer type" in run.stderr and "`flag`" not in run.stderr


def test_what_the_vendor_cannot_build_does_not_build(tmp_path):
    (tmp_path / "refused.asc").write_text(REFUSED)
    run = run_program("refused.asc", tmp_path)
    assert run.status == 2
    assert "Plain must be made by BEGIN_TILING_DATA_DEF" in run.stderr and "an array cannot be" in run.stderr
