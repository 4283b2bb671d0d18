#include "driver/sources.h"

#include <utility>

#include "driver/installation.h"
#include "driver/system/files.h"
#include "report/text.h"

namespace jumar::driver {

SourceScanner::SourceScanner(const CompileFlags& flags)
    : quote_folders_(flags.quote_folders), angle_folders_(flags.include_folders) {
  quote_folders_.insert(quote_folders_.begin(), preferred_headers());
  angle_folders_.insert(angle_folders_.begin(), preferred_headers());
  append(angle_folders_, flags.system_folders);
  angle_folders_.push_back(installation().include_folder);

  const auto defines = [&](std::string_view name) {
    return std::any_of(flags.macros.begin(), flags.macros.end(),
                       [&](const std::string& flag) { return flag[1] == 'D' && macro_name(flag) == name; });
  };
  options_.twins.insert(flags.twins.begin(), flags.twins.end());
  if (defines("HAVE_WORKSPACE")) options_.workspace_from_end = defines("HAVE_TILING") ? 2 : 1;
}

SourceFiles SourceScanner::closure(const Strings& roots) {
  SourceFiles found;
  std::set<const SourceFile*> seen;
  Strings pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    const SourceFile& file = load(pending.back());
    pending.pop_back();
    if (!seen.insert(&file).second) continue;
    found.push_back(&file);
    append(pending, file.includes);
  }
  if (std::exchange(learned_kernel_macros_, false)) rewrite_again();
  return found;
}

// A file is rewritten before its headers are read, and those may define a macro for __global__.
void SourceScanner::rewrite_again() {
  for (auto& [path, file] : files_) {
    const auto is_used = [&text = file.text](const std::string& macro) { return contains(text, macro); };
    if (!file.is_jumars && std::any_of(options_.kernel_macros.begin(), options_.kernel_macros.end(), is_used))
      file.rewritten = rewrite::rewrite(file.text, rewrite::lex(file.text), options_);
  }
}

const SourceFile& SourceScanner::load(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  SourceFile file{path, stamp_of(path)};
  const std::string& text = file.text = report::with_line_feeds(read_file(path));
  file.hash = hash_of(std::string_view(text));
  file.is_jumars = path.starts_with(installation().include_folder + "/");

  const rewrite::LexedFile lexed = rewrite::lex(text);
  if (!file.is_jumars) {
    learned_kernel_macros_ |= rewrite::learn_kernel_macros(lexed, options_);
    file.rewritten = rewrite::rewrite(text, lexed, options_);
  }
  for (const auto& [name, tokens] : lexed.directives) {
    if (name.starts_with("include")) resolve(file, tokens[0].text, name == "include_next");
    if (name == "define" || name == "undef") file.defined_macros.emplace_back(tokens[0].text);
    if (!starts_with_any(name, {"if", "elif"})) continue;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] == "__has_include") resolve(file, tokens[i + 2].text, false);
      if (tokens[i].is_identifier()) file.tested_macros.emplace_back(tokens[i].text);
    }
  }
  return files_[path] = std::move(file);
}

void SourceScanner::resolve(SourceFile& includer, std::string_view spelling, bool every_match) const {
  if (spelling.size() < 3 || !starts_with_any(spelling, {"\"", "<"})) return;
  const std::string name(spelling.substr(1, spelling.size() - 2));
  Strings folders;
  if (spelling[0] == '"') {
    folders.push_back(folder_of(includer.path));
    append(folders, quote_folders_);
  }
  append(folders, angle_folders_);
  for (const std::string& folder : folders) {
    const std::string path = name[0] == '/' ? name : folder + "/" + name;
    if (!is_file(path)) continue;
    includer.includes.push_back(tidy_path(path));
    if (!every_match) return;
  }
}

std::string hash_of(const SourceFiles& files) {
  Strings parts;
  for (const SourceFile* file : files)
    append(parts, {file->path, file->hash, file->rewritten.text.value_or("")});
  return hash_of(parts);
}

void confirm_unchanged(const SourceFiles& files) {
  for (const SourceFile* file : files)
    if (stamp_of(file->path) != file->stamp) throw StaleScan{};
}

std::string macro_name(const std::string& flag) { return flag.substr(2, flag.find_first_of("=(") - 2); }

}  // namespace jumar::driver
