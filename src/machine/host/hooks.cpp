// The calls that the compiler plants in device code. The driver renames ThreadSanitizer's and the coverage
// hook's symbols to these. A hook runs before its access; copies and atomics are the hook's to perform.
#include <cstring>

#include "machine/memory/locals.h"
#include "machine/pipes/scalar_unit.h"

namespace {

using jumar::isa::AccessKind;
using jumar::machine::ScalarPath;
using jumar::machine::ScalarUnit;

[[gnu::noinline]] void note_among_locals(uintptr_t address, size_t bytes, AccessKind kind, ScalarPath path,
                                         uintptr_t code) {
  if (!jumar::machine::watch_locals(address, bytes, kind))
    ScalarUnit::current()->access(address, bytes, kind, path, code);
}

[[gnu::always_inline]] inline void note(const volatile void* address, size_t bytes, AccessKind kind,
                                        ScalarPath path, void* code) {
  const auto at = reinterpret_cast<uintptr_t>(address), from = reinterpret_cast<uintptr_t>(code);
  if (jumar::machine::innermost_local()) return note_among_locals(at, bytes, kind, path, from);
  if (ScalarUnit* unit = ScalarUnit::current()) unit->access(at, bytes, kind, path, from);
}

[[gnu::always_inline]] inline void note_range(const volatile void* address, size_t bytes, AccessKind kind,
                                              ScalarPath path = ScalarPath::Plain) {
  if (jumar::machine::innermost_local())
    jumar::machine::watch_locals(reinterpret_cast<uintptr_t>(address), bytes, kind);
  if (ScalarUnit* unit = ScalarUnit::current())
    unit->access_once(reinterpret_cast<uintptr_t>(address), bytes, kind, path,
                      reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

template <class T>
[[gnu::always_inline]] inline volatile T* atomic(volatile T* address, AccessKind kind) {
  note_range(address, sizeof(T), kind, ScalarPath::Bypass);
  return address;
}

}  // namespace

#define JUMAR_ACCESS_HOOK(name, bytes, kind, path)                                         \
  void jumar_hook_##name##bytes(void* address) {                                           \
    note(address, bytes, AccessKind::kind, ScalarPath::path, __builtin_return_address(0)); \
  }                                                                                        \
  void jumar_hook_unaligned_##name##bytes(void* address) __attribute__((alias("jumar_hook_" #name #bytes)));

#define JUMAR_ACCESS_HOOKS(bytes)                         \
  JUMAR_ACCESS_HOOK(read, bytes, Read, Plain)             \
  JUMAR_ACCESS_HOOK(write, bytes, Write, Plain)           \
  JUMAR_ACCESS_HOOK(volatile_read, bytes, Read, Volatile) \
  JUMAR_ACCESS_HOOK(volatile_write, bytes, Write, Volatile)

#define JUMAR_UPDATE_HOOK(bits, operation, builtin)                                                       \
  uint##bits##_t jumar_hook_atomic##bits##_##operation(volatile uint##bits##_t* at, uint##bits##_t value, \
                                                       int) {                                             \
    return builtin(atomic(at, AccessKind::Atomic), value, __ATOMIC_SEQ_CST);                              \
  }

#define JUMAR_ATOMIC_HOOKS(bits)                                                                 \
  uint##bits##_t jumar_hook_atomic##bits##_load(volatile uint##bits##_t* at, int) {              \
    return __atomic_load_n(atomic(at, AccessKind::Read), __ATOMIC_SEQ_CST);                      \
  }                                                                                              \
  void jumar_hook_atomic##bits##_store(volatile uint##bits##_t* at, uint##bits##_t value, int) { \
    __atomic_store_n(atomic(at, AccessKind::Write), value, __ATOMIC_SEQ_CST);                    \
  }                                                                                              \
  uint##bits##_t jumar_hook_atomic##bits##_compare_exchange_val(                                 \
      volatile uint##bits##_t* at, uint##bits##_t expected, uint##bits##_t value, int, int) {    \
    return __sync_val_compare_and_swap(atomic(at, AccessKind::Atomic), expected, value);         \
  }                                                                                              \
  JUMAR_UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                         \
  JUMAR_UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                         \
  JUMAR_UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                         \
  JUMAR_UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                         \
  JUMAR_UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                           \
  JUMAR_UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)

extern "C" {

JUMAR_ACCESS_HOOKS(1)
JUMAR_ACCESS_HOOKS(2)
JUMAR_ACCESS_HOOKS(4)
JUMAR_ACCESS_HOOKS(8)
JUMAR_ACCESS_HOOKS(16)
JUMAR_ATOMIC_HOOKS(8)
JUMAR_ATOMIC_HOOKS(16)
JUMAR_ATOMIC_HOOKS(32)
JUMAR_ATOMIC_HOOKS(64)

void jumar_hook_step() {
  if (ScalarUnit* unit = ScalarUnit::current()) unit->step();
}

void* jumar_hook_memmove(void* to, const void* from, size_t bytes) {
  note_range(from, bytes, AccessKind::Read);
  note_range(to, bytes, AccessKind::Write);
  return std::memmove(to, from, bytes);
}
void* jumar_hook_memcpy(void* to, const void* from, size_t bytes)
    __attribute__((alias("jumar_hook_memmove")));

void* jumar_hook_memset(void* to, int value, size_t bytes) {
  note_range(to, bytes, AccessKind::Write);
  return std::memset(to, value, bytes);
}

// Nothing that these announce can race: objects with virtual functions live on a core's own stack.
void jumar_hook_init() {}
void jumar_hook_vptr_read(void**) {}
void jumar_hook_vptr_update(void**, void*) {}
void jumar_hook_atomic_thread_fence(int) {}
void jumar_hook_atomic_signal_fence(int) {}
}
