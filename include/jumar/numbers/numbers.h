// The number types that Ascend C has built in. Each is a distinct, trivially copyable class that converts
// and mixes as an arithmetic type does: half + int is half, and half + float is float.
#pragma once

#include <type_traits>

#include "jumar/abi/simt_numbers.h"
#include "jumar/numbers/formats.h"

namespace jumar::numbers {

// A chip converts between float and the 16-bit types in one instruction. The timing model counts a kernel's
// basic blocks, so these have no branches. They give what encode_float and decode_float give.
template <DataType Type>
JUMAR_INLINE constexpr uint32_t narrow_to_16_bits(float value) {
  constexpr bool kHalf = Type == DataType::Half;
  constexpr uint32_t kDropped = kHalf ? 13 : 16, kRebias = kHalf ? 112U << 23 : 0,
                     kInfinity = format_of(Type).infinity;
  const uint32_t word = __builtin_bit_cast(uint32_t, value), size = word & 0x7fffffff;
  const uint32_t normal = (size - kRebias + (1U << kDropped) / 2 - 1 + (size >> kDropped & 1)) >> kDropped;
  // Beside 0.5, a float's last bit is worth half's smallest value.
  const uint32_t tiny = __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, size) + 0.5F) - 0x3f000000;
  const uint32_t is_tiny = -uint32_t{kHalf && size < 113U << 23}, is_nan = -uint32_t{size > 0x7f800000};
  const uint32_t capped = normal < kInfinity ? normal : kInfinity,
                 number = (tiny & is_tiny) | (capped & ~is_tiny);
  constexpr uint32_t kNan = format_of(Type).nan;
  return (word >> 16 & 0x8000) | (kNan & is_nan) | (number & ~is_nan);
}

template <DataType Type>
JUMAR_INLINE constexpr float widen_from_16_bits(uint32_t code) {
  if constexpr (Type == DataType::BFloat16) return __builtin_bit_cast(float, code << 16);
  const uint32_t size = code & 0x7fff, is_special = -uint32_t{size >= 0x7c00};
  const uint32_t finite = __builtin_bit_cast(uint32_t, __builtin_bit_cast(float, size << 13) * 0x1p112F);
  return __builtin_bit_cast(float, (code & 0x8000) << 16 | finite | (0x7f800000 & is_special));
}

// A subnormal becomes a zero of its sign.
JUMAR_INLINE constexpr float without_subnormal(float value) {
  const uint32_t word = __builtin_bit_cast(uint32_t, value), is_normal = -uint32_t{(word & 0x7f800000) != 0};
  return __builtin_bit_cast(float, word&(is_normal | 0x80000000));
}

struct SmallFloatTag {};

template <class T>
inline constexpr bool is_small_float = std::is_base_of_v<SmallFloatTag, T>;

template <class T>
inline constexpr bool is_number =
    std::is_arithmetic_v<T> || is_small_float<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

// A float of at most 16 bits. The 4-bit types hold two values, and convert to and from the first.
template <class Self, DataType Type>
struct SmallFloat : SmallFloatTag {
  using Bits = std::conditional_t<bits_of(Type) == 16, uint16_t, uint8_t>;
  static constexpr DataType data_type = Type;

  SmallFloat() = default;
  template <class T, std::enable_if_t<is_number<T>, int> = 0>
  constexpr SmallFloat(T value) : bits(static_cast<Bits>(code_of(value))) {}

  static constexpr Self from_bits(Bits code) {
    Self value{};
    value.bits = code;
    return value;
  }

  constexpr operator float() const {
    if constexpr (bits_of(Type) == 16)
      return widen_from_16_bits<Type>(bits);
    else
      return decode_float(Type, bits);
  }
  operator float() const volatile { return from_bits(bits); }
  constexpr float ToFloat() const { return *this; }

  constexpr Self operator+() const { return from_bits(bits); }
  constexpr Self operator-() const { return -ToFloat(); }
  constexpr Self& operator++() { return assign(ToFloat() + 1); }
  constexpr Self& operator--() { return assign(ToFloat() - 1); }
  constexpr Self operator++(int) { return exchange(ToFloat() + 1); }
  constexpr Self operator--(int) { return exchange(ToFloat() - 1); }
  template <class T>
  constexpr Self& operator+=(T other) {
    return assign(+*this + other);
  }
  template <class T>
  constexpr Self& operator-=(T other) {
    return assign(+*this - other);
  }
  template <class T>
  constexpr Self& operator*=(T other) {
    return assign(+*this * other);
  }
  template <class T>
  constexpr Self& operator/=(T other) {
    return assign(+*this / other);
  }

  template <class T>
  Self operator+=(T other) volatile {
    return store(from_bits(bits) + other);
  }
  template <class T>
  Self operator-=(T other) volatile {
    return store(from_bits(bits) - other);
  }
  template <class T>
  Self operator*=(T other) volatile {
    return store(from_bits(bits) * other);
  }
  template <class T>
  Self operator/=(T other) volatile {
    return store(from_bits(bits) / other);
  }
  Self operator-() const volatile { return -from_bits(bits); }

