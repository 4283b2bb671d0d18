#include "api/simt/accesses.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "jumar/abi/simt.h"
#include "machine/bounds.h"
#include "machine/global_memory.h"
#include "machine/launch.h"

namespace jumar::api::simt {
namespace {

using isa::AccessKind;

constexpr uint64_t bit_run(uint32_t first, uint32_t count) { return (~uint64_t{0} >> (64 - count)) << first; }

size_t slot_of(uintptr_t start, size_t slots) {
  return (start * 0x9E3779B97F4A7C15) >> (64 - std::countr_zero(slots));
}

}  // namespace

Accesses::Accesses(machine::Core& core)
    : core_(core), checks_(core.launch().options().track_order), table_(256) {}

Accesses::Chunk Accesses::make_chunk(uintptr_t start) const {
  const uintptr_t ub = core_.base_of(Space::UB), capacity = core_.architecture().capacity(Space::UB);
  if (start - ub < capacity) return {start, ub, ub + capacity, Space::UB};
  const machine::Allocation* allocation = machine::GlobalMemory::instance().find(start);
  return allocation ? Chunk{start, allocation->begin, allocation->end} : Chunk{start};
}

Accesses::Chunk& Accesses::chunk_at(uintptr_t address) {
  const uintptr_t start = address / kChunkBytes * kChunkBytes;
  if (last_ < chunks_.size() && chunks_[last_].start == start) return chunks_[last_];
  size_t slot = slot_of(start, table_.size());
  for (; table_[slot]; slot = (slot + 1) & (table_.size() - 1))
    if (chunks_[table_[slot] - 1].start == start) return chunks_[last_ = table_[slot] - 1];
  last_ = chunks_.size();
  chunks_.push_back(make_chunk(start));
  if (checks_ && last_ < kCheckedChunks) words_.emplace_back();
  table_[slot] = chunks_.size();
  if (2 * chunks_.size() > table_.size()) grow_table();
  return chunks_.back();
}

void Accesses::grow_table() {
  table_.assign(4 * table_.size(), 0);
  for (size_t index = 0; index < chunks_.size(); ++index) {
    size_t slot = slot_of(chunks_[index].start, table_.size());
    while (table_[slot]) slot = (slot + 1) & (table_.size() - 1);
    table_[slot] = index + 1;
  }
}

std::optional<Space> Accesses::locate(uintptr_t address, size_t bytes) {
  const Chunk& chunk = chunk_at(address);
  if (address < chunk.memory_begin || address >= chunk.memory_end || bytes > chunk.memory_end - address)
    return {};
  return chunk.space;
}

void Accesses::record(const ThreadAccess& access) {
  if (access.published && access.kind == AccessKind::Read) return;
  const Use use = access.kind == AccessKind::Read     ? kRead
                  : access.kind == AccessKind::Atomic ? kAtomic
                  : access.published                  ? kPublished
                                                      : kWritten;
  const uintptr_t end = access.address + access.bytes;
  for (uintptr_t at = access.address, next = 0; at < end; at = next) {
    next = std::min(end, at / 64 * 64 + 64);
    Chunk& chunk = chunk_at(at);
    const uint32_t offset = at % kChunkBytes, word = offset / 64;
    const uint64_t bits = bit_run(offset % 64, next - at);
    chunk.bits[use][word] |= use == kRead ? bits & ~chunk.bits[kWritten][word] : bits;
    if (access.checked && last_ < words_.size()) check(chunk, offset, next - at, access);
  }
}

void Accesses::check(Chunk& chunk, uint32_t offset, uint32_t bytes, const ThreadAccess& access) {
  auto& words = words_[last_];
  if (chunk.epoch != epoch_ && chunk.epoch != 0) words = {};
  chunk.epoch = epoch_;
  const bool writes = access.kind != AccessKind::Read;
  for (uint32_t at = offset, next = 0; at < offset + bytes; at = next) {
    next = std::min<uint32_t>(offset + bytes, at / kWordBytes * kWordBytes + kWordBytes);
    const Visit visit{static_cast<uint32_t>(access.caller), access.thread,
                      static_cast<uint8_t>(bit_run(at % kWordBytes, next - at)),
                      access.kind == AccessKind::Atomic};
    const auto conflicts = [&](const Visit& other) {
      return other.bytes & visit.bytes && other.thread != visit.thread && !(other.atomic && visit.atomic);
    };
    Word& word = words[at / kWordBytes];
    if (conflicts(word.writer)) report(word.writer, true, access, chunk.space);
    if (writes && conflicts(word.reader)) report(word.reader, false, access, chunk.space);
    // The first reader is kept: the last is most often the thread that writes next.
    if (writes)
      word.writer = visit;
    else if (!word.reader.bytes)
      word.reader = visit;
  }
}

void Accesses::report(const Visit& earlier, bool earlier_writes, const ThreadAccess& later, Space space) {
  using abi::vector::simt::kWarpSize;
  const bool one_warp = earlier.thread / kWarpSize == later.thread / kWarpSize;
  if (one_warp && later.warp_ordered) return;
  if (std::exchange(last_reported_, {earlier.caller << 1 | one_warp, later.caller}) == last_reported_) return;

  const bool later_writes = later.kind != AccessKind::Read;
  // A warp runs in step, and threads often store the same value, so only the rest is certainly a fault.
  const Severity severity =
      one_warp || (earlier_writes && later_writes) ? Severity::Warning : Severity::Error;
  const uintptr_t earlier_caller =
      later.caller + static_cast<int32_t>(earlier.caller - static_cast<uint32_t>(later.caller));
  const diag::Site here = diag::intern_site({&later.caller, 1}),
                   there = diag::intern_site({&earlier_caller, 1});
  const auto verb = [](bool writes) { return writes ? "writes" : "reads"; };
  core_.findings()
      .add(FindingKind::Race, severity, {one_warp ? "lanes" : "threads", here, there}, core_.name(),
           "two threads of one {} touch the same bytes of {} with no barrier between them",
           one_warp ? "warp" : "block", space)
      .here(fmt::format("thread {} {} {}", later.thread, verb(later_writes),
                        machine::describe_bytes(space, later.address, later.address + later.bytes)),
            Pipe::V)
      .label({there, fmt::format("thread {} {} them here", earlier.thread, verb(earlier_writes)), Pipe::V,
              core_.name()})
      .fix("put `asc_syncthreads()` between the two, or make both atomic");
}

void Accesses::describe(isa::NativeInstruction& instruction) {
  std::ranges::sort(chunks_, {}, &Chunk::start);
  std::array<std::vector<isa::Run>, kUses> runs;
  for (auto chunk = chunks_.begin(); chunk != chunks_.end(); ++chunk) {
    for (size_t use = 0; use < kUses; ++use)
      for (size_t word = 0; word < kChunkBytes / 64; ++word)
        isa::append_runs(runs[use], chunk->start + 64 * word - chunk->memory_begin, chunk->bits[use][word]);
    if (chunk + 1 != chunks_.end() && chunk[1].memory_begin == chunk->memory_begin) continue;

    const isa::Place memory{.address = chunk->memory_begin, .space = chunk->space};
    instruction.add_runs("a load", AccessKind::Read, memory, runs[kRead]);
    instruction.add_runs("a store", AccessKind::Write, memory, runs[kWritten]);
    instruction.add_runs("an atomic", chunk->space == Space::GM ? AccessKind::Atomic : AccessKind::Update,
                         memory, runs[kAtomic]);
    for (const auto& [begin, end] : runs[kPublished])
      machine::GlobalMemory::instance()
          .find(memory.address)
          ->defined.define(memory.address + begin, memory.address + end);
    for (auto& list : runs) list.clear();
  }
}

}  // namespace jumar::api::simt
