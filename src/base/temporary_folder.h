// A process that is killed, or leaves by _exit, cannot remove its files. So each of these folders is locked
// while its maker lives, and whoever makes or removes one also removes those beside it that nobody holds.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace jumar::base {

class TemporaryFolder {
 public:
  // In TMPDIR, or else /tmp. Both throw InputError.
  TemporaryFolder();
  explicit TemporaryFolder(std::string parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  // False in a forked process, which leaves the folder to its maker.
  bool is_ours() const;
  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string parent_, path_;
  pid_t maker_;
  int lock_ = -1;
};

}  // namespace jumar::base
