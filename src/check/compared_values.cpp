#include "check/compared_values.h"

#include <algorithm>
#include <bit>

#include "jumar/abi/types.h"

namespace jumar::check {
namespace {

// One value shows that a comparison steers, but it is not always known which side is undefined.
constexpr ptrdiff_t kValuesPerComparison = 2;

ComparedValues* comparison_listener = nullptr;  // null in the real run

}  // namespace

void ComparedValues::listen(Role role) {
  role_ = role;
  comparison_listener = this;
}

bool ComparedValues::look_up(uintptr_t code, uint64_t left, uint64_t right) {
  uint64_t hash = 0;
  for (const uint64_t part : {uint64_t{code}, left, right})
    hash = std::rotl((hash ^ part) * 0x9E3779B97F4A7C15U, 29);
  uint64_t& word = seen_[hash / 64 % kSetWords];
  const uint64_t bit = uint64_t{1} << hash % 64;
  if (role_ == Role::Remembers) word |= bit;
  return (word & bit) != 0;
}

void ComparedValues::note(uintptr_t code, uint64_t left, uint64_t right, uint64_t margin) {
  // No other call returns to the two addresses before this one's.
  const bool knows_left = look_up(code - 1, left, 0), knows_right = look_up(code - 2, 0, right);
  if (look_up(code, left, right)) return;
  const bool solves = role_ == Role::Solves;
  if (!solves && std::ranges::count(std::span(codes_).first(count_), code) != 0) return;
  if (knows_right || !knows_left) add(code, right + margin - (solves ? left + 1 : 0));
  if (knows_left || !knows_right) add(code, left - margin - (solves ? right + 1 : 0));
}

void ComparedValues::add(uintptr_t code, uint64_t value) {
  // Every trial has 0 and -1.
  if (value + 1 <= 1 || std::ranges::count(values(), value) != 0 ||
      std::ranges::count(std::span(codes_).first(count_), code) == kValuesPerComparison)
    return;
  has_dropped_ = count_ == kMostValues;
  if (has_dropped_) return;
  codes_[count_] = code;
  values_[count_++] = value;
}

// `margin` is as in src/driver/ir/instrument.h.
extern "C" JUMAR_ENTRY void jumar_hook_compare(uint64_t left, uint64_t right, uint64_t margin) {
  if (comparison_listener) [[unlikely]]
    comparison_listener->note(reinterpret_cast<uintptr_t>(__builtin_return_address(0)), left, right, margin);
}

}  // namespace jumar::check
