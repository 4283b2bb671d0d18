#include "machine/memory/array_ends.h"

#include <cstring>
#include <map>
#include <set>
#include <span>

#include "machine/core.h"
#include "machine/host/trial.h"
#include "machine/launch.h"
#include "machine/memory/definedness.h"
#include "machine/memory/locals.h"
#include "machine/memory/on_chip_memory.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {
namespace {

constexpr uint8_t kEndUnused = 0, kEndUsed = 1;

// The pointers that deserve a trial. The scout writes it for the real run.
struct Suspects {
  struct Pointer {
    uint32_t core;
    uint64_t ordinal;  // among that core's
    uint64_t steps;    // until the last access that made it a suspect
  };

  Pointer* find(uint32_t core, uint64_t ordinal) {
    for (Pointer& pointer : std::span(pointers).first(count))
      if (pointer.core == core && pointer.ordinal == ordinal) return &pointer;
    return nullptr;
  }

  void add(const Pointer& pointer) {
    Pointer* place = find(pointer.core, pointer.ordinal);
    if (!place && count < pointers.size()) place = &pointers[count++];
    if (place) *place = pointer;
    is_complete &= place != nullptr;
  }

  std::array<Pointer, 128> pointers;
  size_t count = 0;
  bool is_complete = true;
};

// A launch's state. Only the counts change while cores run.
struct EndsMade {
  std::array<uint64_t, OnChipMemory::kMaxCores> counts{};
  bool is_scouted = false;
  Shared<Suspects> suspects;
};

class Scout {
 public:
  static inline Scout* running = nullptr;  // in its copy

  explicit Scout(Suspects& suspects) : suspects_(suspects) {}

  void watch(const Core& core, uint64_t ordinal, const ArrayEnd& end) {
    const Made made{ordinal, core.steps()};
    const Key key{core.index(), reinterpret_cast<uintptr_t>(end.address), core.site()};
    watches_.try_emplace(key, Watch{end.element_bytes, made}).first->second.latest = made;
    widest_ = std::max(widest_, end.element_bytes);
    intercept_accesses([](uintptr_t address, size_t bytes) { running->note_access(address, bytes); });
  }

 private:
  using Key = std::tuple<uint32_t, uintptr_t, diag::Site>;  // core, address and where the pointer is made
  struct Made {
    uint64_t ordinal, step;
  };
  struct Watch {
    size_t bytes;
    Made first, latest{};
  };

  void note_access(uintptr_t address, size_t bytes) {
    const Core& core = Core::current();
    const Key low{core.index(), address - std::min(address, widest_), {}},
        high{core.index(), address + bytes, {}};
    for (auto entry = watches_.lower_bound(low); entry != watches_.end() && entry->first < high; ++entry) {
      const auto& [owner, begin, site] = entry->first;
      const Watch& watch = entry->second;
      if (address >= begin + watch.bytes || !known_pairs_.emplace(site, core.site()).second) continue;
      for (const Made& made : {watch.first, watch.latest})
        suspects_.add({owner, made.ordinal, core.steps() - made.step});
    }
  }

  Suspects& suspects_;
  std::map<Key, Watch> watches_;
  std::set<std::pair<diag::Site, diag::Site>> known_pairs_;
  size_t widest_ = 0;
};

void report_unfollowed(Core& core, std::string_view reason) {
  core.warning(FindingKind::Unchecked, "Jumar could not find out whether the end of an array is accessed")
      .note(std::string(reason));
}

constexpr std::string_view kNoCopy = "it needs a copy of the process, and the host refused one";

// Between rounds. Another core may have made this process a copy, since this one asked.
std::optional<uint8_t> fork_launch() {
  return current_trial() == Trial::None ? fork_trial(Trial::OfLaunch, kEndUnused) : kEndUnused;
}

void scout_launch(Core& core, EndsMade& ends) {
  std::optional<uint8_t> verdict = kEndUnused;
  core.between_rounds([&] {
    if (std::exchange(ends.is_scouted, true)) return;
    ends.suspects = share_with_trials<Suspects>();
    verdict = ends.suspects ? fork_launch() : kTrialFailed;
    if (!verdict) Scout::running = new Scout(*ends.suspects);
  });
  if (verdict == kTrialFailed) return report_unfollowed(core, kNoCopy);
  if (verdict && ends.suspects && !ends.suspects->is_complete)
    report_unfollowed(core, "the kernel touches such addresses in too many places");
}

// In the copies that try one pointer.
struct {
  uintptr_t begin;
  size_t bytes;
  PostedSite* board;
  bool is_first;
} sought;

void note_sought_access(uintptr_t address, size_t bytes) {
  if (address + bytes <= sought.begin || address >= sought.begin + sought.bytes) return;
  const diag::Site site = Core::current().site();
  if (sought.is_first) sought.board->post(site);
  if (site == sought.board->take()) end_trial(kEndUsed);
}

std::byte* end_of_a_copy(Core& core, const ArrayEnd& end) {
  auto* copy = static_cast<std::byte*>(core.private_memory(end.array_bytes + end.element_bytes));
  std::memcpy(copy, end.address - end.array_bytes, end.array_bytes);
  return copy + end.array_bytes;
}

FollowedEnd try_pointer(Core& core, const ArrayEnd& end, uint64_t steps) {
  constexpr uint64_t kSpareSteps = 1 << 16;
  Shared<PostedSite> board = share_with_trials<PostedSite>();
  std::optional<uint8_t> verdict = kTrialFailed;
  for (const bool is_first : {true, false}) {
    if (board) core.between_rounds([&] { verdict = fork_launch(); });
    if (!verdict) {
      std::byte* const pointer = is_first ? end_of_a_copy(core, end) : end.address;
      sought = {reinterpret_cast<uintptr_t>(pointer), end.element_bytes, board.release(), is_first};
      core.engine().scalar().steps_left = static_cast<int64_t>(2 * steps + kSpareSteps);
      intercept_accesses(note_sought_access);
      return {pointer};
    }
    // The first copy may crash, in a loop that never meets its end.
    if (verdict == kEndUnused) break;
  }
  if (verdict == kTrialFailed) report_unfollowed(core, kNoCopy);
  return {end.address, verdict == kEndUsed ? board->take() : diag::Site{}};
}

}  // namespace

FollowedEnd follow_end(Core& core, ArrayEnd end) {
  if (!load_watcher(core)) return {end.address};
  auto& ends = core.launch().state<EndsMade>();
  const uint64_t ordinal = ++ends.counts[core.index()];
  if (!ends.is_scouted && current_trial() == Trial::None) scout_launch(core, ends);
  if (Scout::running) Scout::running->watch(core, ordinal, end);
  const Suspects::Pointer* suspect =
      ends.suspects && current_trial() == Trial::None ? ends.suspects->find(core.index(), ordinal) : nullptr;
  return suspect ? try_pointer(core, end, suspect->steps) : FollowedEnd{end.address};
}

}  // namespace jumar::machine
