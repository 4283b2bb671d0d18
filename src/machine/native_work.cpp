#include "machine/native_work.h"

#include "machine/core.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {

void NativeWork::start() {
  core_.engine().settle(Pipe::V);
  site_ = core_.site();
  go_on();
}

void NativeWork::go_on() {
  core_.engine().effects().note_drain();
  steps_before_ = core_.steps();
  core_.engine().scalar().native_work = this;
}

uint64_t NativeWork::steps() const { return core_.steps() - steps_before_; }

void NativeWork::finish(isa::Instruction& instruction) {
  core_.engine().scalar().native_work = nullptr;
  core_.engine().backdate_next_op(site_, steps());
  core_.retire(instruction);
}

}  // namespace jumar::machine
