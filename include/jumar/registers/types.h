// Registers, masks and the options of operations on them.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "jumar/abi/core.h"
#include "jumar/abi/registers.h"
#include "jumar/numbers/numbers.h"
#include "jumar/vector/params.h"

// For lambdas. An operation is known by its return address, which must lie in the user's function.
#define JUMAR_INLINED __attribute__((always_inline))

namespace jumar::reg {

namespace abi = ::jumar::abi::vector::reg;
using jumar::abi::needs;
using jumar::abi::vector::refuse;
using jumar::abi::vector::warn;

// One register. The C API names these directly.
template <class T>
struct Vector : abi::Register {
  using ActualT = T;
  static constexpr int REG_NUM = 1;
};

struct AddressOffset {
  uint32_t bytes = 0;
  uint32_t step = 0;  // for each turn of the innermost loop
  bool is_set = false;
};
inline constexpr AddressOffset kNoOffset{0, 0, true};

// The template argument of this type among those that a call was given, or the default.
template <class Option, class... Given>
constexpr Option option(Option chosen, Given... given) {
  [[maybe_unused]] const auto take = [&](auto value) {
    if constexpr (std::is_same_v<decltype(value), Option>) chosen = value;
  };
  (take(given), ...);
  return chosen;
}

template <class R>
using Element = typename R::ActualT;
template <class R>
inline constexpr uint32_t width_of = sizeof(Element<R>);
template <class R>
inline constexpr DataType type_of = data_type_of<Element<R>>;

// A RegTensor or one of the C API's vectors.
template <class R, class = void>
inline constexpr bool is_vector = false;
template <class R>
inline constexpr bool is_vector<R, std::void_t<decltype(R::REG_NUM)>> = true;

template <class... Operands>
using IfRegisters = std::enable_if_t<((is_vector<std::decay_t<Operands>> ||
                                       std::is_same_v<std::decay_t<Operands>, abi::Mask> ||
                                       std::is_same_v<std::decay_t<Operands>, abi::Unaligned>) ||
                                      ...),
                                     int>;

template <class R>
inline constexpr bool is_of_c_api = std::is_base_of_v<abi::Register, R>;

template <class R, class S = R>
JUMAR_INLINE void require_types(abi::LaneMove move) {
  abi::require_types(move, type_of<R>, type_of<S>, is_of_c_api<R>);
}

// Every move has these types, so the common calls need not ask.
template <class R>
inline constexpr bool is_ordinary = (type_of<R> >= DataType::Int8 && type_of<R> <= DataType::UInt64) ||
                                    (type_of<R> >= DataType::Half && type_of<R> <= DataType::Float);

// For a rule of the basic API about types, whose breach changes no bit of the result.
template <bool kHolds, class R>
JUMAR_INLINE void expect(const char* api, const char* breach) {
  if constexpr (!kHolds && !is_of_c_api<R>) warn(api, breach);
}

template <class I>
JUMAR_INLINE void check_indices(const char* api) {
  expect<std::is_unsigned_v<Element<I>>, I>(api, "needs indices of an unsigned type");
}

template <class R>
JUMAR_INLINE auto& part_of(R& operand, int index) {
  if constexpr (is_of_c_api<R>)
    return operand;
  else
    return operand.reg[index];
}

// The register of an operand, for operations that take no pair.
template <class R>
JUMAR_INLINE auto& single(R& operand) {
  if constexpr (R::REG_NUM == 2)
    jumar::abi::not_on_this_chip("this operation on a RegTraitNumTwo tensor", "RegTraitNumOne");
  return part_of(operand, 0);
}

template <class R, class Scalar>
JUMAR_INLINE uint64_t scalar_for(Scalar value) {
  return bit_pattern(static_cast<Element<R>>(value));
}

// Any type may be declared as a pair, whose two registers are then used one by one.
template <class R>
JUMAR_INLINE void require_pair_type() {
  if constexpr (width_of<R> != 8 && type_of<R> != DataType::Complex32)
    jumar::abi::not_on_this_chip("operations on a whole RegTraitNumTwo tensor of this type",
                                 "a 64-bit type or complex32");
}

template <class R, class S>
JUMAR_INLINE void require_apart(const char* api, const R& dst, const S& src) {
  if (static_cast<const void*>(&dst) == &src)
    warn(api, "changes the type, so its destination may not be its source");
}

// A pair keeps its elements' low parts in one register and their high parts in the other. This is the same
// data as two ordinary registers, one after the other.
struct Joined {
  Joined() = default;
  template <class R>
  JUMAR_INLINE explicit Joined(const R& pair) {
    require_pair_type<R>();
    abi::interleave(part[0], part[1], pair.reg[0], pair.reg[1], width_of<R> / 2);
  }
  template <class R>
  JUMAR_INLINE void split_into(R& pair) const {
    require_pair_type<R>();
    abi::deinterleave(pair.reg[0], pair.reg[1], part[0], part[1], width_of<R> / 2);
  }

  abi::Register part[2];
};

JUMAR_INLINE abi::Mask half_of(const abi::Mask& mask, bool high) {
  abi::Mask part;
  abi::unpack(part, mask, high);
  return part;
}

// Calls apply(dst, mask, sources...) on ordinary registers: once, or for each half of pairs.
template <class Apply, class R, class... Sources>
JUMAR_INLINE void lanewise(Apply apply, R& dst, const abi::Mask& mask, const Sources&... sources) {
  if constexpr (R::REG_NUM == 1) {
    apply(single(dst), mask, single(sources)...);
  } else {
    Joined result(dst);
    for (const bool high : {false, true})
      apply(result.part[high], half_of(mask, high), Joined(sources).part[high]...);
    result.split_into(dst);
  }
}

}  // namespace jumar::reg

using vector_bool = jumar::reg::abi::Mask;
using vector_align = jumar::reg::abi::Unaligned;
using vector_address = jumar::reg::AddressOffset;

namespace AscendC {
namespace Reg {

using MaskReg = vector_bool;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;
using AddrReg = vector_address;

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

template <class T, const RegTrait& kTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  using RegType = jumar::reg::Vector<T>;
  static constexpr RegTrait trait = kTrait;
  static constexpr int REG_NUM = kTrait.REG_NUM;

  operator RegType&() { return reg[0]; }

  RegType reg[REG_NUM];
};

// Every operation takes its element type from its registers.
struct DefaultType {};

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class HighLowPart { LOWEST, HIGHEST };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class PairReduce { SUM };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
using AscendC::ReduceType;

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};

}  // namespace Reg
namespace MicroAPI = Reg;
}  // namespace AscendC

// Declares another name for an operation whose template arguments start with one type, or with two.
#define JUMAR_REG_ALIAS(alias, name, ...)                                             \
  template <class T = AscendC::Reg::DefaultType, auto... kOptions, class... Operands, \
            jumar::reg::IfRegisters<Operands...> = 0>                                 \
  JUMAR_INLINE void alias(Operands&&... operands) {                                   \
    AscendC::Reg::name<__VA_ARGS__, kOptions...>(operands...);                        \
  }
#define JUMAR_REG_ALIAS_OF_TWO_TYPES(alias, name, ...)                                             \
  template <class T = AscendC::Reg::DefaultType, class U = T, auto... kOptions, class... Operands, \
            jumar::reg::IfRegisters<Operands...> = 0>                                              \
  JUMAR_INLINE void alias(Operands&&... operands) {                                                \
    AscendC::Reg::name<__VA_ARGS__, kOptions...>(operands...);                                     \
  }
