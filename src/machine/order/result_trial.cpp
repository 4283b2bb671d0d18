#include "machine/order/result_trial.h"

#include "machine/host/trial.h"

namespace jumar::machine {

std::optional<ResultTrial::Path> ResultTrial::run(std::unique_ptr<CoreTrial>& trial) {
  Shared<Path> shared = share_with_trials<Path>();
  if (!shared) return Path{};
  if (!fork_trial(Trial::OfCore, 0)) {
    trial = std::make_unique<ResultTrial>(*shared.release());
    return std::nullopt;
  }
  return *shared;
}

bool ResultTrial::note_access(diag::Site site, const isa::Access& access) {
  // A site's id means nothing to another process.
  for (const uintptr_t frame : diag::frames_of(site)) mix(path_.hash, frame);
  if (access.reads()) mix(path_.hash, access.region.low() ^ access.region.bytes() << 48);
  return false;
}

}  // namespace jumar::machine
