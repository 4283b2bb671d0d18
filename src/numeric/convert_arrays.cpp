// The array forms of convert.h. A kernel does the whole vectors that it can and returns how many elements
// that was; the scalar definition does the rest.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "numeric/convert.h"
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/convert_arrays.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jumar::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;

// Highway's emulation of half neither rounds nor knows infinity.
constexpr bool kNativeHalf = HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;

template <class T, class Widen>
size_t widen_each(const void* source, float* destination, size_t count, Widen widen) {
  const size_t lanes = hn::Lanes(Floats());
  size_t i = 0;
  for (; i + lanes <= count; i += lanes)
    hn::StoreU(widen(hn::LoadU(hn::Rebind<T, Floats>(), static_cast<const T*>(source) + i)), Floats(),
               destination + i);
  return i;
}

size_t widen_vectors(DataType from, const void* source, float* destination, size_t count) {
  const auto promote = [](auto v) HWY_ATTR { return hn::PromoteTo(Floats(), v); };
  const auto integer = [](auto v) HWY_ATTR { return hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), v)); };
  switch (from) {
    case DataType::Half:
      return kNativeHalf ? widen_each<hwy::float16_t>(source, destination, count, promote) : 0;
    case DataType::BFloat16: return widen_each<hwy::bfloat16_t>(source, destination, count, promote);
    case DataType::Int8: return widen_each<int8_t>(source, destination, count, integer);
    case DataType::UInt8: return widen_each<uint8_t>(source, destination, count, integer);
    case DataType::Int16: return widen_each<int16_t>(source, destination, count, integer);
    case DataType::UInt16: return widen_each<uint16_t>(source, destination, count, integer);
    case DataType::Int32:
      return widen_each<int32_t>(source, destination, count,
                                 [](auto v) HWY_ATTR { return hn::ConvertTo(Floats(), v); });
    default: return 0;
  }
}

template <class T, class Narrow>
size_t narrow_each(const float* source, void* destination, size_t count, Narrow narrow) {
  const hn::Rebind<T, Floats> narrower;
  const size_t lanes = hn::Lanes(Floats());
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto wide = narrow(hn::LoadU(Floats(), source + i));
    if constexpr (sizeof(T) == sizeof(float))
      hn::StoreU(wide, narrower, static_cast<T*>(destination) + i);
    else
      hn::StoreU(hn::DemoteTo(narrower, wide), narrower, static_cast<T*>(destination) + i);
  }
  return i;
}

HWY_INLINE hn::Vec<Floats> saturated(hn::Vec<Floats> value, float lowest, float largest) {
  const auto number = hn::IfThenZeroElse(hn::IsNaN(value), value);
  return hn::Min(hn::Max(number, hn::Set(Floats(), lowest)), hn::Set(Floats(), largest));
}

HWY_INLINE hn::Vec<Floats> round_to_integer(hn::Vec<Floats> value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return hn::Round(value);
    case Rounding::Floor: return hn::Floor(value);
    case Rounding::Ceil: return hn::Ceil(value);
    case Rounding::Truncate: return hn::Trunc(value);
    default: return hn::Trunc(hn::Add(value, hn::CopySign(hn::Set(Floats(), 0x1.fffffep-2F), value)));
  }
}

size_t round_vectors(const float* source, float* destination, size_t count, Rounding rounding) {
  if (rounding == Rounding::Odd) return 0;
  return narrow_each<float>(source, destination, count,
                            [=](auto value) HWY_ATTR { return round_to_integer(value, rounding); });
}

template <class T>
size_t narrow_to_integer(const float* source, void* destination, size_t count, Conversion how) {
  if (!how.saturate || how.rounding == Rounding::Odd) return 0;
  constexpr auto kLowest = static_cast<float>(std::numeric_limits<T>::min());
  constexpr auto kLargest = static_cast<float>(std::numeric_limits<T>::max());
  return narrow_each<T>(source, destination, count, [=](auto value) HWY_ATTR {
    return hn::ConvertTo(Ints(), round_to_integer(saturated(value, kLowest, kLargest), how.rounding));
  });
}

// numbers::encode_binary, from the bits of a float.
template <class T>
size_t narrow_to_binary(numbers::Format format, const float* source, void* destination, size_t count,
                        Conversion how) {
  return narrow_each<T>(source, destination, count, [=](auto value) HWY_ATTR {
    const auto all = [](uint32_t constant) HWY_ATTR { return hn::Set(Ints(), static_cast<int>(constant)); };
    const auto one = all(1), smallest = all(128 - format.bias);
    const auto negative = hn::BroadcastSignBit(hn::BitCast(Ints(), value));
    const auto magnitude = hn::BitCast(Ints(), hn::Abs(value));
    const auto exponent = hn::Min(hn::Max(hn::ShiftRight<23>(magnitude), one), smallest);
    const auto scaled = hn::Min(magnitude, all(0x7f800000)) - hn::ShiftLeft<23>(exponent - one);
    const auto shift = hn::Min(all(23 - format.fraction_bits) + smallest - exponent, all(30));
    const auto dropped_bits = (one << shift) - one, under_tie = hn::ShiftRight<1>(dropped_bits);
    const auto kept = scaled >> shift;
    auto increment = hn::Zero(Ints());
    switch (how.rounding) {
      case Rounding::NearestEven: increment = under_tie + (kept & one); break;
      case Rounding::Floor: increment = dropped_bits & negative; break;
      case Rounding::Ceil: increment = hn::AndNot(negative, dropped_bits); break;
      case Rounding::Truncate: break;
      case Rounding::Odd: increment = dropped_bits & ((kept & one) - one); break;
      default: increment = under_tie + one;
    }
    const auto limit = [&](bool is_negative) HWY_ATTR {
      const bool finite = how.saturate || numbers::overflow_stays_finite(how.rounding, is_negative);
      return all(finite ? format.largest : format.infinity);
    };
    auto code =
        hn::Min((scaled + increment) >> shift, hn::IfVecThenElse(negative, limit(true), limit(false)));
    code = hn::IfThenElse(magnitude == all(0x7f800000), all(how.saturate ? format.largest : format.infinity),
                          code);
    const auto nan = magnitude > all(0x7f800000);
    code = hn::IfThenElse(nan, all(format.nan), code) | (negative & all(1U << (format.bits - 1)));
    return how.saturate && !how.keep_nan ? hn::IfThenZeroElse(nan, code) : code;
  });
}

