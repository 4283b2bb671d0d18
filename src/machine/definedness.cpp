#include "machine/definedness.h"

#include "machine/core.h"
#include "machine/global_memory.h"

namespace jumar::machine {
namespace {

struct OnChip {
  std::array<DefinedBytes, kSpaceCount> memories;
};

}  // namespace

DefinedBytes& defined_bytes(Core& core, Space space, uintptr_t address) {
  if (space == Space::GM) return GlobalMemory::instance().find(address)->defined;
  Core& owner = core.owner_of(address);
  DefinedBytes& defined = owner.block_state<OnChip>().memories[index_of(space)];
  if (!defined.has_memory()) [[unlikely]]
    defined = {owner.base_of(space), owner.base_of(space) + core.architecture().capacity(space)};
  return defined;
}

}  // namespace jumar::machine
