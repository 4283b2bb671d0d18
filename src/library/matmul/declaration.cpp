#include "library/matmul/declaration.h"

#include <bit>

namespace jumar::matmul {
namespace {

namespace mt = matmul_tiling;

// Too large for the batch size that a program might put there.
constexpr uint16_t kMark = 0x4A4D;

using Words = std::array<int32_t, 4>;

Declaration::Matrix declared(const TilingRequest::Matrix& matrix) {
  const api::Format format = matrix.format == mt::CubeFormat::NZ             ? api::Format::Fractals
                             : matrix.format == mt::CubeFormat::ND_ALIGN     ? api::Format::PaddedRows
                             : matrix.format == mt::CubeFormat::COLUMN_MAJOR ? api::Format::Columns
                                                                             : api::Format::Rows;
  const auto code = [](auto value) { return static_cast<uint16_t>(value); };
  return {matrix.declared, code(space_of(matrix.position)), code(format), code(type_of(matrix.type)),
          matrix.transposed};
}

}  // namespace

DataType type_of(mt::DataType type) {
  using enum mt::DataType;
  switch (type) {
    case DT_INT4: return DataType::Int4;
    case DT_FLOAT4_E2M1: return DataType::Fp4E2M1;
    case DT_FLOAT4_E1M2: return DataType::Fp4E1M2;
    case DT_INT8: return DataType::Int8;
    case DT_HIFLOAT8: return DataType::HiFloat8;
    case DT_FLOAT8_E4M3FN: return DataType::Fp8E4M3;
    case DT_FLOAT8_E5M2: return DataType::Fp8E5M2;
    case DT_FLOAT8_E8M0: return DataType::Fp8E8M0;
    case DT_FLOAT16: return DataType::Half;
    case DT_BF16:
    case DT_BFLOAT16: return DataType::BFloat16;
    case DT_FLOAT: return DataType::Float;
    case DT_INT32: return DataType::Int32;
    default: return DataType::Opaque;
  }
}

Space space_of(mt::TPosition position) {
  using enum mt::TPosition;
  if (position >= VECIN && position <= VECCALC) return Space::UB;
  if (position == TSCM || position == A1 || position == B1 || position == C1) return Space::L1;
  return position == GM ? Space::GM : Space::L0C;
}

std::optional<Declaration> Declaration::of(const TCubeTiling& tiling) {
  const auto found = std::bit_cast<Declaration>(
      Words{tiling.batchM, tiling.batchN, tiling.singleBatchM, tiling.singleBatchN});
  return found.mark == kMark ? std::optional(found) : std::nullopt;
}

Declaration Declaration::of(const TilingRequest& request) {
  Declaration it{declared(request.a),    declared(request.b),       declared(request.c),
                 declared(request.bias), declared(request.scale_a), declared(request.scale_b)};
  it.scaled = request.scaled;
  it.caches_ub = request.caches_ub;
  it.sparse = request.sparse;
  it.three_by_three = request.schedule == mt::ScheduleType::N_BUFFER_33;
  it.quant_known = request.declares_quant;
  it.quant_per_column = request.quant_per_column;
  it.template_known = request.config_type >= 0;
  it.bulk_loads = request.config_type == 1;
  for (size_t axis = 0; axis < request.axes.size(); ++axis) {
    if (request.axes[axis].base > 0) it.fixed_bases |= 1U << axis;
    if (request.axes[axis].share > 0) it.fixed_shares |= 1U << axis;
  }
  it.mark = kMark;
  return it;
}

void Declaration::put_in(TCubeTiling& tiling) const {
  const auto words = std::bit_cast<Words>(*this);
  tiling.batchM = words[0], tiling.batchN = words[1];
  tiling.singleBatchM = words[2], tiling.singleBatchN = words[3];
}

}  // namespace jumar::matmul
