#pragma once

#include "jumar/numbers/numbers.h"

namespace AscendC {

// In L0A and L0B, these types mark fp8 values that have MX scales.
struct mx_fp8_e4m3_t : fp8_e4m3fn_t {
  using fp8_e4m3fn_t::fp8_e4m3fn_t;
};
struct mx_fp8_e5m2_t : fp8_e5m2_t {
  using fp8_e5m2_t::fp8_e5m2_t;
};

// The element type that a matrix has in L0, with or without scales.
template <class T, bool scaled = false>
struct GetL0DataType {
  using Type = T;
};
template <>
struct GetL0DataType<fp8_e4m3fn_t, true> {
  using Type = mx_fp8_e4m3_t;
};
template <>
struct GetL0DataType<fp8_e5m2_t, true> {
  using Type = mx_fp8_e5m2_t;
};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

struct MmadParams {
  constexpr MmadParams() {}
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool from_bias,
                       bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulate, int32_t offset,
                       bool sparse, bool winograd_a, bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulate),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}

  uint16_t m = 0, n = 0, k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false, cmatrixInitVal = true, kDirectionAlign = false, disableGemv = false;
  bool isBias = false;  // the old way to turn cmatrixInitVal off
  // None of Jumar's chips reads these.
  int32_t fmOffset = 0;
  bool enSsparse = false, enWinogradA = false, enWinogradB = false;
};

}  // namespace AscendC
