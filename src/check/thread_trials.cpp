#include "check/thread_trials.h"

#include <cstring>

#include "check/per_core.h"
#include "isa/simt.h"
#include "machine/host/trial.h"
#include "machine/scheduler.h"

namespace jumar::check {
namespace {

using Kind = machine::ThreadEvent::Kind;
using Use = ReadVerdict::Use;

// Of one line. Besides these, a launch tries its last block, which a wrong ticket test is kindest to.
constexpr uint32_t kTrialsPerLaunch = 2, kTrialsPerProcess = 9;
// The same for earlier values, of which the last block has two more.
constexpr uint32_t kCountsPerLaunch = 6, kCountsPerProcess = 16;

// A copy ends after this many events of the reading thread, or of all. It goes further while the thread does
// nothing new, and a wait that lasts until then counts as endless.
struct Horizon {
  uint32_t own, all;
};
constexpr Horizon kWorking{1 << 9, 1 << 17}, kWaiting{1 << 16, 1 << 20};
constexpr uint32_t kIdleEvents = 16;

enum Ending : uint8_t { kStopped, kReported };

struct Line {
  ReadVerdict verdict;
  uint32_t trials = 0, counts_tried = 0;
  bool tried_blind = false;
  diag::Site same_as;  // whose verdict it shares
};

// Never destroyed: a launch may come from a static destructor.
std::map<diag::Site, Line>& lines() {
  static auto* const known = new std::map<diag::Site, Line>;
  return *known;
}

Line line_at(diag::Site site) {
  const auto found = lines().find(site);
  if (found == lines().end()) return {};
  const diag::Site leader = found->second.same_as;
  return leader ? Line{lines().at(leader).verdict, kTrialsPerProcess, kCountsPerProcess} : found->second;
}

bool in_last_block(const machine::Core& core) { return core.identity().block + 1 == core.identity().blocks; }

uint64_t mixed(uint64_t hash, uint64_t value) { return std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29); }

uint64_t ones_of(const machine::ThreadEvent& read) { return ~uint64_t{0} >> (64 - 8 * read.bytes); }

// What the read is about to get.
uint64_t value_of(const machine::ThreadEvent& read, const machine::PausedRead& paused) {
  uint64_t value = paused.result;
  if (read.kind == Kind::Load) std::memcpy(&value, reinterpret_cast<void*>(read.address), read.bytes);
  return value & ones_of(read);
}

void give_value(const machine::ThreadEvent& read, machine::PausedRead& paused, uint64_t value) {
  std::memcpy(reinterpret_cast<void*>(read.address), &value, read.bytes);
  paused.result = value;
}

// Summed over any stores, this depends only on what memory holds before and after them.
uint64_t effect_of(const machine::ThreadEvent& store) {
  uint64_t effect = 0;
  for (uint32_t byte = 0; byte < store.bytes; ++byte) {
    const uint64_t place = mixed(1, store.address + byte);
    effect += mixed(place, store.value >> 8 * byte & UINT8_MAX) -
              mixed(place, store.before >> 8 * byte & UINT8_MAX);
  }
  return effect;
}

}  // namespace

void PostedConflict::post(const ThreadConflict& conflict) {
  conflict_ = conflict;
  earlier_.post(conflict.earlier.origin.site);
  later_.post(conflict.later.origin.site);
}

ThreadConflict PostedConflict::take() const {
  ThreadConflict conflict = conflict_;
  conflict.earlier.origin.site = earlier_.take();
  conflict.later.origin.site = later_.take();
  return conflict;
}

struct ThreadTrials::Outcome {
  uint64_t trace = 0;    // a hash of who touched what, where in the code
  uint64_t race = 0;     // a hash of a race that the flag would have prevented
  uint64_t results = 0;  // a hash of what stores have changed in the rest of GM
  bool waits = false, is_bare = false;
  bool has_ended = false;              // the function, within the horizon
  bool cut_short = false;              // by a fault, or by the step budget
  std::optional<uint64_t> next_value;  // that the block gives the word
  std::optional<PostedConflict> race_after_short_wait;
};

