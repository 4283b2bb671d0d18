#include "machine/order/programs.h"

namespace jumar::machine {
namespace {

// Accesses are judged at most a round late, and a round has far fewer.
constexpr size_t kStretchesKept = 1 << 14;

}  // namespace

const Programs::Stretch& Programs::stretch_at(uint32_t sequence) const {
  static const Stretch kNone;
  const auto next = stretches_.upper_bound(sequence);
  return next == stretches_.begin() ? kNone : std::prev(next)->second;
}

Programs::Stretch& Programs::split(uint32_t sequence) {
  if (stretches_.size() == kStretchesKept) stretches_.erase(stretches_.begin());
  return stretches_.try_emplace(stretches_.end(), sequence, stretch_at(sequence))->second;
}

void Programs::begin(uint32_t program, uint32_t sequence) { split(sequence) = {program, Clock(program)}; }

uint32_t Programs::program_at(uint32_t sequence, uintptr_t address) const {
  const bool in_workspace = address >= workspace_.first && address < workspace_.second;
  return stretches_.empty() || in_workspace ? 0 : stretch_at(sequence).program;
}

void Programs::release(uintptr_t word, uint32_t sequence) {
  Clock released = stretch_at(sequence).known;
  released.advance(Pipe::S, sequence);
  words_[word].merge(released);
}

void Programs::acquire(uintptr_t word, uint32_t sequence) {
  has_acquired_ = true;
  split(sequence).known.merge(words_[word]);
}

void Programs::acquire_all(uint32_t sequence) {
  has_acquired_ = true;
  split(sequence).knows_all = true;
}

bool Programs::orders(const PastAccess& earlier, const PastAccess& later) const {
  const Stretch& stretch = stretch_at(later.sequence);
  return stretch.knows_all || stretch.known.known(earlier.program, Pipe::S) >= earlier.sequence;
}

}  // namespace jumar::machine
