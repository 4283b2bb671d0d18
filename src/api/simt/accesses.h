// The memory accesses of one SIMT function: its footprint, and races between its threads.
//
// Memory is shadowed in small chunks, made on first touch, since threads often scatter. Between two barriers
// each word remembers a writer and a reader. That can miss a race but never invents one.
#pragma once

#include <array>
#include <vector>

#include "isa/native.h"
#include "machine/core.h"

namespace jumar::api::simt {

struct ThreadAccess {
  uintptr_t address;
  size_t bytes;
  isa::AccessKind kind;
  uintptr_t caller;
  uint16_t thread;
  bool checked;       // against other threads
  bool warp_ordered;  // the thread has met its warp since the last barrier
  bool published;  // for GM: other blocks may be ordered against it by hand, so the machine must not see it
};

class Accesses {
 public:
  explicit Accesses(machine::Core& core);

  // The space of an access that lies wholly in this core's UB or in one GM allocation.
  std::optional<Space> locate(uintptr_t address, size_t bytes);
  void record(const ThreadAccess& access);  // one that locate() has accepted
  void barrier() { ++epoch_; }
  void describe(isa::NativeInstruction& instruction);

 private:
  static constexpr size_t kChunkBytes = 256, kWordBytes = 4;
  // Only this many chunks are checked for races, which bounds the memory that a function needs.
  static constexpr size_t kCheckedChunks = size_t{1} << 16;

  enum Use : uint8_t { kRead, kWritten, kAtomic, kPublished, kUses };

  struct Chunk {
    uintptr_t start;
    uintptr_t memory_begin = 0, memory_end = 0;  // of UB, or of the allocation
    Space space = Space::GM;
    uint32_t epoch = 0;
    std::array<std::array<uint64_t, kChunkBytes / 64>, kUses> bits{};
  };
  struct Visit {
    uint32_t caller;  // its low half; one function's code is near itself
    uint16_t thread;
    uint8_t bytes;  // of the word
    bool atomic;
  };
  struct Word {
    Visit writer, reader;
  };

  Chunk& chunk_at(uintptr_t address);
  Chunk make_chunk(uintptr_t start) const;
  void grow_table();
  void check(Chunk& chunk, uint32_t offset, uint32_t bytes, const ThreadAccess& access);
  void report(const Visit& earlier, bool earlier_writes, const ThreadAccess& later, Space space);

  machine::Core& core_;
  bool checks_;
  uint32_t epoch_ = 1;
  std::vector<Chunk> chunks_;
  std::vector<std::array<Word, kChunkBytes / kWordBytes>> words_;  // of the first chunks
  std::vector<uint32_t> table_;                                    // open addressing: a chunk's index + 1
  size_t last_ = 0;
  std::pair<uint32_t, uintptr_t> last_reported_{};
};

}  // namespace jumar::api::simt
