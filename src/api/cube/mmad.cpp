#include "isa/cube/mmad.h"

#include "api/control/control.h"
#include "api/copy/call.h"
#include "diag/leniencies.h"
#include "isa/cube/loads.h"
#include "machine/modes.h"

namespace jumar::abi::cube {
namespace {

using api::UnitCall;
using isa::FractalSteps;
using machine::Core;
using enum DataType;

arch::Key entry_of(const Mmad& op) {
  if (op.scaled) return "cube.MmadMx";
  if (op.sparse) return "cube.MmadWithSparse";
  return "cube.Mmad";
}

bool check(UnitCall& call, const Mmad& op) {
  if (op.scaled) call.needs("mx_scales", "`Mmad` with MX scales");
  if (op.sparse) call.needs("sparsity", "4:2 sparsity", "a dense matrix, with LoadData and Mmad");
  if (op.initial == Initial::Bias) {
    call.needs("mmad_bias", "`Mmad` with a bias", "BroadCastVecToMM, then an Mmad that accumulates");
    call.located("bias", op.bias.space, {Space::BT});
  }
  if (!call.chip().operation(entry_of(op)).gives(op.c_type, op.a_type, op.b_type))
    call.core().not_on_this_chip(
        fmt::format("`{}` of {} by {} into {}", op.api, op.a_type, op.b_type, op.c_type),
        op.a_type == Int4 ? "a Cast to int8_t first" : "");
  call.located("dst", op.c.space, {Space::L0C});
  call.located("fm", op.a.space, {Space::L0A});
  call.located("filter", op.b.space, {Space::L0B});
  constexpr int64_t kMaxExtent = 4095;
  call.range("m", op.m, 0, kMaxExtent);
  call.range("n", op.n, 0, kMaxExtent);
  call.range("k", op.k, 0, kMaxExtent);
  if (op.m == 1 && !op.gemv && !call.has("optional_gemv") && call.core().origin() == isa::Origin::User)
    call.core().warning(FindingKind::BadParameter,
                        "{} does not have disableGemv, so `{}` reads A as a plain row", call.chip().id,
                        op.api);
  if (op.align_k_to_16 && (op.sparse || !call.has("k_direction_align")) &&
      call.core().origin() == isa::Origin::User)
    call.core().report(FindingKind::BadParameter, diag::severity_of(diag::Leniency::IgnoredKAlignment),
                       "`{}` ignores kDirectionAlign on {}", op.api, call.chip().id);
  if (op.scaled) call.multiple("k", op.k, 64);
  return call.sound() && op.m > 0 && op.n > 0 && op.k > 0;
}

isa::Place scales_of(const Core& core, const isa::Place& values, Space buffer) {
  return core.resolve(
      {.address = (values.address - core.base_of(values.space)) / kValueBytesPerScale, .space = buffer});
}

}  // namespace

void mmad(const Mmad& op) {
  UnitCall call(op.api, CoreKind::Cube);
  if (!call || !check(call, op)) return;
  Core& core = call.core();
  const bool as_hifloat8 = op.a_type == Fp8E4M3 && op.b_type == Fp8E4M3 && !op.scaled &&
                           api::Control(core).reads_fp8_as_hifloat8();
  const bool aligns_k = op.align_k_to_16 && op.a_type == Float && call.has("k_direction_align");
  const int64_t depth = aligns_k ? round_up(op.k, 16) : op.k;
  const FractalSteps a_steps =
      call.has("l0a_nz") ? FractalSteps::by_columns(divide_up(op.m, isa::kFractalRows))
                         : FractalSteps::by_bands(divide_up(depth, isa::fractal_columns(bits_of(op.a_type))));
  isa::Mmad::Operands operands{.c = core.resolve(op.c),
                               .c_type = op.c_type,
                               .a = {core.resolve(op.a), as_hifloat8 ? HiFloat8 : op.a_type, a_steps},
                               .b = {core.resolve(op.b), as_hifloat8 ? HiFloat8 : op.b_type,
                                     FractalSteps::by_columns(divide_up(op.n, isa::kFractalRows))},
                               .m = op.m,
                               .n = op.n,
                               .k = op.k,
                               .initial = op.initial,
                               .gemv = op.m == 1 && !op.sparse && (op.gemv || !call.has("optional_gemv"))};
  if (op.initial == Initial::Bias) operands.bias = core.resolve(op.bias);
  if (op.scaled) {
    operands.a.scales = scales_of(core, operands.a.place, Space::L0AMx);
    operands.b.scales = scales_of(core, operands.b.place, Space::L0BMx);
  }
  if (op.sparse)
    operands.sparse_indices =
        core.registers<isa::SparseIndices>().from(operands.b.place.address - core.base_of(Space::L0B));
  if (const auto& modes = core.registers<machine::Modes>(); modes.hf32 && op.a_type == Float) {
    // HF32 keeps 10 bits of fraction on dav-3510. The 11 of dav-2201 are assumed.
    operands.hf32_dropped_bits = call.chip().number("hf32_dropped_bits");
    operands.hf32_ties = modes.hf32_ties;
  }
  isa::Mmad instruction(op.api, operands);
  instruction.unit_flag = call.unit_flag(op.unit_flag);
  core.issue(std::move(instruction));
}

void set_hf32(bool enabled) {
  Core& core = Core::current();
  if (enabled && !core.has("hf32")) core.not_on_this_chip("HF32");
  auto& modes = core.registers<machine::Modes>();
  modes.hf32 = enabled;
  modes.hf32_site = core.site();
}

void set_hf32_rounding(Ties ties) { Core::current().registers<machine::Modes>().hf32_ties = ties; }

}  // namespace jumar::abi::cube
