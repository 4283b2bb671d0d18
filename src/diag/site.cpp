#include "diag/site.h"

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>

namespace jumar::diag {
namespace {

constexpr size_t kMaxDepth = 48;
using Stack = std::vector<uintptr_t>;

struct SiteTable {
  std::mutex mutex;
  std::map<Stack, uint32_t> ids;
  std::vector<const Stack*> stacks;
  std::set<Site> needed;
};

// Never destroyed: the report is written by an exit handler.
SiteTable& table() {
  static auto* const instance = new SiteTable;
  return *instance;
}

// Spares the table's lock for stacks that this thread has seen. A 64-bit hash stands for the stack.
struct RecentSite {
  uint64_t hash;
  Site site;
};
// On the heap: a process that loads libjumar with dlopen has little room for its thread-local data.
constexpr size_t kRecentSites = 2048;
thread_local std::vector<RecentSite> recent(kRecentSites);

}  // namespace

Site intern_site(std::span<const uintptr_t> return_addresses) {
  SiteTable& sites = table();
  const std::scoped_lock lock(sites.mutex);
  const auto [entry, added] =
      sites.ids.try_emplace(Stack(return_addresses.begin(), return_addresses.end()), sites.stacks.size() + 1);
  if (added) sites.stacks.push_back(&entry->first);
  return {entry->second};
}

[[gnu::noinline, gnu::no_sanitize_address]] Site capture_site(uintptr_t stack_top) {
  std::array<uintptr_t, kMaxDepth> stack;
  size_t depth = 0;
  uint64_t hash = 1;
  const auto* frame = static_cast<const uintptr_t*>(__builtin_frame_address(0));
  while (depth < kMaxDepth) {
    stack[depth++] = frame[1];
    hash = (hash ^ (hash >> 29) ^ frame[1]) * 0x9E3779B97F4A7C15U;
    const uintptr_t caller = frame[0];
    if (caller <= reinterpret_cast<uintptr_t>(frame) || caller + 2 * sizeof(caller) > stack_top) break;
    frame = reinterpret_cast<const uintptr_t*>(caller);
  }
  RecentSite& slot = recent[(hash >> 40) % kRecentSites];
  if (slot.hash != hash) slot = {hash, intern_site({stack.data(), depth})};
  return slot.site;
}

Site capture_host_site() {
  std::array<void*, kMaxDepth> frames{};
  Stack stack(backtrace(frames.data(), kMaxDepth));
  std::transform(frames.begin(), frames.begin() + stack.size(), stack.begin(),
                 [](void* frame) { return reinterpret_cast<uintptr_t>(frame); });
  return intern_site(stack);
}

std::vector<uintptr_t> frames_of(Site site) {
  const std::scoped_lock lock(table().mutex);
  return site ? *table().stacks.at(site.id - 1) : Stack{};
}

std::vector<Site> all_sites() {
  const std::scoped_lock lock(table().mutex);
  std::vector<Site> sites;
  for (uint32_t id = 1; id <= table().stacks.size(); ++id) sites.push_back({id});
  return sites;
}

void mark_needed(Site site) {
  const std::scoped_lock lock(table().mutex);
  table().needed.insert(site);
}

bool is_needed(Site site) {
  const std::scoped_lock lock(table().mutex);
  return table().needed.contains(site);
}

}  // namespace jumar::diag
