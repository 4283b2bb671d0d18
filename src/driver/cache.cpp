#include "driver/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <map>
#include <mutex>
#include <utility>

#include "driver/installation.h"
#include "driver/search_path.h"
#include "driver/system/error.h"
#include "driver/system/process.h"

namespace jumar::driver {
namespace {

constexpr time_t kMinute = 60, kDay = kMinute * 60 * 24;
constexpr uint64_t kDefaultMebibytes = 4096;
constexpr const char* kFormat = "3";  // of manifests, so that two builds of Jumar can share the folder

std::string choose_folder() {
  if (const std::string named = environment("JUMAR_CACHE_DIR"); !named.empty()) return absolute_path(named);
  if (const std::string shared = environment("XDG_CACHE_HOME"); shared.starts_with("/"))
    return shared + "/jumar";
  const std::string home = environment("HOME");
  if (access(home.c_str(), W_OK) == 0) return home + "/.cache/jumar";
  // Programs are run from the cache, so a folder in a public place must be this user's alone.
  std::string fallback = fmt::format("/tmp/jumar-cache-{}", getuid());
  mkdir(fallback.c_str(), 0700);
  struct stat status{};
  if (lstat(fallback.c_str(), &status) != 0 || status.st_uid != getuid() || !S_ISDIR(status.st_mode))
    fail("there is no home folder to keep a cache in: set JUMAR_CACHE_DIR");
  return fallback;
}

std::string hash_of_file(const std::string& path) {
  return hash_of(std::string_view(try_read_file(path).value_or("")));
}

bool is_users(const std::string& path) {
  return !is_systems(path) && !path.starts_with(cache_folder() + "/");
}

// `cp -p` and archives keep a file's time, so a user's file is also known by when it last changed. That would
// differ in every container for the system's files, and for a cache that was restored.
std::string full_stamp_of(const std::string& path) {
  const std::string stamp = stamp_of(path);
  return stamp.empty() || !is_users(path) ? stamp : fmt::format("{}/{}", stamp, change_time_of(path));
}

int64_t now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

// The stamp of such a file may be newer than what the tool read.
bool has_changed_since(const Strings& inputs, int64_t start) {
  return std::ranges::any_of(inputs, [&](const std::string& path) {
    const int64_t changed = is_users(path) ? change_time_of(path) : 0;
    return changed > start && changed <= now();
  });
}

// A manifest is its own hash, then fields that end in NUL: the messages, the product's hash, and each file's
// path and stamp.
std::string manifest_of(const Product& product, const std::string& hash) {
  std::string body = replace_all(product.messages, {"\0", 1}, "") + '\0' + hash + '\0';
  Strings files{product.path};
  append(files, product.inputs);
  for (const std::string& file : files) body += file + '\0' + full_stamp_of(file) + '\0';
  return hash_of(std::string_view(body)) + '\0' + body;
}

// An entry that was used on the strength of its stamp alone.
struct Trusted {
  std::string path, hash, manifest;
};

std::mutex trusted_mutex;
std::vector<Trusted> trusted;

std::optional<Product> look_up(const std::string& manifest_path, const std::string& path) {
  const std::string manifest = try_read_file(manifest_path).value_or("");
  const Strings fields = split(manifest, '\0');
  if (fields.size() < 5) return std::nullopt;
  Product product{path, {}, fields[1]};
  for (size_t i = 5; i < fields.size(); i += 2) product.inputs.push_back(fields[i]);
  if (manifest_of(product, fields[2]) != manifest) return std::nullopt;
  if (path.ends_with(".pch")) {
    const std::scoped_lock lock(trusted_mutex);
    trusted.push_back({path, fields[2], manifest_path});
  } else if (hash_of_file(path) != fields[2]) {
    return std::nullopt;
  }
  utimensat(AT_FDCWD, manifest_path.c_str(), nullptr, 0);
  return product;
}

struct Usage {
  uint64_t bytes = 0;
  time_t idle = kDay * 365;
  Strings files;

  Usage& add(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return *this;
    bytes += status.st_size;
    idle = std::min(idle, std::time(nullptr) - status.st_mtime);
    files.push_back(path);
    return *this;
  }
};

// Now and then, drops what killed builds left where there are no locks, and the entries that have been idle
// longest.
void trim() {
  const std::string mark = cache_folder() + "/trimmed";
  if (Usage().add(mark).idle < 10 * kMinute) return;
  write_file(mark, "");
  for (const std::string& folder : files_in(cache_folder() + "/drafts"))
    if (Usage().add(folder).idle > kDay) remove_tree(folder);

  std::map<std::string, Usage> entries;
  for (const std::string& file : files_in(cache_folder() + "/entries")) entries[stem_of(file)].add(file);
  std::multimap<time_t, const Usage*> by_idleness;
  for (const auto& [key, usage] : entries) by_idleness.emplace(usage.idle, &usage);
  const uint64_t asked = std::strtoull(environment("JUMAR_CACHE_MIB").c_str(), nullptr, 10);
  uint64_t total = 0;
  for (const auto& [idle, usage] : by_idleness) {
    total += usage->bytes;
    // A running build may still need an entry that it looked up a moment ago.
    if (total >> 20 < (asked != 0 ? asked : kDefaultMebibytes) || idle < 20 * kMinute) continue;
    for (const std::string& file : usage->files) unlink(file.c_str());
  }
}

}  // namespace

const std::string& cache_folder() {
  static const std::string folder = choose_folder();
  return folder;
}

TemporaryFolder draft_folder() { return TemporaryFolder(cache_folder() + "/drafts"); }

Product cached(const Strings& key, std::string_view extension,
               const std::function<Product(const TemporaryFolder&)>& make) {
  const std::string entry =
      cache_folder() + "/entries/" +
      hash_of({kFormat, version(), clang().identity, hash_of(tool_environment()), hash_of(key)});
  const std::string path = entry + std::string(extension), manifest = entry + ".manifest";
  if (std::optional<Product> found = look_up(manifest, path)) return *found;

  make_folders(folder_of(entry));
  const FileLock lock(entry + ".lock");
  if (std::optional<Product> found = look_up(manifest, path)) return *found;
  const TemporaryFolder drafts = draft_folder();
  const int64_t start = now();
  Product product = make(drafts);
  move_file(product.path, path);
  product.path = path;
  const std::string facts = manifest_of(product, hash_of_file(path));
  write_file(manifest, has_changed_since(product.inputs, start) ? "" : facts);
  trim();
  return product;
}

bool discard_damaged_entries() {
  const std::scoped_lock lock(trusted_mutex);
  bool discarded = false;
  for (const auto& [path, hash, manifest] : std::exchange(trusted, {}))
    if (hash_of_file(path) != hash) discarded |= unlink(manifest.c_str()) == 0;
  return discarded;
}

}  // namespace jumar::driver