  Bits bits;

 private:
  Self store(Self value) volatile { return static_cast<volatile Self&>(*this) = value; }
  template <class T>
  static constexpr uint32_t code_of(T value) {
    if constexpr (bits_of(Type) == 16 && (std::is_same_v<T, float> || sizeof(T) <= 2))
      return narrow_to_16_bits<Type>(static_cast<float>(value));
    else
      return encode_float(Type, static_cast<double>(value),
                          {Type == DataType::HiFloat8 ? Rounding::NearestAway : Rounding::NearestEven});
  }
  constexpr Self& assign(Self value) { return static_cast<Self&>(*this) = value; }
  constexpr Self exchange(Self value) {
    const Self before = +*this;
    bits = value.bits;
    return before;
  }
};

// A built-in type can be volatile. These members cannot be inherited; as templates, they keep copies trivial.
#define JUMAR_SMALL_FLOAT(Self)                                          \
  using SmallFloat::SmallFloat;                                          \
  Self() = default;                                                      \
  template <class T, std::enable_if_t<std::is_same_v<T, Self>, int> = 0> \
  Self(const volatile T& other) {                                        \
    bits = other.bits;                                                   \
  }                                                                      \
  template <int = 0>                                                     \
  Self operator=(Self value) volatile {                                  \
    bits = value.bits;                                                   \
    return value;                                                        \
  }

struct half : SmallFloat<half, DataType::Half> {
  JUMAR_SMALL_FLOAT(half)
};
struct bfloat16_t : SmallFloat<bfloat16_t, DataType::BFloat16> {
  JUMAR_SMALL_FLOAT(bfloat16_t)
};
struct fp8_e4m3fn_t : SmallFloat<fp8_e4m3fn_t, DataType::Fp8E4M3> {
  JUMAR_SMALL_FLOAT(fp8_e4m3fn_t)
};
struct fp8_e5m2_t : SmallFloat<fp8_e5m2_t, DataType::Fp8E5M2> {
  JUMAR_SMALL_FLOAT(fp8_e5m2_t)
};
struct fp8_e8m0_t : SmallFloat<fp8_e8m0_t, DataType::Fp8E8M0> {
  JUMAR_SMALL_FLOAT(fp8_e8m0_t)
};
struct hifloat8_t : SmallFloat<hifloat8_t, DataType::HiFloat8> {
  JUMAR_SMALL_FLOAT(hifloat8_t)
};
struct fp4x2_e2m1_t : SmallFloat<fp4x2_e2m1_t, DataType::Fp4E2M1> {
  JUMAR_SMALL_FLOAT(fp4x2_e2m1_t)
};
struct fp4x2_e1m2_t : SmallFloat<fp4x2_e1m2_t, DataType::Fp4E1M2> {
  JUMAR_SMALL_FLOAT(fp4x2_e1m2_t)
};

#undef JUMAR_SMALL_FLOAT

// The type of an operation on a small float and itself or an integer. Every other mix needs no operator of
// ours, as it converts to float.
template <class A, class B>
using Promoted = std::enable_if_t<(is_small_float<A> && (std::is_same_v<A, B> || std::is_integral_v<B>)) ||
                                      (std::is_integral_v<A> && is_small_float<B>),
                                  std::conditional_t<is_small_float<A>, A, B>>;

#if defined(__NPU_ARCH__) && JUMAR_HAS(simt)
inline constexpr bool kHasThreads = true;
#else
inline constexpr bool kHasThreads = false;
#endif

// In a SIMT thread, a 16-bit result saturates as the CTRL register says.
template <class R>
JUMAR_INLINE constexpr R saturated(R result) {
  if constexpr (kHasThreads && is_small_float<R> && sizeof(R) == 2)
    if (!__builtin_is_constant_evaluated())
      result.bits = abi::vector::simt::saturated(R::data_type, result.bits);
  return result;
}

// Sums and products of bfloat16_t are the exception.
template <class R>
JUMAR_INLINE constexpr R saturated_if_half(R result) {
  if constexpr (std::is_same_v<R, half>) return saturated(result);
  return result;
}

// The division of dav-3510 has no subnormals.
JUMAR_INLINE constexpr float quotient(float a, float b) {
  return kHasThreads ? without_subnormal(without_subnormal(a) / without_subnormal(b)) : a / b;
}

// float has over twice the precision of these types, so rounding to it first changes no result.
template <class A, class B, class R = Promoted<A, B>>
constexpr R operator+(A a, B b) {
  return saturated_if_half<R>(R(a).ToFloat() + R(b).ToFloat());
}
template <class A, class B, class R = Promoted<A, B>>
constexpr R operator-(A a, B b) {
  return saturated_if_half<R>(R(a).ToFloat() - R(b).ToFloat());
}
template <class A, class B, class R = Promoted<A, B>>
constexpr R operator*(A a, B b) {
  return saturated_if_half<R>(R(a).ToFloat() * R(b).ToFloat());
}
template <class A, class B, class R = Promoted<A, B>>
constexpr R operator/(A a, B b) {
  return saturated<R>(quotient(R(a).ToFloat(), R(b).ToFloat()));
}

