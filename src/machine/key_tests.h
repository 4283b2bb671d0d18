// What a launch's TILING_KEY_IS and TILING_KEY_LIST have said: Launch::state<KeyTests>().
#pragma once

#include <cstdint>
#include <mutex>

#include "diag/site.h"

namespace jumar::machine {

struct KeyTests {
  std::mutex mutex;
  bool has_matched = false;
  diag::Site first;  // of the first core that made one
  uint32_t core = UINT32_MAX;
};

}  // namespace jumar::machine
