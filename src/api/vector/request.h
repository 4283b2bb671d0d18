// One call of the vector API on its way to an instruction. It checks the parameters, applies the mask
// registers and resolves the operands.
#pragma once

#include <optional>

#include "api/control/control.h"
#include "api/rules.h"
#include "isa/vector/vector_instruction.h"
#include "jumar/abi/vector.h"

namespace jumar::api::vector {

using abi::vector::Argument;
using abi::vector::Call;
using abi::vector::Coverage;
using api::rounding_of;
using arch::Key;
using arch::set_of;
using isa::vector::Aliasing;
using isa::vector::Form;
using isa::vector::Lanes;
using isa::vector::Layout;
using isa::vector::Results;
using isa::vector::Source;

// The registers that only the vector unit uses: Core::registers<Registers>().
struct Registers {
  // One register holds a scale or the address of a table.
  struct DeqScale {
    DataType type = DataType::Opaque;  // Half or Float for a scale, and UInt64 for a table
    uint64_t bits = 0;                 // of the scale; of a table, only its first entry
    isa::Place table;
  } deq;
  bool counter_mode_cancelled = false;  // by a call that took a count, and not by the user
};

// Which of the Results this block has left: Core::block_state<LeftBehind>().
struct LeftBehind {
  // The last call that left one.
  struct Producer {
    DataType type;
    uint32_t sequence;
    const char* flaw;  // why the manual does not promise the result, or null
  };

  std::array<std::optional<Producer>, 4> producers;  // by abi::vector::Result
  bool extreme_is_maximum = false;
  bool has_compare_mask = false;
};

class Request {
 public:
  static constexpr int64_t kMaxRepeats = 255;

  explicit Request(const Call& call);

  // False on a cube core, which has no vector unit.
  explicit operator bool() const { return valid_; }
  machine::Core& core() const { return core_; }
  const arch::Architecture& chip() const { return core_.architecture(); }
  bool has(arch::Key feature) const { return core_.has(feature); }
  machine::Modes& modes() const { return core_.registers<machine::Modes>(); }
  Results& results() const { return core_.registers<Results>(); }
  // The results once the vector pipe has caught up, for a call that depends on them at issue.
  const Results& settled_results() const;

  // Ends the launch unless the chip has this form of the operation for this type. Returns its entry.
  const arch::Operation& require(arch::Key operation, DataType type) const {
    const arch::Operation& rules = chip().operation(operation);
    require_type(core_, call_.api, rules, type, call_.coverage == Coverage::Count);
    return rules;
  }
  // Ends the launch unless the chip takes a scalar in this place, and from a tensor if it is in one.
  void require_scalar_form(const Argument& a, const Argument& b) const;
  // The same unless the types are equal. Only the forms that deduce each source's type can break that.
  void require_same_type(const Argument& a, const Argument& b) const;
  // Whether the program itself made this call of the basic API, whose pages ask for more than the C API's.
  bool is_users_basic_call() const { return call_.auto_synced && core_.origin() == isa::Origin::User; }
  void check_not_empty(const char* parameter, int64_t value) const;
  bool in_range(const char* parameter, int64_t value, int64_t low, int64_t high);
  bool in_range(const arch::Operation& rules, arch::Key parameter, int64_t value) {
    const auto [low, high] = rules.range(parameter);
    return in_range(parameter.name, value, low, high);
  }
  // The call's repeat count, wrapped to 8 bits as the chip wraps it.
  uint64_t repeats() const;

  // Also leaves the mask registers as the call does on the chip.
  Lanes lanes(uint32_t width, int64_t max_repeats = kMaxRepeats);
  isa::Place place(const char* name, const abi::Operand& operand);
  Layout layout(const char* name, const Argument& argument, uint32_t width);
  Layout destination(const Argument& argument, const Lanes& lanes);
  Source source(const char* name, const Argument& argument, uint32_t width);

  const Registers::DeqScale& deq_scale(DataType wanted) const;

  // What the CTRL register does to a result of this type.
  Conversion conversion(DataType result, bool is_cast, Rounding rounding = Rounding::NearestEven) const {
    return Control(core_).on_tensors(result, is_cast, rounding);
  }

  // Reports a source that dst overlaps in a way that the hardware does not support. `accumulates` says
  // that this source may carry a running result from one repeat to the next.
  void check_overlap(const Layout& dst, const Layout& src, Aliasing aliasing, bool accumulates = false) const;
  void check_overlap(const Layout& dst, const Source& source, const Lanes& lanes) const;
  // In the basic API, only what harms: a repeat that reads what an earlier one wrote.
  void check_chain(const Layout& dst, const Layout& src, const Lanes& lanes) const {
    const Aliasing aliasing = isa::vector::aliasing(dst, lanes, src, lanes);
    if (aliasing == Aliasing::Chained || !call_.auto_synced) check_overlap(dst, src, aliasing);
  }
  void check_scalar_element(const Layout& dst, const Source& scalar, const Lanes& lanes) const;
  void report_overlap() const;
  // For an overlap that the manual rules out, where this call shows no harm.
  diag::FindingDraft warn_of_overlap(const char* dst, const char* src) const;
  // After issue(), of an instruction that leaves this result.
  void note_result(abi::vector::Result which, DataType type, const char* flaw = nullptr) const;

  // Does nothing once a parameter has been found unusable.
  template <class I>
  void issue(I&& instruction) {
    instruction.auto_synced = call_.auto_synced;
    if (valid_ && (instruction.work.repeats > 0 || instruction.opcode == Opcode::VectorFunction))
      core_.issue(std::forward<I>(instruction));
  }

 private:
  void set_mask_for_call(uint32_t width);

  const Call& call_;
  machine::Core& core_;
  bool valid_ = true;
};

}  // namespace jumar::api::vector
