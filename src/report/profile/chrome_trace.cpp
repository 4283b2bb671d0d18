#include <cmath>

#include "base/files.h"
#include "report/json.h"
#include "report/profile/writers.h"

namespace jumar::report {
namespace {

// A trace may have millions of events, so it is written as text and not built as a tree.
class TraceWriter {
 public:
  void add(const Kernel& kernel) {
    const timing::Profile& profile = *kernel.profile;
    const timing::Timeline& timeline = profile.timeline;
    const auto microseconds = [&](uint64_t cycles) {
      return static_cast<double>(cycles) / profile.clock_mhz;
    };
    event(R"("name":{},"ph":"X","pid":0,"tid":0,"ts":{:.4f},"dur":{:.4f})", json_string(kernel.name), now_,
          profile.time_us);

    std::vector<std::string> activities, places;
    for (const timing::Activity& activity : timeline.activities) {
      const Position& at = kernel.lines.at(activity.line);
      activities.push_back(
          fmt::format(R"("name":{},"cat":{},"args":{{"code":{}}})", json_string(activity.name),
                      json_string(activity.kind),
                      json_string(at ? fmt::format("{}:{}", base::short_path(at.file), at.line) : "")));
    }
    for (const timing::Track& track : timeline.tracks) {
      places.push_back(track.spans.empty() ? "" : place_of(profile.cores.at(track.core).name, track.pipe));
      uint64_t cycle = 0;
      for (size_t index = 0; index + 2 < track.spans.size(); index += 3) {
        const uint64_t start = cycle + track.spans[index];
        cycle = start + track.spans[index + 1];
        // Viewers round to nanoseconds, and drop a slice that then overlaps the one before.
        const double from = rounded(now_ + microseconds(start)), to = rounded(now_ + microseconds(cycle));
        event(R"({},"ph":"X",{},"ts":{:.3f},"dur":{:.3f})", activities.at(track.spans[index + 2]),
              places.back(), from, to - from);
      }
    }
    for (size_t index = 0; index + 1 < timeline.arrows.size(); index += 2) {
      const bool is_set = index % 4 == 0;
      arrows_ += is_set;
      event(R"("name":"flag","cat":"flag","ph":{},"id":{},{},"ts":{:.3f})",
            is_set ? R"("s")" : R"("f","bp":"e")", arrows_, places.at(timeline.arrows[index]),
            rounded(now_ + microseconds(timeline.arrows[index + 1])));
    }
    now_ += profile.time_us;
  }

  std::string finish() {
    event(R"("name":"process_name","ph":"M","pid":0,"args":{{"name":"launches, with modelled times"}})");
    return R"({"displayTimeUnit":"ns","otherData":{"times":"modelled by Jumar"},"traceEvents":[)" + events_ +
           "\n]}\n";
  }

 private:
  static double rounded(double microseconds) { return std::round(microseconds * 1000) / 1000; }

  template <class... Args>
  void event(fmt::format_string<const Args&...> fields, const Args&... args) {
    events_ += events_.empty() ? "\n{" : ",\n{";
    fmt::format_to(std::back_inserter(events_), fields, args...);
    events_ += '}';
  }

  // A core is a process and a pipe a thread. Each is named when it is first used.
  std::string place_of(const std::string& core, const std::string& pipe) {
    const auto [process, new_core] = processes_.try_emplace(core, processes_.size() + 1);
    if (new_core)
      event(R"("name":"process_name","ph":"M","pid":{},"args":{{"name":{}}})", process->second,
            json_string(core));
    const auto [thread, new_pipe] = threads_.try_emplace({core, pipe}, 1000 + threads_.size());
    const std::string place = fmt::format(R"("pid":{},"tid":{})", process->second, thread->second);
    if (new_pipe) event(R"("name":"thread_name","ph":"M",{},"args":{{"name":{}}})", place, json_string(pipe));
    return place;
  }

  std::string events_;
  double now_ = 0;
  uint64_t arrows_ = 0;
  std::map<std::string, size_t> processes_;
  std::map<std::pair<std::string, std::string>, size_t> threads_;
};

}  // namespace

std::string to_chrome_trace(const Report& report) {
  TraceWriter writer;
  for (const Kernel& kernel : report.kernels)
    if (kernel.profile) writer.add(kernel);
  return writer.finish();
}

}  // namespace jumar::report
