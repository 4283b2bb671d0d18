// NDDMA reads GM through a cache of its own, which other cores' stores do not reach. This keeps the bytes
// that the cache could still hold, and reports a copy that reads them again after they have changed.
#include <cstring>
#include <deque>

#include "check/factories.h"
#include "check/per_core.h"
#include "isa/copy/copies.h"

namespace jumar::check {
namespace {

using machine::Core;

constexpr size_t kCacheBytes = size_t{32} * 1024;

struct CachedRead {
  isa::Region region;
  std::vector<char> bytes;  // run by run
  diag::Site site;
};

struct State {
  std::deque<CachedRead> reads;  // the oldest first
  size_t bytes = 0;
  uint32_t invalidations = 0;
};

const char* memory_at(uintptr_t address) { return reinterpret_cast<const char*>(address); }

bool is_stale(const CachedRead& cached, const isa::Region& wanted) {
  bool stale = false;
  const char* kept = cached.bytes.data();
  cached.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    if (!stale && std::memcmp(kept, memory_at(begin), end - begin) != 0)
      for (uintptr_t at = begin; at < end && !stale; ++at)
        stale = kept[at - begin] != *memory_at(at) && wanted.touches(at, at + 1);
    kept += end - begin;
  });
  return stale;
}

class NddmaCacheCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Execute}; }

  void on_block_begin(const Core& core) override { state(core) = {}; }

  void on_execute(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    State& cache = state(core);
    const bool may_be_nddma = instruction.opcode == Opcode::ConvertingCopy;
    const auto* copy = may_be_nddma ? dynamic_cast<const isa::AxesCopy*>(&instruction) : nullptr;
    if (!copy && cache.reads.empty()) return;
    if (copy && copy->invalidations() != cache.invalidations)
      cache = {.invalidations = copy->invalidations()};
    for (const isa::Access& access : instruction.footprint) {
      if (access.place.space != Space::GM || !access.in_bounds) continue;
      // The manual warns only of other cores' stores.
      if (access.writes())
        forget(cache, [&](const isa::Region& held) { return held.overlaps(access.region); });
      if (copy) read(core, op, access.region);
    }
  }

 private:
  template <class Predicate>
  static void forget(State& cache, Predicate chosen) {
    std::erase_if(cache.reads, [&](const CachedRead& cached) {
      if (!chosen(cached.region)) return false;
      cache.bytes -= cached.bytes.size();
      return true;
    });
  }

  void read(const Core& core, const machine::Op& op, const isa::Region& region) {
    constexpr size_t kMostReads = 64;  // which bounds the cost of each instruction
    State& cache = state(core);
    for (const CachedRead& cached : cache.reads)
      if (cached.region.overlaps(region) && is_stale(cached, region))
        report(core, FindingKind::CacheCoherence, Severity::Error, op.site, cached.site,
               "this NDDMA copy may get old bytes from its cache: they have changed since the core last read "
               "them")
            .label({cached.site, "read into the cache here", Pipe::MTE2, core.name()})
            .fix("call `NdDmaDci()` before this copy");
    forget(cache, [&](const isa::Region& held) { return held == region; });
    cache.bytes += region.bytes();
    while (!cache.reads.empty() && (cache.bytes > kCacheBytes || cache.reads.size() >= kMostReads)) {
      cache.bytes -= cache.reads.front().bytes.size();
      cache.reads.pop_front();
    }
    // A larger copy pushes its own first bytes out before it can ask for them again.
    if (cache.bytes > kCacheBytes) return void(cache.bytes = 0);
    CachedRead& added = cache.reads.emplace_back(region, std::vector<char>(region.bytes()), op.site);
    char* to = added.bytes.data();
    region.for_each_run(
        [&](uintptr_t begin, uintptr_t end) { to = std::copy(memory_at(begin), memory_at(end), to); });
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_nddma_cache_check() { return std::make_unique<NddmaCacheCheck>(); }

}  // namespace jumar::check
