#include "check/thread_counts.h"

#include <algorithm>

namespace jumar::check {
namespace {

using machine::ThreadEvent;

constexpr size_t kMostWrites = 256;

bool are_rivals(const ThreadEvent& one, const ThreadEvent& other) {
  if (one.kind != other.kind || one.operation != other.operation) return false;
  if (one.operation == abi::Atomic::Add) return one.value - one.before == other.value - other.before;
  return one.kind == ThreadEvent::Kind::Store && one.value == other.value;
}

}  // namespace

void FlagWrites::note_write(const ThreadEvent& write, const ThreadOrder& order) {
  // An older value would let a second thread in.
  is_lock_ |= write.swaps && write.result_used;
  if (is_lock_) return;
  if (writes_.size() == kMostWrites) {
    const auto kept = writes_.begin() + kMostWrites / 2;
    const Release* last = nullptr;
    for (auto old = writes_.begin(); old != kept; ++old)
      if (const Release* release = old->origin.release.get();
          release && std::exchange(last, release) != release)
        released_by_dropped_.merge(release->block);
    writes_.erase(writes_.begin(), kept);
    dropped_ += kMostWrites / 2;
  }
  writes_.push_back({write,
                     {.agent = order.agent(),
                      .epoch = write.epoch,
                      .sequence = order.sequence(),
                      .kind = write.kind,
                      .release = order.release_of(write.thread)}});
}

bool FlagWrites::ends_with(uint64_t value, uint32_t bytes) const {
  return !is_lock_ && !writes_.empty() && writes_.back().event.value == value &&
         writes_.back().event.bytes == bytes;
}

std::set<size_t> FlagWrites::counts_to_try(const ThreadOrder& order, uint32_t thread) const {
  const auto seen = seen_.find(order.agent());
  const size_t floor = seen == seen_.end() ? 0 : seen->second - std::min(seen->second, dropped_);
  size_t lowest = writes_.size();
  while (lowest > floor && !order.knows(thread, writes_[lowest - 1].origin, writes_[lowest - 1].event.thread))
    --lowest;
  std::set<size_t> counts;
  for (const size_t count : {lowest, lowest + 1, writes_.size() - 1})
    if (lowest <= count && count < writes_.size()) counts.insert(count);
  return counts;
}

bool FlagWrites::may_not_release(const ThreadConflict::Side& access, size_t count) const {
  if (covers(released_by_dropped_, access.origin, access.thread)) return false;
  const auto releases = [&](const Write& write) {
    return write.origin.release && covers(write.origin.release->block, access.origin, access.thread);
  };
  const auto present = std::span(writes_).first(count), missing = std::span(writes_).subspan(count);
  const auto needed = std::ranges::find_if(present, releases);
  if (needed == present.end()) return std::ranges::any_of(missing, releases);
  return std::none_of(needed + 1, present.end(), releases) &&
         std::ranges::any_of(missing, [&](const Write& write) {
           return are_rivals(needed->event, write.event) && !releases(write);
         });
}

}  // namespace jumar::check
