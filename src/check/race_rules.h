// Which unordered pairs of accesses are faults.
#pragma once

#include <optional>

#include "diag/leniencies.h"
#include "machine/observer.h"

namespace jumar::check {

inline bool is_within_core(const machine::Dependence& dependence) {
  return dependence.earlier.agent == dependence.later.agent &&
         dependence.earlier.program == dependence.later.program;
}

// These are the data cache check's to judge.
inline bool is_line_fill(const machine::Dependence& dependence) {
  return dependence.earlier.path == machine::ScalarPath::LineFill ||
         dependence.later.path == machine::ScalarPath::LineFill;
}

// A sum and a maximum do not. Any other atomic is taken to.
inline bool atomics_commute(abi::Atomic one, abi::Atomic other) {
  return one == other || one == abi::Atomic::None || other == abi::Atomic::None;
}

// What softens a race within a core, if anything does.
std::optional<diag::Leniency> leniency_of(const machine::Dependence& dependence);

// How bad it is if nothing orders this dependence, whatever the data; nothing if the hardware copes.
std::optional<Severity> severity_if_unordered(const machine::Dependence& dependence);

// For two stores to shared memory that race, by the values that their lines have stored.
Severity severity_of_stores(const machine::Launch& launch, const machine::PastAccess& one,
                            const machine::PastAccess& other);

}  // namespace jumar::check
