#include "machine/memory/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <utility>

#include "machine/host/pages.h"

namespace jumar::machine {
namespace {

std::pair<uintptr_t, uintptr_t> page_of(const Allocation& allocation, size_t index) {
  const uintptr_t begin = allocation.begin + index * page_bytes();
  return {begin, std::min(begin + page_bytes(), allocation.end)};
}

// A file of zeros in memory, or -1.
int make_file(size_t bytes) {
  // Passing the limit would end the process.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < bytes) return -1;
  const int file = memfd_create("jumar-shared", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) == 0) return file;
  close(file);
  return -1;
}

// With no file, the pages are zeros.
bool map_over(uintptr_t begin, size_t bytes, int file) {
  return mmap(reinterpret_cast<void*>(begin), bytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_FIXED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0) != MAP_FAILED;
}

// Replaces the pages by an untouched mapping of the same contents.
bool map_afresh(uintptr_t begin, const std::vector<bool>& filled) {
  const auto page = static_cast<ssize_t>(page_bytes()), bytes = std::ssize(filled) * page;
  const int file = make_file(bytes);
  if (file < 0) return false;
  bool done = true;
  for (ssize_t offset = 0; done && offset < bytes; offset += page)
    done =
        !filled[offset / page] || pwrite(file, reinterpret_cast<void*>(begin + offset), page, offset) == page;
  done = done && map_over(begin, bytes, file);
  close(file);
  return done;
}

// No byte of it is a common value, and in every floating-point type it is nearly zero.
constexpr uint32_t kMarker = 0x85A7839B;

// Pages with nothing in them share one file of markers, so that a large workspace costs no memory.
bool map_markers(uintptr_t begin, size_t bytes) {
  constexpr size_t kFileBytes = size_t{1} << 20;
  const std::vector<uint32_t> markers(std::min(bytes, kFileBytes) / sizeof kMarker, kMarker);
  const size_t step = markers.size() * sizeof kMarker;
  const int file = make_file(step);
  if (file < 0) return false;
  bool done = write(file, markers.data(), step) == static_cast<ssize_t>(step);
  for (size_t offset = 0; done && offset < bytes; offset += step)
    done = map_over(begin + offset, std::min(step, bytes - offset), file);
  close(file);
  return done;
}

// Calls map(begin, bytes) for each run of pages that are not filled, until one fails.
template <class Map>
bool map_empty_pages(uintptr_t begin, const std::vector<bool>& filled, Map map) {
  for (auto last = filled.begin(), first = last;
       (first = std::find(last, filled.end(), false)) != filled.end();) {
    last = std::find(first, filled.end(), true);
    if (!map(begin + (first - filled.begin()) * page_bytes(), (last - first) * page_bytes())) return false;
  }
  return true;
}

std::span<uint32_t> words_of(uintptr_t begin, uintptr_t end) {
  return {reinterpret_cast<uint32_t*>(begin), (end - begin) / sizeof(uint32_t)};
}

uintptr_t address_of(const uint32_t& word) { return reinterpret_cast<uintptr_t>(&word); }

bool is_blank(const Allocation& allocation, size_t page) {
  const auto [begin, end] = page_of(allocation, page);
  return std::ranges::all_of(words_of(begin, end), std::logical_not{});
}

// Calls visit(word) for the words of a page that have no defined byte.
template <class Visit>
void for_each_undefined_word(const Allocation& allocation, uintptr_t begin, uintptr_t end, Visit visit) {
  for (uintptr_t gap_end = 0; (begin = allocation.defined.first_undefined(begin, end)) < end;
       begin = gap_end) {
    gap_end = allocation.defined.first_defined(begin, end);
    const uintptr_t first = (begin + sizeof kMarker - 1) / sizeof kMarker * sizeof kMarker;
    for (uint32_t& word : words_of(first, std::max(first, gap_end))) visit(word);
  }
}

// Of a page that the host has written to, defines all but the markers, and clears those.
void define_written(Allocation& allocation, uintptr_t begin, uintptr_t end) {
  std::vector<uint32_t*> marked;
  for_each_undefined_word(allocation, begin, end, [&](uint32_t& word) {
    if (word == kMarker) marked.push_back(&word);
  });
  // Among many pages of data, one word may be equal by chance.
  if (marked.size() == 1 && allocation.end - allocation.begin > page_bytes() &&
      address_of(*marked[0]) + sizeof kMarker < allocation.end)
    marked.clear();
  for (uint32_t* word : marked) {
    allocation.defined.define(begin, address_of(*word));
    // The data before it may end in one byte that is equal to the marker's first.
    const uintptr_t at = address_of(*word);
    const bool follows_data = at == allocation.begin || allocation.defined.first_defined(at - 1, at) < at;
    if (follows_data) allocation.defined.define(at, at + 1);
    *word &= follows_data ? UINT8_MAX : 0;
    begin = address_of(*word) + sizeof kMarker;
  }
  allocation.defined.define(begin, end);
}

}  // namespace

