// What the tiling keys made by GET_TPL_TILING_KEY stand for.
#pragma once

#include <optional>

#include "jumar/operator/template_arguments.h"

namespace jumar::operators {

struct Instantiation {
  struct Argument {
    uint64_t value;
    bool is_type;
  };

  std::vector<Argument> arguments;
  std::optional<uint64_t> kernel_type;  // an ASCENDC_TPL_* code
  bool deterministic = false;
};

// Null for a key that was made in another way.
const Instantiation* instantiation_of(uint64_t key);

}  // namespace jumar::operators
