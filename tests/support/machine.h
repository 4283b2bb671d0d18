// Runs kernels written directly against the machine, with no compiler in between.
#pragma once

#include <cstring>

#include "check/checks.h"
#include "machine/core.h"
#include "machine/launch.h"

namespace jumar::test {

// A site that stands for line `line` of an imaginary kernel.
inline diag::Site site_of_line(uintptr_t line) { return diag::intern_site({&line, 1}); }
inline uintptr_t line_of(diag::Site site) { return diag::frames_of(site).at(0); }

// Mixes its source into its destination, so that any change of order shows in the result.
class Stir final : public isa::Instruction {
 public:
  Stir(Pipe on_pipe, const isa::Place& destination, const isa::Place& source, size_t bytes, uint8_t salt)
      : Instruction("Stir", Opcode::Copy, on_pipe),
        destination_(destination),
        source_(source),
        bytes_(bytes),
        salt_(salt) {
    add("src", isa::AccessKind::Read, source, bytes).alignment = 1;
    add("dst", isa::AccessKind::Write, destination, bytes).alignment = 1;
  }

  void execute() const override {
    std::vector<uint8_t> values(source_.data<uint8_t>(), source_.data<uint8_t>() + bytes_);
    for (uint8_t& value : values) value = value * 5 + salt_;
    std::memcpy(destination_.data(), values.data(), bytes_);
  }

 private:
  isa::Place destination_, source_;
  size_t bytes_;
  uint8_t salt_;
};

inline machine::LaunchResult run_checked(machine::LaunchSpec spec, const machine::Options& options = {}) {
  if (!spec.soc) spec.soc = &arch::default_soc(Arch::Dav2201);
  const auto checks = check::make_checks({});
  std::vector<machine::Observer*> observers;
  observers.reserve(checks.size());
  for (const auto& check : checks) observers.push_back(check.get());
  return machine::Launch(std::move(spec), options, observers).run();
}

}  // namespace jumar::test
