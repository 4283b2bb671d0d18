// Follows hardware state along every path of a kernel of the buffer level, before it runs.
#pragma once

#include "arch/soc.h"
#include "compiler/ir/word.h"
#include "compiler/remarks.h"

namespace jumar::compiler {

// Runs the checks below, and removes the `mode` operations that exist only for them.
void check_state(Kernel& kernel, const arch::Soc& soc, Remarks& remarks);

// Something that a core does: a mode, a barrier's half, or a store to global memory.
struct Event {
  const Op* op;
  // Of a copy, the operands of its target's region, after the base. Empty if unknown.
  std::vector<Word> words;
};

struct Path {
  std::vector<Event> events;
  bool is_guessed = false;    // it rests on the outcome of a condition that only a run can tell
  bool is_complete = true;    // it was followed to the kernel's end
  bool is_shortened = false;  // it leaves a loop that may have more iterations

  // What goes wrong on a guessed path may be impossible, for a reason that is not evident.
  Severity severity() const { return is_guessed ? Severity::Warning : Severity::Error; }
};

struct CorePaths {
  CoreKind kind;
  std::optional<int64_t> block;  // unknown if the grid is
  std::vector<Path> paths;
  bool has_all_paths = true;

  bool is_certain() const {
    return block && paths.size() == 1 && paths[0].is_complete && !paths[0].is_guessed;
  }
};

// Executes the scalar code once for each core and each way that its unknown conditions can go.
std::vector<CorePaths> follow_paths(const Kernel& kernel);

// The halves of a barrier that all the cores of one kind take part in.
bool arrives(const Op& op);
bool waits(const Op& op);
bool stores_globally(const Op& op);

// Modes that are left on, that do not suit a store, or that are used before they are set.
void check_modes(const Kernel& kernel, const std::vector<CorePaths>& cores, Remarks& remarks);
// Cores that reach a barrier more often than others.
void check_barriers(const std::vector<CorePaths>& cores, const arch::Soc& soc, Remarks& remarks);
// Atomic stores that can overtake a plain one, and whether float sums have one order.
void check_atomics(const Kernel& kernel, const std::vector<CorePaths>& cores, Remarks& remarks);
// Buffer versions that are asked for and do not fit.
void check_versions(const Kernel& kernel, const arch::Architecture& architecture, Remarks& remarks);

}  // namespace jumar::compiler
