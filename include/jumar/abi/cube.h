// The cube's instructions: loads of fractals, Mmad, and the ways out of L0C. A fractal is 512 bytes:
// 16 rows of 32. Parameters keep the hardware's units, so that their ranges can be checked.
#pragma once

#include "jumar/abi/copy.h"

namespace jumar::abi::cube {

// A row of fractals, from GM or L1. Indices and strides are in fractals.
struct Load2D {
  int64_t start = 0, repeats = 0, src_stride = 0, dst_gap = 0;
  bool transpose = false;  // each fractal; 16-bit types only
  bool descending = false;
};
JUMAR_ENTRY void load_2d(const Transfer& transfer, const Load2D& load);

// dav-3510: a block of m_step by k_step fractals of an Nz matrix, which lands as Nz. The strides lead from
// one column of fractals to the next. With `transpose` the block's transpose lands, as Nz.
struct LoadBlock {
  int64_t m_start = 0, k_start = 0, m_step = 0, k_step = 0, src_stride = 0, dst_stride = 0;
  bool transpose = false;
  bool of_tensor_api = false;  // which lists more types
};
JUMAR_ENTRY void load_block(const Transfer& transfer, const LoadBlock& load);

// dav-3510: MX scales, in fractals of 32 bytes that hold 16 rows of 2; x counts rows of them and y runs
// along k. `dst` is the place in L0A or L0B of the values that they scale, or a place in L0AMx or L0BMx.
struct LoadScales {
  int64_t x_start = 0, y_start = 0, x_step = 0, y_step = 0, src_stride = 0, dst_stride = 0;
};
// The scales of values lie at the values' offset divided by this, in a buffer of their own.
inline constexpr uint32_t kValueBytesPerScale = 16;
JUMAR_ENTRY void load_scales(const Transfer& transfer, const LoadScales& load);

// Transposes squares, each made of 1 fractal (16-bit types), 2 (8 and 32 bits) or 4 (4 bits).
struct LoadTransposed {
  int64_t start = 0, repeats = 0, src_stride = 0;  // in squares, or in fractals if `by_fractal`
  int64_t dst_gap = 0, dst_fractal_gap = 0, src_fractal_gap = 0;
  bool by_fractal = false;  // the dav-3510 form, which alone has src_fractal_gap
  bool descending = false;
};
JUMAR_ENTRY void load_transposed(const Transfer& transfer, const LoadTransposed& load);

// dav-2201: a 4:2 sparse right matrix and its indices, both from L1.
JUMAR_ENTRY void load_sparse(const Transfer& transfer, const Operand& indices, int64_t start,
                             int64_t repeats);

// Registers that load_3d reads.
struct FeatureMap {
  uint16_t height = 0, width = 0;
  uint8_t pad_left = 0, pad_right = 0, pad_top = 0, pad_bottom = 0;
};
struct LoadRepeat {
  uint16_t stride = 0;  // in fractals, along the direction of the repeats
  uint8_t times = 1;
  bool along_k = false;
  uint16_t dst_stride = 0;  // dav-3510: fractals from one column to the next; 0 packs them
};
JUMAR_ENTRY void set_feature_map(const FeatureMap& map, bool second);
JUMAR_ENTRY void set_load_padding(uint64_t element, bool second = false);
JUMAR_ENTRY void set_load_repeat(const LoadRepeat& repeat, bool second = false);
JUMAR_ENTRY void set_load_boundary(uint32_t boundary);

struct Window {
  uint16_t width = 1, height = 1;
  uint8_t stride_w = 1, stride_h = 1, dilation_w = 1, dilation_h = 1;
};

// A part of the matrix that image-to-column makes of a C1HWC0 map in L1. It lands in the layout that Mmad
// reads; in L0B its rows are the k axis.
struct Load3D {
  Window window;
  uint16_t channels = 0;
  uint16_t m_start = 0, k_start = 0, m = 0, k = 0;  // elements
  bool transpose = false;                           // L0A only
  bool second_map = false;
};
JUMAR_ENTRY void load_3d(const Transfer& transfer, const Load3D& load);

// dav-2002's older form: one fractal per repeat, from a window's position and a point inside it.
struct Load3DFractals {
  Window window;
  int16_t left = 0, top = 0;
  uint16_t c1 = 0;
  uint8_t point_w = 0, point_h = 0;
  uint8_t repeats = 0, dst_stride = 1;
  bool along_m = false;
  bool small_channels = false;
};
JUMAR_ENTRY void load_3d_fractals(const Transfer& transfer, const Load3DFractals& load);

// What Mmad adds the product to.
enum class Initial : uint8_t { Zero, Accumulator, Bias };

struct Mmad {
  const char* api = "Mmad";
  Operand c, a, b;
  Operand bias;  // in BT; read if `initial` is Bias
  DataType c_type = DataType::Float, a_type = DataType::Half, b_type = DataType::Half;
  int64_t m = 0, n = 0, k = 0;  // k counts 4-bit values one by one
  Initial initial = Initial::Zero;
  uint8_t unit_flag = 0;
  bool gemv = true;            // with m = 1, A is a plain row
  bool align_k_to_16 = false;  // for float on dav-2201
  bool scaled = false;         // MX
  bool sparse = false;
};
JUMAR_ENTRY void mmad(const Mmad& mmad);

JUMAR_ENTRY void set_hf32(bool enabled);
// Where a float goes that lies halfway between two HF32 values.
enum class Ties : uint8_t { ToEven, TowardsZero, AwayFromZero };
JUMAR_ENTRY void set_hf32_rounding(Ties ties);

enum class Layout : uint8_t { Nz, RowMajor, ColumnMajor };
enum class Scaling : uint8_t {
  None,       // a plain cast, if the types differ
  Scalar,     // by the 64-bit `quant`
  PerColumn,  // by one such word for each column, at `quant_table`
};
enum class Split : uint8_t { None, Rows, Columns };  // into halves, one for each vector core's UB

// From L0C to GM, L1 or UB.
struct Fixpipe {
  int64_t m = 0, n = 0;
  int64_t src_stride = 0;  // rows of 16 elements from one column of fractals to the next
  int64_t dst_stride = 0;  // destination elements from one row, or one column of fractals, to the next
  int64_t matrices = 1;
  int64_t src_matrix_stride = 0;  // rows of 16 elements
  int64_t dst_matrix_stride = 0;  // elements
  int64_t src_row_stride = 1;     // ColumnMajor only
  Layout layout = Layout::RowMajor;
  DataType dst_type = DataType::Float;
  Scaling scaling = Scaling::None;
  uint64_t quant = 0;
  Operand quant_table;  // in L1 or FB
  bool hybrid_rounding = false;
  bool relu = false;
  bool leaky = false;  // with `relu`: negative sums are scaled by set_fixpipe_slope's factor instead
  bool channel_split = false;
  uint8_t unit_flag = 0;
  Split split = Split::None;
  int64_t padding = 0;  // the last columns of `n`, whose scales and results mean nothing
};
JUMAR_ENTRY void fixpipe(const Transfer& transfer, const Fixpipe& fixpipe);

// The same, but `quant`, `quant_table`, `matrices`, the matrix strides and `src_row_stride` come from the
// registers below.
JUMAR_ENTRY void fixpipe_from_registers(const Transfer& transfer, const Fixpipe& fixpipe);
JUMAR_ENTRY void set_fixpipe_quant(uint64_t quant);
JUMAR_ENTRY void set_fixpipe_quant_table(const Operand& table);
JUMAR_ENTRY void set_fixpipe_matrices(int64_t matrices, int64_t src_stride, int64_t dst_stride);
JUMAR_ENTRY void set_fixpipe_row_stride(int64_t stride);
JUMAR_ENTRY void set_fixpipe_slope(float slope);
JUMAR_ENTRY void clear_unit_flags();

// dav-2002 has no Fixpipe: its vector pipe copies between L0C and UB.
enum class Dequant : uint8_t { None, ByHalf, ByWord };
struct AccumulatorCopy {
  // The length and L0C's gap are in fractals of 16 by 16 elements, and UB's gap in 32 bytes.
  Bursts bursts;
  bool first_rows = false;  // only the first row of each fractal moves
  DataType dst_type = DataType::Float;
  Dequant dequant = Dequant::None;
  bool per_column = false;  // 16 factors for each burst are at `table`; otherwise `factor` is the one
  uint64_t factor = 0;
  Operand table;
  uint8_t store_mode = 2;  // 8-bit results fill half 0 or half 1 of each block, or (2) all of it
  bool relu = false;
};
JUMAR_ENTRY void copy_accumulator(const Transfer& transfer, const AccumulatorCopy& copy);

// Repeats each 16 elements of UB into a fractal of L0C. UB's gap is in 32 bytes, the rest in fractals.
JUMAR_ENTRY void broadcast_rows(const Transfer& transfer, const Bursts& bursts);

// Gemm and Conv2D. The right operand is [K / C0][N][C0], and the result [N / 16][M][16], in whole fractals.
struct WholeProduct {
  const char* api;
  Operand c, a, b;  // c is in L0C or UB, and the others in L1
  DataType c_type, a_type, b_type;
  uint32_t overwrites;  // 0 adds to what L0C holds
  bool keeps_in_l0c;    // a result for UB is not copied there yet
};
// The left operand is [K / C0][M][C0].
JUMAR_ENTRY void gemm(const WholeProduct& op, int64_t m, int64_t k, int64_t n);

// The left operand is [C / C0][H][W][C0]. The arrays are as in Conv2dParams.
struct Convolution {
  const uint32_t *image, *window, *stride, *dilation, *pads;
  uint32_t channels, filters, positions;
};
JUMAR_ENTRY void convolve(const WholeProduct& op, const Convolution& given);

}  // namespace jumar::abi::cube
