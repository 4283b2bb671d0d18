// What the tiling keys made by GET_TPL_TILING_KEY stand for.
#pragma once

#include <map>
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

using MadeKeys = std::map<uint64_t, Instantiation>;

// Those that this thread has made since it last asked. Two operators may give one number different meanings.
MadeKeys take_made_keys();

}  // namespace jumar::operators
