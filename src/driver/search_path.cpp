#include "driver/search_path.h"

#include "driver/cache.h"
#include "driver/installation.h"
#include "driver/system/process.h"

namespace jumar::driver {
namespace {

// Its text has a folder on each line. Its inputs change when clang would choose other folders.
Product list_folders(const Strings& command, const TemporaryFolder& drafts) {
  Product product{drafts / "folders"};
  std::string folders;
  bool in_list = false;
  for (const std::string& line : split(run_captured(command).output, '\n')) {
    const auto after_colon = [&] { return line.substr(line.find(": ") + 2); };
    if (line.ends_with("search starts here:") || line == "End of search list.")
      in_list = line.ends_with(':');
    else if (in_list)
      folders += tidy_path(line.substr(1)) + '\n';
    else if (line.starts_with("ignoring nonexistent directory \""))
      product.inputs.push_back(absolute_path(split(line, '"').at(1)));
    else if (line.starts_with("Selected GCC installation: "))
      product.inputs.push_back(folder_of(after_colon()));  // where a newer one would appear
    else if (line.starts_with("Configuration file: "))
      product.inputs.push_back(after_colon());
  }
  write_file(product.path, folders);
  return product;
}

}  // namespace

Strings folders_in(const std::string& variable) {
  const std::string value = environment(variable);
  // An empty entry is the working directory.
  Strings folders = split(value.empty() ? "" : value + ':', ':');
  for (std::string& folder : folders) folder = absolute_path(folder);
  return folders;
}

Strings tool_environment() {
  Strings parts;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "LIBRARY_PATH"})
    parts.push_back(join(folders_in(name), ":"));
  for (const char* name :
       {"CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "SOURCE_DATE_EPOCH", "LD_RUN_PATH"})
    parts.push_back(environment(name));
  return parts;
}

Strings files_named_by(const Strings& flags) {
  Strings parts;
  for (const std::string& flag : flags) {
    const std::string path = flag.substr(flag.find('=') + 1);
    if (is_folder(path)) parts.push_back(absolute_path(path));
    if (is_file(path)) append(parts, {absolute_path(path), stamp_of(path)});
  }
  return parts;
}

SearchPath::SearchPath(const Strings& command) {
  Strings question;
  std::ranges::copy_if(command, std::back_inserter(question), [](const std::string& word) {
    return !starts_with_any(word, {"-D", "-U", "-W", "-O", "-g"});
  });
  Strings key = question;
  append(key, files_named_by(question));
  append(question, {"-E", "-v", "-x", "c++", "/dev/null"});
  const Product list =
      cached(key, ".folders", [&](const TemporaryFolder& drafts) { return list_folders(question, drafts); });
  folders_ = split(read_file(list.path), '\n');
  watched_.insert(list.inputs.begin(), list.inputs.end());
}

void SearchPath::watch_names(const Strings& names) {
  for (const std::string& name : names)
    if (names_.insert(name).second)
      for (const std::string& folder : folders_) watch(folder, name);
}

void SearchPath::watch_rivals_of(const Strings& files) {
  for (const std::string& file : files)
    for (const std::string& folder : folders_)
      if (file.starts_with(folder + "/") && is_file(file)) watch_names({file.substr(folder.size() + 1)});
}

// One absent folder stands for all that it might hold. The system's folders change so seldom that the deepest
// one that exists can stand for its files, but a user's are written to all the time.
void SearchPath::watch(const std::string& folder, const std::string& name) {
  if (folder.starts_with(installation().include_folder)) return;
  std::string path = name.starts_with('/') ? "" : folder;
  for (const std::string& part : split(name, '/')) {
    std::string deeper = path + "/" + part;
    if (!is_folder(deeper)) return void(watched_.insert(is_systems(path) ? path : deeper));
    path = std::move(deeper);
  }
}

}  // namespace jumar::driver
