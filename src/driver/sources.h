// The files that a compilation reads, found without running the preprocessor.
//
// Every #include is followed, whatever condition it is under, so one scan serves all passes. The system's own
// folders are not searched: nothing there needs rewriting.
#pragma once

#include <map>
#include <set>
#include <string>

#include "driver/flags.h"
#include "driver/rewrite/rewriter.h"

namespace jumar::driver {

struct SourceFile {
  std::string path, stamp, text, hash;
  bool is_jumars = false;
  bool calls_intrinsics = false;
  rewrite::Result rewritten;
  Strings includes;
  Strings header_names;             // that it includes or tests for, whether or not they were found
  bool computes_names = false;      // it also includes or tests for one that a macro makes
  std::set<std::string> path_like;  // in its other directives: what such a name may be made of
  Strings defined_macros;
  Strings tested_macros;  // the names in its conditions
};

using SourceFiles = std::vector<const SourceFile*>;

class SourceScanner {
 public:
  explicit SourceScanner(const CompileFlags& flags);

  // These files and all that they include, each once.
  SourceFiles closure(const Strings& roots);
  bool has_seen(const std::string& path) const { return files_.contains(path); }

 private:
  const SourceFile& load(const std::string& path);
  void rewrite_again();
  rewrite::Options options_for(const std::string& path) const;
  void resolve(SourceFile& includer, std::string_view spelling, bool every_match) const;

  Strings quote_folders_, angle_folders_;
  rewrite::Options options_;
  decltype(CompileFlags::mixed_choices) mixed_choices_;
  bool learned_kernel_macros_ = false;
  std::map<std::string, SourceFile> files_;
};

// Stands for the files' paths and contents in a cache key.
std::string hash_of(const SourceFiles& files);

// Thrown when what clang read may not be what was scanned. The build starts again.
struct StaleScan {
  Strings missed_files;
};

// Throws StaleScan if one of the files has changed since it was scanned.
void confirm_unchanged(const SourceFiles& files);

// The runs of the text that might name a header.
std::set<std::string> path_like_words(std::string_view text);

// The name in -DNAME=VALUE or -UNAME.
std::string macro_name(const std::string& flag);

}  // namespace jumar::driver
