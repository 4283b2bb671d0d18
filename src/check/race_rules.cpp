#include "check/race_rules.h"

#include "machine/launch.h"
#include "machine/scheduler.h"

namespace jumar::check {

using diag::Leniency;
using isa::AccessKind;

std::optional<Leniency> leniency_of(const machine::Dependence& dependence) {
  constexpr uint32_t kQueueDepth = 32;
  const machine::PastAccess &earlier = dependence.earlier, &later = dependence.later;
  if (earlier.pipe == Pipe::S && earlier.kind == AccessKind::Read && earlier.sequence <= later.sequence)
    return Leniency::OverwriteAfterScalarLoad;
  if (earlier.pipe != later.pipe) return std::nullopt;
  if (later.ordinal > earlier.ordinal + kQueueDepth) return Leniency::DistantRaceInPipe;
  const bool documented = later.pipe == Pipe::V || later.pipe == Pipe::MTE2 || later.pipe == Pipe::MTE3;
  return documented ? std::nullopt : std::optional(Leniency::RaceInCubePipe);
}

std::optional<Severity> severity_if_unordered(const machine::Dependence& dependence) {
  const machine::PastAccess &earlier = dependence.earlier, &later = dependence.later;
  const bool within_core = is_within_core(dependence), one_pipe = earlier.pipe == later.pipe;
  // Only a copy says on which type it operates.
  const auto is_copy = [](const machine::PastAccess& access) {
    return access.pipe != Pipe::S && access.pipe != Pipe::V;
  };
  const bool types_agree = earlier.type == later.type || !is_copy(earlier) || !is_copy(later);
  const bool commute = types_agree && atomics_commute(earlier.atomic, later.atomic);
  if (earlier.kind == AccessKind::Atomic && later.kind == AccessKind::Atomic && commute &&
      (!within_core || one_pipe))
    return std::nullopt;
  if (!within_core) return Severity::Error;
  // The machine has made each side wait for the other's unit flags.
  if (earlier.unit_flag && later.unit_flag && dependence.space == Space::L0C &&
      (!one_pipe || later.kind == AccessKind::Write))
    return std::nullopt;
  if (one_pipe && later.pipe == Pipe::M && (earlier.large_tile || later.large_tile)) return std::nullopt;
  // The call that points Fixpipe at its tables waits for them.
  if (one_pipe && later.pipe == Pipe::FIX && dependence.space == Space::FB) return std::nullopt;
  const std::optional<Leniency> leniency = leniency_of(dependence);
  return leniency ? diag::severity_of(*leniency) : Severity::Error;
}

Severity severity_of_stores(const machine::Launch& launch, const machine::PastAccess& one,
                            const machine::PastAccess& other) {
  using enum machine::StoreValues::Verdict;
  const auto verdict =
      launch.scheduler().store_values().verdict(one.site, other.site, launch.options().threads);
  return verdict == Equal ? Severity::Advice : verdict == Unsure ? Severity::Warning : Severity::Error;
}

}  // namespace jumar::check
