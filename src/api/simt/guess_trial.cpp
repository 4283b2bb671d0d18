#include "api/simt/guess_trial.h"

#include <map>

#include "api/simt/event_log.h"

namespace jumar::api::simt {
namespace {

using Verdict = GuessTrial::Verdict;

constexpr uint32_t kTriesBeforeRestart = 4, kIdlePasses = 32, kMostAccesses = 1 << 12;

// Never destroyed: a launch may come from a static destructor. It changes only while one core runs alone.
std::map<uintptr_t, Verdict>& verdicts() {
  static auto* const known = new std::map<uintptr_t, Verdict>;
  return *known;
}

uint64_t word_at(uintptr_t address, const AtomicCall& like) {
  return EventLog::bytes_at(address, like.bytes());
}

void set_word(uintptr_t address, const AtomicCall& like, uint64_t value) {
  std::memcpy(reinterpret_cast<void*>(address), &value, like.bytes());
}

// A compare-and-swap that expects the loaded value fails if that was stale.
bool checks_the_value(const AtomicCall& atomic) {
  return atomic.update == abi::Update::CompareExchange && atomic.expected == word_at(atomic.address, atomic);
}

[[noreturn]] void end_with(Verdict verdict) { machine::end_trial(index_of(verdict)); }

// Returns nothing in the copy.
std::optional<Verdict> fork_copy() {
  const std::optional<uint8_t> ending =
      machine::fork_trial(machine::Trial::OfCore, index_of(Verdict::Unknown));
  if (!ending) return std::nullopt;
  return *ending == machine::kTrialFailed ? Verdict::Unknown : static_cast<Verdict>(*ending);
}

}  // namespace

GuessTrial::GuessTrial(Threads& threads, uintptr_t load, const AtomicCall& atomic)
    : threads_(threads),
      load_(load),
      atomic_(atomic),
      thread_(threads.index()),
      value_(word_at(atomic.address, atomic)) {}

std::optional<Verdict> GuessTrial::judge(machine::Core& core, Threads& threads, uintptr_t load,
                                         const AtomicCall& atomic, std::unique_ptr<GuessTrial>& trial) {
  if (!verdicts().contains(load)) {
    if (machine::current_trial() != machine::Trial::None) return Verdict::Guess;
    core.run_alone();
  }
  if (const auto known = verdicts().find(load); known != verdicts().end()) return known->second;
  const std::optional<Verdict> verdict = checks_the_value(atomic) ? Verdict::Guess : fork_copy();
  if (verdict) return verdicts()[load] = *verdict;
  trial.reset(new GuessTrial(threads, load, atomic));
  return std::nullopt;
}

void GuessTrial::note_idle() {
  if (++idle_passes_ % kIdlePasses == 0) start_again();
}

void GuessTrial::start_again() {
  if (!std::exchange(started_again_, true)) {
    threads_.reset();
    threads_.run();
  }
  end_with(Verdict::Unknown);
}

void GuessTrial::try_load(uintptr_t address) {
  const bool is_original = threads_.index() == thread_ && address == atomic_.address;
  if (!is_original && ++tries_ > kTriesBeforeRestart) return;
  stale_ = machine::share_with_trials<Effects>();
  if (!stale_) end_with(Verdict::Unknown);
  word_ = address;
  // Until the other copy has been compared with it, `Data` only means that this one reached the atomic.
  const std::optional<Verdict> stale = fork_copy();
  if (stale == Verdict::Unknown) return;
  if (stale == Verdict::Guess) end_with(Verdict::Guess);
  phase_ = stale ? Phase::Fresh : Phase::Stale;
  if (stale) {
    set_word(word_, atomic_, own_.word = stale_->changed_to);
  } else if (word_ == atomic_.address) {
    set_word(word_, atomic_, value_);
  }
  threads_.run_alone([this] { conclude(); });
}

void GuessTrial::watch(const AtomicCall& atomic) {
  if (phase_ == Phase::Seeking || word_is_final_ || atomic.address != word_ ||
      atomic.caller != atomic_.caller)
    return;
  if (phase_ == Phase::Stale) {
    if (checks_the_value(atomic)) end_with(Verdict::Guess);
    // As if another thread had just done the same.
    const uint64_t loaded = word_at(word_, atomic), next = atomic.applied_to(loaded);
    set_word(word_, atomic, next != loaded ? next : loaded ^ 1);
    own_.changed_to = word_at(word_, atomic);
  }
  own_.word = atomic.applied_to(word_at(word_, atomic));
  word_is_final_ = true;
}

bool GuessTrial::watch(uintptr_t address, size_t bytes, isa::AccessKind kind, uintptr_t caller) {
  if (phase_ == Phase::Seeking) {
    if (caller == load_) try_load(address);
    return phase_ != Phase::Seeking;
  }
  settle();
  if (caller == load_ || ++accesses_ == kMostAccesses || own_.count == own_.writes.size()) conclude();
  if (kind == isa::AccessKind::Read) return true;
  if (address != word_) {
    own_.writes[own_.count++] = {caller, address};
    unsettled_bytes_ = bytes;
  } else if (!word_is_final_) {
    conclude();
  }
  return true;
}

void GuessTrial::settle() {
  if (unsettled_bytes_ == 0) return;
  Write& last = own_.writes[own_.count - 1];
  last.value = EventLog::bytes_at(last.address, std::exchange(unsettled_bytes_, 0));
}

// Stores that only one copy makes are no evidence: the thread that changed the word has made them too. If
// their values differ, that is a race of its own.
void GuessTrial::conclude() {
  settle();
  if (phase_ == Phase::Stale) {
    *stale_ = own_;
    end_with(word_is_final_ ? Verdict::Data : Verdict::Unknown);
  }
  bool same = own_.word == stale_->word;
  for (size_t index = 0; index < std::min(own_.count, stale_->count); ++index) {
    const Write &fresh = own_.writes[index], &stale = stale_->writes[index];
    if (fresh.caller != stale.caller) break;
    same &= fresh.address == stale.address && fresh.value == stale.value;
  }
  end_with(same ? Verdict::Guess : Verdict::Data);
}

}  // namespace jumar::api::simt
