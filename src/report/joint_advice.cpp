#include "report/joint_advice.h"

#include <algorithm>

namespace jumar::report {
namespace {

std::vector<Position> frames_of(const Call& call) {
  std::vector<Position> frames = {call.at};
  frames.insert(frames.end(), call.callers.begin(), call.callers.end());
  return frames;
}

}  // namespace

Placement place_advice(const std::vector<diag::Finding>& findings,
                       const std::function<const Call&(diag::Site)>& call_of) {
  std::vector<const diag::Finding*> advice;
  for (const diag::Finding& finding : findings)
    if (!finding.replaced.empty() && std::ranges::none_of(finding.replaced, diag::is_needed))
      advice.push_back(&finding);

  // Launches may differ on one fence. One that needs some of it overrules one that needs none.
  std::map<diag::Site, std::set<std::string_view>> narrowings;
  for (const diag::Finding* finding : advice)
    if (finding->kind == FindingKind::BroadBarrier) narrowings[finding->replaced[0]].insert(finding->fix);
  std::erase_if(advice, [&](const diag::Finding* finding) {
    return narrowings[finding->replaced[0]].size() > (finding->kind == FindingKind::BroadBarrier ? 1 : 0);
  });

  // Dropping one piece of advice keeps its lines, which may rule out another.
  std::map<diag::Site, size_t> depths;
  for (bool settled = advice.empty(); !settled;) {
    std::map<diag::Site, std::string_view> fates;
    for (const diag::Finding* finding : advice)
      for (const diag::Site site : finding->replaced)
        fates[site] =
            finding->kind == FindingKind::RedundantFence ? std::string_view("remove") : finding->fix;
    std::map<Position, std::set<std::string_view>> fates_at;
    for (const diag::Site site : diag::all_sites())
      for (const Position& frame : frames_of(call_of(site)))
        fates_at[frame].insert(fates.contains(site) ? fates[site] : "keep");

    depths.clear();
    const auto place = [&](diag::Site site) {
      const std::vector<Position> frames = frames_of(call_of(site));
      const auto editable = std::ranges::find_if(
          frames, [&](const Position& frame) { return frame && fates_at[frame].size() == 1; });
      if (editable != frames.end()) depths[site] = editable - frames.begin();
      return editable != frames.end();
    };
    settled = std::erase_if(advice, [&](const diag::Finding* finding) {
                return !std::ranges::all_of(finding->replaced, place);
              }) == 0;
  }
  return {{advice.begin(), advice.end()}, depths};
}

}  // namespace jumar::report
