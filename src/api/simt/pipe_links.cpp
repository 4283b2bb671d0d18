#include "api/simt/pipe_links.h"

#include "machine/launch.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::api::simt {

void PipeLinks::publish(const isa::Access& flag) {
  published_ = true;
  machine::Engine& engine = core_.engine();
  if (!engine.holds_vector_pipe()) engine.ordering().catch_up(Pipe::V);
  // The vector pipe of this chip runs in order.
  engine.ordering().barrier(Pipe::V, engine.sequence());
  const machine::Op function{engine.sequence() + 1, flag.site};
  engine.polls().before_store(engine.ordering().describe(function, "SIMT function", Pipe::V, flag), flag);
}

std::vector<machine::FlagStores> PipeLinks::unknown_stores(uintptr_t begin, uintptr_t end) const {
  const machine::Ordering& ordering = core_.engine().ordering();
  return core_.launch().scheduler().flag_words().unknown_stores(begin, end, ordering.agent(),
                                                                ordering.clock(Pipe::V), {});
}

bool PipeLinks::has_news(uintptr_t address, size_t bytes) const {
  return std::ranges::any_of(unknown_stores(address, address + bytes), [](const machine::FlagStores& stores) {
    return stores.back().access.pipe != Pipe::V;
  });
}

void PipeLinks::acquire() {
  for (const auto& [begin, end] : std::exchange(awaited_, {}))
    for (const machine::FlagStores& stores : unknown_stores(begin, end))
      core_.engine().ordering().acquire(Pipe::V, stores.back().clock);
}

}  // namespace jumar::api::simt
