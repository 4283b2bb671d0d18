// Entry points by which a tile kernel marks its programs.
#include "jumar/abi/core.h"
#include "machine/core.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"

namespace jumar::abi::programs {
namespace {

// The scalar accesses so far belong to what came before.
machine::Engine& settled_engine() {
  machine::Engine& engine = machine::Core::current().engine();
  engine.scalar().flush();
  return engine;
}

}  // namespace

void begin(int32_t program) {
  machine::Engine& engine = settled_engine();
  engine.ordering().programs().begin(program + 1, engine.sequence() + 1);
}

void set_workspace(const volatile void* workspace) {
  if (const auto* allocation = machine::GlobalMemory::instance().find(reinterpret_cast<uintptr_t>(workspace)))
    settled_engine().ordering().programs().set_workspace(allocation->begin, allocation->end);
}

void begin_atomic(const volatile void* word) {
  settled_engine().ordering().programs().atomic_word = reinterpret_cast<uintptr_t>(word);
}

void end_atomic(bool result_is_used) {
  machine::Engine& engine = settled_engine();
  machine::Programs& programs = engine.ordering().programs();
  const uintptr_t word = std::exchange(programs.atomic_word, 0);
  if (result_is_used) programs.acquire(word, engine.sequence() + 1);
}

void after_volatile_load() {
  machine::Engine& engine = settled_engine();
  engine.ordering().programs().acquire_all(engine.sequence());
}

}  // namespace jumar::abi::programs
