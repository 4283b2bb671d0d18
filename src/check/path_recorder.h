// Notes the path of one core through its kernel, at a cost of one look into a small table for each op.
#pragma once

#include <array>
#include <vector>

#include "diag/paths.h"
#include "isa/instruction.h"

namespace jumar::check {

class PathRecorder {
 public:
  // In program order.
  void note_fence(diag::Site site) { step_to(site).is_fence = true; }
  void note_scalar(diag::Site site) { step_to(site); }
  void note_instruction(diag::Site site, const isa::Instruction& instruction);
  void end_block();

  void add_to(diag::Paths& paths) const;

 private:
  struct Step {
    diag::Site from, to;
    uint32_t place;  // in `places_`
  };
  struct Place {
    diag::Site site;
    bool is_fence = false, refills = false;
    uint32_t block = 0;  // in which it last wrote on chip, from 1
    uintptr_t first_written = 0;
  };

  Place& step_to(diag::Site site) {
    Step& step = recent_[(last_.id * 7 + site.id) % recent_.size()];
    if (step.from != last_ || step.to != site || places_.empty()) step = find_step(site);
    last_ = site;
    return places_[step.place];
  }
  Step find_step(diag::Site site);

  diag::Site last_;
  uint32_t block_ = 1;
  std::array<Step, 128> recent_{};
  std::vector<Step> steps_;  // sorted by `to`, then by `from`
  std::vector<Place> places_;
};

}  // namespace jumar::check
