// A fence is found too strong for the paths that ran, but a patch weakens it for every input. So it is
// patched only if the run leaves no other path to think of:
//
//   - each loop around the fence went round, and far enough to use its buffers again;
//   - every branch of the kernel that makes a call was taken;
//   - a branch or loop with other fences in it, on which the advice may rest, was also skipped;
//   - every call of the functions that lead to the fence was made.
//
// What ran comes from the sites. What could have run can only come from the source, and a doubt in reading it
// counts against the patch.
#pragma once

#include <functional>

#include "report/outline.h"

namespace jumar::report {

class FenceEvidence {
 public:
  // `files` are the user's that went into the program.
  FenceEvidence(Sources& sources, std::set<std::string> files,
                const std::function<const Call&(diag::Site)>& call_of);

  // Why the fence at this position must stay as it is; empty if there is no reason.
  std::string doubt_about(const Position& fence);

  // The functions that were launched and reached it.
  std::set<std::string> kernels_of(const Position& fence) const;

 private:
  using Stack = std::vector<Position>;  // outermost first
  using Positions = std::set<Position>;

  // What ran in the kernels that reach one fence.
  struct Run {
    Positions reached, fences, never_refilled;
    Positions to_fence;  // the fence, and the calls that lead to it
    Positions helpers;   // those of them that are not in a kernel itself
    // From one statement of a function straight to another. An empty position is the function's start or end.
    std::set<std::pair<Position, Position>> jumps;
  };
  struct Located {
    std::string file;
    const Function* function;

    auto operator<=>(const Located&) const = default;
  };
  class Judge;

  Run run_around(const Position& fence) const;
  const std::vector<Function>& functions_in(const std::string& file);
  const Function* function_at(const Position& at);
  void add_callees(std::vector<Located>& functions);
  std::string doubt_about_callers(const Position& helper);
  std::set<std::string> files_that_may_call(const std::string& file);

  Sources& sources_;
  std::set<std::string> files_;
  std::map<diag::Site, Stack> stacks_;
  std::map<std::string, std::vector<Function>> functions_;
};

// Drops the edits of advice, and notes why.
void leave_unpatched(Finding& advice, std::string_view doubt);

// Keeps the edits of such advice only if every process that launched its kernels gave the same.
void require_agreement(Report& report, const Report& other);

}  // namespace jumar::report
