#include "api/simt/pipe_links.h"

#include "machine/launch.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::api::simt {

void PipeLinks::publish(const isa::Access& flag) {
  published_ = true;
  machine::Engine& engine = core_.engine();
  engine.ordering().catch_up(Pipe::V);
  // The vector pipe of this chip runs in order.
  engine.ordering().barrier(Pipe::V, engine.sequence());
  const machine::Op function{engine.sequence() + 1, flag.site};
  engine.polls().before_store(engine.ordering().describe(function, "SIMT function", Pipe::V, flag), flag);
}

void PipeLinks::acquire() {
  machine::Ordering& ordering = core_.engine().ordering();
  machine::FlagWords& words = core_.launch().scheduler().flag_words();
  for (const auto& [begin, end] : awaited_)
    for (const machine::FlagStores& stores :
         words.unknown_stores(begin, end, ordering.agent(), ordering.clock(Pipe::V), {}))
      ordering.acquire(Pipe::V, stores.back().clock);
}

}  // namespace jumar::api::simt
