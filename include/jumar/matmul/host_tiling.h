// The host's tiling classes. They collect a request, and libjumar solves it.
#pragma once

#include <algorithm>
#include <array>

#include "jumar/abi/host.h"
#include "jumar/core/fractal.h"
#include "jumar/host/platform.h"
#include "jumar/matmul/cube_tiling.h"
#include "jumar/numbers/multiples.h"
#include "jumar/operator/graph.h"
#include "jumar/operator/tiling_data.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TCubeTiling)
#define JUMAR_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name);
JUMAR_CUBE_TILING_FIELDS(JUMAR_FIELD)
#undef JUMAR_FIELD
END_TILING_DATA_DEF;

}  // namespace optiling

namespace matmul_tiling {

// The vendor gives plain C++ this stand-in, and tilings size their workspaces by it.
#ifndef __CCE__
using half = double;
#endif

// Programs cast the graph engine's types to these, whose values they share up to DT_INT4.
enum class DataType : int32_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_BF16 = 27,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
  DT_BFLOAT16 = 33,
  DT_HIFLOAT8 = 34,
  DT_FLOAT8_E4M3FN = 35,
  DT_FLOAT8_E5M2 = 36,
  DT_FLOAT4_E2M1 = 37,
  DT_FLOAT8_E8M0 = 38,
  DT_FLOAT4_E1M2 = 39,
};

enum class TPosition : int32_t { JUMAR_POSITIONS, MAX };
enum class CubeFormat : int32_t { JUMAR_CUBE_FORMATS };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t type = 1, bool cacheUbInL1 = false,
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool vectorNdToNz = false)
      : mmConfigType(type),
        enableL1CacheUB(cacheUbInL1),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(vectorNdToNz) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace jumar::matmul {

struct TilingRequest {
  struct Matrix {
    matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
    matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
    matmul_tiling::DataType type = matmul_tiling::DataType::DT_FLOAT;
    bool transposed = false;
    bool declared = false;
  };
  enum Role : uint8_t { A, B, C, Bias, ScaleA, ScaleB };
  // What is asked of m, n or k. A value that is not positive leaves the choice to the solver.
  struct Axis {
    int32_t size = -1, base = -1, least_base = -1, most_base = -1;
    int32_t share = -1, least_share = -1, most_share = -1, share_unit = -1;  // of one core
  };

  matmul_tiling::PlatformInfo room;
  uint64_t bias_table_bytes = 0;
  NpuArch arch{};
  int32_t chip_cores = 0;
  std::array<int32_t, 4> space{-1, -1, -1, -1};  // of L1, L0C, UB and the bias table, if not all of it
  Matrix a, b, c, bias, scale_a, scale_b;
  std::array<Axis, 3> axes;
  AscendC::tiling::TCubeTiling given;  // the fields that pass through: whole shape, bias and batch layouts
  int32_t cores = 1;
  matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
  matmul_tiling::ScheduleType schedule = matmul_tiling::ScheduleType::INNER_PRODUCT;
  int32_t config_type = -1;  // 0 for Norm and 1 for MDL, if the user said which
  bool caches_ub = false, declares_quant = false;
  bool split_k = false, scaled = false, sparse = false, quant_per_column = false;
};

// An empty request for the buffers of this chip.
__attribute__((visibility("default"))) TilingRequest
request_for(const platform_ascendc::PlatformAscendC& chip);
// The same for the chip that the program runs on, where the manual lets a tiling assume that.
__attribute__((visibility("default"))) TilingRequest default_request();

// Returns -1 for a matrix that no chip could take in this role, and else 0.
__attribute__((visibility("default"))) int32_t declare(TilingRequest& request, TilingRequest::Role role,
                                                       const TilingRequest::Matrix& matrix);

// Returns false, and says why on stderr, if no tiling meets the request.
__attribute__((visibility("default"))) bool solve(const TilingRequest& request,
                                                  AscendC::tiling::TCubeTiling& tiling);

}  // namespace jumar::matmul

