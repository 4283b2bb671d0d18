#include "api/simt/footprint.h"

namespace jumar::api::simt {

using isa::AccessKind;
using machine::kChunkBytes;

void Footprint::add(const Span& span, diag::Site site) {
  const Use use{site, span.manner.kind(), span.memory};
  uint32_t& index = recent_uses_[site.id % recent_uses_.size()];
  if (index >= uses_.size() || uses_[index] != use) {
    index = std::ranges::find(uses_, use) - uses_.begin();
    if (index == uses_.size()) uses_.push_back(use);
  }
  for (uintptr_t at = span.address, next = 0; at < span.end(); at = next) {
    next = std::min(span.end(), at / kChunkBytes * kChunkBytes + kChunkBytes);
    mark(index, at, next);
  }
}

// A load of what the function has stored needs nothing from before it.
[[gnu::always_inline]] inline void Footprint::mark(uint32_t use, uintptr_t begin, uintptr_t end) {
  Chunk& chunk = chunks_.at(begin);
  const AccessKind kind = uses_[use].kind;
  for (uintptr_t at = begin, next = 0; at < end; at = next) {
    next = std::min(end, at / 64 * 64 + 64);
    const uint32_t word = at % kChunkBytes / 64;
    uint64_t bits = (~uint64_t{0} >> (64 - (next - at))) << at % 64;
    uint32_t own = kNone;
    for (uint32_t index = chunk.layers; index != kNone && bits; index = layers_[index].next) {
      const Layer& layer = layers_[index];
      const AccessKind theirs = uses_[layer.use].kind;
      if (layer.use == use) own = index;
      if (theirs == kind || (kind == AccessKind::Read && theirs == AccessKind::Write))
        bits &= ~layer.bits[word];
    }
    if (!bits) continue;
    if (own == kNone) {
      own = layers_.size();
      layers_.push_back({use, std::exchange(chunk.layers, own)});
    }
    layers_[own].bits[word] |= bits;
  }
}

void Footprint::describe(isa::NativeInstruction& instruction) {
  std::vector<std::vector<isa::Run>> runs(uses_.size());
  std::ranges::sort(chunks_.all(), {}, &Chunk::start);
  for (const Chunk& chunk : chunks_.all()) {
    for (uint32_t index = chunk.layers; index != kNone; index = layers_[index].next) {
      const Layer& layer = layers_[index];
      for (size_t word = 0; word < layer.bits.size(); ++word)
        isa::append_runs(runs[layer.use], chunk.start + 64 * word - uses_[layer.use].memory->begin,
                         layer.bits[word]);
    }
  }
  for (const auto& [kind, operand] : {std::pair{AccessKind::Read, "a load"},
                                      {AccessKind::Write, "a store"},
                                      {AccessKind::Atomic, "an atomic"}}) {
    for (size_t index = 0; index < uses_.size(); ++index) {
      const Use& use = uses_[index];
      if (use.kind != kind) continue;
      const Space space = use.memory->space;
      const bool updates = kind == AccessKind::Atomic && space != Space::GM;
      for (isa::Access& access :
           instruction.add_runs(operand, updates ? AccessKind::Update : kind,
                                {.address = use.memory->begin, .space = space}, runs[index]))
        access.site = use.site;
    }
  }
}

}  // namespace jumar::api::simt