// Never destroyed, as GlobalMemory is not.
SharedMemory& SharedMemory::instance() {
  static auto* const memory = new SharedMemory;
  return *memory;
}

void SharedMemory::add(Allocation& allocation, const Listener& listener) {
  const std::vector<bool> pages((allocation.end - allocation.begin - 1) / page_bytes() + 1);
  Watched watched{listener, pages, pages};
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
  if (pages.empty()) return false;
  const bool is_marked = std::exchange(watched.is_marked, false);
  Ranges read;
  std::vector<size_t> written;
  for (size_t index = 0; index < pages.size(); ++index) {
    const auto [begin, end] = page_of(allocation, index);
    const bool is_used = (pages[index] & (kPagePresent | kPageSwapped)) != 0;
    if (is_used && (pages[index] & kPageOfFile) == 0) {
      watched.filled[index] = watched.written[index] = true;
      is_marked ? define_written(allocation, begin, end) : written.push_back(index);
      continue;
    }
    // The host may well read its own data again.
    if (is_used && !watched.written[index]) read.emplace_back(begin, end);
    if (is_marked && watched.filled[index])
      for_each_undefined_word(allocation, begin, end, [](uint32_t& word) { word = 0; });
  }
  note_doubts(allocation, watched, written);
  for (const size_t index : written) {
    const auto [begin, end] = page_of(allocation, index);
    allocation.defined.define(begin, end);
  }
  if (watched.launched && !read.empty()) watched.listener.on_read(allocation, read);
  return !is_marked || map_empty_pages(allocation.begin, watched.filled, [](uintptr_t begin, size_t bytes) {
    return map_over(begin, bytes, -1);
  });
}

// The host has written to these pages. If it has left only zeros where results were, it has cleared them.
void SharedMemory::note_doubts(const Allocation& allocation, Watched& watched,
                               const std::vector<size_t>& pages) {
  if (std::ranges::all_of(pages, [&](size_t page) { return is_blank(allocation, page); }) &&
      std::ranges::any_of(pages, [&](size_t page) { return watched.lent.contains(page); }))
    return;
  for (const size_t page : pages) {
    const auto& lent = watched.lent[page];
    auto next = lent.begin();
    const auto [begin, end] = page_of(allocation, page);
    for_each_undefined_word(allocation, begin, end, [&](const uint32_t& word) {
      const uintptr_t address = address_of(word);
      while (next != lent.end() && next->first < address) ++next;
      if (word != (next != lent.end() && next->first == address ? next->second : 0)) return;
      if (!watched.doubts.has_memory()) watched.doubts = {allocation.begin, allocation.end};
      watched.doubts.define(address, address + sizeof word);
    });
  }
}

bool SharedMemory::has_doubts() const {
  return std::ranges::any_of(watched_, [](const auto& entry) { return entry.second.doubts.has_memory(); });
}

bool SharedMemory::meets_doubt(const isa::Access& access) {
  if (access.place.space != Space::GM || !access.in_bounds || access.region.empty()) return false;
  const auto entry = watched_.find(GlobalMemory::instance().find(access.region.low())->begin);
  if (entry == watched_.end() || !entry->second.doubts.has_memory()) return false;
  DefinedBytes& doubts = entry->second.doubts;
  bool meets = false;
  access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    access.reads() ? void(meets |= doubts.first_defined(begin, end) < end) : doubts.undefine(begin, end);
  });
  return meets;
}

bool SharedMemory::lend(Allocation& allocation, Watched& watched) {
  if (allocation.defined.first_undefined(allocation.begin, allocation.end) == allocation.end) return true;
  const std::vector<uint64_t> pages = read_page_map(allocation.begin, watched.filled.size());
  if (pages.empty()) return false;
  watched.is_marked = !allocation.stores.nearest(allocation.begin);
  watched.lent.clear();
  bool touched = false;
  for (size_t index = 0; index < pages.size(); ++index) {
    if ((pages[index] & (kPagePresent | kPageSwapped)) != 0) watched.filled[index] = touched = true;
    if (!watched.filled[index]) continue;
    const auto [begin, end] = page_of(allocation, index);
    if (watched.is_marked) {
      for_each_undefined_word(allocation, begin, end,
                              [&](uint32_t& word) { word = kMarker, touched = true; });
      continue;
    }
    touched = true;  // by this look at it
    if (!is_blank(allocation, index)) {
      auto& values = watched.lent[index];
      for_each_undefined_word(allocation, begin, end, [&](const uint32_t& word) {
        if (word != 0) values.push_back({address_of(word), word});
      });
    }
  }
  return (!touched || map_afresh(allocation.begin, watched.filled)) &&
         (!watched.is_marked || map_empty_pages(allocation.begin, watched.filled, map_markers));
}

}  // namespace jumar::machine