size_t narrow_vectors(DataType to, const float* source, void* destination, size_t count, Conversion how) {
  switch (to) {
    case DataType::Half:
      if (kNativeHalf && how.rounding == Rounding::NearestEven && !how.keep_nan)
        return narrow_each<hwy::float16_t>(source, destination, count, [=](auto value) HWY_ATTR {
          return how.saturate ? saturated(value, -65504, 65504) : value;
        });
      [[fallthrough]];
    case DataType::BFloat16:
      return narrow_to_binary<uint16_t>(numbers::format_of(to), source, destination, count, how);
    case DataType::Fp8E4M3:
    case DataType::Fp8E5M2:
      return narrow_to_binary<uint8_t>(numbers::format_of(to), source, destination, count, how);
    case DataType::Int8: return narrow_to_integer<int8_t>(source, destination, count, how);
    case DataType::UInt8: return narrow_to_integer<uint8_t>(source, destination, count, how);
    case DataType::Int16: return narrow_to_integer<int16_t>(source, destination, count, how);
    case DataType::UInt16: return narrow_to_integer<uint16_t>(source, destination, count, how);
    case DataType::Int32: return narrow_to_integer<int32_t>(source, destination, count, how);
    default: return 0;
  }
}

}  // namespace jumar::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::numeric {
namespace {

HWY_EXPORT(widen_vectors);
HWY_EXPORT(narrow_vectors);
HWY_EXPORT(round_vectors);

// The value of every code of a type of at most 8 bits.
const std::array<float, 256>& values_of(DataType type) {
  static const auto tables = [] {
    std::array<std::array<float, 256>, static_cast<size_t>(DataType::Half)> all{};
    for (size_t index = 0; index < all.size(); ++index)
      for (size_t code = 0; code < 256; ++code)
        all[index][code] = static_cast<float>(decode(static_cast<DataType>(index), code));
    return all;
  }();
  return tables[static_cast<size_t>(type)];
}

}  // namespace

void round_to_integers(const float* source, float* destination, size_t count, Rounding rounding) {
  for (size_t i = HWY_DYNAMIC_DISPATCH(round_vectors)(source, destination, count, rounding); i < count; ++i)
    destination[i] = static_cast<float>(round_to_integer(source[i], rounding));
}

void widen(DataType from, const void* source, float* destination, size_t count) {
  if (from == DataType::Float) {
    std::memmove(destination, source, count * sizeof(float));
    return;
  }
  size_t i = HWY_DYNAMIC_DISPATCH(widen_vectors)(from, source, destination, count);
  if (bits_of(from) > 8) {
    for (; i < count; ++i)
      store(DataType::Float, destination, i, convert(DataType::Float, from, load(from, source, i)));
    return;
  }
  const auto& values = values_of(from);
  const auto* codes = static_cast<const uint8_t*>(source);
  if (bits_of(from) == 4)
    for (; i < count; ++i) destination[i] = values[codes[i / 2] >> (i % 2 * 4)];
  else
    for (; i < count; ++i) destination[i] = values[codes[i]];
}

void narrow(DataType to, const float* source, void* destination, size_t count, Conversion how) {
  if (to == DataType::Float && !how.saturate) {
    std::memmove(destination, source, count * sizeof(float));
    return;
  }
  for (size_t i = HWY_DYNAMIC_DISPATCH(narrow_vectors)(to, source, destination, count, how); i < count; ++i)
    store(to, destination, i, convert(to, DataType::Float, load(DataType::Float, source, i), how));
}

void convert(DataType to, void* destination, DataType from, const void* source, size_t count,
             Conversion how) {
  if (is_complex(from)) return convert(part_of(to), destination, part_of(from), source, 2 * count, how);
  if (from == DataType::Float) return narrow(to, static_cast<const float*>(source), destination, count, how);
  if (to == DataType::Float && how.rounding == Rounding::NearestEven && !how.saturate)
    return widen(from, source, static_cast<float*>(destination), count);
  if (bits_of(from) > 16 || how.rounding == Rounding::Hybrid) {
    for (size_t i = 0; i < count; ++i)
      store(to, destination, i, convert(to, from, load(from, source, i), how));
    return;
  }
  // A float holds the source exactly, so there is still only one rounding.
  std::array<float, 512> wide;
  for (size_t done = 0; done < count; done += wide.size()) {
    const size_t piece = std::min(wide.size(), count - done);
    widen(from, static_cast<const std::byte*>(source) + bytes_of(from, done), wide.data(), piece);
    narrow(to, wide.data(), static_cast<std::byte*>(destination) + bytes_of(to, done), piece, how);
  }
}

}  // namespace jumar::numeric
#endif
