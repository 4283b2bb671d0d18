// What the manual asks of SIMT calls. The types are in the chip file.
#pragma once

#include "api/scalar/update.h"
#include "machine/core.h"

namespace jumar::api::simt {

// These end the launch if the chip lacks the type.
void check_atomic(machine::Core& core, const AtomicCall& atomic, bool by_thread);
void check_exchange(machine::Core& core, bool reduces, DataType type);

// The running thread uses the result of its atomic.
void check_atomic_result(machine::Core& core, const AtomicCall& atomic);
void check_is_global(machine::Core& core, const volatile void* address);

// The most threads that a function's qualifiers allow.
class ThreadBound {
 public:
  void set_threads(machine::Core& core, int64_t threads);
  void set_registers(machine::Core& core, int64_t registers);
  // When the function has run.
  void check(machine::Core& core, uint32_t threads) const;

 private:
  static constexpr int64_t kDefault = 1024;

  int64_t by_threads_ = 0, by_registers_ = 0;  // 0 if it has no such qualifier
};

// `allotted` is the UB that the kernel has.
void check_room_for_cache(machine::Core& core, uint64_t allotted);

}  // namespace jumar::api::simt
