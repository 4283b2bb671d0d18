// Copies out of L0C, their registers, and dav-2002's copies into it.
#include "isa/cube/fixpipe.h"

#include <bit>

#include "api/copy/call.h"
#include "isa/copy/copies.h"

namespace jumar::abi::cube {
namespace {

using api::MoveCall;
using isa::kFractalRows;
using machine::Core;
using enum DataType;
using enum Space;

// A kernel does not inherit these.
struct Registers {
  std::optional<uint64_t> quant;
  std::optional<Operand> quant_table;
  std::optional<isa::Loop> matrices;
  std::optional<float> slope;
  int64_t row_stride = 1;
};

Registers& registers() { return Core::current().block_state<Registers>(); }

bool is_byte(DataType type) { return type == Int8 || type == UInt8; }

isa::QuantWord quant_word(const MoveCall& call) {
  return call.has("fixpipe_shift") ? isa::QuantWord::WithShift : isa::QuantWord::Plain;
}

void check_factor(Core& core, const char* what, float factor) {
  if (!isa::is_valid_factor(factor))
    core.error(FindingKind::BadParameter, "{} is {}; it may not be infinite, NaN or subnormal", what, factor);
}

// A warning, because the program may throw this scale's column away.
auto invalid_scale_reporter(Core& core, const char* api) {
  return [&core, api, site = core.site()](float factor) {
    core.findings().add(FindingKind::BadParameter, Severity::Warning, {"scale table", site, {}}, core.name(),
                        "`{}` has a scale of {} in its table; it may not be infinite, NaN or subnormal", api,
                        factor);
  };
}

void check_types(MoveCall& call, const Transfer& transfer, const Fixpipe& op) {
  const bool scaled = op.scaling != Scaling::None;
  const arch::Key entry = scaled ? arch::Key("cube.FixpipeQuant") : arch::Key("cube.Fixpipe");
  if (!call.chip().operation(entry).gives(op.dst_type, transfer.type))
    call.core().not_on_this_chip(fmt::format("`{}` from {} to {} {} quantisation", transfer.api,
                                             transfer.type, op.dst_type, scaled ? "with" : "without"));
  if (transfer.dst.space == L1 && op.dst_type == transfer.type)
    call.needs("fixpipe_wide_to_l1", fmt::format("`{}` of {} to L1", transfer.api, op.dst_type),
               "a narrower type");
  if (op.scaling == Scaling::PerColumn)
    call.located("the quantisation table", op.quant_table.space, {L1, FB});
  if (op.scaling == Scaling::Scalar)
    check_factor(call.core(), "the scale of this copy out of L0C",
                 std::bit_cast<float>(static_cast<uint32_t>(op.quant)));
  if (op.leaky && op.dst_type == Int32) call.core().not_on_this_chip("a leaky ReLU with an int32_t result");
  if (op.hybrid_rounding && op.dst_type != HiFloat8)
    call.core().error(FindingKind::BadParameter, "`{}` has hybrid rounding only from float to hifloat8_t",
                      transfer.api);
  if (op.channel_split && (op.layout != Layout::Nz || op.dst_type != Float))
    call.core().warning(FindingKind::BadParameter, "`{}` splits channels only for an Nz result of float",
                        transfer.api);
  if (op.scaling == Scaling::Scalar && is_byte(op.dst_type) &&
      isa::Quantiser::from_word(op.quant, quant_word(call), op.dst_type).is_signed != (op.dst_type == Int8))
    call.core().warning(FindingKind::BadParameter,
                        "`{}` writes {}, but bit 46 of its quantisation word asks for the other signedness",
                        transfer.api, op.dst_type);
}

void check_shape(MoveCall& call, const Transfer& transfer, const Fixpipe& op) {
  if (op.layout == Layout::ColumnMajor) call.needs("fixpipe_column_major", "column-major output from L0C");
  call.range("nSize", op.n, 0, 4095);
  if (op.layout == Layout::RowMajor)
    call.range(call.chip().operation("cube.FixpipeToRows"), "mSize", op.m);
  else
    call.range("mSize", op.m, 0, UINT16_MAX);
  call.range("srcStride", op.src_stride, 0, UINT16_MAX);
  call.range("ndNum", op.matrices, 0, UINT16_MAX);
  if (op.matrices > 1)
    call.range(call.chip().operation("cube.Fixpipe"), "srcNdStride", op.src_matrix_stride / kFractalRows);
  const bool several_lines =
      op.layout == Layout::RowMajor ? op.m > 1 : op.n > (op.layout == Layout::Nz ? kFractalRows : 1);
  if (several_lines) call.range("dstStride", op.dst_stride, 1, INT64_MAX);
  if (op.layout == Layout::ColumnMajor && op.m > 1)
    call.range(op.unit_flag != 0 ? "srcNzC0Stride, with a unitFlag," : "srcNzC0Stride", op.src_row_stride, 1,
               op.unit_flag != 0 ? 1 : UINT16_MAX);
  if (transfer.dst.space != GM && op.layout != Layout::Nz)
    call.multiple("the bytes in each line of its result",
                  (op.layout == Layout::RowMajor ? op.n : op.m) * bits_of(op.dst_type) / 8, isa::kBlockBytes,
                  Severity::Warning);
  if (op.split != Split::None) {
    call.range("dualDstCtl", index_of(op.split), 0, 2);
    if (op.layout == Layout::ColumnMajor || op.scaling != Scaling::None || op.relu ||
        op.dst_type != transfer.type)
      call.core().error(
          FindingKind::BadParameter,
          "`{}` cannot convert, scale, rectify or transpose a result that it splits between two UBs",
          transfer.api);
    call.located("dst", transfer.dst.space, {UB});
    if (op.split == Split::Rows)
      call.multiple("mSize", op.m, 2);
    else
      call.multiple("nSize", op.n, op.layout == Layout::Nz ? 2 * kFractalRows : 2);
  }
}

void issue_fixpipe(MoveCall& call, const Transfer& transfer, Fixpipe op) {
  if (transfer.dst.space == L1 && call.has("fixpipe_l1_only_nz")) op.layout = Layout::Nz;
  if (op.layout == Layout::Nz) op.matrices = 1;
  if (op.layout != Layout::ColumnMajor) op.src_row_stride = 1;
  if (op.matrices == 0)
    call.core().warning(FindingKind::BadParameter, "`{}` copies nothing, because ndNum is 0", transfer.api);
  if (op.m == 0 || op.n == 0 || op.matrices == 0) return;
  check_types(call, transfer, op);
  check_shape(call, transfer, op);
  op.channel_split = op.channel_split && op.layout == Layout::Nz && op.dst_type == Float;
  if (op.layout == Layout::Nz) {
    const int64_t unit = op.channel_split ? kFractalRows / 2 : kFractalRows;
    call.multiple("nSize", op.n, unit, Severity::Warning);
    op.padding += round_up(op.n, unit) - op.n;
    op.n = round_up(op.n, unit);
  }
  isa::Fixpipe::Extras extras{quant_word(call), call.narrowing(), call.unit_flag(op.unit_flag)};
  if (op.dst_type == Float) extras.rounding = {};
  if (op.dst_type == HiFloat8)
    extras.rounding.rounding = op.hybrid_rounding ? Rounding::Hybrid : Rounding::NearestAway;
  if (op.leaky) extras.slope = registers().slope.value_or(0);
  if (!call.sound()) return;
  if (op.scaling == Scaling::PerColumn) {
    extras.quant_table = call.core().resolve(op.quant_table);
    extras.on_invalid_scale = invalid_scale_reporter(call.core(), transfer.api);
  }
  isa::Endpoints ends = call.endpoints(op.dst_type);
  if (op.split != Split::None) {
    ends.dst = call.in_vector_core(transfer.dst, 0);
    extras.second_dst = call.in_vector_core(transfer.dst, 1);
  }
  isa::Fixpipe instruction(ends, op, extras);
  if (!ends.store.atomic() && instruction.writes_twice()) call.report_overlap("dstStride or dstNdStride");
  call.issue(std::move(instruction));
}

bool has_fixpipe(MoveCall& call) {
  if (!call.between({L0C}, {GM, L1, UB})) return false;
  call.needs("fixpipe", "`Fixpipe`", "DataCopy with DataCopyEnhancedParams");
  return true;
}

template <class T>
T required(MoveCall& call, const Transfer& transfer, const std::optional<T>& held, const char* setter) {
  if (!held)
    call.core().error(FindingKind::BadParameter,
                      "this `{}` reads a register that the kernel has not set with `{}`", transfer.api,
                      setter);
  return held.value_or(T{});
}

// From its register. Returns false if the copy needs a table and there is none.
bool take_quant_table(MoveCall& call, const Transfer& transfer, Fixpipe& op) {
  if (op.scaling != Scaling::PerColumn) return true;
  op.quant_table = required(call, transfer, registers().quant_table, "SetFixPipeConfig");
  return registers().quant_table.has_value();
}

bool dequantises(DataType from, const AccumulatorCopy& op) {
  const DataType to = op.dst_type;
  switch (op.dequant) {
    case Dequant::None:
      return bits_of(from) >= 16 &&
             (to == from || (from == Float && to == Half) || (from == Half && to == Float));
    case Dequant::ByHalf: return to == Half && (from == Int32 || from == Half);
    default: return from == Int32 && (is_byte(to) || to == Half || to == Int16);
  }
}

}  // namespace

void fixpipe(const Transfer& transfer, const Fixpipe& given) {
  MoveCall call(transfer);
  if (!has_fixpipe(call)) return;
  Fixpipe op = given;
  const bool has_table = op.quant_table.space != GM || op.quant_table.address != 0;
  if (has_table || take_quant_table(call, transfer, op)) issue_fixpipe(call, transfer, op);
}

void fixpipe_from_registers(const Transfer& transfer, const Fixpipe& given) {
  MoveCall call(transfer);
  if (!has_fixpipe(call)) return;
  const Registers& held = registers();
  Fixpipe op = given;
  if (op.scaling == Scaling::Scalar)
    op.quant = required(call, transfer, held.quant, "SetFixpipePreQuantFlag");
  if (!take_quant_table(call, transfer, op)) return;
  if (op.layout != Layout::Nz && (transfer.dst.space != L1 || !call.has("fixpipe_l1_only_nz"))) {
    const isa::Loop matrices = required(call, transfer, held.matrices, "SetFixpipeNz2ndFlag");
    op.matrices = matrices.count;
    op.src_matrix_stride = matrices.src_step;
    op.dst_matrix_stride = matrices.dst_step;
  }
  if (op.leaky) required(call, transfer, held.slope, "asc_set_l0c2gm_lrelu_alpha");
  op.src_row_stride = held.row_stride;
  issue_fixpipe(call, transfer, op);
}

void set_fixpipe_quant(uint64_t quant) { registers().quant = quant; }

void set_fixpipe_quant_table(const Operand& table) {
  const api::UnitCall call("SetFixPipeConfig", CoreKind::Cube);
  if (!call) return;
  call.needs("fixpipe", "`SetFixPipeConfig`", "deqTensorAddr in DataCopyEnhancedParams");
  registers().quant_table = table;
  // Programs put nothing else between the table's load and its use, so this must order them.
  call.core().order(Pipe::FIX, Pipe::FIX);
}

void set_fixpipe_matrices(int64_t matrices, int64_t src_stride, int64_t dst_stride) {
  registers().matrices = isa::Loop{matrices, src_stride, dst_stride};
}

void set_fixpipe_row_stride(int64_t stride) { registers().row_stride = stride; }

void set_fixpipe_slope(float slope) {
  check_factor(Core::current(), "the slope of a leaky ReLU", slope);
  registers().slope = slope;
}

void clear_unit_flags() {
  if (const api::UnitCall call("SetFixPipeConfig", CoreKind::Cube); call)
    call.core().issue(isa::ClearUnitFlags());
}

void copy_accumulator(const Transfer& transfer, const AccumulatorCopy& op) {
  MoveCall call(transfer);
  if (!(transfer.src.space == UB ? call.between({UB}, {L0C}) : call.between({L0C}, {UB}))) return;
  call.needs("enhanced_data_copy", "`DataCopy` with DataCopyEnhancedParams from L0C", "Fixpipe");
  if (!dequantises(transfer.type, op))
    call.core().not_on_this_chip(
        fmt::format("`{}` from {} to {} with this deqScale", transfer.api, transfer.type, op.dst_type));
  call.range("blockCount", op.bursts.count, 0, 4095);
  call.range("sidStoreMode", op.store_mode, 0, 2);
  if (op.dequant == Dequant::ByWord && !op.per_column) {
    const auto word = isa::Quantiser::from_word(op.factor, isa::QuantWord::OfVectorPipe, op.dst_type);
    if (word.relu && !op.relu)
      call.core().warning(FindingKind::BadParameter,
                          "bit 47 of deqValue asks for a ReLU, but isRelu does not");
    if ((word.relu || op.relu) && is_byte(op.dst_type))
      call.range("the offset in deqValue, with a ReLU,", word.offset, op.dst_type == Int8 ? INT8_MIN : 0,
                 op.dst_type == Int8 ? INT8_MIN : 0);
  }
  const isa::Place table = op.per_column ? call.core().resolve(op.table) : isa::Place{};
  const Conversion rounding = op.dst_type == Float ? Conversion{} : call.narrowing();
  call.issue(isa::AccumulatorCopy(call.endpoints(), op, table, rounding));
}

void broadcast_rows(const Transfer& transfer, const Bursts& bursts) {
  MoveCall call(transfer);
  if (!call.between({UB}, {L0C})) return;
  call.takes("cube.BroadCastVecToMM");
  call.range("blockCount", bursts.count, 1, 255);
  call.range("blockLen", bursts.length, 1, 255);
  const int64_t row = kFractalRows * transfer.element_bytes, fractal = kFractalRows * row;
  const isa::Loops loops{{kFractalRows, 0, row},
                         {bursts.length, row, fractal},
                         {bursts.count, bursts.length * row + bursts.src_gap * isa::kBlockBytes,
                          (bursts.length + bursts.dst_gap) * fractal}};
  isa::BurstCopy copy(call.endpoints(), {row, loops});
  if (!copy.footprint.empty()) copy.footprint.back().alignment = fractal;
  call.issue(std::move(copy));
}

}  // namespace jumar::abi::cube
