#include "machine/order/wait_trial.h"

#include <cstring>

#include "machine/host/trial.h"

namespace jumar::machine {
namespace {

// A counted loop that happens to end just after a store is shown passes for a wait. It cannot do so twice,
// after different numbers of rounds; the second also tells a wait from a few tries.
constexpr uint32_t kFewRounds = 8, kManyRounds = 1000;
constexpr uint32_t kAccessesPerRound = 1024;

constexpr uint8_t kNeverFlushed = 128, kWaitsOnEveryValue = 254;
static_assert(kNeverFlushed + FlagWords::kMaxStoresKept < kWaitsOnEveryValue);

}  // namespace

std::optional<WaitTrial::Verdict> WaitTrial::run(const FlagStores& stores, bool is_poll,
                                                 std::unique_ptr<CoreTrial>& trial) {
  Verdict verdict;
  for (const uint32_t patience : {kFewRounds, kManyRounds}) {
    const std::optional<uint8_t> code = fork_trial(Trial::OfCore, 0);
    if (!code) {
      trial = std::make_unique<WaitTrial>(stores, patience);
      return std::nullopt;
    }
    if (*code == kTrialFailed) return Verdict{.stores_needed = stores.size(), .failed = true};
    if (*code == kWaitsOnEveryValue) return Verdict{.stores_needed = stores.size(), .inconclusive = true};
    verdict = {.stores_needed = size_t{*code} % kNeverFlushed, .never_flushed = *code > kNeverFlushed};
    if (is_poll || verdict.stores_needed == 0) break;
  }
  return verdict;
}

WaitTrial::WaitTrial(const FlagStores& stores, uint32_t patience)
    : begin_(stores.back().begin),
      end_(stores.back().end),
      patience_(patience),
      values_(values_around(stores)) {
  show(0);
}

void WaitTrial::show(size_t stores) {
  std::memcpy(reinterpret_cast<void*>(begin_), values_[stores].data(), end_ - begin_);
  shown_ = stores;
  rounds_ = 0;
  set_verdict_if_stopped(verdict());
}

uint8_t WaitTrial::verdict() const { return shown_ + (flushes_as_it_waits_ ? 0 : kNeverFlushed); }

bool WaitTrial::note_access(diag::Site site, const isa::Access& access) {
  const bool reads_word = access.reads() && access.region.touches(begin_, end_);
  if (reads_word && !load_) {
    load_ = site;
  } else if (!reads_word || site != load_) {
    mix(path_, access.region.low() ^ uint64_t{site.id} << 48);
    if (++accesses_ > kAccessesPerRound) end_trial(verdict());
    return false;
  } else if (waiting_path_.value_or(path_) != path_) {
    end_trial(verdict());
  } else {
    waiting_path_ = path_;
    if (shown_ == 0) flushes_as_it_waits_ |= flushed_;
  }
  path_ = accesses_ = 0;
  flushed_ = false;
  if (++rounds_ < (shown_ == 0 ? patience_ : kFewRounds)) return true;
  if (shown_ + 1 == values_.size()) end_trial(kWaitsOnEveryValue);
  show(shown_ + 1);
  return true;
}

}  // namespace jumar::machine
