#include "driver/system/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/files.h"
#include "driver/system/error.h"

namespace jumar::driver {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(std::string_view action, const std::string& path, int cause = errno) {
  fail("cannot {} {}: {}", action, path, std::strerror(cause));
}

}  // namespace

bool is_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::string absolute_path(const std::string& path) {
  std::string result = fs::absolute(path.empty() ? "." : path).lexically_normal();
  if (result.size() > 1 && result.back() == '/') result.pop_back();
  return result;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path result = fs::canonical(path, error);
  return error ? absolute_path(path) : result.string();
}

std::string tidy_path(const std::string& path) {
  std::string tidy = absolute_path(path);
  return !contains(path, "..") || stamp_of(tidy) == stamp_of(path) ? tidy : real_path(path);
}

std::string current_folder() { return fs::current_path(); }
std::string folder_of(const std::string& path) { return fs::path(path).parent_path(); }
std::string file_name_of(const std::string& path) { return fs::path(path).filename(); }
std::string extension_of(const std::string& path) { return fs::path(path).extension(); }
std::string stem_of(const std::string& path) { return fs::path(path).stem(); }

std::string stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{}@{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

int64_t change_time_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec
                                          : 0;
}

std::optional<std::string> try_read_file(const std::string& path) { return base::read_file(path); }

std::string read_file(const std::string& path) {
  std::optional<std::string> contents = try_read_file(path);
  if (!contents) fail_to("read", path);
  return std::move(*contents);
}

void write_file(const std::string& path, std::string_view contents) { base::write_file(path, contents); }

void move_file(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) != 0) fail_to("write", to);
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_to("create", path, error.value());
}

Strings files_in(const std::string& folder) {
  Strings paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) paths.push_back(entry.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// On a file system without locks, work is merely repeated.
FileLock::FileLock(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to("write", path);
  flock(descriptor_, LOCK_EX);
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace jumar::driver
