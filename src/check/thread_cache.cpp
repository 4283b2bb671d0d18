#include "check/thread_cache.h"

namespace jumar::check {
namespace {

// The cache is the part of UB that a kernel leaves free, up to 128 KiB.
constexpr uintptr_t kLineBytes = 128;
constexpr size_t kMostLines = 1024, kEarlyFills = 8 * kMostLines;

}  // namespace

std::optional<StaleLoad> ThreadCache::find_stale(const Event& load, const ThreadOrder& order,
                                                 ThreadHistory& history) const {
  if (!talks_) return {};
  const ThreadClock& learnt = order.learnt(load.thread);
  const uintptr_t end = load.address + load.bytes;
  for (uintptr_t at = load.address, next = 0; at < end; at = next) {
    next = std::min(end, at / kWordBytes * kWordBytes + kWordBytes);
    const auto found = by_number_.find(at / kLineBytes);
    if (found == by_number_.end() || found->second->learnt == learnt) continue;
    const Line& line = *found->second;
    const std::optional<ThreadHistory::Write> write = history.last_write(at, next - at);
    if (!write || write->origin->agent == order.agent() || order.precedes_function(*write->origin)) continue;
    // A write that is unknown even now is a race.
    const Origin& origin = *write->origin;
    if (covers(learnt, origin, write->thread) && !covers(line.learnt, origin, write->thread))
      return StaleLoad{load.site, line.site, origin.site, load.thread, origin.agent, at, next};
  }
  return {};
}

void ThreadCache::fill(const Event& loads, const ThreadOrder& order) {
  const uint64_t stride = loads.kind == Event::Kind::QuietLoads ? loads.value : 0;
  const uintptr_t end = loads.address + stride * (loads.threads - 1) + loads.bytes;
  for (uintptr_t number = loads.address / kLineBytes; number * kLineBytes < end; ++number) {
    if (talks_) {
      touch(number, loads.site, order.learnt(loads.thread));
    } else if (early_.empty() || early_[(early_count_ - 1) % kEarlyFills].number != number) {
      if (early_.size() < kEarlyFills) early_.emplace_back();
      early_[early_count_++ % kEarlyFills] = {number, loads.site};
    }
  }
}

void ThreadCache::begin_talking() {
  talks_ = true;
  const ThreadClock nothing;
  for (size_t index = early_count_ - early_.size(); index < early_count_; ++index)
    touch(early_[index % kEarlyFills].number, early_[index % kEarlyFills].site, nothing);
}

void ThreadCache::touch(uintptr_t number, diag::Site site, const ThreadClock& learnt) {
  const auto [entry, added] = by_number_.try_emplace(number);
  if (!added) return lines_.splice(lines_.begin(), lines_, entry->second);
  entry->second = lines_.insert(lines_.begin(), {number, site, learnt});
  if (lines_.size() <= kMostLines) return;
  by_number_.erase(lines_.back().number);
  lines_.pop_back();
}

void ThreadCache::flush(uintptr_t begin, uintptr_t end) {
  if (end == UINTPTR_MAX) {
    by_number_.clear();
    lines_.clear();
  } else if (const auto entry = by_number_.extract(begin / kLineBytes)) {
    lines_.erase(entry.mapped());
  }
}

}  // namespace jumar::check
