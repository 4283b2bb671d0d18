#include "isa/copy/image.h"

#include <algorithm>
#include <cstring>

#include "numeric/convert.h"

namespace jumar::isa {
namespace {

using abi::ImageBorder;
using abi::ImageFormat;

// The index inside [0, size) whose pixel stands at `index`, which may lie in the border.
int64_t inside(ImageBorder border, int64_t index, int64_t size, int64_t before, int64_t after) {
  if (index < 0 && border == ImageBorder::Block) index += before;
  if (index >= size && border == ImageBorder::Block) index -= after;
  if (border == ImageBorder::Mirror)
    index = index < 0 ? -1 - index : index >= size ? 2 * size - 1 - index : index;
  return std::clamp<int64_t>(index, 0, size - 1);
}

}  // namespace

ImageLoad::ImageLoad(const Endpoints& ends, const Place& chroma, const abi::ImageSettings& settings,
                     const abi::ImageCrop& crop)
    : Movement(ends, Opcode::ConvertingCopy), chroma_(chroma), settings_(settings), crop_(crop) {
  const int64_t pixel = src_pixel_bytes(), pitch = crop.src_width * pixel;
  reads(crop.top * pitch + crop.left * pixel, crop.width * pixel, {{crop.height, pitch}});
  // A pair of chroma bytes serves a square of four pixels.
  if (settings.format == ImageFormat::Yuv420)
    add_runs("src1", AccessKind::Read, chroma, crop.top / 2 * pitch + crop.left, round_up(crop.width, 2),
             {{divide_up(crop.height, 2), pitch}});
  writes(0,
         (crop.pad_top + crop.height + crop.pad_bottom) * (crop.pad_left + crop.width + crop.pad_right) *
             dst_pixel_bytes(),
         {});
  work.bursts = crop.height;
}

int64_t ImageLoad::src_pixel_bytes() const {
  return settings_.format == ImageFormat::Xrgb ? 4 : settings_.format == ImageFormat::Rgb ? 3 : 1;
}

uint16_t ImageLoad::converted(uint8_t value, size_t channel) const {
  const float centred = static_cast<float>(value) - settings_.mean[channel];
  if (settings_.type == DataType::UInt8) return value;
  if (settings_.type == DataType::Int8)
    return static_cast<uint8_t>(static_cast<int>(std::clamp(centred, -128.0F, 127.0F)));
  const float scaled = (centred - settings_.least[channel]) * settings_.scale[channel];
  uint16_t bits = 0;
  numeric::narrow(DataType::Half, &scaled, &bits, 1, {.saturate = true});
  return bits;
}

ImageLoad::Pixel ImageLoad::pixel(int64_t row, int64_t column) const {
  Pixel result;
  if (settings_.border == ImageBorder::Constant &&
      (row < 0 || row >= crop_.height || column < 0 || column >= crop_.width)) {
    std::ranges::copy(settings_.border_values, result.begin());
    return result;
  }
  row = crop_.top + inside(settings_.border, row, crop_.height, crop_.pad_top, crop_.pad_bottom);
  column = crop_.left + inside(settings_.border, column, crop_.width, crop_.pad_left, crop_.pad_right);
  const auto* from =
      reinterpret_cast<const uint8_t*>(src()) + (row * crop_.src_width + column) * src_pixel_bytes();
  std::array<uint8_t, 3> channels{*from};
  if (settings_.format == ImageFormat::Yuv420) {
    std::copy_n(chroma_.data<uint8_t>() + row / 2 * crop_.src_width + column / 2 * 2, 2, &channels[1]);
    if (settings_.swaps_chroma) std::swap(channels[1], channels[2]);
  } else if (settings_.format != ImageFormat::Yuv400) {
    std::copy_n(from + (settings_.format == ImageFormat::Xrgb && settings_.skips_first_channel), 3,
                channels.begin());
    if (settings_.swaps_red_and_blue) std::swap(channels[0], channels[2]);
  }
  result.fill(settings_.channel_padding);
  for (size_t channel = 0; channel < (settings_.format == ImageFormat::Yuv400 ? 1 : 3); ++channel)
    result[channel] = converted(channels[channel], channel);
  return result;
}

void ImageLoad::execute() const {
  std::byte* to = dst();
  const int64_t element = ends_.element_bytes;
  for (int64_t row = -crop_.pad_top; row < crop_.height + crop_.pad_bottom; ++row)
    for (int64_t column = -crop_.pad_left; column < crop_.width + crop_.pad_right;
         ++column, to += dst_pixel_bytes()) {
      repeat_element(to, dst_pixel_bytes(), settings_.channel_padding, element);
      const Pixel channels = pixel(row, column);
      for (size_t i = 0; i < channels.size(); ++i) std::memcpy(to + i * element, &channels[i], element);
    }
}

}  // namespace jumar::isa
