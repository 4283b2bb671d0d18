#include "machine/state_slots.h"

#include <atomic>

namespace jumar::machine {

size_t StateSlots::new_slot() {
  static std::atomic<size_t> next = 0;
  return next++;
}

}  // namespace jumar::machine
