#include "check/thread_history.h"

#include <bit>

#include "check/race_rules.h"

namespace jumar::check {
namespace {

using Kind = machine::ThreadEvent::Kind;
using Finding = ThreadConflict::Finding;

// Beyond this many visits, and two for each word, a block's loads and atomics stand in for one another.
constexpr size_t kExactVisits = size_t{1} << 18;
// Loads are set aside until they take as much room as their memory, or at least this many.
constexpr size_t kLoadsSetAside = size_t{1} << 16;
// A search for a write ends after this many visits, as each poll of a word may add one.
constexpr uint32_t kRecentVisits = 2 * kWarpSize;

uint32_t bits_of(uint32_t bytes) { return (bytes * 0x204081 & 0x1010101) * 0xFF; }
bool in_one_warp(uint32_t a, uint32_t b) { return a / kWarpSize == b / kWarpSize; }

// An exchange commutes with no other sort of atomic.
bool commute(const Origin& one, const Origin& other) {
  return one.swaps == other.swaps && atomics_commute(one.operation, other.operation);
}

Visit visit_by(uint32_t origin, uint32_t thread) {
  return {.origin = origin, .first = thread, .last = thread};
}

}  // namespace

[[gnu::always_inline]] inline uint32_t ThreadHistory::origin_of(const Event& event,
                                                                const ThreadOrder& order) {
  static const std::shared_ptr<const Release> kNothing;
  const Kind kind = event.kind == Kind::QuietLoads ? Kind::Load : event.kind;
  const auto& release = kind == Kind::Load ? kNothing : order.release_of(event.thread);
  uint32_t& index = recent_origins_[event.site.id % recent_origins_.size()];
  if (index < origins_.size()) {
    const Origin& known = origins_[index];
    if (known.site == event.site && known.epoch == event.epoch && known.agent == order.agent() &&
        known.kind == kind && known.release == release)
      return index;
  }
  origins_.push_back({event.site, order.agent(), event.epoch, order.sequence(), kind, event.is_volatile,
                      event.swaps, event.operation, release});
  return index = origins_.size() - 1;
}

// Calls step(part, shift), where `shift` turns bits of the access into bits of the word.
template <class Step>
[[gnu::always_inline]] inline void ThreadHistory::for_each_word(uintptr_t address, uint32_t bytes,
                                                                Visit visit, const ThreadOrder* order,
                                                                Step step) {
  Chunk* chunk = &chunks_.at(address);
  if (bytes == kWordBytes && address % kWordBytes == 0) [[likely]] {
    visit.bytes = (1 << kWordBytes) - 1;
    Part part{*chunk, static_cast<uint32_t>(address / kWordBytes % kChunkWords), visit, order};
    return step(part, [](uint64_t value) -> uint32_t { return value; });
  }
  for (uintptr_t at = address, next = 0; at < address + bytes; at = next) {
    next = std::min(address + bytes, at / kWordBytes * kWordBytes + kWordBytes);
    if (at - chunk->start >= machine::kChunkBytes) chunk = &chunks_.at(at);
    visit.bytes = ((1U << (next - at)) - 1) << at % kWordBytes;
    Part part{*chunk, static_cast<uint32_t>((at - chunk->start) / kWordBytes), visit, order};
    step(part,
         [&](uint64_t value) -> uint32_t { return value >> 8 * (at - address) << 8 * (at % kWordBytes); });
  }
}

// A thread of the earlier visit that the part's thread does not know; one of another warp, if there is any.
[[gnu::always_inline]] inline uint32_t ThreadHistory::unknown_thread(const Part& part,
                                                                     const Visit& earlier) const {
  const Origin& origin = origins_[earlier.origin];
  const uint32_t thread = part.visit.first;
  if (earlier.first == earlier.last)
    return part.order->knows(thread, origin, earlier.first) ? kNobody : earlier.first;
  if (part.order->knows_all(thread, origin)) return kNobody;
  uint32_t unknown = kNobody;
  for (uint32_t other = earlier.first; other <= earlier.last; ++other) {
    if (part.order->knows(thread, origin, other)) continue;
    if (origin.agent != part.order->agent() || !in_one_warp(other, thread)) return other;
    unknown = other;
  }
  return unknown;
}

[[gnu::noinline]] void ThreadHistory::report(const Part& part, const Visit& earlier, uint32_t thread,
                                             Finding finding) {
  const auto side = [&](const Visit& visit, uint32_t of) -> ThreadConflict::Side {
    Origin origin = origins_[visit.origin];
    origin.release = nullptr;
    const bool writes = origin.kind == Kind::Store || visit.changes;
    return {std::move(origin), of, writes, visit.hands_over != 0};
  };
  const uint32_t bytes = earlier.bytes & part.visit.bytes;
  const uintptr_t word = part.chunk.start + part.word * kWordBytes;
  found.push_back({side(earlier, thread), side(part.visit, part.visit.first), word + std::countr_zero(bytes),
                   word + std::bit_width(bytes), finding});
}

// Reports the pair if it is unordered. Returns whether that is as bad as it gets: the two are in other warps.
[[gnu::always_inline]] inline bool ThreadHistory::conflicts(const Part& part, const Visit& earlier,
                                                            Finding finding) {
  const Origin& origin = origins_[earlier.origin];
  const uint32_t thread = unknown_thread(part, earlier);
  if (thread == kNobody) {
    if (earlier.stands_in && finding == Finding::Race && !part.order->knows_all(part.visit.first, origin))
      report(part, earlier, earlier.first, Finding::Unknown);
    return false;
  }
  report(part, earlier, thread, finding);
  return origin.agent != part.order->agent() || !in_one_warp(thread, part.visit.first);
}

// Compares the part with the word's atomics. Returns whether it knows a thread that had seen the word's
// stores, and therefore comes after those.
bool ThreadHistory::meet_updates(const Part& part, bool reports) {
  bool after_stores = false;
  lists_.walk(part.chunk.updates[part.word], [&](Visit& update) {
    if (!(update.bytes & part.visit.bytes)) return true;
    const uint32_t own = part.visit.first;
    after_stores = update.saw && !update.changes && update.first <= own && own <= update.last &&
                   origins_[update.origin].agent == part.order->agent();
    if (after_stores) return false;
    Visit rest = update;  // those whose writes no known thread has seen
    for (uint32_t thread = update.last + 1; update.saw && !after_stores && thread-- > update.first;) {
      after_stores = part.order->knows(part.visit.first, origins_[update.origin], thread);
      if (after_stores && thread == update.last) return false;
      if (after_stores) rest.first = thread + 1;
    }
    return !(reports && update.changes && conflicts(part, rest)) && !after_stores;
  });
  return after_stores;
}

// A load is harmless if it knows any store of the present value.
void ThreadHistory::meet_stores(const Part& part) {
  uint32_t unsure = part.visit.bytes;
  lists_.walk(part.chunk.stores[part.word], [&](Visit& store) {
    if (!(store.bytes & unsure)) return true;
    const Origin& origin = origins_[store.origin];
    const uint32_t thread = part.visit.first, nearest = std::clamp<uint32_t>(thread, store.first, store.last);
    bool known = part.order->knows(thread, origin, nearest);
    for (uint32_t other = store.first; !known && other <= store.last; ++other)
      known = other != nearest && part.order->knows(thread, origin, other);
    if (known) {
      unsure &= ~store.bytes;
    } else if (store.changes) {
      conflicts(part, store);
    }
    return unsure != 0;
  });
}

// Atomics do not displace one another, so one that leaves the loads must leave those that it knows too.
void ThreadHistory::meet_loads(const Part& part) {
  const bool displaces = !origins_[part.visit.origin].is_update();
  lists_.walk(part.chunk.loads[part.word], [&](Visit& load) {
    if (load.bytes & part.visit.bytes && (conflicts(part, load) || displaces))
      load.bytes &= ~part.visit.bytes;
    return true;
  });
}

// Keeps two visits of the block, from different warps if it can. Without flags, an access that races with
// any of the block's then races with one of the two.
[[gnu::noinline]] bool ThreadHistory::stand_in(Visit& head, const Part& part) {
  constexpr size_t kReach = 8;
  const Visit& visit = part.visit;
  const Origin& origin = origins_[visit.origin];
  Visit* newer = nullptr;
  Visit* other = &head;
  for (size_t steps = 0; other && steps < kReach; other = lists_.after(*other), ++steps) {
    const Origin& theirs = origins_[other->origin];
    if (other->bytes != visit.bytes || other->changes != visit.changes || other->saw != visit.saw ||
        theirs.agent != origin.agent || theirs.release != origin.release ||
        theirs.is_volatile != origin.is_volatile)
      continue;
    if (!newer) {
      newer = other;
      continue;
    }
    if (visit.saw && (newer != &head || !visit.changes)) return false;
    if (visit.saw || !in_one_warp(visit.first, other->first) || in_one_warp(newer->first, other->first) ||
        origins_[newer->origin].epoch < origin.epoch) {
      newer->origin = visit.origin;
      newer->first = visit.first;
      newer->last = visit.last;
    }
    newer->stands_in = true;
    return true;
  }
  return false;
}

// Adds a visit that displaces only what it knows.
[[gnu::always_inline]] inline void ThreadHistory::remember(Visit& head, const Part& part) {
  const Visit& visit = part.visit;
  if (!head.bytes) return lists_.push(head, visit);
  if (head.changes == visit.changes && head.saw == visit.saw && head.hands_over == visit.hands_over) {
    if (head.origin == visit.origin) {
      if (head.bytes == visit.bytes && visit.first == head.last + 1U) return void(head.last = visit.last);
      const bool same_threads = head.first == visit.first && head.last == visit.last;
      if (same_threads) return void(head.bytes |= visit.bytes);
      const bool repeats = head.bytes == visit.bytes && head.first <= visit.first && visit.last <= head.last;
      if (repeats && !(visit.saw && visit.changes)) return;
    } else if (const Origin& before = origins_[head.origin], &now = origins_[visit.origin];
               part.order && !head.saw && !(head.bytes & ~visit.bytes) &&
               (!now.is_volatile || now.site == before.site) &&
               (head.folded || !before.release || before.release == now.release) &&
               (head.stands_in ? part.order->knows_all(visit.first, before)
                               : unknown_thread(part, head) == kNobody)) {
      const uint32_t next = head.next;
      head = visit;
      return void(head.next = next);
    }
  }
  if (lists_.size() < kExactVisits + 2 * kChunkWords * chunks_.all().size() || !stand_in(head, part))
    lists_.push(head, visit);
}

[[gnu::always_inline]] inline void ThreadHistory::load(const Part& part, bool kept) {
  Chunk& chunk = part.chunk;
  if (part.order) {
    const bool stored = chunk.stores && chunk.stores[part.word].bytes;
    const bool after_stores = chunk.updates && (kept || stored) && meet_updates(part, kept);
    if (stored && !after_stores) meet_stores(part);
  }
  if (!kept) return;
  if (!chunk.loads) chunk.loads = heads_.take();
  remember(chunk.loads[part.word], part);
}

[[gnu::always_inline]] inline void ThreadHistory::note_value(const Part& part, uint32_t value,
                                                             uint32_t before) {
  Values& values = part.chunk.values[part.word];
  const uint32_t bits = bits_of(part.visit.bytes);
  values = {(values.now & ~bits) | (value & bits), (values.before & ~bits) | (before & bits)};
}

[[gnu::always_inline]] inline void ThreadHistory::store(Part& part, uint32_t value, uint32_t before) {
  Chunk& chunk = part.chunk;
  Visit& visit = part.visit;
  if (!chunk.stores) chunk.stores = heads_.take();
  if (!chunk.values) chunk.values = values_.take();
  visit.changes = ((value ^ before) & bits_of(visit.bytes)) != 0;
  bool after_stores = false;
  if (chunk.updates && chunk.updates[part.word].bytes) {
    after_stores = meet_updates(part, true);
    lists_.walk(chunk.updates[part.word], [&](Visit& update) {
      if (!(update.bytes & visit.bytes)) return true;
      visit.changes |= update.changes;
      visit.hands_over |= after_stores && origins_[update.origin].swaps;
      update.bytes &= ~visit.bytes;
      return true;
    });
    chains_.erase(chunk.start + part.word * kWordBytes);
  }
  Visit& head = chunk.stores[part.word];
  if (!visit.changes) {
    if (head.bytes & visit.bytes && !after_stores) conflicts(part, head, Finding::EqualStores);
    if (!head.bytes || head.bytes != visit.bytes) note_value(part, value, before);
    return remember(head, part);
  }
  if (chunk.loads && chunk.loads[part.word].bytes) meet_loads(part);
  lists_.walk(head, [&](Visit& store) {
    if (store.bytes & visit.bytes && !after_stores) conflicts(part, store);
    store.bytes &= ~visit.bytes;
    return true;
  });
  note_value(part, value, before);
  if (head.origin == visit.origin && head.first == visit.first && head.bytes && head.changes) {
    head.bytes |= visit.bytes;
  } else {
    lists_.push(head, visit);
  }
}

[[gnu::always_inline]] inline void ThreadHistory::update(Part& part, uint32_t value, uint32_t before) {
  Chunk& chunk = part.chunk;
  if (!chunk.updates) chunk.updates = heads_.take();
  if (!chunk.values) chunk.values = values_.take();
  if (chunk.loads) meet_loads(part);
  if (chunk.stores)
    lists_.walk(chunk.stores[part.word], [&](Visit& store) {
      if (!(store.bytes & part.visit.bytes) || unknown_thread(part, store) == kNobody) return true;
      // To take a lock is to wait for the store that gave it back.
      const bool takes_over =
          origins_[part.visit.origin].swaps && (store.hands_over || origins_[store.origin].is_volatile);
      if (!takes_over && (meet_updates(part, false) || conflicts(part, store))) store.bytes = 0;
      return true;
    });
  // A thread that uses its result expects any order.
  if (const Visit& last = chunk.updates[part.word];
      last.bytes & part.visit.bytes && !last.saw && !part.visit.saw &&
      !commute(origins_[last.origin], origins_[part.visit.origin]))
    conflicts(part, last);
  note_value(part, value, before);
  remember(chunk.updates[part.word], part);
}

void ThreadHistory::load(const Event& event, const ThreadOrder& order, bool kept) {
  for_each_word(event.address, event.bytes, visit_by(origin_of(event, order), event.thread), &order,
                [&](Part& part, auto) { load(part, kept); });
}

void ThreadHistory::write(const Event& event, ThreadOrder& order) {
  Visit visit = visit_by(origin_of(event, order), event.thread);
  visit.hands_over = order.note_write(event.thread);
  if (event.kind == Kind::Store)
    return for_each_word(event.address, event.bytes, visit, &order, [&](Part& part, auto shift) {
      store(part, shift(event.value), shift(event.before));
    });
  visit.changes = true;
  visit.saw = event.result_used;
  for_each_word(event.address, event.bytes, visit, &order,
                [&](Part& part, auto shift) { update(part, shift(event.value), shift(event.before)); });
}

void ThreadHistory::note_seen(const Event& read, const ThreadOrder& order) {
  Visit visit = visit_by(origin_of(read, order), read.thread);
  visit.saw = true;
  for_each_word(read.address, read.bytes, visit, &order, [&](Part& part, auto) {
    if (!part.chunk.updates) part.chunk.updates = heads_.take();
    remember(part.chunk.updates[part.word], part);
  });
}

ThreadHistory::Flag ThreadHistory::flag_at(const Event& read, const ThreadOrder& order) {
  Flag flag;
  const auto take = [&](const ThreadClock& to_block, const ThreadClock& to_device) {
    flag.released.block.merge(to_block);
    flag.released.device.merge(to_device);
  };
  for_each_word(read.address, read.bytes, visit_by(0, read.thread), &order, [&](Part& part, auto) {
    const Chunk& chunk = part.chunk;
    if (!chunk.values) return;
    flag.written = true;
    const uintptr_t word = chunk.start + part.word * kWordBytes;
    const uint64_t before = chunk.values[part.word].before;
    if (word < read.address + sizeof(before))
      flag.before |=
          word < read.address ? before >> 8 * (read.address - word) : before << 8 * (word - read.address);

    if (chunk.updates) {
      lists_.walk(chunk.updates[part.word], [&](Visit& update) {
        flag.races = flag.races || (update.changes && unknown_thread(part, update) != kNobody);
        if (update.folded) return false;
        update.folded = true;
        const Origin& origin = origins_[update.origin];
        if (!update.changes || !origin.release) return true;
        Chain& chain = chains_[word];
        chain.device.merge(origin.release->device);
        if (origin.release->block != origin.release->device)
          chain.blocks[origin.agent].merge(origin.release->block);
        return true;
      });
      if (const auto chain = chains_.find(word); chain != chains_.end()) {
        take(chain->second.device, chain->second.device);
        const auto own = chain->second.blocks.find(order.agent());
        if (own != chain->second.blocks.end()) take(own->second, {});
      }
    }
    if (!chunk.stores) return;
    // Only the newest store of each byte releases anything.
    uint32_t bytes = part.visit.bytes;
    lists_.walk(chunk.stores[part.word], [&](Visit& store) {
      if (!(store.bytes & bytes)) return true;
      flag.races = flag.races || unknown_thread(part, store) != kNobody;
      if (const Origin& origin = origins_[store.origin]; origin.release)
        take(origin.agent == order.agent() ? origin.release->block : origin.release->device,
             origin.release->device);
      bytes &= ~store.bytes;
      return bytes != 0;
    });
  });
  return flag;
}

std::optional<ThreadHistory::Write> ThreadHistory::last_write(uintptr_t address, uint32_t bytes) {
  std::optional<Write> last;
  uint32_t steps = 0;
  for_each_word(address, bytes, {}, nullptr, [&](Part& part, auto) {
    // A store displaces the atomics before it.
    for (Visit* heads : {part.chunk.updates, part.chunk.stores}) {
      if (!heads || last || steps >= kRecentVisits) continue;
      lists_.walk(heads[part.word], [&](const Visit& visit) {
        if (visit.changes && visit.bytes & part.visit.bytes) last = {&origins_[visit.origin], visit.last};
        return !last && ++steps < kRecentVisits;
      });
    }
  });
  return last;
}

bool ThreadHistory::has_written(const Event& read, const ThreadOrder& order) {
  bool found_own = false;
  for_each_word(read.address, read.bytes, {}, nullptr, [&](Part& part, auto) {
    for (Visit* heads : {part.chunk.updates, part.chunk.stores}) {
      uint32_t steps = 0;
      if (heads)
        lists_.walk(heads[part.word], [&](const Visit& visit) {
          found_own |= visit.changes && origins_[visit.origin].agent == order.agent() &&
                       visit.first <= read.thread && read.thread <= visit.last;
          return !found_own && ++steps < kRecentVisits;
        });
    }
  });
  return found_own;
}

void ThreadHistory::enter(const Loads& loads, const ThreadOrder* order) {
  const auto enter_one = [&](uintptr_t address, uint32_t first, uint32_t last) {
    for_each_word(address, loads.bytes, {.origin = loads.origin, .first = first, .last = last}, order,
                  [&](Part& part, auto) { load(part, true); });
  };
  if (loads.same_address) return enter_one(loads.address, loads.thread, loads.thread + loads.threads - 1);
  for (uint32_t lane = 0; lane < loads.threads; ++lane)
    enter_one(loads.address + uintptr_t{lane} * loads.bytes, loads.thread + lane, loads.thread + lane);
}

void ThreadHistory::enter_set_aside(Memory& memory) {
  for (const Loads& loads : memory.set_aside) enter(loads, nullptr);
  memory.set_aside.clear();
}

void ThreadHistory::add(Memory& memory, const Loads& loads, const ThreadOrder* order) {
  if (memory.written) return enter(loads, order);
  if (memory.set_aside.size() >= std::max(kLoadsSetAside, memory.bytes / sizeof(Loads)))
    enter_set_aside(memory);
  memory.set_aside.push_back(loads);
}

void ThreadHistory::set_aside(const Event& loads, const ThreadOrder& order) {
  Memory& memory = memories_[loads.before];
  memory.bytes = std::max<size_t>(memory.bytes, loads.before - loads.address);
  add(memory,
      {loads.address, origin_of(loads, order), loads.bytes, loads.thread, loads.threads, loads.value == 0},
      &order);
}

void ThreadHistory::begin_writing(uintptr_t end) {
  Memory& memory = memories_[end];
  memory.written = true;
  enter_set_aside(memory);
}

// Nothing orders the other function's accesses after those here but what its pipe knew at the start.
void ThreadHistory::absorb_word(ThreadHistory& other, const Chunk& from, Part part, uint32_t first_origin) {
  Chunk& chunk = part.chunk;
  const auto copy = [&](Visit* heads, std::vector<Visit>& visits) {
    if (!heads) return;
    other.lists_.walk(heads[part.word], [&](const Visit& visit) {
      visits.emplace_back(visit).origin += first_origin;
      return true;
    });
  };
  auto& [stores, loads] = absorbed_;
  copy(from.stores, stores);
  copy(from.loads, loads);

  for (const Visit& load : loads) {
    part.visit = load;
    // A load that follows the function's own store does not depend on these.
    for (const Visit& store : stores) part.visit.bytes &= ~store.bytes;
    if (chunk.updates) meet_updates(part, true);
    if (chunk.stores) meet_stores(part);
  }
  for (const Visit& store : stores) {
    part.visit = store;
    if (chunk.updates) meet_updates(part, true);
    if (chunk.loads && store.changes) meet_loads(part);
    if (!chunk.stores) continue;
    const uint32_t differences = chunk.values[part.word].now ^ from.values[part.word].now;
    lists_.walk(chunk.stores[part.word], [&](Visit& earlier) {
      if (!(earlier.bytes & store.bytes)) return true;
      const bool equal = !(differences & bits_of(earlier.bytes & store.bytes));
      conflicts(part, earlier, equal ? Finding::EqualStores : Finding::Race);
      if (!equal) earlier.bytes &= ~store.bytes;
      return !equal;
    });
  }

  if (!stores.empty() && !chunk.stores) chunk.stores = heads_.take();
  if (!stores.empty() && !chunk.values) chunk.values = values_.take();
  if (!loads.empty() && !chunk.loads) chunk.loads = heads_.take();
  for (; !stores.empty(); stores.pop_back()) {
    part.visit = stores.back();
    note_value(part, from.values[part.word].now, from.values[part.word].before);
    lists_.push(chunk.stores[part.word], part.visit);
  }
  for (; !loads.empty(); loads.pop_back()) lists_.push(chunk.loads[part.word], loads.back());
}

void ThreadHistory::absorb(ThreadHistory& other, const ThreadOrder& order) {
  const uint32_t first_origin = origins_.size();
  origins_.insert(origins_.end(), other.origins_.begin(), other.origins_.end());
  for (auto& [end, theirs] : other.memories_) {
    if (theirs.written) begin_writing(end);
    Memory& memory = memories_[end];
    memory.bytes = std::max(memory.bytes, theirs.bytes);
    for (Loads& loads : theirs.set_aside) {
      loads.origin += first_origin;
      add(memory, loads, &order);
    }
  }
  for (const Chunk& from : other.chunks_.all()) {
    Chunk& chunk = chunks_.at(from.start);
    for (uint32_t word = 0; word < kChunkWords; ++word)
      if ((from.stores && from.stores[word].bytes) || (from.loads && from.loads[word].bytes))
        absorb_word(other, from, {chunk, word, {}, &order}, first_origin);
  }
}

void ThreadHistory::clear() {
  chunks_.clear();
  heads_.clear();
  values_.clear();
  lists_.clear();
  origins_.clear();
  memories_.clear();
  chains_.clear();
}

}  // namespace jumar::check
