// The manual's rules on what goes together: types, formats, the config, the tiling and the calls.
#pragma once

#include "library/matmul/settings.h"

namespace jumar::matmul {

using api::Call;

// Reports that "Matmul needs `rule`", and returns whether the rule holds.
bool require(machine::Core& core, bool holds, const char* rule, Severity severity = Severity::Error);
// For a rule whose breach changes no result here.
inline void expect(machine::Core& core, bool holds, const char* rule) {
  require(core, holds, rule, Severity::Warning);
}

void check_call(machine::Core& core, const api::Description& description, Call call, bool sync = true);
// `settings` already has the input.
void check_input(machine::Core& core, const Settings& settings, api::Input which);
// These end the launch for what the chip lacks.
void check_description(machine::Core& core, const api::Description& description);
void check_job(machine::Core& core, const TCubeTiling& tiling, const Job& job);
void check_batch(machine::Core& core, const TCubeTiling& tiling, const Job& job, const api::Batch& batch,
                 Space result);
void check_output(machine::Core& core, const api::Description& description, Call call,
                  const api::Output& output);
// Of two objects in one kernel.
void check_pair(machine::Core& core, const api::Description& first, const api::Description& second);

// These hold the kernel against what the host's tiling was told.
void check_constants(machine::Core& core, const TCubeTiling& used, const TCubeTiling& given);
void check_agreement(machine::Core& core, const Settings& settings);

}  // namespace jumar::matmul
