#include "check/thread_trials.h"

#include <sys/mman.h>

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
  uint32_t trials = 0;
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
  return leader ? Line{lines().at(leader).verdict, kTrialsPerProcess} : found->second;
}

bool in_last_block(const machine::Core& core) { return core.identity().block + 1 == core.identity().blocks; }

uint64_t mixed(uint64_t hash, uint64_t value) { return std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29); }

}  // namespace

struct ThreadTrials::Outcome {
  uint64_t trace = 0;  // a hash of who touched what, where in the code
  uint64_t race = 0;   // a hash of a race that the flag would have prevented
  bool waits = false;
  bool cut_short = false;  // by a fault, or by the step budget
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
std::optional<ThreadTrials::Outcome> ThreadTrials::attempt(const Event& read, const ThreadHistory::Flag& flag,
                                                           uint64_t race) {
  void* page = mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return {};
  Outcome& shared = *new (page) Outcome;
  const std::optional<uint8_t> ending = machine::fork_trial(machine::Trial::OfCore, kStopped);
  if (!ending) {
    copy_ = std::make_unique<Copy>(Copy{read, flag.released.block, race, shared});
    return {};
  }
  Outcome outcome = shared;
  munmap(page, sizeof(Outcome));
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

  const std::optional<Outcome> actual = attempt(read, flag, 0);
  if (in_copy()) return;
  if (!actual) {
    report(core, FindingKind::Unchecked, Severity::Warning, read.site, {},
           "Jumar could not try whether threads wait for this value, and takes it that they do");
    line.verdict.use = Use::Waits;
    return;
  }
  if (actual->waits) line.verdict.use = Use::Waits;
  const bool is_load = read.kind == Kind::Load || read.value == read.before;
  if (actual->waits || (!is_load && actual->race == 0)) return;

  void* const word = reinterpret_cast<void*>(read.address);
  uint64_t seen = paused.result;
  if (read.kind == Kind::Load) std::memcpy(&seen, word, read.bytes);
  const uint64_t ones = ~uint64_t{0} >> (64 - 8 * read.bytes);
  std::unordered_set<uint64_t> tried{seen};
  bool steers = false, guards = false, compared = false;
  const bool can_only_wait = read.kind == Kind::Load && !read.is_volatile;
  // The value before the latest write, the likeliest next one, and what flags and counters start from.
  for (const uint64_t value : {flag.before & ones, uint64_t{0}, (seen + 1) & ones, ones, ones / 2}) {
    if (!tried.insert(value).second) continue;
    const std::optional<Outcome> other = attempt(read, flag, actual->race);
    if (in_copy()) {
      std::memcpy(word, &value, read.bytes);
      paused.result = value;
      return;
    }
    // A wild value may well lead to a wild address.
    steers |= !other || other->trace != actual->trace;
    if (!other || other->cut_short != actual->cut_short) continue;
    if (other->waits) return void(line.verdict.use = Use::Waits);
    compared = true;
    guards |= other->race != actual->race;
    if (guards && steers && !can_only_wait) break;
  }
  line.verdict.use = std::max(line.verdict.use, steers ? Use::Steers : telling ? Use::Data : Use::Unknown);
  line.verdict.unguarded = actual->race != 0 && compared && !guards;
}

bool ThreadTrials::holds_back(const Event& read) const {
  return in_copy() && read.site == copy_->read.site && read.address == copy_->read.address;
}

void ThreadTrials::watch_flush(uintptr_t begin, uintptr_t end) {
  copy_->flushed |=
      end == UINTPTR_MAX || begin / isa::kSimtLineBytes == copy_->read.address / isa::kSimtLineBytes;
}

void ThreadTrials::watch(const Event& event) {
  Copy& copy = *copy_;
  if (event.kind == Kind::End) {
    copy.outcome.waits = false;
    machine::end_trial(kReported);
  }
  if (event.kind > Kind::QuietLoads) return;
  // Copies number new sites in the order that they meet them, so equal runs give equal hashes.
  copy.outcome.trace =
      mixed(mixed(copy.outcome.trace, uint64_t{event.site.id} << 32 | event.thread), event.address);
  Horizon& count = copy.outcome.waits ? copy.waiting : copy.working;
  const Horizon& limit = copy.outcome.waits ? kWaiting : kWorking;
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

void ThreadTrials::watch(const ThreadConflict& conflict) {
  Copy& copy = *copy_;
  const auto& [earlier, later, begin, end, finding] = conflict;
  if (finding != ThreadConflict::Finding::Race || !covers(copy.held_back, earlier.origin, earlier.thread) ||
      (begin < copy.read.address + copy.read.bytes && copy.read.address < end))
    return;
  const uint64_t race = mixed(mixed(1, uint64_t{earlier.origin.site.id} << 32 | later.thread), begin);
  if (copy.outcome.race == 0 && (copy.wanted_race == 0 || race == copy.wanted_race)) copy.outcome.race = race;
}

}  // namespace jumar::check
