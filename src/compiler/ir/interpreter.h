// Runs the tile IR directly, one lane at a time. It defines what kernels mean, and tests judge the passes and
// the generated code against it; users' launches never go through it.
#pragma once

#include "compiler/ir/word.h"

namespace jumar::compiler {

// Global memory: array n starts at address_of(n).
using Arrays = std::vector<std::vector<uint8_t>>;
constexpr Word address_of(size_t array) { return static_cast<Word>(array + 1) << 40; }

// Runs the programs of `grid` in order. Throws on an access outside `arrays`, or a failed assertion.
void interpret(const Kernel& kernel, const std::array<int64_t, 3>& grid, std::span<const Word> arguments,
               Arrays& arrays);

}  // namespace jumar::compiler
