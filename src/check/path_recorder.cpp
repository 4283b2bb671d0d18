#include "check/path_recorder.h"

#include <algorithm>
#include <utility>

namespace jumar::check {

void PathRecorder::note_instruction(diag::Site site, const isa::Instruction& instruction) {
  Place& place = step_to(site);
  if (place.refills) return;
  for (const isa::Access& access : instruction.footprint) {
    if (!access.writes() || access.place.space == Space::GM) continue;
    if (std::exchange(place.block, block_) != block_)
      place.first_written = access.place.address;
    else
      place.refills = place.first_written == access.place.address;
    return;
  }
}

void PathRecorder::end_block() {
  step_to({});
  ++block_;
}

PathRecorder::Step PathRecorder::find_step(diag::Site site) {
  const auto [begin, end] = std::ranges::equal_range(steps_, site, {}, &Step::to);
  const auto step = std::ranges::lower_bound(begin, end, last_, {}, &Step::from);
  if (step != end && step->from == last_) return *step;
  if (begin == end) places_.push_back({site});
  const uint32_t place = begin == end ? places_.size() - 1 : begin->place;
  return *steps_.insert(step, {last_, site, place});
}

void PathRecorder::add_to(diag::Paths& paths) const {
  for (const Step& step : steps_) paths.steps.insert({step.from, step.to});
  for (const Place& place : places_) {
    if (place.is_fence) paths.fences.insert(place.site);
    if (place.block != 0) paths.fills.insert(place.site);
    if (place.refills) paths.refills.insert(place.site);
  }
}

}  // namespace jumar::check
