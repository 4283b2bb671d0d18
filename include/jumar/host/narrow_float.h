#pragma once

namespace jumar {

// The assigning operators of a type that converts to and from float.
template <class Number>
struct CompoundAssignment {
  friend Number& operator+=(Number& left, float right) { return left = static_cast<float>(left) + right; }
  friend Number& operator-=(Number& left, float right) { return left = static_cast<float>(left) - right; }
  friend Number& operator*=(Number& left, float right) { return left = static_cast<float>(left) * right; }
  friend Number& operator/=(Number& left, float right) { return left = static_cast<float>(left) / right; }
};

}  // namespace jumar
