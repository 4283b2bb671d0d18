// The host's tiling solver. It tries every way of cutting the product over the cores, gives each share its
// best base block, and keeps the cut whose slowest core a simple cost model likes best.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <vector>

#include "jumar/matmul/buffering.h"
#include "jumar/matmul/host_tiling.h"
#include "library/matmul/declaration.h"
#include "library/matmul/request.h"

namespace jumar::matmul {
namespace {

namespace mt = matmul_tiling;
using Axis = TilingRequest::Axis;

constexpr int64_t kLargestBase = 256;       // unless the user fixes a larger one
constexpr int64_t kShortestRowBytes = 128;  // a core's share of B or C has rows of at least this
constexpr double kBytesPerCycle = 64;       // from GM into L1
constexpr double kBitProductsPerCycle = 4096.0 * 16;
// Kernels often assume equal shares and whole tiles, and a ragged cut seldom gains this much.
constexpr double kRaggedPenalty = 1.25;

struct Refusal : std::runtime_error {
  template <class... Args>
  explicit Refusal(fmt::format_string<Args...> reason, Args&&... args)
      : std::runtime_error(fmt::format(reason, std::forward<Args>(args)...)) {}
};

int64_t bits_of(mt::DataType type) {
  if (type_of(type) == DataType::Opaque)
    throw Refusal("the cube has no use for data type {}", static_cast<int>(type));
  return jumar::bits_of(type_of(type));
}

bool in_ub(mt::TPosition position) { return space_of(position) == Space::UB; }

bool in_l1(const TilingRequest::Matrix& values, const TilingRequest::Matrix& scales) {
  return values.position == mt::TPosition::TSCM || scales.position == mt::TPosition::TSCM;
}

void check_bias(const TilingRequest& request) {
  const bool of_integers = request.a.type == mt::DataType::DT_INT8 || request.a.type == mt::DataType::DT_INT4;
  if (request.given.isBias && request.bias.type == mt::DataType::DT_INT32 && !of_integers)
    throw Refusal("a bias of int32_t needs inputs of integers");
}

struct Choice {
  int64_t m = 0, n = 0, k = 0;
  double cost = std::numeric_limits<double>::infinity();
};

class Solver {
 public:
  explicit Solver(const TilingRequest& request);

  TCubeTiling solve() const;

 private:
  std::vector<int64_t> shares(const Axis& axis, int64_t unit, int64_t least, bool may_cut) const;
  std::vector<int64_t> bases(const Axis& axis, int64_t share, int64_t unit) const;
  std::optional<std::string> misfit(int64_t m, int64_t n, int64_t k) const;
  int64_t base_k(int64_t m, int64_t n, int64_t share_k) const;
  Choice best_base(int64_t m, int64_t n, int64_t k) const;
  Room room(int64_t base_n) const;

