// The enumerations and constants that the whole API shares.
#pragma once

#include <cstdint>
#include <type_traits>

#include "jumar/core/data_format.h"
#include "jumar/core/fractal.h"
#include "jumar/core/listed.h"
#include "jumar/language/builtins.h"
#include "jumar/numbers/multiples.h"
#include "jumar/numbers/numbers.h"

namespace AscendC {

enum class TPosition : uint8_t { JUMAR_POSITIONS, C2PIPE2GM, C2PIPE2LOCAL, MAX };
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE = 0,
  CACHE_MODE_NORMAL = 1,
  CACHE_MODE_LAST = 2,
  CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };

using TEventID = int8_t;
using TTagType = int32_t;
using TBufHandle = uint8_t*;
using MutexID = uint8_t;

inline constexpr TEventID INVALID_TEVENTID = -1;
inline constexpr uint8_t MAX_MUTEXID = 27;
inline constexpr int32_t K_MAX_DIM = 8;
// Programs define a macro of this name to make tensors smaller. Jumar's keep their shapes regardless.
#pragma push_macro("K_MAX_SHAPE_DIM")
#undef K_MAX_SHAPE_DIM
inline constexpr int32_t K_MAX_SHAPE_DIM = K_MAX_DIM;
#pragma pop_macro("K_MAX_SHAPE_DIM")

inline constexpr uint16_t ONE_BLOCK_SIZE = 32;
inline constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t CUBE_MAX_SIZE = 256;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t BYTE_PER_FRACTAL = 512;
inline constexpr uint32_t CACHE_LINE_SIZE = 64;
inline constexpr uint32_t VECTOR_REG_WIDTH = 256;

inline constexpr uint32_t TOTAL_UB_SIZE = JUMAR_CHIP(UB);
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - JUMAR_CHIP(select_scratch_bytes);
inline constexpr uint32_t TOTAL_L1_SIZE = JUMAR_CHIP(L1);
inline constexpr uint32_t TOTAL_L0A_SIZE = JUMAR_CHIP(L0A);
inline constexpr uint32_t TOTAL_L0B_SIZE = JUMAR_CHIP(L0B);
inline constexpr uint32_t TOTAL_L0C_SIZE = JUMAR_CHIP(L0C);

constexpr Hardware GetPhyType(TPosition position) {
  constexpr bool coupled = JUMAR_HAS(coupled);
  switch (position) {
    case TPosition::GM: return Hardware::GM;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::SPM:
    case TPosition::TSCM: return Hardware::L1;
    case TPosition::A2: return Hardware::L0A;
    case TPosition::B2: return Hardware::L0B;
    case TPosition::CO1: return Hardware::L0C;
    case TPosition::C1: return coupled ? Hardware::UB : Hardware::L1;
    case TPosition::C2: return coupled ? Hardware::L0C : Hardware::BIAS;
    case TPosition::CO2: return coupled ? Hardware::UB : Hardware::GM;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL: return Hardware::FIXBUF;
    default: return Hardware::UB;
  }
}

}  // namespace AscendC

namespace jumar {

// Hardware lists the buffers in the order of Space.
constexpr Space space_of(AscendC::Hardware hardware) { return static_cast<Space>(hardware); }
constexpr Space space_of(AscendC::TPosition position) { return space_of(AscendC::GetPhyType(position)); }

// The position that a tensor gets when only its buffer is known.
constexpr AscendC::TPosition position_of(Space space) {
  using P = AscendC::TPosition;
  constexpr P kPositions[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM};
  return space <= Space::FB ? kPositions[static_cast<size_t>(space)] : P::MAX;
}

// A tensor's type argument is its element type, or a TensorTrait that names it.
template <class T, class = void>
struct ElementOf {
  using type = T;
};
template <class T>
struct ElementOf<T, std::void_t<typename T::LiteType>> {
  using type = typename T::LiteType;
};

// The bytes that `count` elements fill. A 4-bit element is half a byte.
template <class T>
constexpr uint64_t bytes_of(uint64_t count) {
  return bits_of(data_type_of<T>) == 4 ? count / 2 : count * sizeof(T);
}
template <class T>
constexpr uint64_t elements_in(uint64_t bytes) {
  return bits_of(data_type_of<T>) == 4 ? bytes * 2 : bytes / sizeof(T);
}

}  // namespace jumar

namespace AscendC {
template <class T>
using PrimT = typename jumar::ElementOf<T>::type;

// The elements in a row of a fractal.
template <class T>
constexpr int32_t AuxGetC0Size() {
  return 256 / jumar::bits_of_type<PrimT<T>>;
}

// A pair of 4-bit floats is one element of 8 bits.
template <class T>
struct SizeOfBits {
  static constexpr uint32_t value = std::is_same_v<std::remove_cv_t<T>, int4b_t> ? 4 : 8 * sizeof(T);
};
}  // namespace AscendC
