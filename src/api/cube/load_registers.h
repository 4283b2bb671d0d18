// The registers that image-to-column loads read: Core::block_state<LoadRegisters>().
#pragma once

#include <array>
#include <optional>

#include "jumar/abi/cube.h"

namespace jumar::api {

struct LoadRegisters {
  std::array<std::optional<abi::cube::FeatureMap>, 2> maps;
  uint64_t pad_value = 0;
  abi::cube::LoadRepeat repeat;
  // Only the C API sets these, for loads that use the second map.
  std::optional<uint64_t> second_pad_value;
  std::optional<abi::cube::LoadRepeat> second_repeat;
  uint32_t boundary = 0;
};

}  // namespace jumar::api
