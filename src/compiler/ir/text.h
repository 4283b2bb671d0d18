// The text form of the tile IR, which front ends write and --dump-ir shows.
#pragma once

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// Regions nest no deeper, which bounds the recursion of every pass.
inline constexpr int kMaxNesting = 64;
inline constexpr int kMaxRank = 24;
inline constexpr int64_t kMaxLanes = int64_t{1} << 24;

// Parses and verifies. `origin` names the text in errors, and locates operations that give no line.
Kernel parse(std::string_view text, const std::string& origin);
std::string print(const Kernel& kernel);

// Throws at the first operation with wrong operands, types or regions.
void verify(const Kernel& kernel);

}  // namespace jumar::compiler
