// What the kinds of advice share. Each is one function, in a file of its own, and advice.cpp lists them.
#pragma once

#include <functional>

#include "diag/names.h"
#include "timing/advice/advice.h"

namespace jumar::timing {

class Adviser {
 public:
  Adviser(const Baseline& baseline, const std::vector<diag::Finding>& found)
      : base(baseline), trace(baseline.trace), checked(found) {}

  // The cycles saved if the launch were this instead.
  double gain(const Trace& changed, const std::vector<Cost>& costs) const;
  // Whether so many cycles are worth a user's time.
  bool matters(double cycles) const;
  // The cycles of the critical path in the shapes that `chosen` marks: no change to them can gain more.
  double on_path(const std::vector<bool>& chosen) const;
  // One shape for each of the sites that weigh most, heaviest first.
  std::vector<uint32_t> heaviest_sites(const std::function<double(uint32_t shape)>& weight,
                                       size_t most) const;

  // Starts a finding at these shapes, with a note that gives the gain.
  diag::FindingDraft add(FindingKind kind, std::string_view rule, const std::vector<uint32_t>& shapes,
                         std::string message, double gained_cycles);
  std::string gain_note(double gained_cycles) const;

  const Baseline& base;
  const Trace& trace;
  const std::vector<diag::Finding>& checked;
  std::vector<Advice> advice;
};

void advise_on_ub_banks(Adviser& adviser);
void advise_on_l1_banks(Adviser& adviser);
void advise_on_single_buffers(Adviser& adviser);
void advise_on_bursts(Adviser& adviser);
void advise_on_scalar_loops(Adviser& adviser);
void advise_on_idle_cores(Adviser& adviser);
void advise_on_fences(Adviser& adviser);
void advise_on_iterate(Adviser& adviser);

}  // namespace jumar::timing
