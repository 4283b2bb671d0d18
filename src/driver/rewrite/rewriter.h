// Turns Ascend C into C++.
//
// Macros in include/jumar/language absorb most of the dialect. What they cannot reach is rewritten here, in
// the raw text of each of the user's files, macro bodies included. Every token stays on its line and clang
// reads the result under the original name, so diagnostics and debuggers show the user's own lines.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "driver/rewrite/tokens.h"

namespace jumar::driver::rewrite {

struct Options {
  // With -DHAVE_WORKSPACE, how far from the end the workspace parameter is: 1 for the last.
  size_t workspace_from_end = 0;
  // The file is an operator's. It has no host side, so no C library either.
  bool cores_only = false;
  // Macros that may stand for __global__.
  std::set<std::string, std::less<>> kernel_macros;
  // Functions that are defined twice with one signature, for the host and for the cores.
  std::set<std::string, std::less<>> twins;
  // The offset of each `?` that chooses between a small float and another number, and whether its first
  // branch is the one to convert.
  std::map<size_t, bool> mixed_choices;
  // Findings and patches need this, but it makes the result hard to read.
  bool keeps_columns = true;
};

// The kinds of core that a file's kernels may run on, judged by its text alone.
struct CoreGuess {
  bool cube = false;
  bool vector = false;
};

struct Result {
  std::optional<std::string> text;  // none if the file is C++ already
  CoreGuess cores;
};

// Adds the macros that the file defines as qualifiers of kernels, and returns whether any was new.
bool learn_kernel_macros(const LexedFile& file, Options& options);

// `file` must have been lexed from `text`.
Result rewrite(std::string_view text, const LexedFile& file, const Options& options = {});

}  // namespace jumar::driver::rewrite
