// What a run for timing only leaves out on one core: all work of the cube, arithmetic on floats, and whatever
// uses their results. Integers and other copies still run, since addresses are made of them. The timing is
// that of a full run as long as no skipped value steers anything, so the launch ends when one might.
#pragma once

#include <array>
#include <optional>

#include "machine/memory/defined_bytes.h"
#include "machine/pipes/effects.h"

namespace jumar::machine {

class SkippedWork final : public Effects {
 public:
  using Effects::Effects;

  void apply(const Op& op, const isa::Instruction& instruction, bool completed) override;
  void note_scalar_store(const isa::Access& access) override { mark(access, false); }

  // These end the launch if the values were skipped.
  void prepare(const Op& op, const isa::Instruction& instruction) override;
  void before_reading_results(Pipe pipe) override;
  uintptr_t before_scalar_load(diag::Site site, const isa::Access& access) override;

  // For vector functions, which follow skipped values lane by lane. A set bit is a skipped byte. Null for the
  // cube's buffers, which count as skipped throughout.
  DefinedBytes* marks_of(const isa::Access& access);
  [[noreturn]] void stop(diag::Site site, std::string_view use);

 private:
  // Whether to leave the instruction out. Its results are marked accordingly.
  bool skips(const isa::Instruction& instruction);
  bool is_skipped(const isa::Access& access);
  void mark(const isa::Access& access, bool skipped);

  std::array<std::optional<DefinedBytes>, kSpaceCount> marks_;
  std::array<bool, kPipeCount> has_skipped_{};
};

}  // namespace jumar::machine
