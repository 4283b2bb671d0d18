// What running an instruction does to memory.
#pragma once

#include "machine/observer.h"

namespace jumar::machine {

// This one does it all. SkippedWork leaves out what a time does not depend on.
class Effects {
 public:
  explicit Effects(Core& core);
  virtual ~Effects() = default;

  // Comes before the instruction finds its addresses.
  virtual void prepare(const Op&, const isa::Instruction&) {}
  // `completed` means that the scalar unit has done the work natively.
  virtual void apply(const Op& op, const isa::Instruction& instruction, bool completed);
  // Returns the address up to which later loads need not be told of.
  virtual uintptr_t before_scalar_load(diag::Site, const isa::Access&) { return UINTPTR_MAX; }
  virtual void note_scalar_store(const isa::Access&) {}
  virtual void before_reading_results(Pipe) {}
  // Native work, if any follows, begins here.
  void note_drain();

 protected:
  Core& core_;

 private:
  bool compares_stores_;
  uint32_t native_work_began_ = 0;  // see StoreValues
};

}  // namespace jumar::machine