namespace matmul_tiling {

// Setters return 0, or -1 for an argument that can never be right.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase() : request_(jumar::matmul::default_request()) {}
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& chip)
      : request_(jumar::matmul::request_for(chip)) {}
  explicit MatmulApiTilingBase(const PlatformInfo& room)
      : MatmulApiTilingBase(platform_ascendc::PlatformAscendC(nullptr)) {
    request_.room = room;
  }
  virtual ~MatmulApiTilingBase() {
    if (late_setter_)
      jumar::abi::report_on_host(jumar::Severity::Warning,
                                 "`%s` was called after this object's last `GetTiling`, so it had no effect",
                                 late_setter_);
  }

  int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    return declare(request_, Role::A, {position, format, type, transposed});
  }
  int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    return declare(request_, Role::B, {position, format, type, transposed});
  }
  int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
    return declare(request_, Role::C, {position, format, type});
  }
  int32_t SetBiasType(TPosition position, CubeFormat format, DataType type) {
    return declare(request_, Role::Bias, {position, format, type});
  }
  int32_t SetScaleAType(TPosition position, CubeFormat format, bool transposed = false) {
    return declare(request_, Role::ScaleA, {position, format, DataType::DT_FLOAT8_E8M0, transposed});
  }
  int32_t SetScaleBType(TPosition position, CubeFormat format, bool transposed = true) {
    return declare(request_, Role::ScaleB, {position, format, DataType::DT_FLOAT8_E8M0, transposed});
  }
  int32_t SetDequantType(DequantType type) {
    return request_.declares_quant = true, request_.quant_per_column = type == DequantType::TENSOR, 0;
  }
  int32_t SetMadType(MatrixMadType type) {
    if (type == MatrixMadType::HF32)
      jumar::abi::report_on_host(jumar::Severity::Warning,
                                 "`SetMadType` does not have HF32 yet; call `SetHF32` in the kernel");
    return request_.scaled = type == MatrixMadType::MXMODE, 0;
  }
  int32_t SetSparse(bool sparse = false) { return note_setter(__func__), request_.sparse = sparse, 0; }
  int32_t EnableBias(bool enabled = false) { return request_.given.isBias = enabled, 0; }
  int32_t SetBias(bool enabled = false) { return EnableBias(enabled); }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return set_axes(&Axis::size, m, n, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    auto& to = request_.given;
    to.M = m, to.N = n, to.Ka = ka, to.Kb = kb;
    return m > 0 && n > 0 && ka > 0 && kb > 0 ? 0 : -1;
  }

  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    // The vendor's own samples fix it, so this is only advice.
    if (k > 0)
      jumar::abi::report_on_host(
          jumar::Severity::Advice,
          "the manual lets `SetFixSplit` take only -1 for baseK, so the vendor's tiling may choose another");
    return set_axes(&Axis::base, m, n, k);
  }
  int32_t SetSplitRange(int32_t mostM = -1, int32_t mostN = -1, int32_t mostK = -1, int32_t leastM = -1,
                        int32_t leastN = -1, int32_t leastK = -1) {
    // The vendor's `weight_quant_batch_matmul_v2` calls it, so this is only advice.
    jumar::abi::report_on_host(
        jumar::Severity::Advice,
        "the vendor's tiling does not have `SetSplitRange` yet, so it may choose other base blocks");
    return set_axes(&Axis::most_base, mostM, mostN, mostK) |
           set_axes(&Axis::least_base, leastM, leastN, leastK);
  }
  int32_t SetTraverse(MatrixTraverse order) { return request_.traverse = order, 0; }

  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t biasTable = -1) {
    request_.space = {l1, l0c, ub, biasTable};
    return l1 < -1 || l0c < -1 || ub < -1 || biasTable < -1 ? -1 : 0;
  }
  // Reserved in the API: the solver doubles every buffer that has room.
  int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) {
    jumar::abi::report_on_host(jumar::Severity::Advice,
                               "`SetDoubleBuffer` is reserved, and changes no tiling");
    return 0;
  }

  void SetMatmulConfigParams(const MatmulConfigParams& parameters) {
    if (parameters.mmConfigType != 0 && parameters.mmConfigType != 1)
      jumar::abi::report_on_host(jumar::Severity::Warning,
                                 "`SetMatmulConfigParams` needs an `mmConfigType` of 0 or 1");
    note_setter(__func__);
    request_.config_type = parameters.mmConfigType;
    request_.caches_ub = parameters.enableL1CacheUB;
    request_.schedule = parameters.scheduleType;
    if (parameters.traverse != MatrixTraverse::NOSET) request_.traverse = parameters.traverse;
  }
  void SetMatmulConfigParams(int32_t type = 1, bool cacheUbInL1 = false,
                             ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse order = MatrixTraverse::NOSET, bool vectorNdToNz = false) {
    SetMatmulConfigParams(MatmulConfigParams(type, cacheUbInL1, schedule, order, vectorNdToNz));
  }

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    auto& to = request_.given;
    return to.ALayoutInfoB = b, to.ALayoutInfoS = s, to.ALayoutInfoN = n, to.ALayoutInfoG = g,
           to.ALayoutInfoD = d, std::min({b, s, n, g, d}) > 0 ? 0 : -1;
  }
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    auto& to = request_.given;
    return to.BLayoutInfoB = b, to.BLayoutInfoS = s, to.BLayoutInfoN = n, to.BLayoutInfoG = g,
           to.BLayoutInfoD = d, std::min({b, s, n, g, d}) > 0 ? 0 : -1;
  }
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    auto& to = request_.given;
    return to.CLayoutInfoB = b, to.CLayoutInfoS1 = s, to.CLayoutInfoN = n, to.CLayoutInfoG = g,
           to.CLayoutInfoS2 = d, std::min({b, s, n, g, d}) > 0 ? 0 : -1;
  }
  int32_t SetBatchNum(int32_t batch) { return request_.given.BatchNum = batch, batch > 0 ? 0 : -1; }
  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    const int32_t batch = batchA > batchB ? batchA : batchB;
    return SetALayout(batchA, m, 1, 1, k) | SetBLayout(batchB, n, 1, 1, k) | SetCLayout(batch, m, 1, 1, n) |
           SetBatchNum(batch);
  }

  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    if (!solve()) return -1;
    tiling = result_;
    return 0;
  }
  int64_t GetTiling(optiling::TCubeTiling& tiling) {
    if (!solve()) return -1;
#define JUMAR_FIELD(name) tiling.set_##name(result_.name);
    JUMAR_CUBE_TILING_FIELDS(JUMAR_FIELD)
#undef JUMAR_FIELD
    return 0;
  }

  // These describe the last tiling.
  int32_t GetBaseM() const { return result(__func__).baseM; }
  int32_t GetBaseN() const { return result(__func__).baseN; }
  int32_t GetBaseK() const { return result(__func__).baseK; }
  // Jumar's schedule has one L1 layout, so there is no other to opt into.
  bool EnableL1BankConflictOptimise() const { return result(__func__), false; }

 protected:
  using Axis = jumar::matmul::TilingRequest::Axis;
  using Role = jumar::matmul::TilingRequest::Role;

  bool solve() {
    late_setter_ = nullptr;
    return jumar::matmul::solve(request_, result_);
  }
  // An object may go on to make another tiling, so only its end shows that a call came too late.
  void note_setter(const char* api) {
    if (result_.usedCoreNum > 0) late_setter_ = api;
  }
  const AscendC::tiling::TCubeTiling& result(const char* api) const {
    if (result_.usedCoreNum <= 0)
      jumar::abi::report_on_host(jumar::Severity::Warning, "`%s` needs a successful `GetTiling` before it",
                                 api);
    return result_;
  }
  int32_t set_axes(int32_t Axis::* field, int32_t m, int32_t n, int32_t k) {
    request_.axes[0].*field = m, request_.axes[1].*field = n, request_.axes[2].*field = k;
    return m < -1 || n < -1 || k < -1 ? -1 : 0;
  }

  jumar::matmul::TilingRequest request_;
  AscendC::tiling::TCubeTiling result_;
  const char* late_setter_ = nullptr;
};

