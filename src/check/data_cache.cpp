// The scalar unit reaches GM through a write-back cache of 64-byte lines that is coherent with nothing: not
// with other cores, nor with its own core's DMA. Jumar's memory has no such cache, so the faults are found
// from the dependences through GM, which arrive with all of both cores' flushes already known.
#include <unordered_map>

#include "check/factories.h"
#include "check/per_core.h"
#include "machine/bounds.h"
#include "machine/engine.h"

namespace jumar::check {
namespace {

using isa::AccessKind;
using machine::Core;
using machine::Dependence;
using machine::PastAccess;
using machine::ScalarPath;

constexpr uintptr_t kLineBytes = 64;
constexpr size_t kCacheLines = 32 * 1024 / kLineBytes;

bool is_cached(const PastAccess& access) {
  return access.path == ScalarPath::Plain || access.path == ScalarPath::Volatile;
}

// A stretch of time in which a line stayed in the cache.
struct Residence {
  uint32_t filled = 0;  // sequence numbers
  uint32_t flushed = UINT32_MAX;
  diag::Site site;
  machine::Clock known_at_fill;
  uint64_t lines_before = 0;  // how many the core had filled
};

// The last two stays of a line. Dependences are judged at most a round late, so older ones are not asked for
// unless the line is flushed over and over, and then the core is careful.
struct Line {
  Residence current, previous;
};

struct Store {
  uint64_t bytes = 0;  // a bit for each
  diag::Site site;
  uint32_t agent = 0, sequence = 0;
  machine::Clock clock;
};

struct State {
  std::unordered_map<uintptr_t, Line> lines;
  std::vector<uintptr_t> resident;
  uint64_t fills = 0;
  std::map<uintptr_t, Store> partly_stored;  // lines of which the core has stored only some bytes
};

class DataCacheCheck final : public PerCoreCheck<State> {
 public:
  void on_scalar(Core& core, const machine::Op& op, const isa::Access& access, ScalarPath path) override {
    if (access.place.space != Space::GM || path == ScalarPath::Bypass) return;
    // Most of a long run is evicted by the rest of it, so only its ends say anything.
    const uintptr_t low = access.region.low(), high = access.region.high();
    if (access.region.contiguous() && high - low > kCacheLines * kLineBytes) {
      touch(core, op, access, low, low + 1);
      state(core).fills += (high - low) / kLineBytes;
      return touch(core, op, access, high - 1, high);
    }
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) { touch(core, op, access, begin, end); });
  }

  void on_cache_flush(Core& core, const machine::Op& op, uintptr_t begin, uintptr_t end) override {
    State& own = state(core);
    const auto flush = [&](uintptr_t line) {
      if (const auto found = own.lines.find(line); found != own.lines.end())
        found->second.current.flushed = std::min(found->second.current.flushed, op.sequence);
    };
    if (end != UINTPTR_MAX) return flush(begin / kLineBytes);
    for (const uintptr_t line : std::exchange(own.resident, {})) flush(line);
  }

  void on_dependence(Core& core, const Dependence& dependence) override {
    const PastAccess &earlier = dependence.earlier, &later = dependence.later;
    const bool same_cache = earlier.core == later.core && is_cached(earlier) && is_cached(later);
    if (dependence.space != Space::GM || !dependence.ordered || same_cache ||
        earlier.kind == AccessKind::Read)
      return;
    if (is_cached(earlier)) check_written_back(core, dependence);
    if (is_cached(later) && later.kind == AccessKind::Read) check_refetched(core, dependence);
  }

  // Each core writes whole lines back, so two that store to one line at once undo each other's bytes.
  void on_launch_end(machine::Launch& launch) override {
    std::map<uintptr_t, std::pair<Core*, const Store*>> first_storers;
    for (const auto& core : launch.cores()) {
      for (const auto& [line, store] : state(*core).partly_stored) {
        const auto [entry, added] = first_storers.try_emplace(line, core.get(), &store);
        const auto [other_core, other] = entry->second;
        if (added || (store.bytes & ~other->bytes) == 0 || (other->bytes & ~store.bytes) == 0) continue;
        if (store.clock.known(other->agent, Pipe::S) >= other->sequence ||
            other->clock.known(store.agent, Pipe::S) >= store.sequence)
          continue;
        report(*core, FindingKind::CacheCoherence, Severity::Error, store.site, other->site,
               "scalar stores from two cores share a 64-byte cache line, so one undoes the other")
            .here(fmt::format("stores to part of {}",
                              machine::describe_bytes(Space::GM, line * kLineBytes, (line + 1) * kLineBytes)),
                  Pipe::S)
            .label({other->site, fmt::format("{} stores to another part", other_core->name()), Pipe::S,
                    other_core->name()})
            .fix("give each core whole 64-byte lines, or store with `DataCopyPad` or `WriteGmByPassDCache`");
      }
    }
  }

