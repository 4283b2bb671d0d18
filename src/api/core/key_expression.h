// The conditions of REGISTER_TILING_FOR_TILINGKEY: C++'s integer operators, on numbers and TILING_KEY_VAR.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace jumar::api {

// Nothing if the text is no such expression.
std::optional<uint64_t> evaluate_for_key(std::string_view expression, uint64_t key);

}  // namespace jumar::api
