#include "library/matmul/request.h"

#include <algorithm>

#include "arch/operations.h"
#include "library/matmul/declaration.h"

namespace jumar::matmul {
namespace {

namespace mt = matmul_tiling;
using arch::set_of;

// What the page of each setter lists. Each is a set.
struct RoleRule {
  const char* setter;
  TilingRequest::Matrix TilingRequest::* matrix;
  uint32_t positions, formats, types;
};

constexpr uint32_t kSources = set_of(mt::TPosition::GM, mt::TPosition::VECOUT, mt::TPosition::TSCM);
constexpr uint32_t kResults =
    set_of(mt::TPosition::GM, mt::TPosition::VECIN, mt::TPosition::CO1, mt::TPosition::TSCM);
constexpr uint32_t kRows = set_of(mt::CubeFormat::ND), kTiles = kRows | set_of(mt::CubeFormat::NZ),
                   kMatrices = kTiles | set_of(mt::CubeFormat::COLUMN_MAJOR);
constexpr uint32_t kFloats = set_of(DataType::Half, DataType::BFloat16, DataType::Float),
                   kSums = kFloats | set_of(DataType::Int32),
                   kBytes = set_of(DataType::Int8, DataType::Fp8E4M3, DataType::HiFloat8);
constexpr uint32_t kFactors =
    kFloats | kBytes | set_of(DataType::Fp8E5M2, DataType::Int4, DataType::Fp4E2M1, DataType::Fp4E1M2);

constexpr RoleRule kRoles[] = {
    {"SetAType", &TilingRequest::a, kSources,
     kMatrices | set_of(mt::CubeFormat::VECTOR, mt::CubeFormat::SCALAR), kFactors},
    {"SetBType", &TilingRequest::b, kSources, kMatrices | set_of(mt::CubeFormat::SCALAR), kFactors},
    {"SetCType", &TilingRequest::c, kResults, kMatrices | set_of(mt::CubeFormat::ND_ALIGN), kSums | kBytes},
    {"SetBiasType", &TilingRequest::bias, kSources, kRows, kSums},
    {"SetScaleAType", &TilingRequest::scale_a, kSources, kTiles | set_of(mt::CubeFormat::VECTOR),
     set_of(DataType::Fp8E8M0)},
    {"SetScaleBType", &TilingRequest::scale_b, kSources, kTiles, set_of(DataType::Fp8E8M0)},
};

template <class Enum>
bool is_in(uint32_t set, Enum value) {
  return static_cast<uint32_t>(value) < 32 && (set & set_of(value)) != 0;
}

// The message is its own format, so that two rules that are broken at one line are two findings.
void expect(bool holds, const char* message) {
  if (!holds) abi::report_on_host(Severity::Warning, message, "");
}

const arch::Architecture& chip_of(const TilingRequest& request) {
  return arch::architecture(static_cast<Arch>(request.arch));
}

void check_types(const TilingRequest& request) {
  if (!request.a.declared || !request.b.declared) return;
  const arch::Architecture& chip = chip_of(request);
  const DataType a = type_of(request.a.type), b = type_of(request.b.type);
  const auto takes = [&](arch::Key product) {
    return std::ranges::any_of(chip.operation(product).signatures, [&](const arch::Signature& each) {
      return is_in(each.first, a) && is_in(each.second, b);
    });
  };
  if (request.scaled)
    expect(takes("library.MatmulMx"), "`GetTiling` is asked for an MX product that this chip does not have");
  else
    expect(takes("library.Matmul"),
           "`GetTiling` is asked for types of A and B that this chip's plain Matmul does not have");
  expect(request.given.isBias == 0 || type_of(request.bias.type) != DataType::Int32 ||
             is_in(set_of(DataType::Int8, DataType::Int4), a),
         "`SetBiasType` takes DT_INT32 only for a product of integers");
  expect(!request.a.transposed || is_in(chip.operation("library.MatmulTransposedA").types, a),
         "`GetTiling` is asked for a transposed A of a type that this chip cannot transpose");
}

void check_scaled_shape(const TilingRequest& request) {
  if (!request.scaled) return;
  const auto& [m, n, k] = request.axes;
  const TCubeTiling& whole = request.given;
  const auto length = [](const TilingRequest::Axis& axis, int32_t all) {
    return axis.share > 0 ? axis.share : axis.size > 0 ? axis.size : all;
  };
  const int32_t depth = length(k, whole.Ka);
  const bool in_gm = request.a.position == mt::TPosition::GM && request.b.position == mt::TPosition::GM;
  expect(in_gm || divide_up(depth, 32) % 2 == 0,
         "`GetTiling` needs an even number of MX scales along k, unless A and B are in GM");
  const int32_t a_inner = request.a.transposed ? length(m, whole.M) : depth,
                b_inner = request.b.transposed ? depth : length(n, whole.N);
  expect(bits_of(type_of(request.a.type)) != 4 || (a_inner % 2 == 0 && b_inner % 2 == 0),
         "`GetTiling` needs an even inner axis for elements of 4 bits");
}

}  // namespace

TilingRequest request_for(const platform_ascendc::PlatformAscendC& chip) {
  using enum platform_ascendc::CoreMemType;
  TilingRequest request;
  mt::PlatformInfo& room = request.room;
  room.socVersion = chip.GetSocVersion();
  chip.GetCoreMemSize(L1, room.l1Size);
  chip.GetCoreMemSize(L0_A, room.l0ASize);
  chip.GetCoreMemSize(L0_B, room.l0BSize);
  chip.GetCoreMemSize(L0_C, room.l0CSize);
  chip.GetCoreMemSize(UB, room.ubSize);
  chip.GetCoreMemSize(BT, request.bias_table_bytes);
  request.arch = chip.GetCurNpuArch();
  request.chip_cores = static_cast<int32_t>(chip.GetCoreNumAiv());
  return request;
}

TilingRequest default_request() {
  const TilingRequest request = request_for(platform_ascendc::PlatformAscendC(nullptr));
  expect(chip_of(request).operation("library.Matmul").has_form("default_platform"),
         "a Matmul tiling needs to be given a platform on this chip");
  return request;
}

int32_t declare(TilingRequest& request, TilingRequest::Role role, const TilingRequest::Matrix& matrix) {
  const RoleRule& rule = kRoles[role];
  (request.*rule.matrix = matrix).declared = true;
  const char* unlisted = !is_in(rule.types, type_of(matrix.type))  ? "type"
                         : !is_in(rule.formats, matrix.format)     ? "format"
                         : !is_in(rule.positions, matrix.position) ? "position"
                                                                   : nullptr;
  if (!unlisted) return 0;
  abi::report_on_host(Severity::Warning, "`%s` is given a %s that the manual does not list for it",
                      rule.setter, unlisted);
  return is_in(rule.types, type_of(matrix.type)) ? 0 : -1;
}

TilingRequest checked(TilingRequest request) {
  check_types(request);
  check_scaled_shape(request);
  expect(request.cores <= request.chip_cores, "`SetDim` is given more cores than the chip has");
  expect(!request.split_k || (!request.given.isBias && request.c.position == mt::TPosition::GM),
         "`EnableMultiCoreSplitK` needs C in GM, and no bias");
  const arch::Operation& product = chip_of(request).operation("library.Matmul");
  expect(!request.caches_ub || product.has_form("ub_cache"), "this chip does not have `enableL1CacheUB`");
  expect(!request.sparse || product.has_form("sparse"), "this chip does not have a sparse Matmul");
  const std::array buffers{&request.room.l1Size, &request.room.l0CSize, &request.room.ubSize,
                           &request.bias_table_bytes};
  for (size_t index = 0; index < buffers.size(); ++index) {
    if (request.space[index] < 0) continue;
    // The UB that a platform reports may be less than the chip's, by what the program has reserved.
    const int64_t there =
        buffers[index] == &request.room.ubSize ? chip_of(request).capacity(Space::UB) : *buffers[index];
    expect(request.space[index] <= there, "`SetBufferSpace` is given more of a buffer than the chip has");
    *buffers[index] = request.space[index];
  }
  return request;
}

}  // namespace jumar::matmul
