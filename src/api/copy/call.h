// What every copy and cube entry point does before it builds its instruction.
#pragma once

#include <initializer_list>

#include "api/rules.h"
#include "isa/copy/movement.h"
#include "machine/core.h"

namespace jumar::api {

// One call of an API whose work belongs to one kind of core.
class UnitCall {
 public:
  UnitCall(const char* api, CoreKind owner);

  // False on the other kind of core in a MIX kernel, where the call does nothing and its parameters may be
  // anything.
  explicit operator bool() const { return runs_; }

  machine::Core& core() const { return core_; }
  const arch::Architecture& chip() const { return core_.architecture(); }
  bool has(arch::Key feature) const { return core_.has(feature); }

  // A value out of range is reported, and the instruction still runs unless the value is negative.
  void range(const char* parameter, int64_t value, int64_t low, int64_t high);
  void range(const arch::Operation& rules, arch::Key parameter, int64_t value);
  bool multiple(const char* parameter, int64_t value, int64_t unit, Severity severity = Severity::Error);
  // Ends the launch if the chip lacks the feature.
  void needs(arch::Key feature, std::string_view what, std::string_view instead = {}) const;
  // Reports an operand that is in none of these buffers, and drops the instruction.
  bool located(const char* operand, Space space, std::initializer_list<Space> allowed);
  isa::UnitFlag unit_flag(uint8_t value);
  // How the CTRL register says that a float is narrowed.
  Conversion narrowing() const;
  // Whether the parameters describe an instruction at all.
  bool sound() const { return sound_; }

 protected:
  machine::Core& core_;
  const char* api_;
  bool runs_;
  bool sound_ = true;
};

// A call that moves data. It finds the path's pipe, or ends the launch if the chip has no such path.
class MoveCall : public UnitCall {
 public:
  explicit MoveCall(const abi::Transfer& transfer);

  bool between(std::initializer_list<Space> sources, std::initializer_list<Space> destinations);
  // Holds the type against an entry of the chip file. The C API and the library have their own types.
  void takes(arch::Key operation) const;
  // Reports a copy whose own runs overlap in the destination. `strides` names the parameters that place them.
  void lands_once(int64_t run_bytes, const isa::Loops& loops, std::string_view strides) {
    if (loops.writes_twice(run_bytes)) report_overlap(strides);
  }
  void report_overlap(std::string_view strides);
  // Between GM and UB, whole blocks start on an element in GM.
  void starts_on_element();
  // The UB of one of the group's vector cores.
  isa::Place in_vector_core(const abi::Operand& operand, uint32_t sub_block) const;
  // Captures the atomic mode, for values of this type.
  isa::Endpoints endpoints(DataType stored) const;
  isa::Endpoints endpoints() const { return endpoints(transfer_.type); }
  // The same, for a BurstCopy whose runs have this length.
  isa::Endpoints burst_endpoints(int64_t run_bytes) const;

  template <std::derived_from<isa::Instruction> I>
  void issue(I&& instruction) {
    if (!sound_ || instruction.footprint.empty()) return;
    instruction.auto_synced = transfer_.auto_synced;
    instruction.modes.bypass_l2 = transfer_.bypass_l2;
    core_.issue(std::forward<I>(instruction));
  }

 private:
  isa::Store store(DataType stored) const;

  const abi::Transfer& transfer_;
  Pipe pipe_ = Pipe::S;
};

}  // namespace jumar::api
