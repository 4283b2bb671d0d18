// Which types each chip's vector unit has each operation for.
#pragma once

#include "jumar/abi/vector.h"

namespace jumar::api::vector {

using TypeSet = uint32_t;

template <class... Types>
constexpr TypeSet set_of(Types... types) {
  return ((TypeSet{1} << static_cast<unsigned>(types)) | ...);
}

inline constexpr TypeSet kHalfFloat = set_of(DataType::Half, DataType::Float);
inline constexpr TypeSet kBFloat16 = set_of(DataType::BFloat16);
inline constexpr TypeSet kInt8s = set_of(DataType::Int8, DataType::UInt8);
inline constexpr TypeSet kInt16s = set_of(DataType::Int16, DataType::UInt16);
inline constexpr TypeSet kInt32s = set_of(DataType::Int32, DataType::UInt32);
inline constexpr TypeSet kInt64s = set_of(DataType::Int64, DataType::UInt64);
inline constexpr TypeSet kIntegers = kInt8s | kInt16s | kInt32s | kInt64s;
inline constexpr TypeSet kArithmetic = kHalfFloat | set_of(DataType::Int16, DataType::Int32);
inline constexpr TypeSet kMovable = kHalfFloat | kBFloat16 | kInt16s | kInt32s;
inline constexpr TypeSet kEveryType = ~TypeSet{0};
inline constexpr TypeSet kWholeBytes = ~set_of(DataType::Int4, DataType::Fp4E2M1, DataType::Fp4E1M2);

struct Support {
  TypeSet dav2002, dav2201, dav3510;

  constexpr TypeSet on(Arch arch) const {
    return arch == Arch::Dav2002 ? dav2002 : arch == Arch::Dav2201 ? dav2201 : dav3510;
  }
  constexpr bool has(Arch arch, DataType type) const { return (on(arch) & set_of(type)) != 0; }
};

// By the type of the sources. `scalar` says whether the last source is one.
Support support_for(abi::vector::Operation operation, bool scalar);

// Whether the operation can give `to` from sources of another type.
bool converts(Arch arch, abi::vector::Operation operation, DataType to, DataType from);

// The rounding modes of a Cast, one bit for each; 0 if the chip has no such Cast.
unsigned cast_modes(Arch arch, DataType to, DataType from);

}  // namespace jumar::api::vector
