#include "check/harmless_stores.h"

#include <algorithm>
#include <string_view>

namespace jumar::check {
namespace {

void mix(size_t& hash, size_t value) { hash = hash * 1000003 ^ value; }

size_t hash_of(const isa::Region& region) {
  size_t hash = 0;
  region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    mix(hash, std::hash<std::string_view>{}({reinterpret_cast<const char*>(begin), end - begin}));
  });
  return hash;
}

}  // namespace

void StoreDigests::note(const machine::Op& op, const isa::Instruction& instruction) {
  constexpr size_t kRemembered = 32, kBytesHashed = 32 << 10;
  const auto stores = [](const isa::Access& access) {
    return (access.place.space == Space::GM || access.place.space == Space::L1) &&
           access.kind == isa::AccessKind::Write;
  };
  if (digests_.size() == kRemembered || bytes_ >= kBytesHashed || !instruction.rerunnable ||
      std::ranges::none_of(instruction.footprint, stores))
    return;
  size_t digest = op.site.id;
  for (const isa::Access& access : instruction.footprint) {
    if (!access.in_bounds) return;
    if (access.reads()) bytes_ += access.region.bytes();
    if (!access.writes()) {
      mix(digest, hash_of(access.region));
      continue;
    }
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      mix(digest, begin);
      mix(digest, end);
    });
  }
  digests_.emplace(op.sequence, digest);
}

bool StoreDigests::same(uint32_t sequence, const StoreDigests& other, uint32_t other_sequence) const {
  const auto own = digests_.find(sequence), theirs = other.digests_.find(other_sequence);
  return own != digests_.end() && theirs != other.digests_.end() && own->second == theirs->second;
}

void RepeatedStores::watch(const machine::Core& core, const machine::Op& op,
                           const isa::Instruction& instruction) {
  settle();
  const isa::Access* store = nullptr;
  for (const isa::Access& access : instruction.footprint) {
    const Space space = access.place.space;
    const bool shared = space == Space::GM || (space == Space::L1 && core.kind() == CoreKind::Vector);
    if (!shared || !access.writes()) continue;
    if (store || access.kind != isa::AccessKind::Write || !access.in_bounds) return;
    store = &access;
  }
  if (store && instruction.rerunnable && !seen_.emplace(op.site, store->region.low()).second)
    suspect_ = {{core.index(), op.sequence}, store->region, hash_of(store->region)};
}

void RepeatedStores::settle() {
  if (suspect_ && hash_of(suspect_->region) == suspect_->hash_before) harmless_.insert(suspect_->op);
  suspect_.reset();
}

bool RepeatedStores::changed_nothing(const machine::PastAccess& store) {
  settle();
  return store.kind == isa::AccessKind::Write && harmless_.contains({store.core, store.sequence});
}

}  // namespace jumar::check