struct ThreadTrials::Copy {
  Event read;
  ThreadClock held_back;
  uint64_t wanted_race;                   // 0 for the first of any
  Outcome& outcome;                       // shared with the real run
  Horizon working{}, waiting{};           // the events so far
  uint32_t idle_events = 0, repeats = 0;  // since the thread did anything new; and those of the read itself
  std::unordered_set<uintptr_t> touched;
  bool flushed = false;  // the line of the read, since its last repeat
  // In a trial of an earlier value: the word's writes, and how many of them have come.
  std::optional<FlagWrites> writes;
  size_t count = 0;
  std::optional<uint64_t>
      glanced;  // in a trial of a glance: what the line sees, until the block writes the word
};

ReadVerdict verdict_on(diag::Site read) { return line_at(read).verdict; }

ThreadTrials::ThreadTrials() = default;
ThreadTrials::~ThreadTrials() = default;

bool ThreadTrials::wanted(const machine::Core& core, const Event& read, bool telling) const {
  if (in_copy() || machine::current_trial() == machine::Trial::OfCore || read.bytes > sizeof(uint64_t))
    return false;
  const Line line = line_at(read.site);
  if (line.verdict.use == Use::Waits || line.verdict.unguarded || line.trials >= kTrialsPerProcess)
    return false;
  if (!telling) return !line.tried_blind && line.trials == 0;
  const auto taken = taken_.find(read.site);
  return taken == taken_.end() || taken->second < kTrialsPerLaunch ||
         (in_last_block(core) && !taken_in_last_block_.contains(read.site.id));
}

// Returns nothing in the copy, and in the real run if the copy failed.
std::optional<ThreadTrials::Outcome> ThreadTrials::attempt(const Event& read, const ThreadClock& held_back,
                                                           uint64_t race) {
  machine::Shared<Outcome> shared = machine::share_with_trials<Outcome>();
  if (!shared) return {};
  const std::optional<uint8_t> ending = machine::fork_trial(machine::Trial::OfCore, kStopped);
  if (!ending) {
    copy_ = std::make_unique<Copy>(Copy{read, held_back, race, *shared.release()});
    return {};
  }
  Outcome outcome = *shared;
  if (*ending == machine::kTrialFailed) return {};
  outcome.cut_short = *ending == kStopped && !outcome.waits;
  return outcome;
}

// An unrolled loop loads one word from many sites. The trial of the first has changed the word for the whole
// basic block, so if that made no difference, the rest need none. The second may be compared with the first.
diag::Site ThreadTrials::leader_of(const machine::Core& core, const Event& read) {
  if (read.kind != Kind::Load) return {};
  const Streak::Place place{core.index(), core.steps(), read.address, read.thread};
  if (place != streak_.place) streak_ = {place, read.site};
  return ++streak_.loads > 2 && verdict_on(streak_.first).use == Use::Data ? streak_.first : diag::Site{};
}

