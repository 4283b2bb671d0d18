#include "runtime/device/pinned_memory.h"

#include <sys/mman.h>

#include "machine/host/pages.h"
#include "runtime/device/device.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

using machine::page_bytes;

constexpr size_t kReleasedRemembered = 256;

size_t hash_of(uintptr_t begin, uintptr_t end) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(begin), end - begin});
}

uintptr_t page_below(uintptr_t address) { return address - address % page_bytes(); }
uintptr_t page_above(uintptr_t address) { return page_below(address + page_bytes() - 1); }

// `risk` is what goes unchecked if the page table cannot be read.
bool host_has_used(uintptr_t first_page, uintptr_t end, diag::Site site, std::string_view risk) {
  const std::vector<uint64_t> entries = machine::read_page_map(first_page, (end - first_page) / page_bytes());
  if (entries.empty())
    Session::instance()
        .host_findings()
        .add(FindingKind::Unchecked, Severity::Warning, {"unwatched pages", site, {}}, "",
             "the host may have used {}", risk)
        .note("Jumar needs /proc/self/pagemap to see which pages the host uses");
  return std::ranges::any_of(entries, [](uint64_t entry) { return (entry & machine::kPagePresent) != 0; });
}

}  // namespace

// Never destroyed: a user's globals may outlive it.
PinnedMemory& PinnedMemory::instance() {
  static auto& memory = *new PinnedMemory;
  return memory;
}

void* PinnedMemory::allocate(size_t bytes, diag::Site site) {
  // Only shared pages keep their contents while they are unmapped.
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  const auto begin = reinterpret_cast<uintptr_t>(memory);
  blocks_[begin + bytes] = {begin, begin + bytes, site};
  return memory;
}

void PinnedMemory::release(const Pinned& pinned, diag::Site site) {
  const uintptr_t begin = pinned.begin, end = pinned.end;
  end_watches_in(begin, end);
  // The addresses stay reserved for a while, so that a stale pointer is recognised.
  void* const memory = reinterpret_cast<void*>(begin);
  (void)mmap(memory, end - begin, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  // A huge page for a neighbour would map these pages too.
  madvise(memory, end - begin, MADV_NOHUGEPAGE);
  released_.push_back({pinned, site, Session::instance().options().check});
  blocks_.erase(end);
  if (released_.size() <= kReleasedRemembered) return;
  const Released& oldest = released_.front();
  judge(oldest);
  munmap(reinterpret_cast<void*>(oldest.pinned.begin), oldest.pinned.end - oldest.pinned.begin);
  released_.pop_front();
}

diag::Site PinnedMemory::find_released(uintptr_t address) const {
  for (const Released& released : released_)
    if (address >= released.pinned.begin && address < released.pinned.end) return released.pinned.site;
  return {};
}

const PinnedMemory::Pinned* PinnedMemory::find(uintptr_t address) const {
  const auto found = blocks_.upper_bound(address);
  return found != blocks_.end() && found->second.begin <= address ? &found->second : nullptr;
}

void PinnedMemory::watch(const Actor& actor, uintptr_t begin, uintptr_t end, bool written) {
  if (!Session::instance().options().check) return;
  const uintptr_t first_page = page_above(begin);
  const uintptr_t last = end == find(begin)->end ? page_above(end) : page_below(end);
  const uintptr_t pages_end = written ? std::max(first_page, last) : first_page;
  const size_t hash = first_page == pages_end ? hash_of(begin, end) : 0;
  watches_[end] = {begin,       end,        first_page,           pages_end, hash,
                   actor.title, actor.site, actor.epoch.sequence, written};
  by_stream_[actor.epoch.agent].emplace_back(actor.epoch.sequence, end);
  // A flag of their own makes the pages a mapping of their own, so a fault beside them does not map them too.
  for (const int advice : {MADV_DONTDUMP, MADV_DONTNEED})
    madvise(reinterpret_cast<void*>(first_page), pages_end - first_page, advice);
}

void PinnedMemory::end_watches_in(uintptr_t begin, uintptr_t end) {
  for (auto watch = watches_.upper_bound(begin); watch != watches_.end() && watch->second.begin < end;
       watch = watches_.erase(watch))
    judge(watch->second, {});
}

void PinnedMemory::end_all_watches() {
  end_watches_in(0, UINTPTR_MAX);
  for (Released& released : released_) {
    judge(released);
    released.is_watched = false;
  }
}

void PinnedMemory::end_watches_known_to(const machine::Clock& clock, diag::Site waited_at) {
  for (auto& [agent, pending] : by_stream_) {
    for (; !pending.empty() && Epoch{agent, pending.front().first}.is_known_to(clock); pending.pop_front()) {
      const auto watch = watches_.find(pending.front().second);
      if (watch == watches_.end() || watch->second.sequence != pending.front().first) continue;
      judge(watch->second, waited_at);
      watches_.erase(watch);
    }
  }
  std::erase_if(by_stream_, [](const auto& entry) { return entry.second.empty(); });
}

void PinnedMemory::judge(const Watch& watch, diag::Site waited_at) const {
  diag::FindingLog& findings = Session::instance().host_findings();
  const size_t pages = (watch.pages_end - watch.first_page) / page_bytes();
  bool used = false;
  if (pages == 0) {
    used = hash_of(watch.begin, watch.end) != watch.hash;
  } else {
    used = host_has_used(watch.first_page, watch.pages_end, watch.site, "this call's results too soon");
    madvise(reinterpret_cast<void*>(watch.first_page), watch.pages_end - watch.first_page, MADV_DODUMP);
  }
  if (!used) return;
  findings
      .add(FindingKind::Race, Severity::Error, {"pending copy", watch.site, {}}, "",
           "the host {} pinned memory that {} may not have {} yet", pages == 0 ? "changes" : "uses",
           watch.title, watch.written ? "written" : "read")
      .here("this is still pending when the call returns")
      .label({waited_at, "the host waits for it only here"})
      .label({find(watch.begin)->site, "allocated here"})
      .fix(Devices::instance().is_scripted
               ? "call `synchronize` on its stream before the host uses the tensor"
               : "call `aclrtSynchronizeStream` on its stream before the host uses the memory");
}

void PinnedMemory::judge(const Released& released) {
  const auto& [begin, end, site] = released.pinned;
  if (!released.is_watched ||
      !host_has_used(begin, page_above(end), released.freed_at, "this memory after it was freed"))
    return;
  Session::instance()
      .host_findings()
      .add(FindingKind::OutOfBounds, Severity::Error, {"freed host memory", released.freed_at, {}}, "",
           "the host uses pinned memory after it has been freed")
      .here("freed here")
      .label({site, "allocated here"})
      .note("it holds zeros here; beside a chip it may keep its values, or be unmapped")
      .fix("free it after its last use");
}

}  // namespace jumar::runtime
