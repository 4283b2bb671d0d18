#include "diag/site.h"

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <deque>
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
  std::deque<ScriptLine> script_lines;
};

constexpr uintptr_t kScriptFrame = uintptr_t{1} << 63;  // the rest is an index
constinit thread_local Site current_script_site;

// Never destroyed: the report is written by an exit handler.
SiteTable& table() {
  static auto* const instance = new SiteTable;
  return *instance;
}

// Spares the table's lock for stacks that have been seen. An entry is a site's id under the top of its
// stack's hash; with the bits that chose the entry, 52 bits of hash stand for the stack.
constexpr unsigned kIdBits = 24, kIndexBits = 13;
constexpr uint64_t kIdMask = (uint64_t{1} << kIdBits) - 1;
constinit std::array<std::atomic<uint64_t>, size_t{1} << kIndexBits> seen{};

template <class Visit>
[[gnu::always_inline, gnu::no_sanitize_address]] inline void walk(const void* innermost, uintptr_t stack_top,
                                                                  Visit visit) {
  auto frame = reinterpret_cast<uintptr_t>(innermost);
  const uintptr_t last = stack_top - 2 * sizeof(frame);
  for (;;) {
    const auto* words = reinterpret_cast<const uintptr_t*>(frame);
    visit(words[1]);
    if (words[0] <= frame || words[0] > last) return;
    frame = words[0];
  }
}

[[gnu::noinline, gnu::no_sanitize_address]] Site intern_frames(const void* innermost, uintptr_t stack_top) {
  Stack stack;
  walk(innermost, stack_top, [&](uintptr_t address) { stack.push_back(address); });
  stack.resize(std::min(stack.size(), kMaxDepth));
  return intern_site(stack);
}

}  // namespace

Site intern_site(std::span<const uintptr_t> return_addresses) {
  SiteTable& sites = table();
  const std::scoped_lock lock(sites.mutex);
  const auto [entry, added] =
      sites.ids.try_emplace(Stack(return_addresses.begin(), return_addresses.end()), sites.stacks.size() + 1);
  if (added) sites.stacks.push_back(&entry->first);
  return {entry->second};
}

[[gnu::no_sanitize_address]] uint64_t hash_stack(const void* frame, uintptr_t stack_top) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15U;
  uint64_t hash = 1;
  walk(frame, stack_top, [&](uintptr_t address) { hash = std::rotl((hash ^ address) * kOdd, 29); });
  return hash;
}

[[gnu::noinline, gnu::no_sanitize_address]] Site capture_site(uintptr_t stack_top) {
  const void* const frame = __builtin_frame_address(0);
  const uint64_t hash = hash_stack(frame, stack_top);
  // A stack has two neighbouring entries to choose from, so that two busy ones seldom displace each other.
  const size_t index = hash % seen.size();
  for (const size_t at : {index, index ^ 1}) {
    const uint64_t entry = seen[at].load(std::memory_order_relaxed);
    if ((entry ^ hash) <= kIdMask) return {static_cast<uint32_t>(entry & kIdMask)};
  }
  const Site site = intern_frames(frame, stack_top);
  const size_t at = seen[index].load(std::memory_order_relaxed) == 0 ? index : index ^ 1;
  if (site.id <= kIdMask) seen[at].store((hash & ~kIdMask) | site.id, std::memory_order_relaxed);
  return site;
}

Site capture_host_site() {
  std::array<void*, kMaxDepth> frames{};
  Stack stack(backtrace(frames.data(), kMaxDepth));
  std::transform(frames.begin(), frames.begin() + stack.size(), stack.begin(),
                 [](void* frame) { return reinterpret_cast<uintptr_t>(frame); });
  std::ranges::copy(frames_of(current_script_site), std::back_inserter(stack));
  return intern_site(stack);
}

Site intern_script_line(const std::string& file, int line) {
  uintptr_t frame = kScriptFrame;
  {
    const std::scoped_lock lock(table().mutex);
    frame += table().script_lines.size();
    table().script_lines.push_back({file, line});
  }
  return intern_site({&frame, 1});
}

const ScriptLine* script_line_at(uintptr_t frame) {
  if (frame < kScriptFrame) return nullptr;
  const std::scoped_lock lock(table().mutex);
  return frame - kScriptFrame < table().script_lines.size() ? &table().script_lines[frame - kScriptFrame]
                                                            : nullptr;
}

Site script_site() { return current_script_site; }
void set_script_site(Site site) { current_script_site = site; }

std::vector<uintptr_t> frames_of(Site site) {
  const std::scoped_lock lock(table().mutex);
  return site ? *table().stacks.at(site.id - 1) : Stack{};
}

std::vector<Site> all_sites() {
  const std::scoped_lock lock(table().mutex);
  std::vector<Site> sites;
  for (uint32_t id = 1; id <= table().stacks.size(); ++id)
    if (const Stack& stack = *table().stacks[id - 1]; stack.empty() || stack.back() < kScriptFrame)
      sites.push_back({id});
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
