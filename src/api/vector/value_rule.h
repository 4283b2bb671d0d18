// A rule about the values of an operand, which are known only when the pipe reaches the instruction.
#pragma once

#include <algorithm>

#include "machine/core.h"
#include "machine/launch.h"

namespace jumar::api::vector {

// Runs as the instruction I does, and warns that the call needs `rule` if `breaks` holds just before.
template <class I>
class WithValueRule final : public I {
 public:
  WithValueRule(I instruction, machine::Core& core, const char* rule, bool (*breaks)(const I&))
      : I(std::move(instruction)), core_(&core), site_(core.site()), rule_(rule), breaks_(breaks) {}

  void locate() override {
    // A run for timing only has not computed the values.
    if (!core_->launch().options().timing_only &&
        std::ranges::all_of(this->footprint, &isa::Access::in_bounds) && breaks_(*this))
      core_->findings().add(FindingKind::BadParameter, Severity::Warning, {rule_, site_, {}}, core_->name(),
                            "`{}` needs {}", this->name, rule_);
    I::locate();
  }

 private:
  machine::Core* core_;
  diag::Site site_;
  const char* rule_;
  bool (*breaks_)(const I&);
};

}  // namespace jumar::api::vector
