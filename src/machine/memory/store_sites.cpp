#include "machine/memory/store_sites.h"

#include <atomic>
#include <new>

namespace jumar::machine {
namespace {

constexpr uintptr_t kBytesPerEntry = 64;
constexpr unsigned kSiteBits = 26;
constexpr uint32_t kSiteMask = (uint32_t{1} << kSiteBits) - 1;

}  // namespace

StoreSites::StoreSites(uintptr_t begin, uintptr_t end)
    : begin_(begin),
      count_((end - begin) / kBytesPerEntry + 1),
      entries_(static_cast<uint32_t*>(std::calloc(count_, sizeof(uint32_t)))) {
  if (!entries_) throw std::bad_alloc();
}

void StoreSites::note(uintptr_t end, diag::Site site) {
  const uintptr_t last = end - 1 - begin_;
  const uint32_t depth = last % kBytesPerEntry, wanted = depth << kSiteBits | (site.id & kSiteMask);
  const std::atomic_ref entry(entries_[last / kBytesPerEntry]);
  uint32_t held = entry.load(std::memory_order_relaxed);
  while (held != wanted && held >> kSiteBits <= depth &&
         !entry.compare_exchange_weak(held, wanted, std::memory_order_relaxed)) {
  }
}

diag::Site StoreSites::nearest(uintptr_t gap) const {
  const size_t before = gap == begin_ ? 0 : (gap - 1 - begin_) / kBytesPerEntry;
  for (size_t index = before; index < count_; ++index)
    if (entries_[index] != 0) return {entries_[index] & kSiteMask};
  for (size_t index = before; index-- > 0;)
    if (entries_[index] != 0) return {entries_[index] & kSiteMask};
  return {};
}

}  // namespace jumar::machine
