// Checks the rules that can be judged only when a block or a launch has ended.
#include "machine/duties.h"

#include <algorithm>

#include "check/factories.h"
#include "check/per_core.h"
#include "diag/leniencies.h"

namespace jumar::check {
namespace {

using machine::Core;
using machine::Duties;

class DutyCheck final : public PerCoreCheck<decltype(Duties::task_marks)> {
 public:
  void on_block_end(const Core& core) override {
    const Duties& duties = core.block_state<Duties>();
    for (const auto& [duty, subject, site] : duties.open)
      core.findings()
          .add(duty->kind, duty->severity, {duty->message, site, {}}, core.name(), "{}", duty->message)
          .fix(duty->fix);
    check_ssbuffer(core, duties);
    state(core) = duties.task_marks;
  }

  void on_launch_end(const machine::Launch& launch) override {
    if (!launch.completed()) return;
    const std::vector<const Core*>& cores = launch.cores();
    for (size_t mark = 0; mark < machine::kTaskMarkNames.size(); ++mark) {
      const auto has_called = [&](const Core* core) { return static_cast<bool>(state(*core)[mark]); };
      const auto caller = std::ranges::find_if(cores, has_called),
                 other = std::ranges::find_if_not(cores, has_called);
      if (caller != cores.end() && other != cores.end())
        report(**caller, FindingKind::EventMisuse, Severity::Warning, state(**caller)[mark], {},
               "`{}` must be called on every core, but {} does not call it", machine::kTaskMarkNames[mark],
               (*other)->name())
            .note("in a SuperKernel the kernels' signals no longer pair up, and it hangs");
    }
  }

 private:
  // Working kernels copy a record word by word, so only the start of a whole stretch counts.
  static void check_ssbuffer(const Core& core, const Duties& duties) {
    constexpr uint32_t kAlignment = 32;
    uint32_t reached = 0;
    for (const auto& [begin, stretch] : duties.ssbuffer) {
      if (begin > reached && begin % kAlignment != 0)
        report(core, FindingKind::Misaligned, diag::severity_of(diag::Leniency::UnalignedSsbuffer),
               stretch.site, {}, "this access to SSBuffer starts {} bytes past a {}-byte boundary",
               begin % kAlignment, kAlignment);
      reached = std::max(reached, stretch.end);
    }
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_duty_check() { return std::make_unique<DutyCheck>(); }

}  // namespace jumar::check
