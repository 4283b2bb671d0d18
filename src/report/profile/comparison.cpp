#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/profile/writers.h"

namespace jumar::report {
namespace {

// Sums over the launches of one kernel.
struct Total {
  size_t launches = 0;
  double time_us = 0;
  std::array<double, kPipeCount> busy_us{};
  bool finished = true;

  void add(const Kernel& kernel) {
    ++launches;
    finished &= kernel.completed;
    if (!kernel.profile) return;
    time_us += kernel.profile->time_us;
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe)
      busy_us[pipe] += timing::mean_busy_us(*kernel.profile, pipe);
  }
};

}  // namespace

Comparison compare(const Report& before, const Report& after, double threshold_percent, Style style) {
  std::map<std::string, std::array<Total, 2>> kernels;
  std::array<Total, 2> whole;
  for (const size_t side : {0, 1}) {
    for (const Kernel& kernel : (side == 0 ? before : after).kernels) {
      kernels[kernel.name][side].add(kernel);
      whole[side].add(kernel);
    }
  }
  Comparison result;
  if (before.soc != after.soc)
    result.text +=
        base::printable(fmt::format("note: the chips differ: {} and {}", before.soc, after.soc)) + '\n';
  for (const auto& [tool, version] : before.made_by)
    if (const auto other = after.made_by.find(tool); other != after.made_by.end() && other->second != version)
      result.text += base::printable(fmt::format(
                         "warning: the versions of {} differ, which alone can change the times: {} and {}",
                         tool, version, other->second)) +
                     '\n';
  result.text += fmt::format("{:>12} {:>12} {:>8}  modelled, in us\n", "before", "after", "change");
  const auto add_row = [&](const std::string& name, const std::array<Total, 2>& totals) {
    const auto& [old, now] = totals;
    const auto figure = [](const Total& total) {
      return total.launches ? fmt::format("{:.2f}", total.time_us) : "-";
    };
    const bool both = old.time_us > 0 && now.launches;
    const double change = both ? 100 * (now.time_us / old.time_us - 1) : 0;
    const bool slower = change > threshold_percent || !now.finished;
    std::string row = fmt::format("{:>12} {:>12} {:>8}  {}", figure(old), figure(now),
                                  both ? fmt::format("{:+.1f}%", change) : "", name);
    if (both && old.launches != now.launches)
      row += fmt::format(" ({} launches, then {})", old.launches, now.launches);
    if (!now.finished) row += " (did not finish)";
    result.text += (slower ? style.paint(Color::Red, row) : base::printable(row)) + '\n';
    result.slower |= slower;
  };
  for (const auto& [name, totals] : kernels) {
    add_row(name, totals);
    for (size_t pipe = 0; pipe < kPipeCount && totals[0].launches && totals[1].launches; ++pipe) {
      const double old = totals[0].busy_us[pipe], now = totals[1].busy_us[pipe];
      if (std::abs(now - old) > totals[0].time_us / 100)
        result.text += fmt::format("{:12.2f} {:12.2f} {:>8}    pipe {}\n", old, now, "", kPipes[pipe]);
    }
  }
  // A kernel that was renamed or split shows only here.
  if (kernels.size() > 1) add_row("all kernels", whole);
  result.text +=
      fmt::format("{} than {}% allows\n", result.slower ? "slower" : "no slower", threshold_percent);
  return result;
}

}  // namespace jumar::report
