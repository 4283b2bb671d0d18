#include "driver/sources.h"

#include <utility>

#include "base/text.h"
#include "driver/installation.h"
#include "driver/intrinsics.h"
#include "driver/system/files.h"

namespace jumar::driver {

SourceScanner::SourceScanner(const CompileFlags& flags)
    : quote_folders_(flags.quote_folders),
      angle_folders_(flags.include_folders),
      mixed_choices_(flags.mixed_choices) {
  quote_folders_.insert(quote_folders_.begin(), preferred_headers());
  angle_folders_.insert(angle_folders_.begin(), preferred_headers());
  append(angle_folders_, flags.system_folders);
  angle_folders_.push_back(installation().include_folder);

  const auto defines = [&](std::string_view name) {
    return std::any_of(flags.macros.begin(), flags.macros.end(),
                       [&](const std::string& flag) { return flag[1] == 'D' && macro_name(flag) == name; });
  };
  options_.twins.insert(flags.twins.begin(), flags.twins.end());
  options_.cores_only = flags.cores_only && defines("HAVE_TILING");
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
      file.rewritten = rewrite::rewrite(file.text, base::lex(file.text), options_for(path));
  }
}

rewrite::Options SourceScanner::options_for(const std::string& path) const {
  rewrite::Options options = options_;
  for (const auto& [file, choices] : mixed_choices_)
    if (file == real_path(path)) options.mixed_choices = choices;
  return options;
}

const SourceFile& SourceScanner::load(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  SourceFile file{path, stamp_of(path)};
  const std::string& text = file.text = base::with_line_feeds(read_file(path));
  file.hash = hash_of(std::string_view(text));
  file.is_jumars = path.starts_with(installation().include_folder + "/");

  const base::LexedFile lexed = base::lex(text);
  if (!file.is_jumars) {
    learned_kernel_macros_ |= rewrite::learn_kernel_macros(lexed, options_);
    file.rewritten = rewrite::rewrite(text, lexed, options_for(path));
    file.calls_intrinsics = calls_intrinsics(lexed);
  }
  for (const auto& [name, tokens] : lexed.directives) {
    if (name.starts_with("include")) resolve(file, tokens[0].text, name == "include_next");
    if (name == "define" || name == "undef") file.defined_macros.emplace_back(tokens[0].text);
    const bool is_test = starts_with_any(name, {"if", "elif"});
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].text.starts_with("__has_include") && tokens[i + 1] == "(") {
        resolve(file, tokens[i + 2].text, tokens[i] != "__has_include");
        file.computes_names |= !is_test;  // the macro looks beside the file that uses it
      }
      if (is_test && tokens[i].is_identifier()) file.tested_macros.emplace_back(tokens[i].text);
    }
    if (!file.is_jumars && tokens.size() > 0 && !(name.starts_with("include") && !tokens[0].is_identifier()))
      file.path_like.merge(path_like_words({tokens[0].begin(), tokens[tokens.size() - 1].end()}));
  }
  return files_[path] = std::move(file);
}

void SourceScanner::resolve(SourceFile& includer, std::string_view spelling, bool every_match) const {
  if (spelling.size() < 3 || !starts_with_any(spelling, {"\"", "<"})) {
    includer.computes_names = true;
    return;
  }
  const std::string& name = includer.header_names.emplace_back(spelling.substr(1, spelling.size() - 2));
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

std::set<std::string> path_like_words(std::string_view text) {
  constexpr std::string_view kBetween = " \t\n\\\"<>(),=!&|";
  std::set<std::string> words;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of(kBetween, begin), text.size());
    const std::string_view word = text.substr(begin, end - begin);
    const bool is_quoted = begin > 0 && (text[begin - 1] == '"' || text[begin - 1] == '<');
    const bool has_letter = std::ranges::any_of(word, [](unsigned char letter) { return letter > '9'; });
    if (has_letter && (is_quoted || contains(word, "."))) words.emplace(word);
  }
  return words;
}

std::string macro_name(const std::string& flag) { return flag.substr(2, flag.find_first_of("=(") - 2); }

}  // namespace jumar::driver
