#include "machine/memory/global_memory.h"

#include <sys/mman.h>

#include <cstring>

#include "machine/memory/shared_memory.h"

namespace jumar::machine {
namespace {

constexpr size_t kReleasedRemembered = 1024;

size_t mapped_bytes(size_t bytes) { return bytes + 2 * GlobalMemory::kGuardBytes; }

// A hint for mmap. Left to itself it packs allocations against the loaded libraries and one another, where
// an overrun past the guard would pass for a valid access. Call with the device locked.
void* next_place(size_t bytes) {
  constexpr uintptr_t kFirst = uintptr_t{1} << 45, kGap = uintptr_t{1} << 30;
  static uintptr_t used = 0;
  const uintptr_t place = kFirst + used % kFirst;
  used += (bytes / kGap + 2) * kGap;
  return reinterpret_cast<void*>(place);
}

}  // namespace

// Never destroyed: programs free device memory from static destructors.
GlobalMemory& GlobalMemory::instance() {
  static auto* const memory = new GlobalMemory;
  return *memory;
}

void* GlobalMemory::allocate(size_t bytes, diag::Site site, std::optional<int> device) {
  const std::scoped_lock lock(device_lock_);
  size_t& in_use = bytes_in_use_[device.value_or(0)];
  if (bytes > kCapacity - in_use) return nullptr;
  void* mapping = mmap(next_place(bytes), mapped_bytes(bytes), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::byte* data = static_cast<std::byte*>(mapping) + kGuardBytes;
  if (bytes >= size_t{4} << 20) madvise(data, bytes, MADV_HUGEPAGE);
  // The vendor's own samples count on fresh memory being zero, as a chip's is until it is reused. The bytes
  // are undefined all the same. An overrun reads poison.
  std::memset(data + (bytes + 31) / 32 * 32, kPoison, 512);
  const auto begin = reinterpret_cast<uintptr_t>(data);
  const uintptr_t end = begin + bytes;
  live_.emplace(end + kGuardBytes, Allocation{begin, end, site, {begin, end}, {begin, end}, {begin, end}})
      .first->second.device = device;
  in_use += bytes;
  return data;
}

bool GlobalMemory::release(void* pointer) {
  const std::scoped_lock lock(device_lock_);
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto entry = live_.upper_bound(address);
  if (entry == live_.end() || entry->second.begin != address) return false;
  Allocation& allocation = entry->second;
  SharedMemory::instance().remove(allocation);
  const size_t bytes = allocation.end - allocation.begin;
  // The addresses stay reserved for a while, so that a stale pointer cannot lead into a new allocation.
  // If this fails the old pages stay mapped, which costs only memory.
  (void)mmap(reinterpret_cast<void*>(address - kGuardBytes), mapped_bytes(bytes), PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  released_.push_back({allocation.begin, allocation.end, allocation.site});
  if (released_.size() > kReleasedRemembered) {
    const Released& oldest = released_.front();
    munmap(reinterpret_cast<void*>(oldest.begin - kGuardBytes), mapped_bytes(oldest.end - oldest.begin));
    released_.erase(released_.begin());
  }
  bytes_in_use_[allocation.device.value_or(0)] -= bytes;
  live_.erase(entry);
  return true;
}

Allocation* GlobalMemory::find(uintptr_t address) {
  const auto entry = live_.upper_bound(address);
  if (entry != live_.end() && address >= entry->second.begin - kGuardBytes) [[likely]]
    return &entry->second;
  const auto table = tables_.upper_bound(address);
  return table != tables_.end() && address >= table->second.begin ? &table->second : nullptr;
}

void GlobalMemory::adopt_table(uintptr_t begin, uintptr_t end) {
  if (const Allocation* known = find(begin); known && known->begin == begin && known->end == end) return;
  // A library that has been unloaded may have had its own here.
  std::erase_if(tables_, [&](const auto& entry) { return entry.second.begin < end && begin < entry.first; });
  tables_.emplace(end, Allocation{begin, end, {}, {begin, end}, {begin, end}, {begin, end}})
      .first->second.defined.define(begin, end);
}

diag::Site GlobalMemory::find_released(uintptr_t address) const {
  for (const Released& released : released_)
    if (address >= released.begin && address < released.end) return released.site;
  return {};
}

std::vector<Allocation*> GlobalMemory::allocations() {
  std::vector<Allocation*> result;
  for (auto* list : {&live_, &tables_})
    for (auto& [key, allocation] : *list) result.push_back(&allocation);
  return result;
}

}  // namespace jumar::machine
