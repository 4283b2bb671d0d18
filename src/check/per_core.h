// An observer's state for each core of a launch.
#pragma once

#include <vector>

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/observer.h"

namespace jumar::check {

template <class State>
class PerCoreCheck : public machine::Observer {
 public:
  void on_launch_begin(const machine::Launch& launch) override {
    states_ = std::vector<Padded>(launch.cores().size());
  }

 protected:
  State& state(uint32_t core) { return states_[core].state; }
  State& state(const machine::Core& core) { return state(core.index()); }

 private:
  // Neighbours run on different threads.
  struct alignas(64) Padded {
    State state;
  };

  std::vector<Padded> states_;
};

// A finding at `site` on this core. `other` is the second site, if the cause has two.
template <class... Args>
diag::FindingDraft report(const machine::Core& core, FindingKind kind, Severity severity, diag::Site site,
                          diag::Site other, fmt::format_string<const Args&...> message, const Args&... args) {
  const fmt::string_view rule = message;
  return core.findings().add(kind, severity, {{rule.data(), rule.size()}, site, other}, core.name(), message,
                             args...);
}

}  // namespace jumar::check
