#include "api/simt/scalar_flags.h"

#include <set>

#include "api/simt/event_log.h"
#include "machine/host/trial.h"
#include "machine/launch.h"
#include "machine/order/thread_flags.h"
#include "machine/pipes/engine.h"

namespace jumar::api::simt {
namespace {

using isa::AccessKind;

// A loop is a wait if it makes this many loads with no store or instruction, and the word is among every few.
constexpr uint32_t kWaitingLoads = 1 << 16, kLoadsPerRound = 16;
constexpr uint32_t kTrialsPerLine = 3;

enum Verdict : uint8_t { kGoesOn, kWaits };

struct Line {
  bool waits = false, tried_blind = false;
  uint32_t trials = 0;
};

// By return address. Never destroyed: a launch may come from a static destructor. It changes
// only while one core runs alone.
std::map<uintptr_t, Line>& lines() {
  static auto* const known = new std::map<uintptr_t, Line>;
  return *known;
}

Line line_at(uintptr_t caller) {
  const auto found = lines().find(caller);
  return found == lines().end() ? Line{} : found->second;
}

}  // namespace

void ScalarFlags::note_thread_write(uintptr_t address, size_t bytes) {
  Word& word = by_threads_[address];
  word.release = release_;
  const uint64_t value = EventLog::bytes_at(address, bytes);
  if (value != word.replaced) word.older = std::exchange(word.replaced, value);
}

void ScalarFlags::acquire_for_threads(uintptr_t address) {
  if (const auto store = by_scalar_unit_.find(address); store != by_scalar_unit_.end())
    core_.engine().ordering().acquire(Pipe::V, store->second);
  if (const machine::Clock* copied = core_.block_state<machine::CopiedFlags>().release_at(address))
    core_.engine().ordering().acquire(Pipe::V, *copied);
}

bool ScalarFlags::has_copied_flag(uintptr_t address) const {
  const machine::Clock* copied = core_.block_state<machine::CopiedFlags>().release_at(address);
  const machine::Clock& known = core_.engine().ordering().clock(Pipe::V);
  return copied &&
         (copied->own(Pipe::MTE2) > known.own(Pipe::MTE2) || copied->own(Pipe::MTE3) > known.own(Pipe::MTE3));
}

void ScalarFlags::watch_scalar_unit() {
  core_.engine().scalar().native_work = this;
  sequence_ = core_.engine().sequence();
  stored_ = false;
  polled_.clear();
}

bool ScalarFlags::scalar_unit_has_worked() const { return stored_ || core_.engine().sequence() != sequence_; }

// A flag's accesses are claimed, as the machine would take them for races.
bool ScalarFlags::claim(uintptr_t address, size_t bytes, AccessKind kind, machine::ScalarPath path,
                        uintptr_t caller) {
  machine::Engine& engine = core_.engine();
  if (trial_) {
    watch_trial(address, kind);
    return true;
  }
  const bool may_be_flag = path != machine::ScalarPath::Plain && bytes <= sizeof(uint64_t);
  const bool polls = may_be_flag && kind == AccessKind::Read;
  if (scalar_unit_has_worked() || (polls && std::ranges::count(polled_, address) != 0))
    engine.resume_native_work();
  stored_ |= kind != AccessKind::Read;
  if (!may_be_flag) return false;

  const auto word = by_threads_.find(address);
  const bool written = word != by_threads_.end();
  if (!polls) {
    const bool awaited = written && word->second.awaited;
    engine.scalar().flush();
    by_scalar_unit_[address] = engine.ordering().release(Pipe::S, engine.sequence() + (awaited ? 0 : 1));
    return awaited;
  }
  if (polled_.size() == kLoadsPerRound) polled_.erase(polled_.begin());
  polled_.push_back(address);
  const bool in_ub = core_.find_owner(address) != nullptr;
  if (!waits(address, bytes, caller)) return false;
  if (trial_) return true;
  // Another core may store to a word in GM too, so the machine must hear of that load.
  if (!in_ub) core_.registers<machine::WaitsBesideThreads>().callers.insert(caller);
  if (!written) return in_ub;
  word->second.awaited = true;
  if (in_ub) awaited_[address] = bytes;
  if (word->second.release) {
    engine.scalar().flush();
    engine.ordering().acquire(Pipe::S, *word->second.release);
  }
  return in_ub;
}

// The function has mostly raised its flag already. So copies of the process go on with older values.
bool ScalarFlags::waits(uintptr_t address, size_t bytes, uintptr_t caller) {
  const auto word = by_threads_.find(address);
  const bool written = word != by_threads_.end();
  const auto wants_trial = [&] {
    const Line line = line_at(caller);
    return !line.waits && (written ? line.trials < kTrialsPerLine : !line.tried_blind);
  };
  if (!wants_trial() || !core_.launch().options().find_dependences) return line_at(caller).waits;
  if (machine::current_trial() != machine::Trial::None) return true;
  core_.run_alone();
  if (!wants_trial()) return line_at(caller).waits;
  Line& line = lines()[caller];
  line.tried_blind = true;
  line.trials += written ? 1 : 0;
  std::set<uint64_t> values{EventLog::bytes_at(address, bytes)};
  if (written) values.insert({word->second.replaced, word->second.older});
  for (const uint64_t value : values) {
    const std::optional<uint8_t> verdict = machine::fork_trial(machine::Trial::OfCore, kGoesOn);
    if (!verdict) {
      std::memcpy(reinterpret_cast<void*>(address), &value, bytes);
      core_.engine().suspend_native_work({});
      trial_ = {address};
      return true;
    }
    if (*verdict == kWaits) return line.waits = true;
  }
  return false;
}

void ScalarFlags::watch_trial(uintptr_t address, AccessKind kind) {
  Trial& trial = *trial_;
  trial.since_repeat = address == trial.address ? 0 : trial.since_repeat + 1;
  const bool issued = std::exchange(sequence_, core_.engine().sequence()) != core_.engine().sequence();
  const bool idle = kind == AccessKind::Read && !issued && trial.since_repeat < kLoadsPerRound;
  trial.idle_loads = idle ? trial.idle_loads + 1 : 0;
  if (trial.idle_loads == kWaitingLoads) machine::end_trial(kWaits);
  if (++trial.loads > kWaitingLoads / 16 && trial.idle_loads == 0) machine::end_trial(kGoesOn);
}

}  // namespace jumar::api::simt
