// A vector function or a SIMT function. It runs on the scalar unit's fiber, but it is one instruction of the
// vector pipe: its steps cost the scalar unit nothing, and its raw loads and stores are its own.
#pragma once

#include "machine/observer.h"

namespace jumar::machine {

class NativeWork {
 public:
  // Offered each raw access just before it happens. Returns whether it has accounted for it; if not, the
  // scalar unit does. `caller` is a return address.
  virtual bool claim(uintptr_t address, size_t bytes, isa::AccessKind kind, ScalarPath path,
                     uintptr_t caller) = 0;

 protected:
  explicit NativeWork(Core& core) : core_(core) {}
  ~NativeWork() = default;

  // Waits for the vector pipe.
  void start();
  // After finish(), for its next instruction.
  void go_on();
  uint64_t steps() const;
  // The instruction is placed where start() was called.
  void finish(isa::Instruction& instruction);

  Core& core_;

 private:
  diag::Site site_;
  uint64_t steps_before_ = 0;
};

}  // namespace jumar::machine
