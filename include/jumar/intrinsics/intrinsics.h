// The compiler's intrinsics for dav-2201, on which libraries such as PTO are written. They need no include:
// the driver adds this file to a program that calls one. Like the C API, they get no automatic fences.
#pragma once

#include "jumar/intrinsics/copy.h"
#include "jumar/intrinsics/cube.h"
#include "jumar/intrinsics/system.h"
#include "jumar/intrinsics/vector.h"

// A function on tiles, and the directions of its parameters. They matter only where the compiler places
// tiles.
#define __tf__
#define __in__
#define __out__

#pragma clang diagnostic ignored "-Wunknown-attributes"

namespace jumar::language {

// A tile's pointer is an offset into its buffer. A cast must not take offset 0 for a null pointer.
template <class Pointer>
struct TileAddress {
  JUMAR_INLINE operator Pointer() const { return pointer; }
  template <class T>
  JUMAR_INLINE explicit operator T*() const {
    return (T*)pointer;
  }
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  JUMAR_INLINE explicit operator T() const {
    return (T)(uint64_t)pointer;
  }

  Pointer pointer;
};
template <class Pointer>
inline constexpr bool kIsTileAddress<TileAddress<Pointer>> = true;

}  // namespace jumar::language

template <class Pointer>
JUMAR_INLINE jumar::language::TileAddress<Pointer> __cce_get_tile_ptr(Pointer pointer) {
  return {pointer};
}
