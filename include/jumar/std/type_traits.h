// AscendC::Std's type traits, and the older ones that stand directly in AscendC.
#pragma once

#include <cstddef>
#include <type_traits>

namespace AscendC {
namespace Std {

using std::add_const;
using std::add_const_t;
using std::add_cv;
using std::add_cv_t;
using std::add_lvalue_reference;
using std::add_lvalue_reference_t;
using std::add_pointer;
using std::add_pointer_t;
using std::add_rvalue_reference;
using std::add_rvalue_reference_t;
using std::add_volatile;
using std::add_volatile_t;
using std::conditional;
using std::conditional_t;
using std::decay;
using std::decay_t;
using std::enable_if;
using std::enable_if_t;
using std::remove_const;
using std::remove_const_t;
using std::remove_cv;
using std::remove_cv_t;
using std::remove_extent;
using std::remove_extent_t;
using std::remove_pointer;
using std::remove_pointer_t;
using std::remove_reference;
using std::remove_reference_t;
using std::remove_volatile;
using std::remove_volatile_t;

using std::is_array;
using std::is_array_v;
using std::is_base_of;
using std::is_base_of_v;
using std::is_class;
using std::is_class_v;
using std::is_const;
using std::is_const_v;
using std::is_convertible;
using std::is_convertible_v;
using std::is_floating_point;
using std::is_floating_point_v;
using std::is_function;
using std::is_function_v;
using std::is_integral;
using std::is_integral_v;
using std::is_pointer;
using std::is_pointer_v;
using std::is_reference;
using std::is_reference_v;
using std::is_same;
using std::is_same_v;
using std::is_union;
using std::is_union_v;
using std::is_void;
using std::is_void_v;

template <class T>
struct remove_cvref {
  using type = remove_cv_t<remove_reference_t<T>>;
};
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class T, class U>
using IsSame = is_same<T, U>;

template <class T, class... Candidates>
inline constexpr bool is_one_of_v = (is_same_v<T, Candidates> || ...);
template <class T, class... Candidates>
struct is_one_of : std::bool_constant<is_one_of_v<T, Candidates...>> {};

// A type of its own, so that the operators below are found for it and for nothing else.
template <class T, T v>
struct integral_constant : std::integral_constant<T, v> {
  using type = integral_constant;
};

template <bool v>
using bool_constant = integral_constant<bool, v>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <size_t v>
using Int = integral_constant<size_t, v>;

// Arithmetic on two constants gives a constant, so a static shape stays static.
template <class T, T a, class U, U b>
constexpr auto operator+(integral_constant<T, a>, integral_constant<U, b>) {
  return integral_constant<decltype(a + b), a + b>{};
}
template <class T, T a, class U, U b>
constexpr auto operator-(integral_constant<T, a>, integral_constant<U, b>) {
  return integral_constant<decltype(a - b), a - b>{};
}
template <class T, T a, class U, U b>
constexpr auto operator*(integral_constant<T, a>, integral_constant<U, b>) {
  return integral_constant<decltype(a * b), a * b>{};
}
template <class T, T a, class U, U b>
constexpr auto operator/(integral_constant<T, a>, integral_constant<U, b>) {
  return integral_constant<decltype(a / b), a / b>{};
}
template <class T, T a, class U, U b>
constexpr auto operator%(integral_constant<T, a>, integral_constant<U, b>) {
  return integral_constant<decltype(a % b), a % b>{};
}

}  // namespace Std

template <class T, class U>
struct IsSameType : Std::bool_constant<Std::is_same_v<T, U>> {};

template <bool condition, class Then, class Else>
struct Conditional : Std::conditional<condition, Then, Else> {};

// Lets SupportType match several types at once.
template <class... Types>
struct Tuple {};

template <class T, class... Candidates>
constexpr bool SupportType() {
  return Std::is_one_of_v<T, Candidates...>;
}

template <class T, size_t... sizes>
constexpr bool SupportBytes() {
  return ((sizeof(T) == sizes) || ...);
}

template <auto value, auto... candidates>
constexpr bool SupportEnum() {
  return ((value == candidates) || ...);
}

}  // namespace AscendC