 private:
  void touch(Core& core, const machine::Op& op, const isa::Access& access, uintptr_t begin, uintptr_t end) {
    State& own = state(core);
    const machine::Clock& clock = core.engine().ordering().clock(Pipe::S);
    for (uintptr_t index = begin / kLineBytes; index * kLineBytes < end; ++index) {
      Line& line = own.lines[index];
      const bool evicted = own.fills - line.current.lines_before > kCacheLines;
      if (line.current.filled == 0 || line.current.flushed != UINT32_MAX || evicted) {
        if (evicted) line.current.flushed = std::min(line.current.flushed, op.sequence);
        line.previous = std::exchange(line.current, {op.sequence, UINT32_MAX, op.site, clock, own.fills++});
        own.resident.push_back(index);
      }
      if (access.writes() && core.launch().cores().size() > 1)
        note_store(own, op, access.region, index, core.engine().ordering());
    }
    if (own.resident.size() > 16 * kCacheLines) forget_evicted(own);
  }

  static void note_store(State& own, const machine::Op& op, const isa::Region& region, uintptr_t line,
                         const machine::Ordering& ordering) {
    const uintptr_t base = line * kLineBytes;
    uint64_t bytes = 0;
    if (region.contiguous()) {
      const uintptr_t first = std::max(region.low(), base) - base,
                      last = std::min(region.high(), base + kLineBytes) - base - 1;
      bytes = (~uint64_t{0} << first) & (~uint64_t{0} >> (63 - last));
    } else {
      for (uintptr_t at = 0; at < kLineBytes; ++at)
        bytes |= uint64_t{region.touches(base + at, base + at + 1)} << at;
    }
    if (bytes == ~uint64_t{0}) return;
    Store& store = own.partly_stored[line];
    store = {store.bytes | bytes, op.site, ordering.agent(), op.sequence, ordering.clock(Pipe::S)};
    if (store.bytes == ~uint64_t{0}) own.partly_stored.erase(line);
  }

  static void forget_evicted(State& own) {
    std::erase_if(own.lines, [&](const auto& entry) {
      return own.fills - entry.second.current.lines_before > 2 * kCacheLines;
    });
    own.resident.clear();
    for (const auto& [index, line] : own.lines) own.resident.push_back(index);
  }

  // The stay during which the access was made, if it is still known.
  const Residence* residence_of(const PastAccess& access, uintptr_t line) {
    const auto found = state(access.core).lines.find(line);
    if (found == state(access.core).lines.end()) return nullptr;
    for (const Residence* stay : {&found->second.current, &found->second.previous})
      if (stay->filled != 0 && stay->filled <= access.sequence) return stay;
    return nullptr;
  }

  void check_written_back(Core& core, const Dependence& dependence) {
    const PastAccess &store = dependence.earlier, &later = dependence.later;
    for (uintptr_t line = dependence.begin / kLineBytes; line * kLineBytes < dependence.end; ++line) {
      const Residence* stay = residence_of(store, line);
      // On one core the flush blocks until it is done. Another core may have learnt of it by any pipe.
      if (!stay ||
          (stay->flushed != UINT32_MAX && (store.core != later.core || stay->flushed < later.sequence)))
        continue;
      const std::string& storer = core.launch().cores()[store.core]->name();
      report(core, FindingKind::CacheCoherence, Severity::Error, later.site, store.site,
             "this may miss a scalar store to GM that is still in the storing core's data cache")
          .here(fmt::format("pipe {} {} {}", later.pipe, later.kind == AccessKind::Read ? "reads" : "writes",
                            machine::describe_bytes(Space::GM, dependence.begin, dependence.end)),
                later.pipe)
          .label({store.site, "stored here, and not flushed", Pipe::S, storer})
          .note("no barrier or flag writes the cache back; only the end of the kernel does")
          .fix("call `DataCacheCleanAndInvalid` on each stored line, after the store and before the fence");
      return;
    }
  }

  void check_refetched(Core& core, const Dependence& dependence) {
    const PastAccess &write = dependence.earlier, &load = dependence.later;
    for (uintptr_t line = dependence.begin / kLineBytes; line * kLineBytes < dependence.end; ++line) {
      const Residence* stay = residence_of(load, line);
      if (!stay || stay->filled == load.sequence ||
          stay->known_at_fill.known(write.agent, write.pipe) >= write.sequence)
        continue;
      if (write.core == load.core && stay->filled > write.sequence) continue;
      report(core, FindingKind::CacheCoherence, Severity::Error, load.site, write.site,
             "this scalar load may get a stale value from the data cache")
          .here(fmt::format("reads {}", machine::describe_bytes(Space::GM, dependence.begin, dependence.end)),
                Pipe::S)
          .label({stay->site, "the line was cached here", Pipe::S, core.name()})
          .label(
              {write.site, "and changed in GM here", write.pipe, core.launch().cores()[write.core]->name()})
          .fix("call `DataCacheCleanAndInvalid` on the line before the load, or use `ReadGmByPassDCache`");
      return;
    }
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_data_cache_check() { return std::make_unique<DataCacheCheck>(); }

}  // namespace jumar::check
