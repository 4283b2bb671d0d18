// A launch as the timing model sees it: what each core issued, and which set released which wait. A trace
// holds no times, so it can be replayed with a cause of delay taken out.
#pragma once

#include <memory>
#include <vector>

#include "diag/site.h"
#include "isa/body.h"
#include "isa/fence.h"
#include "isa/simt.h"

namespace jumar::timing {

inline constexpr uint32_t kNone = UINT32_MAX;

// On chip, the region is in offsets. In GM it starts at 0, and each step says where it lies; but a
// SIMT function has many, and each lies at its own address.
struct Operand {
  Space space;
  isa::AccessKind kind;
  isa::Region region;
  const char* name;

  bool writes() const { return kind != isa::AccessKind::Read; }
  bool operator==(const Operand&) const = default;
};

isa::Region moved_to(const isa::Region& region, uintptr_t start);

enum class Action : uint8_t {
  Work,        // an instruction
  Scalar,      // loads and stores by the scalar unit
  Set,         // fires when all that its pipe was given has completed
  Wait,        // holds its pipe until its signals have fired
  Barrier,     // holds its pipe until that pipe's own work has completed
  BarrierAll,  // holds the scalar unit until every pipe's has
  NextBlock,
};

struct ScalarWork {
  uint64_t accesses = 0, cache_misses = 0;

  bool operator==(const ScalarWork&) const = default;
};

// All that the steps of a loop have in common.
struct Shape {
  Action action = Action::Work;
  Pipe pipe = Pipe::S;
  isa::FenceOrigin fence_origin = isa::FenceOrigin::User;
  bool cross_core = false;
  diag::Site site;
  const char* name = "";  // only for display
  Opcode opcode = Opcode::Copy;
  isa::Origin origin = isa::Origin::User;
  isa::Work work;
  isa::IssueModes modes;
  std::vector<Operand> operands;
  isa::SimtWork simt;
  ScalarWork scalar;
  std::shared_ptr<const isa::Body> body;  // of a vector function; equal ones are shared

  bool is_simt() const { return opcode == Opcode::Simt; }
  // The operand in this space that reaches the most bytes, or null.
  const Operand* operand_in(Space space) const;
  const Operand* on_chip_destination() const;
};

struct StepRef {
  uint32_t core = kNone, step = kNone;
};

struct Step {
  uint32_t shape;
  uint32_t scalar_steps;  // basic blocks that led up to it
  // A range of CoreTrace::signals. An instruction has one if a unit flag makes it follow another.
  uint32_t first_signal = 0, signal_count = 0;
  uintptr_t gm_address = 0;
};

struct CoreTrace {
  std::string name;
  CoreKind kind;
  uint32_t group;
  std::vector<Step> steps;
  std::vector<StepRef> signals;

  std::span<const StepRef> signals_of(const Step& step) const {
    return std::span(signals).subspan(step.first_signal, step.signal_count);
  }
};

// All of one step's signals must be added before any of another's.
inline void add_signal(CoreTrace& core, Step& step, StepRef signal) {
  if (step.signal_count++ == 0) step.first_signal = core.signals.size();
  core.signals.push_back(signal);
}

struct Trace {
  const arch::Soc* soc = nullptr;
  uint32_t blocks = 0;
  std::vector<Shape> shapes;  // in the order that the cores, one after another, first use them
  std::vector<CoreTrace> cores;
};

}  // namespace jumar::timing
