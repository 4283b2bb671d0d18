#include "library/matmul/workspace.h"

#include <map>

#include "diag/leniencies.h"
#include "machine/launch.h"

namespace jumar::matmul {
namespace {

constexpr FindingKind kMisuse = FindingKind::MatmulMisuse;

// In a core's block state: the memory that each of its objects has tiles in.
using Claims = std::map<const Workspace*, isa::Region>;

}  // namespace

bool Workspace::suits(Space result_space, int64_t bytes) const {
  if (result_space != Space::UB) {
    core_.error(kMisuse, "`Iterate<false>` needs C in UB, but its MatmulType puts it in {}", result_space)
        .fix("declare C at `TPosition::VECIN`, or use `IterateAll<false>`");
    return false;
  }
  if (start().address == 0) {
    core_
        .report(kMisuse,
                core_.has("matmul_tolerates_no_workspace")
                    ? diag::severity_of(diag::Leniency::MatmulWithoutWorkspace)
                    : Severity::Error,
                "`Iterate<false>` has no workspace to keep its tiles in")
        .fix(fmt::format("call `SetWorkspace` first, with {} bytes of GM that only this core uses", bytes));
    return false;
  }
  if (memory_->length != 0 && memory_->length < static_cast<uint64_t>(bytes)) {
    core_.error(kMisuse, "`Iterate<false>` needs a workspace of {} bytes, but this one has {}", bytes,
                memory_->length);
    return false;
  }
  return true;
}

bool Workspace::claim(Space result_space, int64_t bytes) {
  if (!suits(result_space, bytes)) return false;
  const isa::Region mine(memory_->address, bytes);
  const machine::Core* rival = nullptr;
  core_.in_core_order([&] {
    for (const auto& core : core_.launch().cores())
      for (const auto& [owner, claimed] : core->block_state<Claims>())
        if (!rival && core.get() != &core_ && claimed.overlaps(mine)) rival = core.get();
    core_.block_state<Claims>()[this] = mine;
  });
  if (rival)
    core_
        .error(kMisuse, "`Iterate<false>` keeps its tiles in a workspace that {} is using too", rival->name())
        .fix(fmt::format("give each core its own {} bytes, offset by `GetBlockIdx()`", bytes));
  return true;
}

void Workspace::release() { core_.block_state<Claims>().erase(this); }

}  // namespace jumar::matmul