// For one core.
class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

// For one core, which runs the whole batch.
class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    return set_axes(&Axis::share, m, n, k);
  }
  int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN, int32_t& batchM,
                     int32_t& batchN) const {
    cores = alongM = alongN = batchM = batchN = 1;
    return result(__func__).usedCoreNum > 0 ? 0 : -1;
  }
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t cores) { return request_.cores = cores, cores > 0 ? 0 : -1; }
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    return set_axes(&Axis::share, m, n, k);
  }
  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return set_axes(&Axis::share_unit, m, n, k); }
  int32_t SetSingleRange(int32_t mostM = -1, int32_t mostN = -1, int32_t mostK = -1, int32_t leastM = -1,
                         int32_t leastN = -1, int32_t leastK = -1) {
    return set_axes(&Axis::most_share, mostM, mostN, mostK) |
           set_axes(&Axis::least_share, leastM, leastN, leastK);
  }
  void EnableMultiCoreSplitK(bool enabled) { request_.split_k = enabled; }
  void SetSplitK(bool enabled) { EnableMultiCoreSplitK(enabled); }

  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = result_.singleCoreM, n = result_.singleCoreN, k = result_.singleCoreK;
    return result(__func__).usedCoreNum > 0 ? 0 : -1;
  }
  int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN) const {
    if (result(__func__).usedCoreNum <= 0) return -1;
    const auto pieces = [](int32_t size, int32_t whole, int32_t share) {
      return jumar::divide_up(size > 0 ? size : whole, share);
    };
    cores = result_.usedCoreNum;
    alongM = pieces(request_.axes[0].size, result_.M, result_.singleCoreM);
    alongN = pieces(request_.axes[1].size, result_.N, result_.singleCoreN);
    return 0;
  }
};

}  // namespace matmul_tiling

// What a tiling takes of each buffer. All three kinds of tiling say so in the same fields.
inline int32_t MatmulGetTmpBufSizeV2(const AscendC::tiling::TCubeTiling& tiling,
                                     matmul_tiling::SysTilingTempBufSize& bufSize) {
  bufSize = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};
  return tiling.baseM > 0 ? 0 : -1;
}
inline int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling,
                                   matmul_tiling::SysTilingTempBufSize& bufSize) {
  AscendC::tiling::TCubeTiling plain;
  tiling.SaveToBuffer(&plain, sizeof plain);
  return MatmulGetTmpBufSizeV2(plain, bufSize);
}
inline constexpr auto &MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize,
                      &BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto &MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2,
                      &BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
