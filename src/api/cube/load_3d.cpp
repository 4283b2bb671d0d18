// Image-to-column loads, and their registers.
#include <bit>

#include "api/copy/call.h"
#include "api/cube/load_registers.h"
#include "isa/cube/loads.h"

namespace jumar::abi::cube {
namespace {

using api::MoveCall;
using isa::FractalSteps;
using isa::kBlockBytes;
using isa::kFractalRows;
using machine::Core;
using Selection = isa::UnfoldingLoad::Selection;
using enum Space;

api::LoadRegisters& registers() { return Core::current().block_state<api::LoadRegisters>(); }

isa::Unfolding unfolding(MoveCall& call, const Transfer& transfer, const Window& window, bool second_map,
                         int64_t boundary_bytes) {
  constexpr int64_t kMaxExtent = 32767, kMaxStride = 63;
  if (!registers().maps[second_map])
    call.core()
        .error(FindingKind::BadParameter, "`{}` reads the {} feature map, which this kernel has not set",
               transfer.api, second_map ? "right" : "left")
        .fix("call `SetFmatrix` first, with the mode that fMatrixCtrl chooses");
  const FeatureMap map = registers().maps[second_map].value_or(FeatureMap{});
  call.range("l1H", map.height, 0, kMaxExtent);
  call.range("l1W", map.width, 0, kMaxExtent);
  call.range("strideW", window.stride_w, 0, kMaxStride);
  call.range("strideH", window.stride_h, 0, kMaxStride);
  const int64_t start = call.core().resolve(transfer.src).address - call.core().base_of(L1);
  if (boundary_bytes != 0) {
    call.range("the boundary in bytes", boundary_bytes, 1024, INT64_MAX);
    call.range("the start of src in L1", start, 0, boundary_bytes - 1);
  }
  const uint64_t pad_value = registers().pad_value;
  return {.map = map,
          .window = window,
          .bits = bits_of(transfer.type),
          .pad_value = second_map ? registers().second_pad_value.value_or(pad_value) : pad_value,
          .wrap_at = boundary_bytes - start,
          .wrap_by = boundary_bytes};
}

// Appends `count` indices from `first`, then blanks up to a multiple of `unit`.
void take(std::vector<int64_t>& indices, int64_t first, int64_t count, int64_t unit) {
  for (int64_t i = 0; i < count; ++i) indices.push_back(first + i);
  indices.resize(round_up(indices.size(), unit), -1);
}

// Whether the load takes whole fractals of a plain Nz matrix, as it does in a matrix product.
bool is_plain_block(const isa::Unfolding& image, const Load3D& load, int64_t rows, int64_t columns) {
  const FeatureMap& map = image.map;
  const int64_t width = isa::fractal_columns(image.bits);
  return image.window.width * image.window.height == 1 && image.positions_across() == map.width &&
         image.positions_down() == map.height &&
         (map.pad_left | map.pad_right | map.pad_top | map.pad_bottom) == 0 && image.wrap_by == 0 &&
         rows == round_up(load.m, kFractalRows) && columns == divide_up(load.k, width) &&
         load.m_start + rows <= map.height * map.width && load.k_start + columns * width <= image.channels;
}

// The last group of channels is whole, or a power of two that is at least 4 elements and 4 bytes.
void check_channels(MoveCall& call, const Transfer& transfer, int64_t channels) {
  const unsigned bits = bits_of(transfer.type);
  const uint64_t rest = channels % isa::fractal_columns(bits);
  if (rest != 0 && (!std::has_single_bit(rest) || rest < (bits == 4 ? 8 : 4)))
    call.core()
        .error(FindingKind::BadParameter, "`{}` of {} cannot have a channelSize of {}", transfer.api,
               transfer.type, channels)
        .fix(fmt::format("round it up to a multiple of {}", isa::fractal_columns(bits)));
}

// Only a block that reaches the matrix's last fractal may end inside one.
void check_extension(MoveCall& call, const char* name, int64_t start, int64_t count, int64_t total,
                     int64_t unit) {
  if (round_up(start + count, unit) < total) call.multiple(name, count, unit, Severity::Warning);
}

}  // namespace

void set_feature_map(const FeatureMap& map, bool second) { registers().maps[second] = map; }

void set_load_padding(uint64_t element, bool second) {
  (second ? registers().second_pad_value.emplace() : registers().pad_value) = element;
}

void set_load_repeat(const LoadRepeat& repeat, bool second) {
  api::UnitCall("SetLoadDataRepeat", CoreKind::Cube)
      .needs("load_3d_repeat", "`SetLoadDataRepeat`", "a loop around LoadData");
  (second ? registers().second_repeat.emplace() : registers().repeat) = repeat;
}

void set_load_boundary(uint32_t boundary) {
  api::UnitCall("SetLoadDataBoundary", CoreKind::Cube)
      .needs("load_3d_boundary", "`SetLoadDataBoundary`", "one LoadData for each side of the boundary");
  registers().boundary = boundary;
}

void load_3d(const Transfer& transfer, const Load3D& load) {
  MoveCall call(transfer);
  if (!call.between({L1}, {L0A, L0B})) return;
  call.takes("cube.Load3D");
  // Only advice, since other pages give the calls that set the second map.
  if (load.second_map && call.core().origin() == isa::Origin::User)
    call.core().report(FindingKind::BadParameter, Severity::Advice,
                       "the page of `{}` allows only false for fMatrixCtrl", transfer.api);
  const LoadRepeat repeat =
      load.second_map ? registers().second_repeat.value_or(registers().repeat) : registers().repeat;
  isa::Unfolding image = unfolding(call, transfer, load.window, load.second_map, registers().boundary);
  image.channels = load.channels;
  if (image.map.height == 0 || image.map.width == 0 || load.channels == 0 || load.m == 0 || load.k == 0 ||
      load.window.width == 0 || load.window.height == 0 || repeat.times == 0)
    return;
  const bool to_a = transfer.dst.space == L0A, transpose = load.transpose || !to_a;
  if (transpose && image.bits < 16)
    call.needs("load_3d_transposes_bytes", fmt::format("a transposing 3D `LoadData` of {}", transfer.type),
               "LoadDataWithTranspose");
  const int64_t width = isa::fractal_columns(image.bits),
                parts = transpose ? isa::fractals_per_square(image.bits) : 1;
  call.multiple("kStartPt", load.k_start, width);
  call.range("mStartPt", load.m_start, 0, INT16_MAX);
  check_channels(call, transfer, load.channels);
  check_extension(call, "kExtension", load.k_start, load.k,
                  image.channels * load.window.width * load.window.height, width);
  if (image.bits < 32)
    check_extension(call, "mExtension", load.m_start, load.m,
                    image.positions_across() * image.positions_down(), kFractalRows);

  // Only the C API's pages ask the same of the start.
  if (image.bits < 32 && !transfer.auto_synced)
    check_extension(call, "m_start_pt", load.m, load.m_start,
                    image.positions_across() * image.positions_down(), kFractalRows);

  Selection taken;
  for (int64_t i = 0; i < (repeat.along_k ? 1 : repeat.times); ++i)
    take(taken.rows, load.m_start + i * repeat.stride * kFractalRows, load.m, kFractalRows);
  for (int64_t i = 0; i < (repeat.along_k ? repeat.times : 1); ++i)
    take(taken.columns, load.k_start / width + i * repeat.stride, divide_up(load.k, width), 1);
  if (image.bits == 32)
    take(taken.columns, 0, 0, parts);
  else
    take(taken.rows, 0, 0, parts * kFractalRows);
  const int64_t rows = taken.rows.size(), columns = taken.columns.size();
  if (!call.core().check_range(transfer.api, "the size of the block in bytes", rows * columns * kBlockBytes,
                               0, call.core().architecture().capacity(L1)))
    return;

  const int64_t dst_bands = (transpose ? columns * width : rows) / kFractalRows;
  if (call.has("load_3d_stride") && repeat.dst_stride == 0 && (transpose ? rows / width : columns) > 1 &&
      call.core().origin() == isa::Origin::User)
    call.core()
        .error(FindingKind::BadParameter, "`{}` needs a dstStride on {}", transfer.api, call.chip().id)
        .fix("set it with `SetLoadDataRepeat` or `SetLoadDataRepeatWithStride` first");
  const FractalSteps to =
      to_a && !call.has("l0a_nz")
          ? FractalSteps::by_bands(transpose ? rows / width : columns)
          : FractalSteps::by_columns(repeat.dst_stride != 0 ? repeat.dst_stride : dst_bands);
  if (repeat.times > 1 || !is_plain_block(image, load, rows, columns))
    return call.issue(isa::UnfoldingLoad(call.endpoints(), image, taken, transpose, to));
  const int64_t column_step = int64_t{image.map.height} * image.map.width * kBlockBytes;
  auto moves =
      isa::FractalMoves::of_block(image.bits, rows / kFractalRows, columns, column_step, transpose, to);
  moves.src_offset = load.k_start / width * column_step + load.m_start * kBlockBytes;
  call.issue(isa::FractalLoad(call.endpoints(), moves, Opcode::Load3D));
}

void load_3d_fractals(const Transfer& transfer, const Load3DFractals& load) {
  MoveCall call(transfer);
  if (!call.between({L1}, {L0A, L0B})) return;
  call.needs("load_3d_v1", "`LoadData` with LoadData3DParamsV1", "LoadData3DParamsV2");
  call.takes("cube.Load3DV1");
  if (load.small_channels) call.core().unsupported("cSize in LoadData3DParamsV1");
  const Window& window = load.window;
  isa::Unfolding image = unfolding(call, transfer, window, false, registers().boundary * kBlockBytes);
  call.range("jumpStride", load.dst_stride, 1, 127);
  call.range("repeatTime", load.repeats, 1, UINT8_MAX);
  call.range("c1Index", load.c1, 0, 4095);
  call.range("fetchFilterW", load.point_w, 0, 254);
  call.range("fetchFilterH", load.point_h, 0, 254);
  call.range("leftTopW", load.left, -255, INT16_MAX);
  call.range("leftTopH", load.top, -255, INT16_MAX);
  if (!call.core().check_range(
          transfer.api, "the smallest stride, dilation or size",
          std::min<int64_t>({window.stride_w, window.stride_h, window.dilation_w, window.dilation_h,
                             window.width, window.height, image.map.width, image.map.height}),
          1, 255))
    return;
  // This form names no count of channels: it reads as many groups as its repeats reach.
  image.channels = (load.c1 + load.repeats) * isa::fractal_columns(image.bits);
  const int64_t row = (load.top + image.map.pad_top) / window.stride_h * image.positions_across() +
                      (load.left + image.map.pad_left) / window.stride_w;
  Selection taken;
  take(taken.rows, row, (load.along_m ? load.repeats : 1) * kFractalRows, 1);
  take(taken.columns, (load.c1 * window.height + load.point_h) * window.width + load.point_w,
       load.along_m ? 1 : load.repeats, 1);
  const int64_t step = load.dst_stride * isa::kFractalBytes;
  const bool transpose = transfer.dst.space == L0B && image.bits == 16;
  call.issue(isa::UnfoldingLoad(call.endpoints(), image, taken, transpose, {step, step}));
}

}  // namespace jumar::abi::cube
