// From a finding's edits to changed lines of the user's source, and to a unified diff.
#pragma once

#include "report/source.h"

namespace jumar::report {

// Whole lines, with their endings, that take the place of others.
struct Change {
  uint32_t line;  // the first that is removed, or the one that the new lines go before
  std::vector<std::string> removed, added;
};

// Whether each edit has a statement to work on. A fix is applied whole or not at all.
bool can_apply(const std::vector<Edit>& edits, Sources& sources);

// By file, in the order of their lines. The edits must pass can_apply().
std::map<std::string, std::vector<Change>> changes_for(const std::vector<Edit>& edits, Sources& sources);

struct Patch {
  std::string text;
  size_t fixed = 0;    // findings
  size_t outside = 0;  // findings left out because `patch` refuses files outside the working directory
};

// Fixes the errors and warnings. Advice is applied only when there are none: it was judged without the
// fences that they add.
Patch make_patch(const std::vector<Finding>& findings, Sources& sources);

}  // namespace jumar::report