// In `c ? h : f` each type converts to the other, which C++ refuses. The driver then puts JUMAR_LESSER before
// the branch whose type gives way, and that converts only as arithmetic would.
template <class T>
struct Lesser {
  template <class U,
            std::enable_if_t<std::is_same_v<U, T> || std::is_same_v<U, decltype(T() + U())>, int> = 0>
  constexpr operator U() const {
    return value;
  }

  T value;
};
struct MakeLesser {
  // No other operator takes all of the branch as its operand.
  template <class T>
  constexpr Lesser<T> operator=(T value) const {
    return {value};
  }
};
#define JUMAR_LESSER ::jumar::numbers::MakeLesser{} =

// A tensor of int4b_t packs two to a byte, the first in the low bits.
struct int4b_t {
  static constexpr DataType data_type = DataType::Int4;

  int4b_t() = default;
  constexpr int4b_t(int value) : bits(static_cast<uint8_t>(value & 0xf)) {}
  constexpr operator int() const { return ((bits & 0xf) ^ 8) - 8; }

  uint8_t bits;
};

struct int4x2_t {
  static constexpr DataType data_type = DataType::Int4;

  uint8_t bits;
};

template <class T>
struct Complex {
  using EleType = T;
  static constexpr DataType data_type = sizeof(T) == 2 ? DataType::Complex32 : DataType::Complex64;

  Complex() = default;
  template <class R, class I = int, std::enable_if_t<is_number<R> && is_number<I>, int> = 0>
  constexpr Complex(R real_part, I imaginary_part = 0)
      : real(static_cast<T>(real_part)), imag(static_cast<T>(imaginary_part)) {}

  friend constexpr bool operator==(Complex a, Complex b) { return a.real == b.real && a.imag == b.imag; }
  friend constexpr bool operator!=(Complex a, Complex b) { return !(a == b); }

  T real, imag;
};

template <class T, class = void>
inline constexpr DataType declared_type = DataType::Opaque;
template <class T>
inline constexpr DataType
    declared_type<T, std::enable_if_t<std::is_same_v<decltype(T::data_type), const DataType>>> = T::data_type;

template <class T>
constexpr DataType classify() {
  constexpr bool kSigned = std::is_signed_v<T>;
  if constexpr (std::is_same_v<T, bool>)
    return DataType::Bool;
  else if constexpr (std::is_same_v<T, float>)
    return DataType::Float;
  else if constexpr (std::is_same_v<T, double>)
    return DataType::Double;
  else if constexpr (!std::is_integral_v<T>)
    return declared_type<T>;
  else if constexpr (sizeof(T) == 1)
    return kSigned ? DataType::Int8 : DataType::UInt8;
  else if constexpr (sizeof(T) == 2)
    return kSigned ? DataType::Int16 : DataType::UInt16;
  else if constexpr (sizeof(T) == 4)
    return kSigned ? DataType::Int32 : DataType::UInt32;
  else
    return kSigned ? DataType::Int64 : DataType::UInt64;
}

}  // namespace jumar::numbers

namespace jumar {

template <class T>
inline constexpr DataType data_type_of = numbers::classify<std::remove_cv_t<T>>();

// The bits that one element of a tensor takes.
template <class T>
inline constexpr unsigned bits_of_type = bits_of(data_type_of<T>) == 4 ? 4 : 8 * sizeof(T);

// A scalar operand as entry points take it: its bits, in the low end of a word.
template <class T>
JUMAR_INLINE uint64_t bit_pattern(T value) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T>
JUMAR_INLINE T from_bit_pattern(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

// Keeps a parameter out of template argument deduction, so that `AtomicAdd(pointer, 1)` converts the 1.
template <class T>
using Given = typename std::enable_if<true, T>::type;

}  // namespace jumar

using jumar::numbers::bfloat16_t;
using jumar::numbers::fp4x2_e1m2_t;
using jumar::numbers::fp4x2_e2m1_t;
using jumar::numbers::fp8_e4m3fn_t;
using jumar::numbers::fp8_e5m2_t;
using jumar::numbers::fp8_e8m0_t;
using jumar::numbers::half;
using jumar::numbers::hifloat8_t;
using jumar::numbers::int4b_t;
using jumar::numbers::int4x2_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using complex32 = jumar::numbers::Complex<half>;
using complex64 = jumar::numbers::Complex<float>;

namespace AscendC {
using ::complex32;
using ::complex64;
using ::fp4x2_e1m2_t;
using ::fp4x2_e2m1_t;
using ::fp8_e4m3fn_t;
using ::fp8_e5m2_t;
using ::fp8_e8m0_t;
using ::int4b_t;
using jumar::numbers::Complex;
}  // namespace AscendC
