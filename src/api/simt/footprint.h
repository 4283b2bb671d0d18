// The bytes that one SIMT function has touched. Each belongs to the first line that used it in that way.
#pragma once

#include "api/simt/spans.h"
#include "isa/native.h"
#include "machine/memory/chunk_table.h"

namespace jumar::api::simt {

class Footprint {
 public:
  void add(const Span& span, diag::Site site);
  void describe(isa::NativeInstruction& instruction);

 private:
  using Bits = std::array<uint64_t, machine::kChunkBytes / 64>;

  // One line's accesses of one kind to one memory.
  struct Use {
    diag::Site site;
    isa::AccessKind kind;
    const Memory* memory;

    bool operator==(const Use&) const = default;
  };
  // The bytes of a chunk that belong to one use.
  struct Layer {
    uint32_t use, next;
    Bits bits{};
  };
  struct Chunk {
    uintptr_t start;
    uint32_t layers = kNone;
  };
  static constexpr uint32_t kNone = UINT32_MAX;

  void mark(uint32_t use, uintptr_t begin, uintptr_t end);

  std::vector<Use> uses_;
  std::array<uint32_t, 64> recent_uses_{};  // by site
  machine::ChunkTable<Chunk> chunks_;
  std::vector<Layer> layers_;
};

}  // namespace jumar::api::simt