void ThreadTrials::run(const machine::Core& core, const Event& read, const ThreadHistory::Flag& flag,
                       bool telling, machine::PausedRead& paused) {
  core.run_alone();
  if (!wanted(core, read, telling)) return;
  Line& line = lines()[read.site];
  if (telling && (line.same_as = leader_of(core, read))) return;
  line.tried_blind |= !telling;
  line.trials += telling;
  if (telling && ++taken_[read.site] > kTrialsPerLaunch) taken_in_last_block_.insert(read.site.id);

  const std::optional<Outcome> actual = attempt(read, flag.released.block, 0);
  if (in_copy()) return;
  if (!actual) {
    report(core, FindingKind::Unchecked, Severity::Warning, read.site, {},
           "Jumar could not try whether threads wait for this value, and takes it that they do");
    line.verdict.use = Use::Waits;
    return;
  }
  const auto note_wait = [&](const Outcome& outcome) {
    line.verdict.use = Use::Waits;
    line.verdict.is_bare = outcome.is_bare;
  };
  if (actual->waits) note_wait(*actual);
  const bool is_load = read.kind == Kind::Load || read.value == read.before;
  if (actual->waits || (!is_load && actual->race == 0)) return;

  const uint64_t seen = value_of(read, paused), ones = ones_of(read);
  std::unordered_set<uint64_t> tried{seen};
  bool steers = false, guards = false, compared = false;
  const bool can_only_wait = read.kind == Kind::Load && !read.is_volatile;
  // The value before the latest write, the likeliest next ones, and what flags and counters start from.
  const uint64_t next = actual->next_value.value_or(seen) & ones;
  for (const uint64_t value : {flag.before & ones, uint64_t{0}, next, (seen + 1) & ones, ones, ones / 2}) {
    if (!tried.insert(value).second) continue;
    const std::optional<Outcome> other = attempt(read, flag.released.block, actual->race);
    if (in_copy()) return give_value(read, paused, value);
    // A wild value may well lead to a wild address.
    steers |= !other || other->trace != actual->trace;
    if (!other || other->cut_short != actual->cut_short) continue;
    if (other->waits) return note_wait(*other);
    compared = true;
    guards |= other->race != actual->race;
    if (guards && steers && !can_only_wait) break;
  }
  line.verdict.use = std::max(line.verdict.use, steers ? Use::Steers : telling ? Use::Data : Use::Unknown);
  line.verdict.unguarded = actual->race != 0 && compared && !guards;
  if (steers && read.kind == Kind::Load && read.is_volatile && flag.races && actual->has_ended &&
      (flag.before & ones) != seen)
    try_glance(read, *actual, flag.before & ones, paused);
}

// The block's loads at this line come before the write, which is an order that the chip may take.
void ThreadTrials::try_glance(const Event& read, const Outcome& actual, uint64_t older,
                              machine::PausedRead& paused) {
  const std::optional<Outcome> other = attempt(read, {}, 0);
  if (in_copy()) {
    copy_->glanced = older;
    return glance(read, paused);
  }
  lines()[read.site].verdict.changes_results |= other && other->has_ended && other->results != actual.results;
}

void ThreadTrials::glance(const Event& read, machine::PausedRead& paused) const {
  if (!copy_->glanced) return;
  paused.true_value = value_of(read, paused);
  give_value(read, paused, *copy_->glanced);
}

bool ThreadTrials::wants_earlier_values(const machine::Core& core, const Event& read) const {
  if (machine::current_trial() == machine::Trial::OfCore ||
      line_at(read.site).counts_tried >= kCountsPerProcess)
    return false;
  const auto tried = counts_tried_.find(read.site);
  return tried == counts_tried_.end() ||
         (tried->second.size() < kCountsPerLaunch + (in_last_block(core) ? 2 : 0) &&
          !tried->second.contains({read.address, read.value}));
}

std::optional<ThreadConflict> ThreadTrials::try_earlier_values(const machine::Core& core, const Event& read,
                                                               const FlagWrites& writes,
                                                               const ThreadOrder& order,
                                                               machine::PausedRead& paused) {
  Event seen = read;
  seen.value = value_of(read, paused);
  if (!writes.ends_with(seen.value, read.bytes) || !wants_earlier_values(core, seen)) return {};
  const std::set<size_t> counts = writes.counts_to_try(order, read.thread);
  if (counts.empty()) return {};
  core.run_alone();
  if (!wants_earlier_values(core, seen)) return {};
  counts_tried_[read.site].emplace(read.address, seen.value);
  ++lines()[read.site].counts_tried;
  for (const size_t count : counts) {
    const std::optional<Outcome> outcome = attempt(read, {}, 0);
    if (in_copy()) {
      copy_->writes = writes;
      copy_->count = count;
      give_value(read, paused, writes.value_after(count));
      break;
    }
    if (outcome && outcome->race_after_short_wait) return outcome->race_after_short_wait->take();
  }
  return {};
}

bool ThreadTrials::holds_back(const Event& read) const {
  return in_copy() && read.site == copy_->read.site && read.address == copy_->read.address;
}

