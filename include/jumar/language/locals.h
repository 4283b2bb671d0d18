// What the rewriter adds to the declarations of local variables in device code.
//
// The hooks see no variable whose address is never taken, and the optimiser makes what it likes of one that
// is read before it is written. Handing the address to the library ends both. A variable that has an
// initialiser, and an initialised array that is only subscripted, are left alone and cost nothing.
#pragma once

#ifdef JUMAR_DEVICE_PASS

#include <new>
#include <type_traits>

#include "jumar/abi/core.h"
#include "jumar/abi/locals.h"
#include "jumar/numbers/numbers.h"

// T x;   becomes   T x; JUMAR_VARIABLE(x)
#define JUMAR_VARIABLE(name)                                                                \
  ::jumar::language::Watch<::jumar::language::is_plain<decltype(name)>> jumar_local_##name; \
  jumar_local_##name.variable(name, #name);

// T x[N];   becomes   T JUMAR_ARRAY_STORAGE(x)[N]; JUMAR_ARRAY(x, false)
// No template sees the array's type, whose length may be a variable.
#define JUMAR_ARRAY_STORAGE(name) jumar_array_##name
#define JUMAR_ARRAY(name, initialised)                                                                     \
  ::jumar::language::Watch<::jumar::language::is_plain<decltype(*jumar_array_##name)>> jumar_local_##name; \
  [[maybe_unused]] decltype(jumar_array_##name)& name =                                                    \
      *(decltype(jumar_array_##name)*)jumar_local_##name.array(                                            \
          jumar_array_##name, sizeof jumar_array_##name, initialised, #name);

// An object must be watched from before its constructor runs.
// T x(a);   becomes   T x JUMAR_OBJECT(x, T(a)) (a);
#define JUMAR_OBJECT(name, ...)                                \
  = ::jumar::language::unconstructed<decltype(__VA_ARGS__)>(); \
  ::jumar::language::Watch<true> jumar_local_##name;           \
  jumar_local_##name.variable(name, #name);                    \
  ::new ((void*)::jumar::language::opaque(__builtin_addressof(name))) decltype(name)

// A use of a watched variable. Where the optimiser knows that memory is a local's, it gives the members no
// hooks, and it loads both sides of a choice.
#define JUMAR_EXPOSED(name, is_object) (*::jumar::language::exposed<is_object>(__builtin_addressof(name)))

// The compiler's check of bounds allows an index one past the end wherever it binds a reference.
// s.a[i]++   becomes   s.a[JUMAR_INDEX(s.a, true)(i)]++
#define JUMAR_INDEX(array, even_of_scalars) \
  ::jumar::language::Bound(                 \
      ::jumar::language::length_of<even_of_scalars>(static_cast<__typeof__(array)*>(nullptr)))

namespace jumar::language {

// It is no template, so that the subscript's type depends on no more than it did.
class Bound {
 public:
  JUMAR_INLINE constexpr explicit Bound(size_t length) : length_(length) {}

  // A last member of 0 or 1 elements may have any length.
  template <class Index>
  JUMAR_INLINE constexpr Index operator()(Index index) const {
    if constexpr (std::is_convertible_v<Index, size_t>)
      if (length_ > 1 && static_cast<size_t>(index) == length_) abi::index_past_end(length_);
    return index;
  }

 private:
  size_t length_;
};

// The length to check, or 0. The row past the last is a valid address.
template <bool kEvenOfScalars, class T, size_t kLength>
JUMAR_INLINE constexpr size_t length_of(T (*)[kLength]) {
  return std::is_array_v<T> || (std::is_scalar_v<T> && !kEvenOfScalars) ? 0 : kLength;
}
// For a pointer, a tensor, or an array whose type gives no length.
template <bool kEvenOfScalars>
JUMAR_INLINE constexpr size_t length_of(const volatile void*) {
  return 0;
}

template <class T>
using ElementOf = std::remove_all_extents_t<std::remove_reference_t<T>>;

// Whether a declaration writes none of its bytes, and they may be moved.
template <class T>
inline constexpr bool is_plain =
    !std::is_const_v<ElementOf<T>> && __is_trivially_constructible(ElementOf<T>) &&
    __is_trivially_copyable(ElementOf<T>) && !std::is_empty_v<ElementOf<T>> && alignof(ElementOf<T>) <= 64;

template <class T, class Element = std::remove_cv_t<ElementOf<T>>>
inline constexpr abi::Contents contents_of =
    std::is_scalar_v<Element> || data_type_of<Element> != DataType::Opaque ? abi::Contents::Numbers
    : __has_unique_object_representations(Element)                         ? abi::Contents::Fields
                                                                           : abi::Contents::Padded;

template <bool kWatches>
class Watch {
 public:
  JUMAR_INLINE Watch() {}  // NOLINT(modernize-use-equals-default): it must not clear the record
  Watch(const Watch&) = delete;
  JUMAR_INLINE ~Watch() { abi::leave_local(local_); }

  template <class T>
  JUMAR_INLINE void variable(T& value, const char* name) {
    abi::enter_variable(local_, (void*)__builtin_addressof(value), sizeof(T), contents_of<T>, name);
  }
  template <class T>
  JUMAR_INLINE void* array(T* first, size_t bytes, bool initialised, const char* name) {
    return abi::enter_array(local_, (void*)first, bytes,
                            initialised ? abi::Contents::Initialised : contents_of<T>, name);
  }

 private:
  abi::Local local_;
};

template <>
class Watch<false> {
 public:
  template <class T>
  JUMAR_INLINE void variable(T&, const char*) {}
  template <class T>
  JUMAR_INLINE void* array(T* first, size_t, bool, const char*) {
    return (void*)first;
  }
};

template <class T>
JUMAR_INLINE T* opaque(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

template <bool kIsObject, class T>
JUMAR_INLINE constexpr T* exposed(T* pointer) {
  if constexpr (kIsObject || is_plain<T>)
    if (!__builtin_is_constant_evaluated()) return opaque(pointer);
  return pointer;
}

template <class T>
JUMAR_INLINE T unconstructed() {
  return reinterpret_cast<T (*)()>(opaque(abi::construct_nothing))();
}

}  // namespace jumar::language

#else

#define JUMAR_VARIABLE(name)
#define JUMAR_ARRAY_STORAGE(name) name
#define JUMAR_ARRAY(name, initialised)
#define JUMAR_OBJECT(name, ...)
#define JUMAR_INDEX(array, even_of_scalars)
#define JUMAR_EXPOSED(name, is_object) name

#endif
