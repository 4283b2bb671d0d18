#include "machine/order/store_values.h"

#include <cstring>
#include <thread>

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {
namespace {

std::byte* bytes_at(uintptr_t address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace

// Both vector cores of a group can store to its L1.
bool StoreValues::is_watched(const Core& core, const isa::Access& access) {
  const Space space = access.place.space;
  return access.kind == isa::AccessKind::Write && access.in_bounds && !access.region.empty() &&
         (space == Space::GM || (space == Space::L1 && core.kind() == CoreKind::Vector));
}

StoreValues::Memory& StoreValues::memory_of(Core& core, const isa::Access& access) {
  uintptr_t begin = core.base_of(Space::L1), end = begin + core.architecture().capacity(Space::L1);
  if (access.place.space == Space::GM) {
    const Allocation& allocation = *GlobalMemory::instance().find(access.region.low());
    begin = allocation.begin;
    end = allocation.end;
  }
  return memories_.try_emplace(begin, begin, end - begin).first->second;
}

// Every stretch of bytes counts here, where the history would name only the first of each earlier store.
void StoreValues::find_races(Core& core, Memory& memory, const PastAccess& self, const isa::Access& access) {
  const Ordering& ordering = core.engine().ordering();
  const bool may_repeat = core.launch().group_size() > 1 && !changing_.contains({core.group(), self.site});
  const auto judge = [&](bool is_latest) {
    return [&, is_latest](const PastAccess& earlier, uintptr_t begin, uintptr_t end) {
      const bool own = earlier.agent == self.agent && earlier.sequence == self.sequence;
      if (own) return;
      const Race race{earlier, begin, end, &memory, access.place.space, is_latest};
      if (!ordering.is_ordered_in_shared_memory(earlier, self, ordering.clock(self.pipe))) {
        races_.push_back(race);
      } else if (may_repeat && is_latest && earlier.site == self.site) {
        repeats_.push_back(race);
      }
    };
  };
  if (memory.has_replaced) memory.replaced.for_each_write(access.region, judge(false));
  memory.stores.for_each_write(access.region, judge(true), &self);
}

void StoreValues::run(Core& core, const PastAccess& self, const isa::Instruction& instruction) {
  std::unique_lock lock(mutex_);
  races_.clear();
  repeats_.clear();
  for (const isa::Access& access : instruction.footprint)
    if (is_watched(core, access)) find_races(core, memory_of(core, access), self, access);
  if (races_.empty() && repeats_.empty()) {
    std::atomic<bool>& running = running_[core.group()].store;
    running.store(true, std::memory_order_relaxed);
    lock.unlock();
    instruction.execute();
    // Streamed stores need a full fence, which costs as much as the copy; so only a launch with races pays.
    if (has_races_.load(std::memory_order_relaxed)) std::atomic_thread_fence(std::memory_order_seq_cst);
    return running.store(false, std::memory_order_release);
  }
  if (!races_.empty()) has_races_ = true;
  for (const Running& other : running_)
    while (other.store) std::this_thread::yield();
  std::vector<std::byte> before;
  for (const std::vector<Race>* races : {&races_, &repeats_})
    for (const Race& race : *races) before.insert(before.end(), bytes_at(race.begin), bytes_at(race.end));
  instruction.execute();
  const std::byte* old = before.data();
  const auto is_unchanged = [&](const Race& race) {
    const size_t bytes = race.end - race.begin;
    return std::memcmp(std::exchange(old, old + bytes), bytes_at(race.begin), bytes) == 0;
  };
  for (const Race& race : races_) count(race, self, is_unchanged(race) ? &Tally::equal : &Tally::different);
  if (!std::ranges::all_of(repeats_, is_unchanged)) return void(changing_.emplace(core.group(), self.site));
  for (const Race& repeat : repeats_) equal_stores_.join(repeat.earlier, self, repeat.begin, repeat.end);
}

void StoreValues::note_native(Core& core, const PastAccess& self, const isa::Access& access, uint32_t began) {
  const std::scoped_lock lock(mutex_);
  Memory& memory = memory_of(core, access);
  if (!memory.native_values)
    memory.native_values.reset(static_cast<std::byte*>(std::calloc(memory.bytes, 1)));
  if (!memory.native_values) core.unsupported("a copy of this much memory");
  const auto copy_of = [&](uintptr_t address) { return &memory.native_values[address - memory.begin]; };
  PastAccess stamped = self;
  stamped.ordinal = ++now_;
  races_.clear();
  repeats_.clear();
  find_races(core, memory, stamped, access);
  for (const Race& race : races_) {
    const bool equal = race.earlier.ordinal != 0 &&
                       std::memcmp(copy_of(race.begin), bytes_at(race.begin), race.end - race.begin) == 0;
    const bool overlapped = race.earlier.ordinal > began && race.earlier.core != self.core;
    count(race, self, !equal ? &Tally::different : overlapped ? &Tally::unsure : &Tally::equal);
  }
  access.region.for_each_run(
      [&](uintptr_t begin, uintptr_t end) { std::memcpy(copy_of(begin), bytes_at(begin), end - begin); });
}

void StoreValues::count(const Race& race, const PastAccess& self, uint64_t Tally::* outcome) {
  const bool differs = outcome == &Tally::different;
  if (!differs && !race.is_latest) return;
  const uint64_t seen = (tallies_[std::minmax(race.earlier.site, self.site)].*outcome)++;
  if (differs && seen == 0) differences_.push_back({race.earlier, self, race.space, race.begin, race.end});
  if (!race.is_latest) return;
  for (const diag::Site site : {race.earlier.site, self.site}) ++(tallies_[{{}, site}].*outcome);
  if (differs) return;
  race.memory->replaced.for_each_write({race.begin, race.end - race.begin}, [](auto&&...) {}, &race.earlier);
  race.memory->has_replaced = true;
  equal_stores_.join(race.earlier, self, race.begin, race.end);
}

bool StoreValues::is_harmless(const Dependence& race) const {
  const bool read_first = race.earlier.kind == isa::AccessKind::Read;
  const PastAccess &read = read_first ? race.earlier : race.later,
                   &store = read_first ? race.later : race.earlier;
  if (read.kind != isa::AccessKind::Read || store.kind != isa::AccessKind::Write) return false;
  // The clock of a read that came first is gone, but it has been judged against the store before it.
  const auto follows = [&](const PastAccess& equal) {
    return read_first ? equal.core == race.read_from.core && equal.sequence == race.read_from.sequence
                      : is_ordered(equal, read, race.clock);
  };
  const std::scoped_lock lock(mutex_);
  return equal_stores_.is_harmless(store, read, race.begin, race.end, follows);
}

// The history may pair two stores that a third came between. Each is then judged by the stores that it met.
StoreValues::Verdict StoreValues::verdict(diag::Site one, diag::Site other, unsigned threads) const {
  const auto judge = [&](std::pair<diag::Site, diag::Site> sites) {
    const auto found = tallies_.find(sites);
    if (found == tallies_.end() || found->second.different != 0) return Verdict::Different;
    // Of more stores than threads, two did not overlap.
    return found->second.equal != 0 || found->second.unsure >= threads ? Verdict::Equal : Verdict::Unsure;
  };
  if (tallies_.contains(std::minmax(one, other))) return judge(std::minmax(one, other));
  return std::max(judge({{}, one}), judge({{}, other}));
}

}  // namespace jumar::machine
