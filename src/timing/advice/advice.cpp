#include <algorithm>

#include "timing/advice/adviser.h"

namespace jumar::timing {

double Adviser::gain(const Trace& changed, const std::vector<Cost>& costs) const {
  return base.schedule.cycles - replay(changed, costs, base.speeds).cycles;
}

bool Adviser::matters(double cycles) const {
  constexpr double kLeastShare = 0.02, kLeastMicroseconds = 0.1;
  return cycles >= kLeastShare * base.schedule.cycles && base.microseconds(cycles) >= kLeastMicroseconds;
}

double Adviser::on_path(const std::vector<bool>& chosen) const {
  double cycles = 0;
  for (size_t shape = 0; shape < chosen.size(); ++shape)
    if (chosen[shape]) cycles += base.path_issuing[shape] + base.path_running[shape];
  return cycles;
}

std::vector<uint32_t> Adviser::heaviest_sites(const std::function<double(uint32_t)>& weight,
                                              size_t most) const {
  std::map<diag::Site, std::pair<double, uint32_t>> by_site;
  for (uint32_t shape = 0; shape < trace.shapes.size(); ++shape)
    if (const double amount = weight(shape); amount > 0)
      by_site.try_emplace(trace.shapes[shape].site, 0, shape).first->second.first -= amount;
  std::set<std::pair<double, uint32_t>> ranked;
  for (const auto& [site, entry] : by_site) ranked.insert(entry);
  std::vector<uint32_t> shapes;
  for (auto entry = ranked.begin(); entry != ranked.end() && shapes.size() < most; ++entry)
    shapes.push_back(entry->second);
  return shapes;
}

std::string Adviser::gain_note(double gained_cycles) const {
  const double before = base.microseconds(base.schedule.cycles), gained = base.microseconds(gained_cycles);
  return fmt::format("modelled gain: {:.2f} us, from {:.2f} to {:.2f} ({:.1f}%)", gained, before,
                     before - gained, 100 * gained / before);
}

diag::FindingDraft Adviser::add(FindingKind kind, std::string_view rule, const std::vector<uint32_t>& shapes,
                                std::string message, double gained_cycles) {
  gained_cycles = std::max(gained_cycles, 0.0);
  diag::Finding finding{.kind = kind,
                        .severity = Severity::Advice,
                        .message = std::move(message),
                        .notes = {gain_note(gained_cycles)},
                        .rule = rule};
  for (const uint32_t index : shapes) {
    const Shape& shape = trace.shapes[index];
    const auto issuer = std::ranges::find_if(trace.cores, [&](const CoreTrace& core) {
      return std::ranges::count(core.steps, index, &Step::shape) > 0;
    });
    finding.labels.push_back({shape.site, "", shape.pipe, issuer->name});
  }
  advice.push_back({std::move(finding), base.microseconds(gained_cycles)});
  return diag::FindingDraft(&advice.back().finding);
}

std::vector<Advice> advise(const Baseline& baseline, const std::vector<diag::Finding>& checked) {
  Adviser adviser(baseline, checked);
  for (const auto kind : {advise_on_ub_banks, advise_on_l1_banks, advise_on_single_buffers, advise_on_bursts,
                          advise_on_scalar_loops, advise_on_idle_cores, advise_on_fences, advise_on_iterate})
    kind(adviser);
  return std::move(adviser.advice);
}

}  // namespace jumar::timing
