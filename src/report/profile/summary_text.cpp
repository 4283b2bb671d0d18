// A profile as a terminal shows it. docs/tutorial.md has a sample.
#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/text.h"
#include "report/profile/writers.h"

namespace jumar::report {
namespace {

using timing::Profile;
using Rows = std::vector<std::string>;

constexpr size_t kMostRows = 6, kMostKernels = 12;

std::map<std::string, size_t> cores_by_kind(const Profile& profile) {
  std::map<std::string, size_t> kinds;
  for (const timing::CoreProfile& core : profile.cores) ++kinds[core.kind];
  return kinds;
}

std::string time_and_share(double us, const Profile& profile) {
  return fmt::format("{:9.2f} us {:3.0f}%", us, 100 * us / profile.time_us);
}

Rows pipe_rows(const Profile& profile) {
  constexpr double kBarWidth = 24;
  const auto kinds = cores_by_kind(profile);
  Rows rows;
  for (const auto& [kind, count] : kinds) {
    for (const Pipe pipe : kPipes) {
      const double busy = timing::mean_busy_us(profile, index_of(pipe), kind);
      if (busy <= 0) continue;
      rows.push_back(fmt::format(
          "{}  {:<4}  {}{}", time_and_share(busy, profile), pipe,
          kinds.size() > 1 ? fmt::format("{:<8}", kind) : "",
          std::string(static_cast<size_t>(std::lround(kBarWidth * busy / profile.time_us)), '#')));
    }
  }
  return rows;
}

Rows roofline_rows(const Profile& profile) {
  Rows rows;
  for (const auto& [floor, unit] : {std::pair{profile.cube_floor_us, "at the peak rate of all cube cores"},
                                    {profile.vector_floor_us, "at the peak rate of all vector cores"},
                                    {profile.hbm_floor_us, "at HBM's rate"}})
    if (floor > 0) rows.push_back(fmt::format("{}  {}", time_and_share(floor, profile), unit));
  if (profile.hbm_floor_us > 0)
    rows.back() += fmt::format("; {:.0f}% of reads hit L2", 100 * profile.l2_hit_rate);
  return rows;
}

Rows path_rows(const Kernel& kernel, Sources& sources) {
  constexpr size_t kMostSourceBytes = 48;
  const Profile& profile = *kernel.profile;
  Rows rows;
  for (const timing::PathShare& share : profile.critical_path) {
    if (rows.size() == kMostRows || share.us < profile.time_us / 100) break;
    const Position at = share.line < kernel.lines.size() ? kernel.lines[share.line] : Position{};
    std::string row = fmt::format("{}  {:<4}  {}", time_and_share(share.us, profile), share.pipe, share.name);
    if (at) row += fmt::format(" at {}:{}", base::short_path(at.file), at.line);
    if (const SourceFile* source = sources.find(at.file)) {
      const std::string_view code = base::trimmed(source->line(at.line));
      row += fmt::format("  {}{}", code.substr(0, kMostSourceBytes),
                         code.size() > kMostSourceBytes ? "..." : "");
    }
    rows.push_back(std::move(row));
  }
  rows.push_back(time_and_share(profile.launch_us, profile) + "        launch");
  return rows;
}

Rows stall_rows(const Profile& profile) {
  const bool mixed = cores_by_kind(profile).size() > 1;
  Rows rows;
  for (const timing::StallShare& stall : profile.stalls) {
    if (rows.size() == kMostRows || stall.us < profile.time_us / 100) break;
    rows.push_back(fmt::format("{}  {:<4}  held up by {}{}", time_and_share(stall.us, profile), stall.pipe,
                               stall.cause, mixed ? fmt::format(" ({} cores)", stall.kind) : ""));
  }
  return rows;
}

Rows buffer_rows(const Profile& profile) {
  std::string row;
  for (const timing::BufferUse& use : profile.buffers)
    row += fmt::format("{}{} {:.4g} of {} KiB", row.empty() ? "" : ", ", use.space, use.peak_bytes / 1024.0,
                       use.capacity / 1024);
  return row.empty() ? Rows{} : Rows{row};
}

std::string render_kernel(const Kernel& kernel, size_t launches, Sources& sources, Style style) {
  const Profile& profile = *kernel.profile;
  std::string cores;
  for (const auto& [kind, count] : cores_by_kind(profile))
    cores += (cores.empty() ? "" : " and ") + base::counted(count, kind + " core");
  std::string text = style.paint(Color::Bold, fmt::format("{}: {:.2f} us", kernel.name, profile.time_us));
  text += fmt::format(" modelled{}, {} on {}", profile.calibrated ? "" : " (uncalibrated)",
                      base::counted(kernel.blocks, "block"), base::printable(cores));
  text += launches > 1 ? fmt::format("; the longest of {} launches\n", launches) : "\n";
  for (const auto& [title, rows] : {std::pair{"busy, per core", pipe_rows(profile)},
                                    {"roofline", roofline_rows(profile)},
                                    {"critical path", path_rows(kernel, sources)},
                                    {"stalls", stall_rows(profile)},
                                    {"buffers", buffer_rows(profile)}})
    for (const std::string& row : rows)
      text += style.paint(Color::Blue, fmt::format("  {:<15}", &row == rows.data() ? title : "")) +
              base::printable(row) + '\n';
  return text + '\n';
}

}  // namespace

std::string render_profiles(const Report& report, Sources& sources, Style style) {
  std::vector<std::pair<const Kernel*, size_t>> longest;
  for (const Kernel& kernel : report.kernels) {
    if (!kernel.profile) continue;
    auto same = std::ranges::find(longest, kernel.name, [](const auto& entry) { return entry.first->name; });
    if (same == longest.end()) same = longest.emplace(same, &kernel, 0);
    if (kernel.profile->time_us > same->first->profile->time_us) same->first = &kernel;
    ++same->second;
  }
  std::string text;
  for (size_t index = 0; index < std::min(longest.size(), kMostKernels); ++index)
    text += render_kernel(*longest[index].first, longest[index].second, sources, style);
  if (longest.size() > kMostKernels)
    text += fmt::format("{} not shown; --report lists all\n\n",
                        base::counted(longest.size() - kMostKernels, "kernel"));
  return text;
}

}  // namespace jumar::report