void ThreadTrials::acquire_mark(const Event& read, ThreadOrder& order) const {
  if (copy_->held_back.empty()) return;
  ThreadClock mark;
  mark.advance(0, ThreadClock::kTriedFlag, 1);
  order.acquire(read.thread, {mark, mark});
}

void ThreadTrials::watch_flush(uintptr_t begin, uintptr_t end) {
  copy_->flushed |=
      end == UINTPTR_MAX || begin / isa::kSimtLineBytes == copy_->read.address / isa::kSimtLineBytes;
}

void ThreadTrials::watch(const Event& event) {
  Copy& copy = *copy_;
  if (event.kind == Kind::End) {
    copy.outcome.waits = false;
    copy.outcome.has_ended = true;
    machine::end_trial(kReported);
  }
  const bool writes =
      event.kind == Kind::Store || (event.kind == Kind::Update && event.value != event.before);
  if (writes && event.address == copy.read.address) {
    // It would overtake the writes that the copy has taken back.
    if (copy.writes) machine::end_trial(kReported);
    copy.glanced.reset();
    if (!copy.outcome.next_value) copy.outcome.next_value = event.value;
  }
  if (event.kind == Kind::BareRound && event.thread == copy.read.thread)
    copy.outcome.is_bare = copy.repeats > 1;
  if (event.kind > Kind::QuietLoads) return;
  if (event.kind == Kind::Store && event.global && event.address != copy.read.address)
    copy.outcome.results += effect_of(event);
  // Copies number new sites in the order that they meet them, so equal runs give equal hashes. How far a copy
  // goes depends on the values that it stores, so only the part that all copies run is hashed.
  if (copy.working.own + copy.waiting.own < kWorking.own &&
      copy.working.all + copy.waiting.all < kWorking.all)
    copy.outcome.trace =
        mixed(mixed(copy.outcome.trace, uint64_t{event.site.id} << 32 | event.thread), event.address);
  Horizon& count = copy.outcome.waits ? copy.waiting : copy.working;
  const Horizon& limit = copy.outcome.waits && !copy.writes ? kWaiting : kWorking;
  ++count.all;
  if (event.thread == copy.read.thread && event.kind != Kind::QuietLoads) {
    ++count.own;
    ++copy.idle_events;
    const bool cached = copy.read.kind == Kind::Load && !copy.read.is_volatile && !event.is_volatile &&
                        event.kind == Kind::Load;
    copy.repeats += event.address == copy.read.address && (!cached || std::exchange(copy.flushed, false));
    if (copy.touched.insert(event.address).second || event.value != event.before)
      copy.idle_events = copy.repeats = 0;
  }
  copy.outcome.waits = copy.idle_events >= kIdleEvents && copy.repeats > 1;
  if (count.own >= limit.own || count.all >= limit.all) machine::end_trial(kReported);
}

void ThreadTrials::watch(const ThreadConflict& conflict, const ThreadOrder& order) {
  Copy& copy = *copy_;
  const auto& [earlier, later, begin, end, finding, after_short_wait] = conflict;
  if (finding != ThreadConflict::Finding::Race ||
      (begin < copy.read.address + copy.read.bytes && copy.read.address < end))
    return;
  if (copy.writes && copy.writes->may_not_release(earlier, copy.count)) {
    copy.outcome.race_after_short_wait.emplace().post(conflict);
    machine::end_trial(kReported);
  }
  // The race of a thread that never learns of the flag says nothing of what the flag guards.
  if (!covers(copy.held_back, earlier.origin, earlier.thread) ||
      order.learnt(later.thread).known(0, ThreadClock::kTriedFlag) == 0)
    return;
  const uint64_t race = mixed(mixed(1, uint64_t{earlier.origin.site.id} << 32 | later.thread), begin);
  if (copy.outcome.race == 0 && (copy.wanted_race == 0 || race == copy.wanted_race)) copy.outcome.race = race;
}

}  // namespace jumar::check
