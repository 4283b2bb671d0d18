// AIPP, which prepares an image on its way from GM.
#pragma once

#include "jumar/abi/copy.h"

namespace jumar::abi {

enum class ImageFormat : uint8_t { Yuv420 = 0, Xrgb = 1, Rgb = 4, Yuv400 = 9 };
// What lies outside the image: constants, the edge, the block at the edge, or that block mirrored.
enum class ImageBorder : uint8_t { Constant, Edge, Block, Mirror };

// Values that are elements of the result are given as their bits.
struct ImageSettings {
  Operand pixels, chroma;  // the second only for Yuv420
  ImageFormat format = ImageFormat::Rgb;
  DataType type = DataType::UInt8;  // of the result
  ImageBorder border = ImageBorder::Constant;
  uint16_t border_values[4] = {};
  bool swaps_red_and_blue = false, swaps_chroma = false, skips_first_channel = false;
  bool one_row = false;
  float mean[3] = {}, least[3] = {}, scale[3] = {};
  bool four_channels = false;  // otherwise a pixel fills 32 bytes
  uint16_t channel_padding = 0;
  bool converts_colours = false;
};
JUMAR_ENTRY void set_image(const ImageSettings& settings);

// In pixels.
struct ImageCrop {
  int64_t width, height, left, top, src_width;
  int64_t pad_top, pad_bottom, pad_left, pad_right;
};
// The transfer's source is unused.
JUMAR_ENTRY void load_image(const Transfer& transfer, const ImageCrop& crop);

}  // namespace jumar::abi
