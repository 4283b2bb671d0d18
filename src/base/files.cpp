#include "base/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/input_error.h"
#include "base/text.h"

namespace jumar::base {

namespace fs = std::filesystem;

std::string short_path(const std::string& path) {
  std::error_code error;
  const fs::path relative = fs::path(path).lexically_relative(fs::current_path(error));
  return relative.empty() || *relative.begin() == ".." ? path : relative.string();
}

std::string absolute_path(const fs::path& path) {
  if (path.empty()) return {};
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path.string() : resolved.string();
}

std::optional<std::string> read_file(const fs::path& path) {
  std::FILE* const file = std::fopen(path.c_str(), "rbe");
  if (!file) return std::nullopt;
  std::string content;
  std::array<char, 65536> chunk;
  while (!std::feof(file) && !std::ferror(file))
    content.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
  const bool failed = std::ferror(file);
  const int cause = errno;
  std::fclose(file);
  errno = cause;
  return failed ? std::nullopt : std::optional(std::move(content));
}

std::string read_text(const fs::path& path) {
  constexpr std::string_view kMark = "\uFEFF";
  const std::optional<std::string> bytes = read_file(path);
  if (!bytes) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  // Windows PowerShell's `>` writes this.
  if (bytes->starts_with("\xFF\xFE") || bytes->starts_with("\xFE\xFF"))
    throw InputError(fmt::format("{} is in UTF-16; save it as UTF-8", path.string()));
  return with_line_feeds(bytes->substr(bytes->starts_with(kMark) ? kMark.size() : 0));
}

void write_file(const fs::path& path, std::string_view content) {
  std::error_code ignored;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), ignored);
  // A link stays a link. /dev/stdout is one too, but its file is open and must not be replaced.
  const bool is_link = fs::is_symlink(path, ignored);
  const bool in_place =
      ((is_link || fs::exists(path, ignored)) && !fs::is_regular_file(path, ignored)) ||
      (is_link && (path.string().starts_with("/dev/") || path.string().starts_with("/proc/")));
  const std::string target = is_link && !in_place ? absolute_path(path) : path.string();
  const std::string draft = in_place ? target : fmt::format("{}.{}.tmp", target, gettid());
  std::FILE* const file = std::fopen(draft.c_str(), "wbe");
  bool written = file && std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (file && std::fclose(file) != 0) written = false;
  if (written && (in_place || std::rename(draft.c_str(), target.c_str()) == 0)) return;
  const std::string reason = std::strerror(errno);
  if (!in_place) fs::remove(draft, ignored);
  throw InputError(fmt::format("cannot write {}: {}", path.string(), reason));
}

bool attempt(const std::function<void()>& step) try {
  step();
  return true;
} catch (const InputError& error) {
  std::fputs(fmt::format("jumar: {}\n", printable(error.what())).c_str(), stderr);
  return false;
}

}  // namespace jumar::base
