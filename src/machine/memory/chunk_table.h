// Shadows memory in small chunks that are made on first touch. SIMT threads scatter too much for ranges.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace jumar::machine {

inline constexpr uintptr_t kChunkBytes = 256;

// A Chunk's first member is `start`, its address.
template <class Chunk>
class ChunkTable {
 public:
  // The result is valid until the next call.
  [[gnu::always_inline]] Chunk& at(uintptr_t address) {
    const uintptr_t start = address / kChunkBytes * kChunkBytes;
    size_t slot = slot_of(start);
    for (; slots_[slot]; slot = (slot + 1) & (slots_.size() - 1))
      if (chunks_[slots_[slot] - 1].start == start) return chunks_[slots_[slot] - 1];
    return add(start, slot);
  }

  // In the order of their first touch. If the caller changes that, it must clear() before the next at().
  std::vector<Chunk>& all() { return chunks_; }

  void clear() {
    if (!chunks_.empty()) std::ranges::fill(slots_, 0);
    chunks_.clear();
  }

 private:
  size_t slot_of(uintptr_t start) const { return (start / kChunkBytes * 0x9E3779B97F4A7C15) >> shift_; }

  [[gnu::noinline]] Chunk& add(uintptr_t start, size_t slot) {
    chunks_.push_back({start});
    slots_[slot] = chunks_.size();
    if (2 * chunks_.size() <= slots_.size()) return chunks_.back();
    slots_.assign(4 * slots_.size(), 0);
    shift_ -= 2;
    for (size_t index = 0; index < chunks_.size(); ++index) {
      for (slot = slot_of(chunks_[index].start); slots_[slot];) slot = (slot + 1) & (slots_.size() - 1);
      slots_[slot] = index + 1;
    }
    return chunks_.back();
  }

  std::vector<Chunk> chunks_;
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(64);  // open addressing: a chunk's index + 1
  int shift_ = 64 - std::countr_zero(slots_.size());
};

}  // namespace jumar::machine
