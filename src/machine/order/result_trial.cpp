#include "machine/order/result_trial.h"

#include <sys/mman.h>

#include "machine/host/trial.h"

namespace jumar::machine {

std::optional<ResultTrial::Path> ResultTrial::run(std::unique_ptr<CoreTrial>& trial) {
  void* page = mmap(nullptr, sizeof(Path), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return Path{};
  Path& shared = *new (page) Path;
  if (!fork_trial(Trial::OfCore, 0)) {
    trial = std::make_unique<ResultTrial>(shared);
    return std::nullopt;
  }
  const Path path = shared;
  munmap(page, sizeof(Path));
  return path;
}

bool ResultTrial::note_access(diag::Site site, const isa::Access& access) {
  // A site's id means nothing to another process.
  for (const uintptr_t frame : diag::frames_of(site)) mix(path_.hash, frame);
  if (access.reads()) mix(path_.hash, access.region.low() ^ access.region.bytes() << 48);
  return false;
}

}  // namespace jumar::machine
