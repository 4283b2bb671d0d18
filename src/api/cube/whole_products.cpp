// Gemm and Conv2D, built from loads and Mmad in the L0 that the TPipe has not given out. A matrix product is
// the convolution of a one-row image with a window of one pixel.
#include <algorithm>
#include <span>

#include "api/copy/call.h"
#include "isa/cube/fractal.h"
#include "jumar/abi/buffers.h"
#include "jumar/abi/cube.h"

namespace jumar::abi::cube {
namespace {

using api::UnitCall;
using isa::kBlockBytes;
using isa::kFractalBytes;
using isa::kFractalRows;
using machine::Core;
using enum Space;

struct Shape {
  FeatureMap map;
  Window window;
  int64_t channels, m, k, n;
};

bool check(UnitCall& call, const WholeProduct& op) {
  const arch::Operation& rules = call.chip().operation("cube.Gemm");
  if (rules.name.empty()) call.core().not_on_this_chip(fmt::format("`{}`", op.api), "LoadData and Mmad");
  if (!rules.gives(op.c_type, op.a_type, op.b_type))
    call.core().not_on_this_chip(
        fmt::format("`{}` of {} by {} into {}", op.api, op.a_type, op.b_type, op.c_type));
  call.located("dst", op.c.space, {L0C, UB});
  call.located("the left operand", op.a.space, {L1});
  call.located("the right operand", op.b.space, {L1});
  call.range("the choice between adding and overwriting", op.overwrites, 0, 1);
  return call.sound();
}

Operand spare(Core& core, const char* api, Space space, int64_t least_bytes) {
  const Buffer rest = unreserved(space);
  const int64_t offset = round_up(rest.offset, 2 * kFractalBytes), bytes = rest.offset + rest.bytes - offset;
  if (bytes < least_bytes) {
    core.error(FindingKind::Capacity, "`{}` needs {} bytes of {} that the TPipe has not given out", api,
               least_bytes, space);
    core.abort_launch();
  }
  return {uint64_t(offset), uint64_t(bytes), rest.id, space};
}

// The result is made one column of fractals at a time, since any run of its rows is contiguous there.
void multiply(Core& core, const WholeProduct& op, const Shape& shape) {
  const Core::ActingFor library(core, core.site(), isa::Origin::Library);
  const int64_t rows = round_up(shape.m, kFractalRows), columns = round_up(shape.n, kFractalRows);
  const int64_t c0 = isa::fractal_columns(bits_of(op.a_type)),
                row_bytes = kFractalRows * bits_of(op.c_type) / 8;
  const Operand c = op.c.space == L0C ? op.c
                                      : spare(core, op.api, L0C, columns / kFractalRows * rows * row_bytes),
                a = spare(core, op.api, L0A, kFractalBytes), b = spare(core, op.api, L0B, kFractalBytes);
  const int64_t a_fractals = int64_t(a.length) / kFractalBytes,
                b_fractals = int64_t(b.length) / kFractalBytes;
  const int64_t k_fractals = std::min({divide_up(shape.k, c0), a_fractals, b_fractals, int64_t{4095} / c0});
  const int64_t k_step = k_fractals * c0, m_step = a_fractals / k_fractals * kFractalRows;
  set_feature_map(shape.map, false);
  set_load_padding(0);
  for (int64_t top = 0; top < rows; top += m_step)
    for (int64_t depth = 0; depth < shape.k; depth += k_step) {
      const int64_t m = std::min(m_step, rows - top), k = std::min(k_step, shape.k - depth);
      core.order(Pipe::M, Pipe::MTE1);
      load_3d({op.api, a, op.a, op.a_type},
              {shape.window, uint16_t(shape.channels), uint16_t(top), uint16_t(depth),
               uint16_t(std::min(m, shape.m - top)), uint16_t(round_up(k, c0))});
      for (int64_t left = 0; left < columns; left += kFractalRows) {
        core.order(Pipe::M, Pipe::MTE1);
        load_2d({op.api, b, op.b + (depth / c0 * columns + left) * kBlockBytes, op.b_type},
                {.repeats = divide_up(k, c0), .src_stride = columns / kFractalRows});
        core.order(Pipe::MTE1, Pipe::M);
        const Initial initial = depth == 0 && op.overwrites != 0 ? Initial::Zero : Initial::Accumulator;
        mmad({op.api,
              c + (left / kFractalRows * rows + top) * row_bytes,
              a,
              b,
              {},
              op.c_type,
              op.a_type,
              op.b_type,
              m,
              kFractalRows,
              k,
              initial});
      }
    }
  core.order(Pipe::M, Pipe::MTE1);
  if (op.c.space == L0C || op.keeps_in_l0c) return;
  core.order(Pipe::M, Pipe::V);
  copy_accumulator({op.api, op.c, c, op.c_type},
                   {.bursts = {columns / kFractalRows, rows / kFractalRows}, .dst_type = op.c_type});
  core.order(Pipe::V, Pipe::M);
}

}  // namespace

void gemm(const WholeProduct& op, int64_t m, int64_t k, int64_t n) {
  UnitCall call(op.api, CoreKind::Cube);
  if (!check(call, op)) return;
  Core& core = call.core();
  const int64_t c0 = isa::fractal_columns(bits_of(op.a_type));
  if (core.check_range(op.api, "m", m, 1, 4096) && core.check_range(op.api, "n", n, 1, 4096) &&
      core.check_range(op.api, "k", k, 1, 1024 * c0))
    multiply(core, op, {{1, uint16_t(round_up(m, kFractalRows))}, {}, round_up(k, c0), m, k, n});
}

void convolve(const WholeProduct& op, const Convolution& given) {
  UnitCall call(op.api, CoreKind::Cube);
  if (!check(call, op)) return;
  Core& core = call.core();
  bool fits = true;
  const auto within = [&](const char* name, std::span<const uint32_t> values, int64_t low, int64_t high) {
    for (const uint32_t value : values) fits = core.check_range(op.api, name, value, low, high) && fits;
  };
  const int64_t c0 = isa::fractal_columns(bits_of(op.a_type));
  const auto& [image, window, stride, dilation, pads, channels, filters, positions] = given;
  within("imgShape", {image, 2}, 1, 40);
  within("kernelShape", {window, 2}, 1, 5);
  within("stride", {stride, 2}, 1, 4);
  within("dilation", {dilation, 2}, 1, 4);
  within("padList", {pads, 4}, 0, 4);
  within("cin", {&channels, 1}, c0, 4 * c0);
  within("cout", {&filters, 1}, 16, 128);
  if (!call.multiple("cin", channels, c0) || !call.multiple("cout", filters, kFractalRows) || !fits ||
      !core.check_range(op.api, "the count of output pixels", positions, 1, 4096))
    return;
  if (image[1] == window[1] && image[0] > window[0])
    core.error(FindingKind::BadParameter,
               "`Conv2D` gives unpredictable results for an image as wide as its window and taller");
  const auto byte = [](uint32_t value) { return static_cast<uint8_t>(value); };
  multiply(core, op,
           {{byte(image[0]), byte(image[1]), byte(pads[0]), byte(pads[1]), byte(pads[2]), byte(pads[3])},
            {byte(window[1]), byte(window[0]), byte(stride[1]), byte(stride[0]), byte(dilation[1]),
             byte(dilation[0])},
            channels,
            positions,
            int64_t{channels} * window[0] * window[1],
            filters});
}

}  // namespace jumar::abi::cube
