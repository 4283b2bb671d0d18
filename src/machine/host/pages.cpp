#include "machine/host/pages.h"

#include <fcntl.h>
#include <unistd.h>

namespace jumar::machine {

size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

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

}  // namespace jumar::machine
