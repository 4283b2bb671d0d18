// What a run found, in terms of the user's source. Every writer starts from this.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "diag/finding.h"
#include "diag/names.h"
#include "timing/profile.h"

namespace jumar::report {

struct Position {
  std::string file;  // absolute; writers shorten it
  uint32_t line = 0;
  uint32_t column = 0;  // in bytes, from 1; 0 if unknown
  std::string function;

  explicit operator bool() const { return line != 0; }
  bool operator==(const Position& other) const { return (*this <=> other) == 0; }
  std::strong_ordering operator<=>(const Position& other) const {
    return std::tie(file, line, column) <=> std::tie(other.file, other.line, other.column);
  }
};

// The user's part of a call stack.
struct Call {
  Position at;
  std::string api;                // the function of Jumar's that is called there, if known
  std::vector<Position> callers;  // innermost first
};

struct Label {
  Call call;
  std::string text, pipe, core;
  bool shared = false;  // the line is in a function that is called from several places
};

struct Edit {
  diag::Edit::Action action;
  Position at;
  std::string api;
  std::vector<std::string> lines;

  bool operator==(const Edit&) const = default;
};

struct Buffer {
  std::string name;  // as the user's source has it; may be empty
  Position made_at;
};

struct Finding {
  FindingKind kind = FindingKind::Race;
  Severity severity = Severity::Error;
  std::string rule, message, fix;
  std::vector<Label> labels;         // the first is where it happened
  std::set<Position> other_callers;  // further calls that lead to the same fault in a shared function
  std::vector<std::string> notes;
  std::vector<Edit> edits;
  std::vector<Buffer> buffers;
  uint64_t count = 1;
  std::set<std::string> cores;
  std::string fingerprint;  // survives edits elsewhere in the file
  bool in_baseline = false;
  std::optional<double> gain_us;  // modelled, for advice
  std::set<std::string> kernels;  // for advice that weakens a fence: the functions whose launches it rests on
  std::string cause;              // the same for findings that one change would fix; else empty
  bool follows = false;           // that fence stands before another of them
  std::string input;              // JSON: what `jumar test` gave the operator; else empty
  std::vector<Finding> folded;    // the others of its cause, once fold() has run
};

// One launch.
struct Kernel {
  std::string name;
  uint32_t blocks = 0;
  bool completed = true;
  std::map<std::string, uint64_t> counters;  // "matmul_messages.iterate"
  std::optional<timing::Profile> profile;
  std::vector<Position> lines;  // those that the profile refers to
  bool checked = true;
  bool auto_sync = true;
  std::string auto_sync_origin;  // known for an operator
};

// A decision of the tile compiler.
struct Rewrite {
  std::string name;
  bool applied = false;
  std::string reason;
  Position at;
  bool patched = false;    // --fix makes it in the source too
  std::string patch_note;  // why not, or what it leaves undone
  // What the compiler did; see compiler::RewriteNote.
  std::map<std::string, int64_t> constants;
  std::string pointer;
  int before_line = 0;

  bool operator==(const Rewrite&) const = default;
};

// The copy and compute statements in the files that kernels ran code from.
struct Coverage {
  std::set<Position> ran, never_ran;
};

struct Report {
  std::string arch, arch_source, soc;
  std::vector<Finding> findings, suppressed;
  std::vector<Kernel> kernels;
  std::vector<Rewrite> rewrites;
  Coverage coverage;
  bool incomplete = false;                     // some process could not save its part
  std::string rewrite_patch;                   // a unified diff
  std::map<std::string, std::string> made_by;  // the version of each tool, by its name
};

// For a line in a header, the nearest call in another file of the outermost caller's folder. For a line in a
// shared function, the call of that. Else null.
const Position* users_call(const Label& label);

// Whether the label's line alone does not tell which use of it is at fault.
bool needs_callers(const Finding& finding, const Label& label);

// The calls that lead to those of a finding's lines that need them.
std::set<Position> callers_involved(const Finding& finding);

// Adds another process's report.
void merge(Report& report, Report part);

// Leaves one finding for each rule and set of lines, ordered by severity, then by gain, then by position.
void normalize(std::vector<Finding>& findings);

}  // namespace jumar::report
