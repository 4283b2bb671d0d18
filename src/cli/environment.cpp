#include "cli/environment.h"

#include "driver/installation.h"
#include "driver/system/error.h"
#include "driver/system/files.h"
#include "driver/system/process.h"

namespace jumar::cli {
namespace {

using namespace driver;

// Marks an active environment, and tells the Python package where the installation is.
constexpr const char* kMark = "JUMAR_HOME";
constexpr const char* kReplaced[] = {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_OPP_PATH"};

std::string saved(const std::string& name) { return "JUMAR_SAVED_" + name; }

std::optional<std::string> unless_empty(const std::string& value) {
  return value.empty() ? std::nullopt : std::optional(value);
}

struct SearchPath {
  std::string name, own_folder;
};

std::vector<SearchPath> search_paths() {
  const Installation& own = installation();
  return {{"PATH", own.toolkit_home + "/bin"},
          {"CMAKE_PREFIX_PATH", own.toolkit_home},
          {"LD_LIBRARY_PATH", own.toolkit_home + "/lib64"},
          {"PYTHONPATH", own.python_folder}};
}

Strings other_folders(const SearchPath& path) {
  Strings folders = split(environment(path.name), ':');
  std::erase(folders, path.own_folder);
  return folders;
}

}  // namespace

std::string users_own(const std::string& name) {
  const bool replaced =
      !environment(kMark).empty() && std::count(std::begin(kReplaced), std::end(kReplaced), name) > 0;
  return environment(replaced ? saved(name) : name);
}

std::vector<Setting> activation() {
  std::vector<Setting> settings{{kMark, installation().prefix}};
  for (const char* name : kReplaced) {
    if (!users_own(name).empty()) settings.push_back({saved(name), users_own(name)});
    settings.push_back({name, installation().toolkit_home + (contains(name, "OPP") ? "/opp" : "")});
  }
  for (const SearchPath& path : search_paths()) {
    Strings folders{path.own_folder};
    append(folders, other_folders(path));
    settings.push_back({path.name, join(folders, ":")});
  }
  return settings;
}

void activate() {
  for (const auto& [name, value] : activation()) setenv(name.c_str(), value->c_str(), 1);
}

std::vector<Setting> deactivation() {
  std::vector<Setting> settings{{kMark}};
  for (const char* name : kReplaced) {
    settings.push_back({name, unless_empty(users_own(name))});
    settings.push_back({saved(name)});
  }
  for (const SearchPath& path : search_paths())
    settings.push_back({path.name, unless_empty(join(other_folders(path), ":"))});
  return settings;
}

std::optional<std::string> find_python() {
  if (const std::string named = environment("JUMAR_PYTHON"); !named.empty()) return find_program(named);
  for (const std::string& root :
       {environment("VIRTUAL_ENV"), folder_of(installation().python_folder) + "/.venv"})
    if (!root.empty() && is_file(root + "/bin/python3")) return root + "/bin/python3";
  return find_program("python3");
}

std::string required_python() {
  if (const std::optional<std::string> python = find_python()) return *python;
  if (const std::string named = environment("JUMAR_PYTHON"); !named.empty())
    fail("JUMAR_PYTHON names {}, which is not a program", named);
  fail("this needs Python: install python3, or name one in JUMAR_PYTHON");
}

}  // namespace jumar::cli
