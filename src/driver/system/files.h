// Files, by path. Every failure is a UserError that names the file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/temporary_folder.h"
#include "driver/system/text.h"

namespace jumar::driver {

bool is_file(const std::string& path);
bool is_folder(const std::string& path);

// In a folder where packages are installed.
inline bool is_systems(const std::string& path) {
  return path.starts_with("/usr/") && !path.starts_with("/usr/src/");
}

// Without `.` and `..`; symbolic links are kept.
std::string absolute_path(const std::string& path);
// With symbolic links followed.
std::string real_path(const std::string& path);
// The absolute path of an existing file; the real one if a `..` follows a symbolic link.
std::string tidy_path(const std::string& path);
std::string current_folder();
std::string folder_of(const std::string& path);
std::string file_name_of(const std::string& path);
std::string extension_of(const std::string& path);
std::string stem_of(const std::string& path);

// Changes when the file does: its size and modification time. Empty if there is no such file.
std::string stamp_of(const std::string& path);

// When the file was last written or replaced, in nanoseconds; 0 if there is none. No tool can set it back.
int64_t change_time_of(const std::string& path);

std::optional<std::string> try_read_file(const std::string& path);
std::string read_file(const std::string& path);

// A reader sees the old contents or the new, never a part.
void write_file(const std::string& path, std::string_view contents);
void move_file(const std::string& from, const std::string& to);
void make_folders(const std::string& path);
Strings files_in(const std::string& folder);
void remove_tree(const std::string& path);

using base::TemporaryFolder;

// Exclusive among processes and threads. The system releases it if its holder is killed.
class FileLock {
 public:
  explicit FileLock(const std::string& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace jumar::driver
