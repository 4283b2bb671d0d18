// The names that messages use for pipes, buffers and types, and their fmt support.
#pragma once

#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>

#include "jumar/abi/types.h"

namespace jumar {

inline constexpr std::array<Pipe, kPipeCount> kPipes = {Pipe::S,    Pipe::V,    Pipe::M,  Pipe::MTE1,
                                                        Pipe::MTE2, Pipe::MTE3, Pipe::FIX};

template <class Enum>
constexpr size_t index_of(Enum value) {
  return static_cast<size_t>(value);
}

constexpr std::string_view name_of(Pipe pipe) {
  constexpr std::array<std::string_view, kPipeCount> kNames = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
  return kNames[index_of(pipe)];
}

constexpr std::string_view name_of(Space space) {
  constexpr std::array<std::string_view, kSpaceCount> kNames = {
      "GM", "UB", "L1", "L0A", "L0B", "L0C", "BT", "FB", "L0A-MX", "L0B-MX", "SSBuffer"};
  return kNames[index_of(space)];
}

inline std::string name_of(Arch arch) { return "dav-" + std::to_string(index_of(arch)); }

constexpr std::string_view name_of(DataType type) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"this type",    "bool",         "int4b_t",    "int8_t",     "uint8_t",    "int16_t",
       "uint16_t",     "int32_t",      "uint32_t",   "int64_t",    "uint64_t",   "fp4x2_e2m1_t",
       "fp4x2_e1m2_t", "fp8_e4m3fn_t", "fp8_e5m2_t", "fp8_e8m0_t", "hifloat8_t", "half",
       "bfloat16_t",   "float",        "double",     "complex32",  "complex64"});
  return kNames[index_of(type)];
}

template <class T>
concept Named = std::is_enum_v<T> && requires(T value) { jumar::name_of(value); };

}  // namespace jumar

template <jumar::Named T>
struct fmt::formatter<T> : fmt::formatter<std::string_view> {
  auto format(T value, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(jumar::name_of(value), context);
  }
};
