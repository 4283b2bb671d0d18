#include "machine/observer.h"

#include "machine/core.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {

void Observer::follow(const Core& core, Topic topic) { core.engine().audience().add(topic, *this); }

}  // namespace jumar::machine
