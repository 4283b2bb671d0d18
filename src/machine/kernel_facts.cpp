#include "machine/kernel_facts.h"

#include "machine/core.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {

const KernelFacts& kernel_facts(const Core& core) { return core.shadow<KernelFacts>(); }

uint32_t usable_bytes(const Core& core, Space space) {
  const arch::Architecture& chip = core.architecture();
  const uint32_t traits = kernel_facts(core).traits, stack = chip.number("vector_stack_bytes");
  if (space != Space::UB) return chip.capacity(space);
  return chip.capacity(space) + ((traits & kOwnsStackUb) != 0 ? stack : 0) +
         ((traits & kOwnsLibraryUb) != 0 ? chip.reserved_ub_bytes - stack : 0);
}

// `tables` has the address and the size of each constant that the kernel keeps in GM.
extern "C" JUMAR_ENTRY void jumar_hook_begin_kernel(const uint64_t* constants, size_t constant_count,
                                                    const uint64_t* tables, size_t table_words,
                                                    uint32_t traits, const char* unmodelled_flags) {
  Core& core = Core::current();
  core.shadow<KernelFacts>() = {{constants, constant_count}, traits};
  if ((traits & kComputesOutOfLine) != 0) core.engine().turn_off_auto_sync();
  GlobalMemory& memory = GlobalMemory::instance();
  for (size_t word = 0; word < table_words; word += 2) {
    const uintptr_t begin = tables[word], end = begin + tables[word + 1];
    if (const Allocation* known = memory.find(begin); !known || known->begin != begin || known->end != end)
      core.between_rounds([&] { memory.adopt_table(begin, end); });
  }
  if (*unmodelled_flags != 0)
    core.warning(FindingKind::Unchecked,
                 "this kernel is built with `{}`, and Jumar does not model what that does", unmodelled_flags);
}

}  // namespace jumar::machine
