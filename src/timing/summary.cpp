#include "timing/summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "timing/timeline.h"

namespace jumar::timing {
namespace {

constexpr std::array kKindNames = {"cube", "vector", "coupled"};
constexpr size_t kMostExtents = 256;

std::string cause_of_stall(size_t stall) {
  constexpr std::array kCauses = {"another core", "a full queue", "GM bandwidth", "bank conflicts",
                                  "misaligned bursts"};
  return stall < kPipeCount ? std::string(name_of(kPipes[stall])) : kCauses.at(stall - kPipeCount);
}

class Summarizer {
 public:
  explicit Summarizer(const Baseline& baseline)
      : base_(baseline), trace_(baseline.trace), schedule_(baseline.schedule) {}

  Profile run(bool with_timeline) {
    profile_.time_us = base_.microseconds(schedule_.cycles);
    profile_.clock_mhz = trace_.soc->clock_mhz;
    profile_.calibrated = base_.speeds.calibrated;
    for (uint32_t core = 0; core < trace_.cores.size(); ++core) add_core(core);
    add_floors();
    add_critical_path();
    add_stalls();
    for (const Space space : {Space::UB, Space::L1, Space::L0A, Space::L0B, Space::L0C}) add_buffer(space);
    if (with_timeline)
      profile_.timeline = draw_timeline(base_, [this](diag::Site site) { return line_of(site); });
    return std::move(profile_);
  }

 private:
  uint32_t line_of(diag::Site site) {
    const auto [entry, added] = lines_.try_emplace(site, lines_.size());
    if (added) profile_.sites.push_back(site);
    return entry->second;
  }

  void add_core(uint32_t core) {
    const CoreTrace& traced = trace_.cores[core];
    const CoreTimes& times = schedule_.cores[core];
    CoreProfile out{traced.name, kKindNames.at(index_of(traced.kind)), traced.group,
                    base_.microseconds(times.end.time)};
    out.instructions.resize(kPipeCount);
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
      out.busy_us.push_back(base_.microseconds(times.busy[pipe]));
      out.bank_conflict_us += base_.microseconds(times.stalls[pipe][index_of(Stall::Banks)]);
    }
    for (const Step& step : traced.steps) {
      const Shape& shape = trace_.shapes[step.shape];
      if (shape.action != Action::Work) continue;
      ++out.instructions[index_of(shape.pipe)];
      const Traffic& traffic = base_.costs[step.shape].traffic;
      (traffic.write ? out.gm_written_bytes : out.gm_read_bytes) += traffic.region.bytes();
      if (!shape.is_simt()) continue;
      for (const Operand& operand : shape.operands)
        if (operand.space == Space::GM)
          (operand.writes() ? out.gm_written_bytes : out.gm_read_bytes) += operand.region.bytes();
    }
    profile_.cores.push_back(std::move(out));
  }

  void add_floors() {
    for (size_t shape = 0; shape < trace_.shapes.size(); ++shape) {
      const double us = base_.microseconds(base_.costs[shape].floor * base_.uses[shape]);
      if (trace_.shapes[shape].pipe == Pipe::M) profile_.cube_floor_us += us / trace_.soc->cube_cores;
      if (trace_.shapes[shape].pipe == Pipe::V) profile_.vector_floor_us += us / trace_.soc->vector_cores;
    }
    const MemoryTotals& memory = schedule_.memory;
    profile_.hbm_floor_us = memory.hbm / (base_.speeds.hbm_gbps * 1000);
    profile_.l2_hit_rate = memory.read > 0 ? 1 - memory.missed / memory.read : 0;
  }

  void add_critical_path() {
    profile_.launch_us = profile_.time_us;
    const auto add = [&](const Shape& shape, Pipe pipe, const char* name, double cycles) {
      if (cycles <= 0) return;
      profile_.critical_path.push_back(
          {line_of(shape.site), std::string(name_of(pipe)), name, base_.microseconds(cycles)});
      profile_.launch_us -= base_.microseconds(cycles);
    };
    for (size_t index = 0; index < trace_.shapes.size(); ++index) {
      const Shape& shape = trace_.shapes[index];
      add(shape, Pipe::S, shape.action == Action::Scalar ? shape.name : "scalar work",
          base_.path_issuing[index]);
      add(shape, shape.pipe, shape.name, base_.path_running[index]);
    }
  }

