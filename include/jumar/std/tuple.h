// AscendC::Std::tuple. Layouts nest many of these, and std::tuple would double their compile time.
#pragma once

#include "jumar/abi/types.h"
#include "jumar/std/utility.h"

namespace jumar::tuples {

template <size_t index, class T>
struct Leaf {
  T value{};
};

template <class Indices, class... Types>
struct Leaves;

template <size_t... indices, class... Types>
struct Leaves<std::index_sequence<indices...>, Types...> : Leaf<indices, Types>... {};

// Overload resolution finds the one base with this index.
template <size_t index, class T>
JUMAR_INLINE constexpr T& element_of(Leaf<index, T>& leaf) {
  return leaf.value;
}
template <size_t index, class T>
JUMAR_INLINE constexpr const T& element_of(const Leaf<index, T>& leaf) {
  return leaf.value;
}
template <size_t index, class T>
std::enable_if<true, T> type_of_element(const Leaf<index, T>&);

struct FromTuple {};

}  // namespace jumar::tuples

namespace AscendC::Std {

template <class... Types>
class tuple : public jumar::tuples::Leaves<index_sequence_for<Types...>, Types...> {
  static_assert(sizeof...(Types) <= 64, "a tuple has at most 64 elements");
  static_assert(!(is_array_v<Types> || ...), "an array cannot be an element of a tuple");

  using Indices = index_sequence_for<Types...>;
  using Base = jumar::tuples::Leaves<Indices, Types...>;
  template <class... Others>
  static constexpr bool accepts() {
    if constexpr (sizeof...(Others) == sizeof...(Types)) {
      return (std::is_constructible_v<Types, Others> && ...);
    } else {
      return false;
    }
  }

 public:
  constexpr tuple() = default;

  template <class... Values, enable_if_t<sizeof...(Values) != 0 && accepts<Values&&...>(), int> = 0>
  JUMAR_INLINE constexpr tuple(Values&&... values)
      : Base{{static_cast<Types>(static_cast<Values&&>(values))}...} {}

  template <class... Others, enable_if_t<accepts<const Others&...>(), int> = 0>
  JUMAR_INLINE constexpr tuple(const tuple<Others...>& other)
      : tuple(jumar::tuples::FromTuple{}, other, Indices{}) {}

  // Assigns element by element, which is what a tuple of references needs.
  template <class... Others, enable_if_t<sizeof...(Others) == sizeof...(Types), int> = 0>
  constexpr tuple& operator=(const tuple<Others...>& other) {
    assign(other, Indices{});
    return *this;
  }

 private:
  template <class Other, size_t... i>
  JUMAR_INLINE constexpr tuple(jumar::tuples::FromTuple, const Other& other, index_sequence<i...>)
      : Base{{static_cast<Types>(jumar::tuples::element_of<i>(other))}...} {}

  template <class Other, size_t... i>
  constexpr void assign(const Other& other, index_sequence<i...>) {
    ((jumar::tuples::element_of<i>(*this) = jumar::tuples::element_of<i>(other)), ...);
  }
};

template <class... Types>
tuple(Types...) -> tuple<Types...>;

template <class T>
struct tuple_size;
template <class... Types>
struct tuple_size<tuple<Types...>> : Int<sizeof...(Types)> {};
template <class T>
struct tuple_size<const T> : tuple_size<T> {};
template <class T>
inline constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, class T>
struct tuple_element {
  using type = typename decltype(jumar::tuples::type_of_element<index>(declval<T>()))::type;
};
template <size_t index, class T>
struct tuple_element<index, const T> {
  using type = const typename tuple_element<index, T>::type;
};
template <size_t index, class T>
using tuple_element_t = typename tuple_element<index, T>::type;

template <class T>
struct is_tuple : false_type {};
template <class... Types>
struct is_tuple<tuple<Types...>> : true_type {};
template <class T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

template <size_t index, class... Types>
JUMAR_INLINE constexpr auto& get(tuple<Types...>& values) noexcept {
  return jumar::tuples::element_of<index>(values);
}
template <size_t index, class... Types>
JUMAR_INLINE constexpr auto& get(const tuple<Types...>& values) noexcept {
  return jumar::tuples::element_of<index>(values);
}
template <size_t index, class... Types>
JUMAR_INLINE constexpr decltype(auto) get(tuple<Types...>&& values) noexcept {
  return static_cast<tuple_element_t<index, tuple<Types...>>&&>(jumar::tuples::element_of<index>(values));
}

template <size_t index, class... Types>
JUMAR_INLINE constexpr decltype(auto) get(const tuple<Types...>&& values) noexcept {
  return static_cast<const tuple_element_t<index, tuple<Types...>>&&>(
      jumar::tuples::element_of<index>(values));
}

template <class T>
using unwrap_decay_t = decay_t<T>;

template <class... Types>
JUMAR_INLINE constexpr tuple<decay_t<Types>...> make_tuple(Types&&... values) {
  return {static_cast<Types&&>(values)...};
}

template <class... Types>
constexpr tuple<Types&...> tie(Types&... variables) noexcept {
  return {variables...};
}

template <class... Types>
constexpr tuple<Types&&...> forward_as_tuple(Types&&... values) noexcept {
  return {static_cast<Types&&>(values)...};
}

struct ignore_t {
  template <class T>
  constexpr const ignore_t& operator=(const T&) const {
    return *this;
  }
};
inline constexpr ignore_t ignore;

}  // namespace AscendC::Std

// For structured bindings.
template <class... Types>
struct std::tuple_size<AscendC::Std::tuple<Types...>> : std::integral_constant<size_t, sizeof...(Types)> {};
template <size_t index, class... Types>
struct std::tuple_element<index, AscendC::Std::tuple<Types...>>
    : AscendC::Std::tuple_element<index, AscendC::Std::tuple<Types...>> {};
