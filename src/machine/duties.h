// What a kernel has begun and must finish, or must do alike on all cores: Core::block_state<Duties>().
// check/duties.cpp judges them when the block and the launch end.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "diag/site.h"
#include "jumar/abi/types.h"

namespace jumar::machine {

// The finding for a duty that is left open. It has static storage.
struct Duty {
  FindingKind kind;
  Severity severity;
  const char* message;
  const char* fix;
};

struct Duties {
  struct Open {
    const Duty* duty;
    uint64_t subject;  // tells apart several of one duty, such as event ids
    diag::Site site;
  };

  void begin(const Duty& duty, uint64_t subject, diag::Site site) {
    end(duty, subject);
    open.push_back({&duty, subject, site});
  }
  // Returns whether it was open.
  bool end(const Duty& duty, uint64_t subject) {
    return std::erase_if(open,
                         [&](const Open& one) { return one.duty == &duty && one.subject == subject; }) != 0;
  }
  void end_all(const Duty& duty) {
    std::erase_if(open, [&](const Open& one) { return one.duty == &duty; });
  }

  std::vector<Open> open;
  // The calls of WaitPreTaskEnd and SetNextTaskStart.
  std::array<diag::Site, 2> task_marks;
  // The stretches of SSBuffer that the scalar unit has touched, by their first byte.
  struct Stretch {
    uint32_t end;
    diag::Site site;
  };
  std::map<uint32_t, Stretch> ssbuffer;
};

inline constexpr std::array kTaskMarkNames = {"WaitPreTaskEnd", "SetNextTaskStart"};

}  // namespace jumar::machine
