#include "library/matmul/slots.h"

#include <utility>

namespace jumar::matmul {

void ReleaseFlag::release(machine::Core& core) {
  if (!id_) id_ = core.private_flag();
  core.fence({isa::FenceKind::SetFlag, reader_, writer_, *id_, isa::FenceOrigin::Library});
  set_ = true;
}

void ReleaseFlag::reclaim(machine::Core& core) {
  if (set_) core.fence({isa::FenceKind::WaitFlag, reader_, writer_, *id_, isa::FenceOrigin::Library});
  set_ = false;
}

void Slots::arrange(int64_t offset, int64_t count, int64_t slot_bytes) {
  offset_ = offset, slot_bytes_ = slot_bytes, count_ = count, oldest_ = 0;
  if (slots_.size() < count_) slots_.resize(count_, {ReleaseFlag(writer_, reader_)});
  for (Slot& slot : slots_) slot.key.reset();
}

bool Slots::enter(const Key& key) {
  if (current_ && slots_[*current_].key == key) return true;
  leave();
  size_t index = 0;
  while (index < count_ && slots_[index].key != key) ++index;
  const bool hit = index < count_;
  if (!hit) index = std::exchange(oldest_, (oldest_ + 1) % count_);
  slots_[index].free.reclaim(core_);
  slots_[index].key = key;
  current_ = index;
  return hit;
}

void Slots::leave() {
  if (current_) slots_[*current_].free.release(core_);
  current_.reset();
}

void Slots::drain() {
  leave();
  for (Slot& slot : slots_) slot.free.reclaim(core_);
}

}  // namespace jumar::matmul
