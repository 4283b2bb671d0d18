// Finds the values that an undefined one is compared with, as `n` in `x == n`, for a trial of the launch.
//
// Its first copy remembers what each comparison sees. What a later copy sees anew there depends on an
// undefined value, and the comparison's other side is then a value to try.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace jumar::check {

// It lies in memory that the copies share with the real run, and that starts as zeros.
class ComparedValues {
 public:
  enum class Role : uint8_t {
    Remembers,
    // The undefined values are -1, so a side that is one plus some offset tells the offset.
    Solves,
    Collects,
  };

  // In a copy, hears of every comparison from now on.
  void listen(Role role);
  void note(uintptr_t code, uint64_t left, uint64_t right, uint64_t margin);

  std::span<const uint64_t> values() const { return std::span(values_).first(count_); }
  bool is_complete() const { return !has_dropped_; }

 private:
  static constexpr size_t kMostValues = 64, kSetWords = size_t{1} << 20;

  // Returns whether the first copy has seen this, which is rarely wrong.
  bool look_up(uintptr_t code, uint64_t left, uint64_t right);
  void add(uintptr_t code, uint64_t value);

  Role role_;
  bool has_dropped_;
  size_t count_;
  std::array<uint64_t, kMostValues> values_;
  std::array<uintptr_t, kMostValues> codes_;
  std::array<uint64_t, kSetWords> seen_;  // a bit for each hash
};

}  // namespace jumar::check
