#include "runtime/operator/package.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <sstream>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "diag/names.h"

namespace jumar::operators {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;
using Rule = std::map<std::string, Strings>;

std::vector<Rule> rules_in(std::span<const std::string> words) {
  std::vector<Rule> rules(1);
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    equals == word.npos ? void(rules.emplace_back())
                        : rules.back()[word.substr(0, equals)].push_back(word.substr(equals + 1));
  }
  return rules;
}

// An operator's own flags come last, and so win.
std::vector<Rule> rules_for(std::span<Rule> rules, const std::string& type, const arch::Soc& soc) {
  std::vector<Rule> all;
  for (const Strings& operators : {Strings{}, Strings{type}})
    for (Rule& rule : rules) {
      const auto is_chip = [&](const std::string& name) {
        const arch::Soc* named = arch::find_soc(name);
        return named && named->family == soc.family;
      };
      if (rule["operator"] == operators &&
          (rule["chip"].empty() || std::ranges::any_of(rule["chip"], is_chip)))
        all.push_back(rule);
    }
  return all;
}

// The options that only warn, tune code or steer the vendor's own build are left out.
void add_option(KernelFiles& files, const std::string& option, const std::string& origin) {
  const bool is_one_word =
      (option.starts_with("-I") || option.starts_with("-D")) && option.find(" -") == option.npos;
  std::string before;
  for (const std::string& word :
       is_one_word ? Strings{option} : base::split_words(option, base::Quoting::Shell, origin)) {
    const std::string flag = std::exchange(before, word == "-I" || word == "-D" ? word : "") + word;
    if (flag.starts_with("--tiling_key=")) {
      std::istringstream list(flag.substr(flag.find('=') + 1));
      for (uint64_t key = 0; list >> key; list.ignore()) files.keys.push_back(key);
    }
    if (flag.starts_with("--cce-auto-sync")) files.auto_sync_origin = origin;
    if (flag.starts_with("-cce-")) files.flags.emplace_back("-mllvm");
    if (flag.starts_with("-I") && before.empty())
      files.flags.push_back("-I" + (fs::path(origin).parent_path() / flag.substr(2)).string());
    if (before.empty() && (flag.starts_with("-D") || flag.starts_with("-U") || flag.find("-cce-") <= 1))
      files.flags.push_back(flag);
  }
}

KernelFiles files_of(const Prototype& prototype, std::vector<Rule> rules) {
  KernelFiles files{.flags = {"-DHAVE_WORKSPACE", "-DHAVE_TILING", "--cce-aicore-only"},
                    .auto_sync_origin = "the default"};
  std::string name = prototype.setting("opFile.value", snake_case(prototype.type)) + ".cpp";
  Strings folders;
  for (Rule& rule : rules) {
    for (const std::string& file : rule["file"]) name = file;
    folders.insert(folders.begin(), rule["folder"].begin(), rule["folder"].end());
    for (const std::string& option : rule["option"])
      add_option(files, option, rule["origin"].empty() ? "" : rule["origin"][0]);
  }
  const auto found =
      std::ranges::find_if(folders, [&](const fs::path& folder) { return is_regular_file(folder / name); });
  if (found == folders.end())
    throw Refusal(Refusal::Cause::Project,
                  fmt::format("the kernel of {} is to be in {}, but {} has no such file", prototype.type,
                              name, fs::path(folders.at(0)).lexically_normal().string()));
  files.file = (fs::path(*found) / name).lexically_normal();
  return files;
}

}  // namespace

std::map<std::string, Definition>& packaged_definitions() {
  static std::map<std::string, Definition> all;
  return all;
}

Package::Package(Contents contents) : contents(std::move(contents)) {
  tiling::check_registered_types();
  check_registered_functions();
  definitions = std::exchange(operators::definitions(), {});
  for (const auto& [type, definition] : definitions) packaged_definitions()[type] = definition;
  fields = std::exchange(tiling::declared_fields(), {});
  tiling_types = std::exchange(tiling::registered_types(), {});
  keys[""] = take_made_keys();
}

Prototype Package::prototype(const std::string& type, const arch::Soc& soc) const {
  const auto found = definitions.find(type);
  if (found == definitions.end())
    throw Refusal(Refusal::Cause::Project, fmt::format("no `OP_ADD` has registered {}", type));
  return Prototype::on(soc, type, found->second);
}

const KernelFiles& Package::kernel_files(const std::string& type, const arch::Soc& soc) const {
  const KernelFiles* found = nullptr;
  if (const auto built = contents.kernels.find(type); built != contents.kernels.end())
    for (const auto& [chip, files] : built->second)
      if (names_chip_of(chip, soc.arch) && (!found || arch::find_soc(chip)->family == soc.family))
        found = &files;
  if (!found)
    throw Refusal(Refusal::Cause::Project, fmt::format("{} was built for {}, and so has no kernel for {}",
                                                       type, fmt::join(contents.chips, ", "), soc.arch));
  return *found;
}

Contents find_kernels(const Package& package, std::span<const std::string> words) {
  std::vector<Rule> rules = rules_in(words);
  Contents contents;
  for (const std::string& chip : rules[0]["chip"]) {
    // A project may list chips that Jumar lacks beside those that it has.
    const arch::Soc* soc = arch::find_soc(chip);
    if (!soc) continue;
    contents.chips.push_back(chip);
    for (const auto& [type, definition] : package.definitions)
      if (std::ranges::any_of(definition.chips,
                              [&](auto& one) { return names_chip_of(one.first, soc->arch); }))
        contents.kernels[type][chip] = files_of(Prototype::on(*soc, type, definition),
                                                rules_for(std::span(rules).subspan(1), type, *soc));
  }
  if (contents.chips.empty())
    throw Refusal(Refusal::Cause::Gap,
                  fmt::format("the chip {} is not supported by Jumar", fmt::join(rules[0]["chip"], ", ")));
  return contents;
}

}  // namespace jumar::operators
