#include "timing/timeline.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace jumar::timing {
namespace {

using StepKey = std::pair<uint32_t, uint32_t>;

class TimelineMaker {
 public:
  TimelineMaker(const Baseline& baseline, const LineOf& line_of)
      : base_(baseline), trace_(baseline.trace), schedule_(baseline.schedule), line_of_(line_of) {}

  Timeline draw() {
    track_ends_.resize(trace_.cores.size() * kPipeCount);
    std::map<StepKey, uint64_t> arrow_ends;
    std::vector<std::pair<StepKey, StepKey>> arrows;
    for (uint32_t core = 0; core < trace_.cores.size(); ++core) {
      for (const Pipe pipe : kPipes) timeline_.tracks.push_back({core, std::string(name_of(pipe))});
      for (uint32_t step = 0; step < trace_.cores[core].steps.size(); ++step) {
        if (!was_held(core, step)) continue;
        const Event set = schedule_.cores[core].steps[step].start.cause;
        arrows.push_back({{set.core, set.step}, {core, step}});
        arrow_ends[arrows.back().first] = arrow_ends[arrows.back().second] = 0;
      }
    }
    for (uint32_t core = 0; core < trace_.cores.size(); ++core) add_spans(core, arrow_ends);
    for (const auto& [set, wait] : arrows)
      for (const auto& [core, step] : {set, wait})
        timeline_.arrows.insert(
            timeline_.arrows.end(),
            {core * kPipeCount + index_of(shape_of(core, step).pipe), arrow_ends[{core, step}]});
    return std::move(timeline_);
  }

 private:
  uint32_t activity_of(const char* name, const char* kind, diag::Site site) {
    std::vector<Activity>& activities = timeline_.activities;
    const auto [entry, added] = activities_.try_emplace({name, kind, site}, activities.size());
    if (added) activities.push_back({name, kind, line_of_(site)});
    return entry->second;
  }

  // Instructions overlap by their latency, so each span is shown from the end of the one before.
  uint64_t add_span(uint32_t core, Pipe pipe, double from, double to, uint32_t activity,
                    bool extend = false) {
    const size_t track = core * kPipeCount + index_of(pipe);
    std::vector<uint64_t>& spans = timeline_.tracks[track].spans;
    const uint64_t begin = std::max<uint64_t>(std::llround(from), track_ends_[track]);
    const uint64_t end = std::max<uint64_t>(std::llround(to), begin + (extend ? 0 : 1));
    if (extend && begin == track_ends_[track] && !spans.empty() && spans.back() == activity)
      spans[spans.size() - 2] += end - begin;
    else if (end > begin)
      spans.insert(spans.end(), {begin - track_ends_[track], end - begin, activity});
    else
      return begin;
    track_ends_[track] = end;
    return begin;
  }

  const Shape& shape_of(uint32_t core, uint32_t step) const {
    return trace_.shapes[trace_.cores[core].steps[step].shape];
  }

  // Whether a set, and not the pipe's own work, is what a wait stood for.
  bool was_held(uint32_t core, uint32_t step) const {
    const Event cause = schedule_.cores[core].steps[step].start.cause;
    return shape_of(core, step).action == Action::Wait && cause && !cause.is_issue &&
           shape_of(cause.core, cause.step).action == Action::Set;
  }

  void add_spans(uint32_t core, std::map<StepKey, uint64_t>& arrow_ends) {
    for (uint32_t index = 0; index < trace_.cores[core].steps.size(); ++index) {
      const Step& step = trace_.cores[core].steps[index];
      const Shape& shape = trace_.shapes[step.shape];
      const auto& [issue, start, end] = schedule_.cores[core].steps[index];
      const double issued =
          issue.time + step.scalar_steps * base_.speeds.scalar_step + base_.costs[step.shape].issue;
      const bool scalar = shape.action == Action::Scalar;
      add_span(core, Pipe::S, issue.time, issued,
               activity_of(scalar ? shape.name : "scalar work", "work", scalar ? shape.site : diag::Site{}),
               true);
      const auto arrow_end = arrow_ends.find({core, index});
      if (shape.action == Action::Work || shape.action == Action::NextBlock) {
        add_span(core, shape.pipe, start.time, end, activity_of(shape.name, "work", shape.site));
      } else if (arrow_end != arrow_ends.end() && shape.action == Action::Set) {
        arrow_end->second =
            add_span(core, shape.pipe, start.time, start.time, activity_of(shape.name, "set", shape.site));
      } else if (arrow_end != arrow_ends.end() || (shape.action == Action::BarrierAll && end > issued)) {
        add_span(core, shape.pipe, issued, end, activity_of(shape.name, "wait", shape.site));
        if (arrow_end != arrow_ends.end())
          arrow_end->second = track_ends_[core * kPipeCount + index_of(shape.pipe)] - 1;
      }
    }
  }

  const Baseline& base_;
  const Trace& trace_;
  const Schedule& schedule_;
  const LineOf& line_of_;
  Timeline timeline_;
  std::map<std::tuple<const char*, const char*, diag::Site>, uint32_t> activities_;
  std::vector<uint64_t> track_ends_;
};

}  // namespace

Timeline draw_timeline(const Baseline& baseline, const LineOf& line_of) {
  return TimelineMaker(baseline, line_of).draw();
}

}  // namespace jumar::timing
