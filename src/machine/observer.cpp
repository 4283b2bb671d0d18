#include "machine/observer.h"

#include "machine/core.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {
namespace {

void decline(Core& core) { core.engine().audience().decline(); }

}  // namespace

void Observer::on_issue(Core& core, const Op&, const isa::Instruction&) { decline(core); }
void Observer::on_fence(Core& core, const Op&, const isa::Fence&) { decline(core); }
void Observer::on_execute(Core& core, const Op&, const isa::Instruction&) { decline(core); }
void Observer::on_wake(Core& core, const Op&, const isa::Fence&, const Token&) { decline(core); }
void Observer::on_dependence(Core& core, const Dependence&) { decline(core); }

void Observer::follow(Core& core, Topic topic) { core.engine().audience().add(topic, *this); }

}  // namespace jumar::machine
