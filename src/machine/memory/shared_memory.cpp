#include "machine/memory/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace jumar::machine {
namespace {

// The bits of an entry of /proc/self/pagemap.
constexpr uint64_t kPagePresent = uint64_t{1} << 63, kPageSwapped = uint64_t{1} << 62,
                   kPageOfFile = uint64_t{1} << 61;

size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

// An entry for each page, or none on failure.
std::vector<uint64_t> read_page_map(uintptr_t begin, size_t pages) {
  std::vector<uint64_t> entries(pages);
  const int file = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const auto bytes = static_cast<ssize_t>(pages * sizeof(uint64_t));
  if (pread(file, entries.data(), bytes, static_cast<off_t>(begin / page_bytes() * sizeof(uint64_t))) !=
      bytes)
    entries.clear();
  close(file);
  return entries;
}

// Replaces the pages by an untouched mapping of the same contents.
bool map_afresh(uintptr_t begin, const std::vector<bool>& filled) {
  const auto page = static_cast<ssize_t>(page_bytes()), bytes = std::ssize(filled) * page;
  // Passing the limit would end the process.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < static_cast<rlim_t>(bytes))
    return false;
  const int file = memfd_create("jumar-shared", MFD_CLOEXEC);
  if (file < 0) return false;
  bool done = ftruncate(file, bytes) == 0;
  for (ssize_t offset = 0; done && offset < bytes; offset += page)
    done =
        !filled[offset / page] || pwrite(file, reinterpret_cast<void*>(begin + offset), page, offset) == page;
  done = done && mmap(reinterpret_cast<void*>(begin), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                      file, 0) != MAP_FAILED;
  close(file);
  return done;
}

}  // namespace

// Never destroyed, as GlobalMemory is not.
SharedMemory& SharedMemory::instance() {
  static auto* const memory = new SharedMemory;
  return *memory;
}

void SharedMemory::add(Allocation& allocation, const Listener& listener) {
  Watched watched{listener, std::vector<bool>((allocation.end - allocation.begin - 1) / page_bytes() + 1)};
  // A page map that misses this store tells nothing.
  *reinterpret_cast<volatile uint8_t*>(allocation.end - 1) = 0;
  if (lend(allocation, watched) && watched.filled.back()) {
    watched_.emplace(allocation.begin, std::move(watched));
    return;
  }
  listener.on_failure(allocation);
  allocation.defined.define(allocation.begin, allocation.end);
}

void SharedMemory::remove(Allocation& allocation) {
  auto node = watched_.extract(allocation.begin);
  if (node && !take_back(allocation, node.mapped())) node.mapped().listener.on_failure(allocation);
}

void SharedMemory::take_back() { for_each(take_back); }

void SharedMemory::lend() {
  for (auto& [begin, watched] : watched_) watched.launched = true;
  for_each(lend);
}

void SharedMemory::for_each(bool (*step)(Allocation&, Watched&)) {
  for (auto entry = watched_.begin(); entry != watched_.end();) {
    Allocation& allocation = *GlobalMemory::instance().find(entry->first);
    if (step(allocation, entry->second)) {
      ++entry;
      continue;
    }
    entry->second.listener.on_failure(allocation);
    allocation.defined.define(allocation.begin, allocation.end);
    entry = watched_.erase(entry);
  }
}

bool SharedMemory::take_back(Allocation& allocation, Watched& watched) {
  if (allocation.defined.first_undefined(allocation.begin, allocation.end) == allocation.end) return true;
  const std::vector<uint64_t> pages = read_page_map(allocation.begin, watched.filled.size());
  Ranges read;
  for (size_t index = 0; index < pages.size(); ++index) {
    if ((pages[index] & (kPagePresent | kPageSwapped)) == 0) continue;
    const uintptr_t begin = allocation.begin + index * page_bytes(),
                    end = std::min(begin + page_bytes(), allocation.end);
    if ((pages[index] & kPageOfFile) == 0) {
      allocation.defined.define(begin, end);
    } else {
      read.emplace_back(begin, end);
    }
  }
  if (watched.launched && !read.empty()) watched.listener.on_read(allocation, read);
  return !pages.empty();
}

bool SharedMemory::lend(Allocation& allocation, Watched& watched) {
  if (allocation.defined.first_undefined(allocation.begin, allocation.end) == allocation.end) return true;
  const std::vector<uint64_t> pages = read_page_map(allocation.begin, watched.filled.size());
  bool touched = false;
  for (size_t index = 0; index < pages.size(); ++index)
    if ((pages[index] & (kPagePresent | kPageSwapped)) != 0) watched.filled[index] = touched = true;
  return !pages.empty() && (!touched || map_afresh(allocation.begin, watched.filled));
}

}  // namespace jumar::machine
