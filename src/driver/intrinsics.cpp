#include "driver/intrinsics.h"

#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver {
namespace {

bool is_intrinsic(std::string_view name) {
  return starts_with_any(name,
                         {"copy_gm_to_ubuf", "copy_gm_to_cbuf", "copy_ubuf_to_", "copy_cbuf_to_",
                          "copy_matrix_cc_to_", "load_cbuf_to_c", "img2colv2_cbuf_to_", "scatter_vnchwconv_b",
                          "vconv_", "vcmp_", "vcmpv_", "vcmpvs_", "set_atomic_", "create_cbuf_matrix"}) ||
         is_any_of(name, {"vabs",  "vadd",      "vaddrelu",  "vadds",      "vand",   "vaxpy",   "vbitsort",
                          "vbrcb", "vcadd",     "vcgadd",    "vcgmax",     "vcgmin", "vcmax",   "vcmin",
                          "vcopy", "vcpadd",    "vdiv",      "vector_dup", "vexp",   "vgather", "vgatherb",
                          "vln",   "vlrelu",    "vmadd",     "vmaddrelu",  "vmax",   "vmaxs",   "vmin",
                          "vmins", "vmla",      "vmrgsort4", "vmul",       "vmuls",  "vnot",    "vor",
                          "vrec",  "vreducev2", "vrelu",     "vrsqrt",     "vsel",   "vshl",    "vshr",
                          "vsqrt", "vsub",      "vsubrelu",  "vtranspose"}) ||
         is_any_of(name, {"mad",
                          "dcci",
                          "dsb",
                          "ffts_cross_core_sync",
                          "wait_flag_dev",
                          "get_cmpmask",
                          "get_coreid",
                          "get_ctrl",
                          "get_imm",
                          "get_rsvd_cnt",
                          "get_sys_cnt",
                          "get_vms4_sr",
                          "sbitset0",
                          "sbitset1",
                          "set_cmpmask",
                          "set_ctrl",
                          "set_deqscale",
                          "set_ffts_base_addr",
                          "set_fmatrix",
                          "set_fmatrix_b",
                          "set_fpc",
                          "set_l3d_rpt",
                          "set_mov_pad_val",
                          "set_nd_para",
                          "set_padding",
                          "set_quant_pre",
                          "set_st_atomic_cfg",
                          "set_va_reg_sb",
                          "st_atomic"});
}

// After a type the name is being declared, and after `.` or `->` it is a member.
bool has_call(const base::Tokens& tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at + 1] != "(" || !is_intrinsic(tokens[at].text)) continue;
    const base::Token before = tokens[at - 1];
    if (before.is_identifier() ? rewrite::precedes_expression(before) : before != "." && before != "->")
      return true;
  }
  return false;
}

}  // namespace

bool calls_intrinsics(const base::LexedFile& file) {
  return has_call(file.code) || std::ranges::any_of(file.directives, [](const auto& directive) {
           return has_call(directive.tokens);
         });
}

}  // namespace jumar::driver
