#include "base/temporary_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/input_error.h"

namespace jumar::base {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "jumar-locked-", kUnique = "XXXXXX";

std::string system_folder() {
  std::error_code ignored;
  const char* const named = std::getenv("TMPDIR");
  return named && fs::is_directory(named, ignored) ? fs::absolute(named, ignored).string() : "/tmp";
}

int open_folder(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// On a file system without locks, nothing counts as abandoned.
void remove_if_abandoned(const std::string& path) {
  const int folder = open_folder(path);
  if (folder < 0) return;
  struct stat status{};
  std::error_code ignored;
  if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && flock(folder, LOCK_EX | LOCK_NB) == 0)
    fs::remove_all(path, ignored);
  close(folder);
}

void remove_abandoned(const std::string& parent) {
  DIR* const listing = opendir(parent.c_str());
  if (!listing) return;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (name.starts_with(kPrefix) && name.size() == kPrefix.size() + kUnique.size())
      remove_if_abandoned(fmt::format("{}/{}", parent, name));
  }
  closedir(listing);
}

}  // namespace

TemporaryFolder::TemporaryFolder() : TemporaryFolder(system_folder()) {}

TemporaryFolder::TemporaryFolder(std::string parent) : parent_(std::move(parent)), maker_(getpid()) {
  std::error_code ignored;
  fs::create_directories(parent_, ignored);
  remove_abandoned(parent_);
  // Until it is locked, another process may take the folder for abandoned.
  do {
    if (lock_ >= 0) close(lock_);
    path_ = fmt::format("{}/{}{}", parent_, kPrefix, kUnique);
    if (mkdtemp(path_.data()) == nullptr)
      throw InputError(fmt::format("cannot create a folder in {}: {}", parent_, std::strerror(errno)));
    lock_ = open_folder(path_);
    while (flock(lock_, LOCK_EX) != 0 && errno == EINTR) continue;
  } while (!fs::exists(path_, ignored));
}

TemporaryFolder::~TemporaryFolder() {
  if (!is_ours()) return;
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  close(lock_);
  remove_abandoned(parent_);
}

bool TemporaryFolder::is_ours() const { return maker_ == getpid(); }

}  // namespace jumar::base
