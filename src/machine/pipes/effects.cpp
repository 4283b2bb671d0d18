#include "machine/pipes/effects.h"

#include "machine/core.h"
#include "machine/host/prefetch.h"
#include "machine/launch.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {

Effects::Effects(Core& core) : core_(core), compares_stores_(core.launch().options().compares_stores()) {}

void Effects::apply(const Op& op, const isa::Instruction& instruction, bool completed) {
  if (core_.kind() != CoreKind::Vector) prefetch_next_sources(op, instruction);
  const auto is_watched = [&](const isa::Access& access) { return StoreValues::is_watched(core_, access); };
  const auto end = instruction.footprint.end();
  auto store = compares_stores_ ? std::ranges::find_if(instruction.footprint, is_watched) : end;
  const auto describe = [&] {
    PastAccess self = core_.engine().ordering().describe(op, instruction.name, instruction.pipe, *store);
    self.orders_by_hand = instruction.orders_by_hand;
    return self;
  };
  StoreValues& values = core_.launch().scheduler().store_values();
  if (completed) {
    for (; store != end; ++store)
      if (is_watched(*store)) values.note_native(core_, describe(), *store, native_work_began_);
  } else if (store != end) {
    values.run(core_, describe(), instruction);
  } else {
    instruction.execute();
  }
}

void Effects::note_drain() { native_work_began_ = core_.launch().scheduler().store_values().now(); }

}  // namespace jumar::machine