  void add_stalls() {
    for (const CoreKind kind : {CoreKind::Cube, CoreKind::Vector, CoreKind::Coupled}) {
      const double cores = std::ranges::count(trace_.cores, kind, &CoreTrace::kind);
      for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
        for (size_t stall = 0; stall < kStallCount; ++stall) {
          double cycles = 0;
          for (size_t core = 0; core < trace_.cores.size(); ++core)
            if (trace_.cores[core].kind == kind) cycles += schedule_.cores[core].stalls[pipe][stall] / cores;
          if (cycles < schedule_.cycles / 1000) continue;
          profile_.stalls.push_back({kKindNames.at(index_of(kind)), std::string(name_of(kPipes[pipe])),
                                     cause_of_stall(stall), base_.microseconds(cycles)});
        }
      }
    }
    std::ranges::sort(profile_.stalls, {}, [](const StallShare& stall) {
      return std::tuple(-stall.us, stall.kind, stall.pipe, stall.cause);
    });
  }

  // Stretches that overlap are shown as one.
  void add_buffer(Space space) {
    std::map<uint64_t, Extent> by_offset;
    for (size_t index = 0; index < trace_.shapes.size(); ++index) {
      const Shape& shape = trace_.shapes[index];
      const bool conflicts = schedule_.lost[index] > 0 && base_.costs[index].traffic.region.empty();
      for (const auto& [operand_space, kind, region, name] : shape.operands) {
        if (operand_space != space) continue;
        const auto [entry, added] = by_offset.try_emplace(region.low());
        if (added) entry->second = {region.low(), 0, line_of(shape.site)};
        entry->second.bytes = std::max(entry->second.bytes, region.high() - region.low());
        entry->second.conflicts |= conflicts && (space == Space::UB || space == Space::L1);
      }
    }
    if (by_offset.empty()) return;
    const arch::Architecture& chip = arch::architecture(trace_.soc->arch);
    BufferUse use{std::string(name_of(space)), bytes_used(trace_, space), chip.capacity(space)};
    if (space == Space::L1) use.bank_bytes = chip.banks.l1_bank_bytes;
    if (space == Space::UB) use.bank_bytes = chip.banks.ub_bank_bytes, use.bank_groups = chip.banks.ub_groups;
    for (const auto& [offset, extent] : by_offset) {
      Extent* const last = use.extents.empty() ? nullptr : &use.extents.back();
      if (last && (offset < last->offset + last->bytes || use.extents.size() == kMostExtents)) {
        last->bytes = std::max(last->bytes, offset + extent.bytes - last->offset);
        last->conflicts |= extent.conflicts;
      } else {
        use.extents.push_back(extent);
      }
    }
    profile_.buffers.push_back(std::move(use));
  }

  const Baseline& base_;
  const Trace& trace_;
  const Schedule& schedule_;
  Profile profile_;
  std::map<diag::Site, uint32_t> lines_;
};

}  // namespace

Baseline::Baseline(const Trace& recorded, const arch::Speeds& constants)
    : trace(recorded),
      speeds(constants),
      costs(costs_of(trace, speeds)),
      schedule(replay(trace, costs, speeds)),
      uses(costs.size()),
      path_issuing(costs.size()),
      path_running(costs.size()) {
  for (const CoreTrace& core : trace.cores)
    for (const Step& step : core.steps) ++uses[step.shape];
  for (Moment now = schedule.last; now.cause;) {
    const auto [step, core, is_issue] = now.cause;
    const StepTimes& times = schedule.cores[core].steps[step];
    const Moment before = is_issue ? times.issue : times.start;
    const double from = std::min(before.time, now.time);
    (is_issue ? path_issuing : path_running)[trace.cores[core].steps[step].shape] += now.time - from;
    now = {from, before.cause};
  }
}

Profile summarize(const Baseline& baseline, bool with_timeline) {
  return Summarizer(baseline).run(with_timeline);
}

uint64_t bytes_used(const Trace& trace, Space space) {
  std::set<std::pair<uint64_t, uint64_t>> stretches;
  for (const Shape& shape : trace.shapes)
    for (const Operand& operand : shape.operands)
      if (operand.space == space) stretches.emplace(operand.region.low(), operand.region.high());
  uint64_t bytes = 0, counted_to = 0;
  for (const auto& [low, high] : stretches) {
    bytes += std::max(high, counted_to) - std::max(low, counted_to);
    counted_to = std::max(counted_to, high);
  }
  return bytes;
}

double mean_busy_us(const Profile& profile, size_t pipe, std::string_view kind) {
  std::set<std::string_view> kinds = {kind};
  for (const CoreProfile& core : profile.cores)
    if (kind.empty() && core.busy_us.at(pipe) > 0) kinds.insert(core.kind);
  double total = 0, cores = 0;
  for (const CoreProfile& core : profile.cores) {
    if (!kinds.contains(core.kind)) continue;
    total += core.busy_us.at(pipe);
    ++cores;
  }
  return cores > 0 ? total / cores : 0;
}

}  // namespace jumar::timing
