// The image preprocessor: crops, reorders and converts an image's channels, and pads it on every axis.
#pragma once

#include "isa/copy/movement.h"
#include "jumar/abi/image.h"

namespace jumar::isa {

class ImageLoad final : public Movement {
 public:
  ImageLoad(const Endpoints& ends, const Place& chroma, const abi::ImageSettings& settings,
            const abi::ImageCrop& crop);
  void execute() const override;

 private:
  using Pixel = std::array<uint16_t, 4>;  // the bits of each channel

  int64_t src_pixel_bytes() const;
  int64_t dst_pixel_bytes() const { return settings_.four_channels ? 4 * ends_.element_bytes : kBlockBytes; }
  Pixel pixel(int64_t row, int64_t column) const;
  uint16_t converted(uint8_t value, size_t channel) const;

  Place chroma_;
  abi::ImageSettings settings_;
  abi::ImageCrop crop_;
};

}  // namespace jumar::isa