  const TilingRequest& request_;
  Axis m_, n_, k_;
  int64_t a_bits_, b_bits_, c_bits_;
  int64_t m_unit_, n_unit_, k_unit_;
};

Solver::Solver(const TilingRequest& request)
    : request_(request),
      m_(request.axes[0]),
      n_(request.axes[1]),
      k_(request.axes[2]),
      a_bits_(bits_of(request.a.type)),
      b_bits_(bits_of(request.b.type)),
      c_bits_(bits_of(request.c.type)) {
  if (m_.size <= 0) m_.size = request.given.M;
  if (n_.size <= 0) n_.size = request.given.N;
  if (k_.size <= 0) k_.size = request.given.Ka;
  if (std::min({m_.size, n_.size, k_.size}) <= 0)
    throw Refusal("the shape is {} x {} x {}; give one with SetShape or SetOrgShape", m_.size, n_.size,
                  k_.size);
  if (request.cores <= 0) throw Refusal("SetDim allows {} cores", request.cores);
  // An int8_t B beside a half A is made half on its way to L1.
  if (request.a.type == mt::DataType::DT_FLOAT16 && request.b.type == mt::DataType::DT_INT8)
    b_bits_ = a_bits_;
  check_bias(request);
  if (a_bits_ != b_bits_) throw Refusal("A has elements of {} bits, and B of {}", a_bits_, b_bits_);

  // An axis that runs along the rows in memory is cut in blocks of 32 bytes.
  const auto inner_unit = [](int64_t bits) { return std::max(kFractalRows, isa::fractal_columns(bits)); };
  const auto flipped = [](const auto& matrix) {
    return matrix.transposed != (matrix.format == mt::CubeFormat::COLUMN_MAJOR);
  };
  m_unit_ = flipped(request.a) ? inner_unit(a_bits_) : kFractalRows;
  n_unit_ = std::max(flipped(request.b) ? kFractalRows : inner_unit(b_bits_), inner_unit(c_bits_));
  k_unit_ = request.scaled || request.sparse ? kGroupK : inner_unit(a_bits_);
  // A base that covers its whole axis, such as 1 for a vector, is padded to a fractal.
  for (Axis* axis : {&m_, &n_})
    if (axis->base >= (axis->share > 0 ? axis->share : axis->size))
      axis->base = static_cast<int32_t>(round_up(axis->base, kFractalRows));
  for (const auto& [name, axis] : {std::pair{'M', m_}, {'N', n_}})
    if (axis.base > 0 && axis.base % kFractalRows != 0)
      throw Refusal("the fixed base{} of {} is not a multiple of {}", name, axis.base, kFractalRows);
  for (const auto& [name, axis, unit] : {std::tuple{'M', m_, m_unit_}, {'N', n_, n_unit_}})
    if (const int64_t share = axis.share > 0 ? axis.share : axis.size; axis.base > round_up(share, unit))
      throw Refusal("the fixed base{} of {} is more than a core's {}", name, axis.base, share);
}

// What one core may take of an axis, largest first.
std::vector<int64_t> Solver::shares(const Axis& axis, int64_t unit, int64_t least, bool may_cut) const {
  if (axis.share > 0) return {std::min(axis.share, axis.size)};
  if (axis.base > 0) unit = axis.base;
  if (axis.share_unit > 0) unit = std::lcm<int64_t>(unit, axis.share_unit);
  if (axis.most_share > 0) least = std::min<int64_t>(least, axis.most_share);
  std::vector<int64_t> result;
  for (int64_t pieces = 1; pieces <= (may_cut ? std::min(request_.cores, axis.size) : 1); ++pieces) {
    const int64_t share =
        std::min<int64_t>(axis.size, round_up(std::max(divide_up(axis.size, pieces), least), unit));
    const bool allowed = share >= axis.least_share && (axis.most_share <= 0 || share <= axis.most_share);
    if (allowed && (result.empty() || share < result.back())) result.push_back(share);
  }
  return result;
}

// The base sizes worth trying: for each number of tiles, the smallest that gives it.
std::vector<int64_t> Solver::bases(const Axis& axis, int64_t share, int64_t unit) const {
  if (axis.base > 0) return {axis.base};
  const int64_t least = round_up(std::max<int64_t>(axis.least_base, 1), unit);
  const int64_t most = axis.most_base > 0 ? axis.most_base : std::max(kLargestBase, least);
  std::vector<int64_t> result;
  for (int64_t base = std::min(most / unit * unit, std::max(least, round_up(share, unit))); base >= least;
       base -= unit)
    if (base == least || share % base == 0 || divide_up(share, base) < divide_up(share, base - unit))
      result.push_back(base);
  return result;
}

Room Solver::room(int64_t base_n) const {
  const mt::PlatformInfo& all = request_.room;
  const int64_t rows =
      base_n * ((request_.given.isBias ? kAccumulatorBytes : 0) + (request_.quant_per_column ? 8 : 0));
  const int64_t l1 = static_cast<int64_t>(all.l1Size) - rows;
  // Scales and sparse indices travel beside the values.
  return {request_.scaled ? l1 * 16 / 17 : l1, static_cast<int64_t>(all.l0ASize),
          static_cast<int64_t>(all.l0BSize), static_cast<int64_t>(all.l0CSize)};
}

std::optional<std::string> Solver::misfit(int64_t m, int64_t n, int64_t k) const {
  const Room free = room(n);
  const int64_t a = round_up(m, m_unit_) * k * a_bits_ / 8, b = round_up(n, n_unit_) * k * b_bits_ / 8;
  const bool uses_table =
      request_.given.isBias && request_.room.socVersion != platform_ascendc::SocVersion::ASCEND310P;
  // A kernel that takes tiles into UB needs one to receive and one to send, unless it has chosen their size.
  // Where the cube is a core apart, shipped tilings that choose it state less UB than even one tile takes.
  const int64_t chosen_tiles = request_.room.socVersion == platform_ascendc::SocVersion::ASCEND310P ? 1 : 0;
  const int64_t ub_tiles = !in_ub(request_.c.position) ? 0 : m_.base > 0 && n_.base > 0 ? chosen_tiles : 2;
  const struct {
    const char* buffer;
    int64_t needed, there;
  } needs[] = {{"L0A", a, free.l0a},
               {"L0B", b, free.l0b},
               {"L0C", round_up(m, m_unit_) * round_up(n, n_unit_) * kAccumulatorBytes, free.l0c},
               {"L1", a + b, free.l1},
               {"the bias table", uses_table ? n * kAccumulatorBytes : 0,
                static_cast<int64_t>(request_.bias_table_bytes)},
               {"UB", ub_tiles * m * n * c_bits_ / 8, static_cast<int64_t>(request_.room.ubSize)}};
  for (const auto& need : needs)
    if (need.needed > need.there)
      return fmt::format("a base block of {} x {} x {} needs {} bytes of {}, and there are {}", m, n, k,
                         need.needed, need.buffer, need.there);
  return std::nullopt;
}

// The longest that leaves room for double buffering, as a power of two of units so that it divides k.
int64_t Solver::base_k(int64_t m, int64_t n, int64_t share_k) const {
  if (k_.base > 0) return k_.base;
  int64_t k = round_up(std::max<int64_t>(k_.least_base, 1), k_unit_);
  while (k < share_k && (k_.most_base <= 0 || 2 * k <= k_.most_base) && !misfit(m, n, 4 * k)) k *= 2;
  return std::min(k, std::max<int64_t>(round_up(share_k, k_unit_), k_.least_base));
}

// The cost is a core's cycles for a share of m by n by k, with nothing overlapped.
Choice Solver::best_base(int64_t m, int64_t n, int64_t k) const {
  const int64_t least_k = k_.base > 0 ? k_.base : k_unit_;
  const double computing = static_cast<double>(round_up(m, kFractalRows)) * round_up(n, kFractalRows) * k *
                           a_bits_ / kBitProductsPerCycle;
  Choice best;
  for (const int64_t base_n : bases(n_, n, n_unit_))
    for (const int64_t base_m : bases(m_, m, m_unit_)) {
      const double rows =
          static_cast<double>(m) * divide_up(n, base_n) + static_cast<double>(n) * divide_up(m, base_m);
      const bool ragged = (base_m < m && m % base_m != 0) || (base_n < n && n % base_n != 0);
      const double cost =
          (computing + rows * k * a_bits_ / 8 / kBytesPerCycle) * (ragged ? kRaggedPenalty : 1);
      if (cost < best.cost && !misfit(base_m, base_n, least_k)) best = {base_m, base_n, 0, cost};
    }
  if (best.m > 0) best.k = base_k(best.m, best.n, k);
  return best;
}

TCubeTiling Solver::solve() const {
  Choice share, base;
  int64_t used = 0;
  // Among equals the first wins. Results for UB suit a column of tiles, and those for GM whole rows.
  const bool prefer_columns = in_ub(request_.c.position);
  const int64_t least_n = request_.b.transposed ? 1 : kShortestRowBytes * 8 / b_bits_;
  for (const int64_t k : shares(k_, k_unit_, kShortestRowBytes * 8 / a_bits_, request_.split_k))
    for (const int64_t n : shares(n_, n_unit_, least_n, !in_l1(request_.b, request_.scale_b)))
      for (const int64_t m : shares(m_, m_unit_, 1, !in_l1(request_.a, request_.scale_a))) {
        const int64_t cores = divide_up(m_.size, m) * divide_up(n_.size, n) * divide_up(k_.size, k);
        const bool all_fixed = m_.share > 0 && n_.share > 0;  // the kernel may then loop over shares
        if (cores > request_.cores && !all_fixed) continue;
        used = std::max<int64_t>(used, 1);
        const Choice block = best_base(m, n, k);
        const bool ragged = m_.size % m != 0 || n_.size % n != 0 || k_.size % k != 0;
        const double cost = block.cost * (ragged ? kRaggedPenalty : 1);
        if (cost < share.cost || (block.m > 0 && cost == share.cost && prefer_columns && n < share.n))
          share = {m, n, k, cost}, base = block, used = std::min<int64_t>(cores, request_.cores);
      }
  if (used == 0) throw Refusal("no cut over {} cores meets the limits on a core's share", request_.cores);
  if (base.m == 0) {
    const auto least = [](const Axis& axis, int64_t unit) {
      return axis.base > 0 ? axis.base : round_up(std::max(axis.least_base, 1), unit);
    };
    throw Refusal("{}", misfit(least(m_, m_unit_), least(n_, n_unit_), least(k_, k_unit_))
                            .value_or("no base block is in the split range"));
  }

  TCubeTiling tiling = request_.given;
  if (tiling.M <= 0) tiling.M = m_.size, tiling.N = n_.size, tiling.Ka = tiling.Kb = k_.size;
  tiling.usedCoreNum = used;
  tiling.singleCoreM = share.m, tiling.singleCoreN = share.n, tiling.singleCoreK = share.k;
  tiling.baseM = base.m, tiling.baseN = base.n, tiling.baseK = base.k;
  choose_buffering(tiling, room(base.n), a_bits_ * round_up(base.m, m_unit_) / base.m,
                   b_bits_ * round_up(base.n, n_unit_) / base.n);
  // Going along n keeps A in L1, which is the point of the 3 by 3 schedule.
  tiling.iterateOrder =
      request_.traverse == mt::MatrixTraverse::FIRSTN ||
      (request_.traverse == mt::MatrixTraverse::NOSET && request_.schedule == mt::ScheduleType::N_BUFFER_33);
  tiling.shareL1Size = (tiling.depthA1 * base.m * a_bits_ + tiling.depthB1 * base.n * b_bits_) * base.k / 8;
  tiling.shareL0CSize = tiling.dbL0C * base.m * base.n * kAccumulatorBytes;
  if (request_.room.socVersion == platform_ascendc::SocVersion::ASCEND310P)
    tiling.shareUbSize = tiling.transLength =
        std::max(base.m * base.n * kAccumulatorBytes, least_scratch(base.m, base.n, true, true));
  Declaration::of(request_).put_in(tiling);
  tiling.mxTypePara = request_.scaled ? 0x01010101 : 0;  // scales are loaded with their values
  return tiling;
}

}  // namespace

bool solve(const TilingRequest& request, TCubeTiling& tiling) {
  try {
    tiling = Solver(checked(request)).solve();
    return true;
  } catch (const Refusal& refusal) {
    fmt::print(stderr, "jumar: GetTiling finds no tiling: {}\n", refusal.what());
    return false;
  }
}

}  // namespace jumar::matmul
