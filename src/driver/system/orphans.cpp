#include "driver/system/orphans.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>
#include <thread>

#include "driver/system/files.h"

namespace jumar::driver {
namespace {

// By id, with their names.
std::map<pid_t, std::string> living_children() {
  pid_t ended = 0;
  while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
  std::map<pid_t, std::string> children;
  if (ended < 0) return children;
  for (const std::string& folder : files_in("/proc")) {
    // "ID (NAME) STATE PARENT ...", where the name may hold anything.
    const std::string facts = try_read_file(folder + "/stat").value_or("");
    const size_t open = facts.find('('), close = facts.rfind(')');
    if (close == std::string::npos) continue;
    pid_t id = 0, parent = 0;
    char state = 0;
    std::istringstream(facts.substr(0, open) + facts.substr(close + 1)) >> id >> state >> parent;
    if (parent == getpid()) children[id] = facts.substr(open + 1, close - open - 1);
  }
  return children;
}

}  // namespace

Orphans::Orphans() : inherited_(living_children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

Strings Orphans::wait(std::chrono::milliseconds patience) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    Strings names;
    for (const auto& [id, name] : living_children())
      if (!inherited_.contains(id)) names.push_back(name);
    if (names.empty() || std::chrono::steady_clock::now() > deadline) return names;
  }
}

}  // namespace jumar::driver
