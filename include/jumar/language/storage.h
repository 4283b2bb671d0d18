// What on-chip arrays, casts to on-chip pointers and __BLOCK_LOCAL__ variables become.
#pragma once

#include <type_traits>

#include "jumar/abi/core.h"

// The rewriter has turned the declaration of `name` into a typedef of jumar_type_<name>.
#define JUMAR_ON_CHIP_LOCAL(space, name)                                                      \
  static char jumar_key_##name;                                                               \
  [[maybe_unused]] auto& name = *static_cast<jumar_type_##name*>(::jumar::abi::on_chip_array( \
      ::jumar::Space::space, &jumar_key_##name, sizeof(jumar_type_##name), alignof(jumar_type_##name)))
#define JUMAR_ON_CHIP_GLOBAL(space, name) \
  static ::jumar::language::OnChipGlobal<::jumar::Space::space, jumar_type_##name> name
#define JUMAR_DYNAMIC_LOCAL(space, name) \
  [[maybe_unused]] auto* const name = static_cast<std::decay_t<jumar_type_##name>>(::jumar::abi::dynamic_ub())
#define JUMAR_DYNAMIC_GLOBAL(space, name) JUMAR_ON_CHIP_GLOBAL(space, name)

// Follows the cast that the program wrote.
#define JUMAR_ON_CHIP(space) (::jumar::language::OnChipAddress<::jumar::Space::space>)

// The variable itself only holds the first value; `accessor` gives the running core's copy.
#define JUMAR_BLOCK_LOCAL(name, accessor)                                                        \
  static JUMAR_INLINE auto& accessor() {                                                         \
    return *static_cast<decltype(name)*>(::jumar::abi::block_local(&name, sizeof(name), &name)); \
  }

namespace jumar::language {

template <class Value>
inline constexpr bool kIsTileAddress = false;  // see intrinsics/intrinsics.h

// A small value is an offset into the running core's buffer. A null pointer stays null.
template <Space kSpace>
class OnChipAddress {
 public:
  template <class Value>
  JUMAR_INLINE explicit OnChipAddress(const Value& value) : address_((uint64_t)value) {
    if (address_ >> 32 == 0 && (address_ != 0 || std::is_integral_v<Value> || kIsTileAddress<Value>))
      address_ = reinterpret_cast<uint64_t>(abi::on_chip_address(kSpace, address_));
  }

  template <class T>
  JUMAR_INLINE explicit operator T*() const {
    return reinterpret_cast<T*>(address_);
  }

 private:
  uint64_t address_;
};

template <Space kSpace, class Pointer, class Value>
JUMAR_INLINE Pointer on_chip_cast(const Value& value) {
  return static_cast<Pointer>(OnChipAddress<kSpace>(value));
}

// An array at namespace scope is somewhere else on every core. One without a size is the dynamic UB.
template <Space kSpace, class Array>
struct OnChipGlobal {
  static_assert(std::is_array_v<Array>, "an on-chip variable at namespace scope must be an array");
  using Element = std::remove_extent_t<Array>;

  JUMAR_INLINE operator Element*() const {
    if constexpr (std::extent_v<Array> == 0) {
      return static_cast<Element*>(abi::dynamic_ub());
    } else {
      return static_cast<Element*>(abi::on_chip_array(kSpace, this, sizeof(Array), alignof(Array)));
    }
  }
  // By way of the array's own type, so that the index is checked. Only the address of the element one past
  // the end may be taken, and that cannot be told from a use here.
  template <class Index>
  JUMAR_INLINE Element& operator[](Index index) const {
    return (*reinterpret_cast<Array*>(static_cast<Element*>(*this)))[index];
  }
  template <class T>
  JUMAR_INLINE explicit operator T*() const {
    return (T*)static_cast<Element*>(*this);
  }
  JUMAR_INLINE explicit operator uint64_t() const {
    return reinterpret_cast<uint64_t>(static_cast<Element*>(*this));
  }
};

}  // namespace jumar::language
