#include "check/thread_winners.h"

#include <set>

#include "check/per_core.h"
#include "check/thread_trials.h"
#include "machine/host/trial.h"

namespace jumar::check::other_winner {
namespace {

enum Ending : uint8_t { kStopped, kPosted };

struct Board {
  struct Entry {
    PostedConflict conflict;
    Space space;
    uint32_t core;
  };
  size_t count;
  std::array<Entry, 8> entries;
};

// It changes only between rounds, or in the copy.
struct State {
  std::set<std::string> tried;  // kernels
  machine::Shared<Board> board;
  bool in_copy = false;
};

// Never destroyed: a launch may come from a static destructor.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

}  // namespace

bool try_once(const machine::Core& core) {
  const std::string& kernel = core.launch().spec().name;
  if (machine::current_trial() != machine::Trial::None || state().tried.contains(kernel)) return in_copy();
  core.between_rounds([&] {
    if (state().in_copy || !state().tried.insert(kernel).second) return;
    state().board = machine::share_with_trials<Board>();
    const std::optional<uint8_t> ending =
        state().board ? machine::fork_trial(machine::Trial::OfLaunch, kStopped) : machine::kTrialFailed;
    state().in_copy = !ending;
    if (ending == machine::kTrialFailed)
      report(core, FindingKind::Unchecked, Severity::Warning, {}, {},
             "Jumar could not try this launch with another order of its threads' atomics");
  });
  return in_copy();
}

bool in_copy() { return state().in_copy && machine::current_trial() == machine::Trial::OfLaunch; }

void end_copy(std::span<const Race> races) {
  Board& board = *state().board;
  board.count = std::min(races.size(), board.entries.size());
  for (size_t index = 0; index < board.count; ++index) {
    Board::Entry& entry = board.entries[index];
    entry = {.space = races[index].space, .core = races[index].core};
    entry.conflict.post(races[index].conflict);
  }
  machine::end_trial(kPosted);
}

std::vector<Race> take_races() {
  std::vector<Race> races;
  const machine::Shared<Board> board = std::move(state().board);
  for (size_t index = 0; board && index < board->count; ++index) {
    const Board::Entry& entry = board->entries[index];
    races.push_back({entry.conflict.take(), entry.space, entry.core});
  }
  return races;
}

}  // namespace jumar::check::other_winner
