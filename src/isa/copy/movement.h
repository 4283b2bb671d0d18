// What the instructions that move data have in common: two operands and a nest of strided loops.
#pragma once

#include <array>
#include <cassert>
#include <span>

#include "isa/instruction.h"
#include "jumar/abi/copy.h"
#include "jumar/numbers/formats.h"
#include "jumar/numbers/multiples.h"

namespace jumar::isa {

inline constexpr int64_t kBlockBytes = 32;

struct Loop {
  int64_t count = 1, src_step = 0, dst_step = 0;  // steps are bytes
};

// Nested loops, the innermost first.
class Loops {
 public:
  static constexpr size_t kCapacity = 8;

  Loops(std::initializer_list<Loop> loops = {}) {
    for (const Loop& loop : loops) wrap_in(loop);
  }

  void wrap_in(const Loop& loop) {
    if (loop.count == 1) return;
    assert(size_ < kCapacity);
    loops_[size_++] = loop;
  }

  std::span<const Loop> all() const { return {loops_.data(), size_}; }
  int64_t iterations() const {
    int64_t count = 1;
#pragma clang loop unroll(disable) vectorize(disable)
    for (const Loop& loop : all()) count *= loop.count;
    return count;
  }

  // Whether two runs of this length land on the same byte, and need not come from the same byte.
  bool writes_twice(int64_t run_bytes) const;

  // Calls visit(dst_offset, src_offset) for each iteration of the loops from `first` outwards.
  template <class Visit>
  void for_each(Visit&& visit, size_t first = 0) const {
    if (first >= size_) return void(visit(int64_t{0}, int64_t{0}));
    if (iterations() == 0) return;
    const Loop inner = loops_[first];
    std::array<int64_t, kCapacity> index{};
    for (int64_t dst = 0, src = 0;;) {
      for (int64_t i = 0; i < inner.count; ++i) visit(dst + i * inner.dst_step, src + i * inner.src_step);
      size_t level = first + 1;
      for (; level < size_ && ++index[level] == loops_[level].count; ++level) {
        dst -= (index[level] - 1) * loops_[level].dst_step;
        src -= (index[level] - 1) * loops_[level].src_step;
        index[level] = 0;
      }
      if (level == size_) return;
      dst += loops_[level].dst_step;
      src += loops_[level].src_step;
    }
  }

 private:
  std::array<Loop, kCapacity> loops_;
  size_t size_ = 0;
};

// How bytes reach their destination: plainly, or combined with what GM holds.
struct Store {
  abi::Atomic operation = abi::Atomic::None;
  DataType type = DataType::Opaque;
  Conversion rounding;
  bool streams = false;  // a BurstCopy writes with stream_bytes; the result is the same

  bool atomic() const { return operation != abi::Atomic::None; }
  void operator()(std::byte* dst, const std::byte* src, size_t bytes) const;
};

// A call's operands, resolved.
struct Endpoints {
  const char* name;
  Pipe pipe;
  Place dst, src;
  DataType type = DataType::Opaque;  // of the source
  int64_t element_bytes = 1;
  Store store;
};

// Repeats one element over `bytes`.
void repeat_element(std::byte* dst, size_t bytes, uint64_t element, size_t element_bytes);

class Movement : public Instruction {
 public:
  const Endpoints& ends() const { return ends_; }
  // Has the effect on operands that lie this many bytes from the real ones.
  void execute_displaced(int64_t dst_distance, int64_t src_distance) const;

 protected:
  Movement(const Endpoints& ends, Opcode what);

  // These add runs that start `offset` bytes into the operand, and return the accesses that it took.
  std::span<Access> reads(int64_t offset, int64_t run_bytes, const Loops& loops);
  std::span<Access> writes(int64_t offset, int64_t run_bytes, const Loops& loops);
  std::span<Access> add_runs(const char* operand, AccessKind kind, const Place& place, int64_t offset,
                             int64_t run_bytes, const Loops& loops);

  std::byte* dst() const { return (ends_.dst + dst_distance_).data(); }
  const std::byte* src() const { return (ends_.src + src_distance_).data(); }

  Endpoints ends_;

 private:
  mutable int64_t dst_distance_ = 0, src_distance_ = 0;
};

// See Access::rounding.
inline void allow_rounding(std::span<Access> accesses, int64_t bytes) {
  for (Access& access : accesses) access.rounding = bytes;
}

}  // namespace jumar::isa
