// One product, C = A * B + bias, with all that the cube core needs to know. A job does not change once
// it is made, so the client and the server of a MIX kernel can share it.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "isa/cube/fractal.h"
#include "jumar/abi/matmul.h"
#include "jumar/abi/vector.h"

namespace jumar::matmul {

namespace api = abi::cube::matmul;

using isa::kBlockBytes;
using isa::kFractalBytes;
using isa::kFractalRows;

inline constexpr int64_t kAccumulatorBytes = 4;
// The stretch of k that a pair of MX scales covers, and that a sparse fractal stands for.
inline constexpr int64_t kGroupK = 64;
inline constexpr char kBiasLoad[] = "Matmul (load of the bias)";
inline constexpr char kQuantLoad[] = "Matmul (load of the quantisation vector)";
inline constexpr int64_t kFactorBytes = sizeof(uint64_t);  // of that vector

constexpr int64_t bytes_of(DataType type, int64_t count) { return divide_up(count * bits_of(type), 8); }
constexpr int64_t block_elements(DataType type) { return isa::fractal_columns(bits_of(type)); }
constexpr DataType accumulator_type(DataType input) {
  return input == DataType::Int8 || input == DataType::Int4 ? DataType::Int32 : DataType::Float;
}

// dav-2002 passes a column of fractals with its factors, a row of bias, or a strip of B through UB.
constexpr int64_t least_scratch(int64_t base_m, int64_t base_n, bool quant_table, bool anti_quant) {
  return std::max({kFractalRows * (base_m * kAccumulatorBytes + (quant_table ? kFactorBytes : 0)),
                   base_n * kAccumulatorBytes, anti_quant ? 3 * kFractalBytes : int64_t{0}});
}

// Whether both vector cores of a group ask for each product, and share its result.
constexpr bool is_joint(const api::Description& it) {
  return (it.a.shared && it.b.shared) || it.policy == api::Policy::SplitRows ||
         it.policy == api::Policy::SplitColumns;
}

struct Span {
  int64_t begin = 0, size = 0;

  int64_t end() const { return begin + size; }
  bool operator==(const Span&) const = default;
};

// The piece of [0, total) that holds `position`, when it is cut every `step`.
constexpr Span piece_at(int64_t position, int64_t step, int64_t total) {
  const int64_t begin = position / step * step;
  return {begin, total - begin < step ? total - begin : step};
}

// A matrix in memory. Rows are `pitch` elements apart; a column of fractals is `pitch` rows high.
struct Stored {
  abi::Operand data;
  DataType type = DataType::Opaque;
  bool fractals = false;
  int64_t pitch = 0;

  abi::Operand at(int64_t row, int64_t column) const {
    const int64_t width = block_elements(type);
    return data + bytes_of(type, fractals ? column * pitch + row * width : row * pitch + column);
  }
};

// B is stored as int8_t, and becomes (B + offset) * scale in half on its way to L1.
struct AntiQuant {
  abi::vector::Argument offset, scale;  // scalars, or one for each column
};

// A or B. The two are alike once m or n is called the outer axis.
struct Factor {
  Stored values;
  bool k_inner = true;               // stored as [outer, k], as L0 holds it; otherwise as [k, outer]
  bool transposed_by_copy = false;   // into L1, as the chip cannot transpose this type on the way to L0
  std::optional<uint64_t> constant;  // the bits of every element
  std::optional<Stored> scales;      // MX: pairs of scales, as 16-bit elements
  bool scales_k_inner = true;
  std::optional<abi::Operand> sparse_index;
  std::optional<AntiQuant> anti_quant;         // `values` then has the type that it gets in L1
  int64_t size = 0, whole_size = 0, base = 0;  // along the outer axis
  int64_t outer_step = 1, k_step = 1;          // base blocks that one copy into L1 brings
  int64_t depth = 1;                           // base blocks that L1 holds
  bool double_l0 = true;

  bool k_inner_in_l1() const { return k_inner || transposed_by_copy; }
  // What a base block's outer size is padded to in L0. Narrow types are transposed in wider squares.
  int64_t outer_unit() const {
    return !k_inner && block_elements(values.type) > kFractalRows ? block_elements(values.type)
                                                                  : kFractalRows;
  }
  // The same for k.
  int64_t k_unit() const {
    const int64_t width = block_elements(values.type);
    return scales || sparse_index ? kGroupK : !k_inner && width < kFractalRows ? kFractalRows : width;
  }
};

// What one Iterate computes.
struct Tile {
  Span rows, columns, depth;
};

struct Job {
  api::Description description;
  uint32_t registration = 0;  // the object's place in REGIST_MATMUL_OBJ, from 1; 0 if it has no server
  uint64_t serial = 0;        // tells the jobs of a group's cores apart
  Factor a, b;
  int64_t k = 0, base_k = 0;
  int64_t c_rows = 0, c_columns = 0;  // of the whole matrix that C is part of
  bool double_l0c = false;
  std::optional<abi::Operand> bias, quant_table;
  std::optional<uint64_t> quant;
  uint64_t callback_info = 0, callback_data = 0;
  abi::Operand scratch;  // in UB; dav-2002 only
  std::vector<Tile> tiles;

  int64_t accumulator_bytes() const {
    return round_up(a.base, a.outer_unit()) * round_up(b.base, b.outer_unit()) * kAccumulatorBytes;
  }
};

using SharedJob = std::shared_ptr<const Job>;

// The tiles in the order of the tiling's iterateOrder.
std::vector<Tile> list_tiles(const Job& job, bool columns_first);

// A matrix that results are written to.
struct Canvas {
  abi::Operand data;
  DataType type = DataType::Float;
  api::Format format = api::Format::Rows;
  int64_t rows = 0, columns = 0;
  bool channel_split = false;
  uint8_t atomic = 0;
  bool awaited = true;  // the caller waits for its stores

  const char* writer() const { return awaited ? "Matmul (store of C)" : "IterateAll<false>"; }

  // A matrix with the type and format of C.
  static Canvas of(const api::Description& description, const abi::Operand& data, int64_t rows,
                   int64_t columns);

  int64_t fractal_width() const;
  // Elements from one row, column or column of fractals to the next.
  int64_t stride() const;
  int64_t bytes() const;
  // The same matrix, starting at that element.
  Canvas from(int64_t row, int64_t column) const;
};

}  // namespace jumar::matmul
