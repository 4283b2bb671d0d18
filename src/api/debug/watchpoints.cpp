#include "machine/watchpoints.h"

#include <algorithm>

#include "machine/core.h"
#include "machine/pipes/engine.h"

namespace jumar::abi {

void set_watchpoint(uint32_t index, const Watchpoint* watch) {
  machine::Core& core = machine::Core::current();
  if (!core.has("watchpoints")) core.not_on_this_chip("`CheckLocalMemoryIA`");
  auto& [registers, any] = core.block_state<machine::Watchpoints>();
  if (!core.check_range("CheckLocalMemoryIA", "enableBit", index, 0, registers.size() - 1)) return;
  // The scalar accesses so far are judged by the old setting.
  core.engine().scalar().flush();
  registers[index] = {};
  if (watch) registers[index] = {*watch, core.site()};
  any = std::ranges::any_of(registers, [](const auto& held) { return static_cast<bool>(held.site); });
}

}  // namespace jumar::abi
