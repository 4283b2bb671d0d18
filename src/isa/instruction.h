// The narrow waist. Every API lowers to instructions; the machine, the checks and the timing model see
// nothing else. An instruction is a value with an opcode, a pipe, a footprint and an effect.
#pragma once

#include <cstddef>
#include <vector>

#include "arch/soc.h"
#include "diag/site.h"
#include "isa/opcode.h"
#include "isa/region.h"
#include "jumar/abi/copy.h"
#include "jumar/abi/types.h"

namespace jumar::isa {

// An operand once the core has resolved it.
struct Place {
  uintptr_t address = 0;     // a host address, in every space
  uintptr_t tensor_end = 0;  // where the tensor says it ends, or 0
  abi::BufferId buffer = 0;
  Space space = Space::GM;

  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(address);
  }
  Place operator+(int64_t bytes) const { return {address + bytes, tensor_end, buffer, space}; }
};

// Update reads and then writes, as an accumulating Mmad does. Atomic is an update of GM that may
// interleave with other atomics.
enum class AccessKind : uint8_t { Read, Write, Update, Atomic };

// The exact bytes that an instruction touches through one operand. An operand may need several.
struct Access {
  const char* operand;  // the parameter's name in the API: "dst", "src0"
  AccessKind kind;
  Place place;
  Region region;
  uint16_t element_bytes = 1;                            // an element is defined or undefined as a whole
  uint16_t alignment = arch::alignment_of(place.space);  // required of place.address
  // The hardware rounds this access up to whole blocks or fractals, so it may pass the tensor's declared
  // end by less than this.
  uint16_t rounding = 0;
  // The values are addresses, lengths or indices, so the instruction cannot be rerun on others.
  bool steers = false;
  // The hardware writes values here that no program may count on.
  bool junk = false;
  // Of an atomic copy, as captured at issue.
  abi::Atomic atomic = abi::Atomic::None;
  // Cleared by the machine once it has reported the access as out of bounds.
  bool in_bounds = true;
  // Within a vector function or a SIMT function, the line that made this access.
  diag::Site site{};
  // With `junk`: the line that first read the undefined bytes, if the values come from any.
  diag::Site origin{};

  bool reads() const { return kind != AccessKind::Write; }
  bool writes() const { return kind != AccessKind::Read; }
};

using Footprint = std::vector<Access>;

// The size of the work, where the footprint does not show it.
struct Work {
  DataType type = DataType::Opaque;  // of the sources
  uint64_t repeats = 0;              // of a vector instruction
  uint64_t bursts = 0;               // of a copy
  uint32_t m = 0, n = 0, k = 0;      // Mmad and Fixpipe
  // Of a vector instruction, in blocks, if above 1. Strides that interleave merge into one solid region.
  uint32_t src_block_stride = 0, dst_block_stride = 0;

  bool operator==(const Work&) const = default;
};

// The modes that were in force at issue. The core's registers may have changed when the instruction runs.
struct IssueModes {
  abi::Atomic atomic = abi::Atomic::None;
  DataType atomic_type = DataType::Opaque;
  bool hf32 = false;
  bool bypass_l2 = false;

  bool operator==(const IssueModes&) const = default;
};

struct Body;

// How Mmad and Fixpipe hand blocks of L0C to each other with no flag; the API's values, but for ClearAll.
enum class UnitFlag : uint8_t { Off = 0, Keep = 2, Flip = 3, ClearAll };

class Instruction {
 public:
  Instruction(const char* api_name, Opcode what, Pipe on_pipe) : name(api_name), opcode(what), pipe(on_pipe) {
    footprint.reserve(4);
  }
  Instruction(const Instruction&) = default;
  Instruction(Instruction&&) = default;
  virtual ~Instruction() = default;

  // Has the effect. It may touch no byte outside the footprint, and the result may depend only on the
  // bytes that the footprint reads: the checker reruns an instruction to see where undefined bytes go.
  // It may run long after it was issued, on another stack, so it must own all that it needs.
  virtual void execute() const = 0;

  // Called once, just before execute(). An instruction whose addresses or lengths come from memory adds
  // those accesses here; the operands that hold them are already in the footprint and in bounds.
  virtual void locate() {}

  // A vector function appends its operations. Only the timing model asks, so a checked run does not pay.
  virtual void describe(Body&) const {}

  const char* name;  // what the user called, only for display; static storage
  Opcode opcode;
  Origin origin = Origin::User;  // set by the core
  Pipe pipe;
  Footprint footprint;
  Work work;
  IssueModes modes;
  UnitFlag unit_flag = UnitFlag::Off;
  bool auto_synced = true;  // false for the C API, which the vendor's compiler adds no fences to
  bool rerunnable = true;   // false if execute() does nothing because the work was done natively
  // A SIMT function with atomics, flags or fences in GM. Two such are judged thread by thread, not by
  // footprint.
  bool orders_by_hand = false;
  bool told_flags = false;  // a SIMT function has published those of its stores that a pipe may wait for

 protected:
  // Adds an access that starts at `place`. The result is valid until the next call.
  Access& add(const char* operand, AccessKind kind, const Place& place, uint64_t run_bytes,
              std::initializer_list<Stride> strides = {}) {
    return footprint.emplace_back(Access{operand, kind, place, Region(place.address, run_bytes, strides)});
  }
};

}  // namespace jumar::isa
