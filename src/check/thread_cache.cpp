#include "check/thread_cache.h"

#include <bit>

#include "isa/simt.h"

namespace jumar::check {
namespace {

constexpr uintptr_t kLineBytes = isa::kSimtLineBytes;
// The cache is the part of UB that a kernel leaves free, up to 128 KiB.
constexpr size_t kMostLines = 1024, kEarlyFills = 8 * kMostLines;
// Dependences are announced within a round, so old hits are not asked for.
constexpr size_t kMostHits = 1 << 16;
constexpr uint32_t kAllWords = UINT32_MAX;

// The words of the line that lie in [begin, end).
uint32_t words_of(uintptr_t number, uintptr_t begin, uintptr_t end) {
  const uintptr_t base = number * kLineBytes, first = (std::max(begin, base) - base) / kWordBytes,
                  last = (std::min(end, base + kLineBytes) - base - 1) / kWordBytes;
  return kAllWords << first & kAllWords >> (31 - last);
}

std::optional<StaleLoad> find_unknown_write(const machine::ThreadEvent& load, uintptr_t begin, uintptr_t end,
                                            const ThreadClock& at_fill, const ThreadOrder& order,
                                            ThreadHistory& history) {
  const ThreadClock& learnt = order.learnt(load.thread);
  for (uintptr_t at = begin, next = 0; at < end && learnt != at_fill; at = next) {
    next = std::min(end, at / kWordBytes * kWordBytes + kWordBytes);
    const std::optional<ThreadHistory::Write> write = history.last_write(at, next - at);
    if (!write || write->origin->agent == order.agent() || order.precedes_function(*write->origin)) continue;
    // A write that is unknown even now is a race.
    const Origin& origin = *write->origin;
    if (covers(learnt, origin, write->thread) && !covers(at_fill, origin, write->thread))
      return StaleLoad{load.site, {}, origin.site, load.thread, origin.agent, Pipe::V, at, next};
  }
  return {};
}

}  // namespace

void ThreadCache::begin_block() {
  known_ = nullptr;
  exact_ = false;
  early_.clear();
  early_count_ = 0;
  flush(0, UINTPTR_MAX);
}

void ThreadCache::learn(uint32_t sequence, machine::Clock pipe_clock) {
  if (known_) begin_talking();
  known_ = std::make_shared<const Knowledge>(Knowledge{sequence, std::move(pipe_clock)});
  ++lessons_;
}

void ThreadCache::begin_talking() {
  if (std::exchange(exact_, true)) return;
  if (lines_.empty()) drop_evicted();
  for (size_t index = early_count_ - early_.size(); index < early_count_; ++index)
    touch(early_[index % kEarlyFills], {});
}

ThreadCache::Line& ThreadCache::slot_of(uintptr_t number) {
  for (size_t index = number * 0x9E3779B97F4A7C15 >> 40;; ++index) {
    Line& line = lines_[index & (lines_.size() - 1)];
    if (line.number == number || line.number == 0) return line;
  }
}

// A line leaves once as many others have been filled as the cache holds.
bool ThreadCache::holds(const Line& line, uint32_t words) const {
  return (words & ~line.words) == 0 && fills_ - line.used < kMostLines;
}

void ThreadCache::drop_evicted() {
  std::vector<Line> kept = std::exchange(lines_, {});
  std::erase_if(kept, [&](const Line& line) { return line.words == 0 || !holds(line, 0); });
  slots_taken_ = kept.size();
  lines_.resize(std::bit_ceil(6 * kept.size() + 64));
  for (Line& line : kept) slot_of(line.number) = std::move(line);
}

[[gnu::always_inline]] inline void ThreadCache::touch(const Fill& fill, const ThreadClock& learnt) {
  if (!exact_) {
    Fill* last = early_.empty() ? nullptr : &early_[(early_count_ - 1) % kEarlyFills];
    if (last && last->number == fill.number) return void(last->words |= fill.words);
    if (early_.size() < kEarlyFills) early_.emplace_back();
    early_[early_count_++ % kEarlyFills] = fill;
    return;
  }
  if (2 * slots_taken_ >= lines_.size()) drop_evicted();
  Line& line = slot_of(fill.number);
  if (line.words != 0 && holds(line, fill.words == kAllWords ? kAllWords : 0)) {
    line.words |= fill.words;
    line.used = fills_;
    return;
  }
  slots_taken_ += line.number == 0;
  if (known_->threads != learnt)
    known_ = std::make_shared<const Knowledge>(Knowledge{known_->sequence, known_->pipes, learnt});
  line = {fill, ++fills_, lessons_, known_};
}

void ThreadCache::note_hit(const Line& line, const Event& loads, uint32_t sequence) {
  if (hits_.size() == kMostHits) hits_.clear();
  hits_
      .try_emplace({line.number, loads.site, line.lesson},
                   Hits{sequence, 0, loads.thread, line.site, line.known})
      .first->second.last = sequence;
}

std::optional<StaleLoad> ThreadCache::load(const Event& loads, uint32_t sequence, const ThreadOrder& order,
                                           ThreadHistory& history) {
  const bool quiet = loads.kind == Event::Kind::QuietLoads;
  const uintptr_t end = loads.address + (quiet ? loads.value : 0) * (loads.threads - 1) + loads.bytes;
  std::optional<StaleLoad> stale;
  for (uintptr_t number = loads.address / kLineBytes; number * kLineBytes < end; ++number) {
    Line* line = exact_ ? &slot_of(number) : nullptr;
    if (!line || !holds(*line, words_of(number, loads.address, end))) {
      touch({number, kAllWords, loads.site}, order.learnt(loads.thread));
      continue;
    }
    line->used = fills_;
    if (line->lesson != lessons_) note_hit(*line, loads, sequence);
    if (quiet || stale) continue;
    stale =
        find_unknown_write(loads, std::max(loads.address, number * kLineBytes),
                           std::min(end, (number + 1) * kLineBytes), line->known->threads, order, history);
    if (stale) stale->cached_at = line->site;
  }
  return stale;
}

void ThreadCache::store(const Event& store, const ThreadOrder& order) {
  if (store.caching == Event::Caching::Nothing) return;
  const uintptr_t number = store.address / kLineBytes;
  const bool whole = store.caching == Event::Caching::Line;
  touch(
      {number, whole ? kAllWords : words_of(number, store.address, store.address + store.bytes), store.site},
      order.learnt(store.thread));
}

void ThreadCache::flush(uintptr_t begin, uintptr_t end) {
  if (end == UINTPTR_MAX) {
    fills_ += kMostLines;
  } else if (exact_) {
    slot_of(begin / kLineBytes).words = 0;
  }
}

std::optional<StaleLoad> ThreadCache::find_stale(const machine::Dependence& dependence) const {
  const machine::PastAccess &write = dependence.earlier, &load = dependence.later;
  for (auto entry = hits_.lower_bound({dependence.begin / kLineBytes, {}, 0}); entry != hits_.end();
       ++entry) {
    const auto& [number, site, lesson] = entry->first;
    const Hits& hits = entry->second;
    if (number * kLineBytes >= dependence.end) break;
    if (site != load.site || load.sequence < hits.first || load.sequence > hits.last) continue;
    const Knowledge& at_fill = *hits.known;
    // What the threads had learnt from each other's flags, the pipes' clock cannot show.
    const bool known = write.agent == load.agent
                           ? write.pipe == Pipe::V || write.sequence < at_fill.sequence
                           : write.sequence <= at_fill.pipes.known(write.agent, write.pipe) ||
                                 (write.orders_by_hand && !at_fill.threads.empty());
    if (!known)
      return StaleLoad{site,
                       hits.cached_at,
                       write.site,
                       hits.thread,
                       write.agent,
                       write.pipe,
                       std::max(dependence.begin, number * kLineBytes),
                       std::min(dependence.end, (number + 1) * kLineBytes)};
  }
  return {};
}

}  // namespace jumar::check
