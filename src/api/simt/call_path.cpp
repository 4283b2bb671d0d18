#include "api/simt/call_path.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "machine/core.h"
#include "report/debug_info.h"

namespace jumar::api::simt {
namespace {

// Lines and columns. Where two paths part, both are in one function, so files do not matter.
using Positions = std::vector<std::pair<uint32_t, uint32_t>>;

Positions look_up(diag::Site site) {
  static std::mutex mutex;
  // Never destroyed: a launch may come from a static destructor.
  static auto* const tables = new report::DebugInfo;
  const std::scoped_lock lock(mutex);
  Positions positions;
  for (const uintptr_t address : diag::frames_of(site))
    for (const report::Position& frame : tables->frames_at(address))
      positions.emplace_back(frame.line, frame.column);
  std::ranges::reverse(positions);
  return positions;
}

const Positions& positions_of(machine::Core& core, diag::Site site) {
  struct Known : std::unordered_map<uint32_t, Positions> {};
  const auto [entry, added] = core.registers<Known>().try_emplace(site.id);
  if (added) entry->second = look_up(site);
  return entry->second;
}

}  // namespace

std::weak_ordering CallPath::compare_stacks(const CallPath& other) const {
  machine::Core& core = machine::Core::current();
  return std::tie(positions_of(core, site), line) <=> std::tie(positions_of(core, other.site), other.line);
}

}  // namespace jumar::api::simt
