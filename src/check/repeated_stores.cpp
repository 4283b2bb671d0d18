#include "check/repeated_stores.h"

#include <string_view>

namespace jumar::check {
namespace {

size_t hash_of(const isa::Region& region) {
  size_t hash = 0;
  region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    hash = hash * 31 + std::hash<std::string_view>{}({reinterpret_cast<const char*>(begin), end - begin});
  });
  return hash;
}

}  // namespace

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
