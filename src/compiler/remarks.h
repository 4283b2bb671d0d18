// What the compiler tells the user about a kernel that it could compile.
#pragma once

#include <algorithm>

#include "compiler/ir/ir.h"

namespace jumar::compiler {

struct RewriteNote {
  std::string_view name;
  bool applied;
  Location location;
  std::string reason;
  // What an applied rewrite did, for --fix to do in the source.
  std::map<std::string, int64_t> constants;  // the parameters that it fixed
  std::string pointer;                       // the variable that it computes anew
  int before_line = 0;                       // of the load that it put another in front of

  bool operator==(const RewriteNote&) const = default;
};

struct Remark {
  FindingKind kind;
  Severity severity;
  Location location;
  std::string message;
  std::string fix;
};

// Inlining and unrolling copy operations, so the same thing is often said twice; it is kept once.
struct Remarks {
  std::vector<RewriteNote> rewrites;
  std::vector<Remark> findings;

  void add(RewriteNote note) {
    if (std::ranges::count(rewrites, note) == 0) rewrites.push_back(std::move(note));
  }
  void add(Remark remark) {
    const auto same = [&](const Remark& other) {
      return other.kind == remark.kind && other.location == remark.location;
    };
    if (std::ranges::none_of(findings, same)) findings.push_back(std::move(remark));
  }
};

}  // namespace jumar::compiler
