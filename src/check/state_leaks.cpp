// Finds mode registers and unit flags that a kernel leaves changed. They persist, so the next kernel on
// that core inherits them.
#include "check/factories.h"
#include "check/per_core.h"
#include "machine/loop_modes.h"
#include "machine/modes.h"
#include "machine/pipes/engine.h"

namespace jumar::check {
namespace {

using machine::Core;

struct State {
  machine::Modes at_entry;
  diag::Site last_atomic_store;
  diag::Site last_unit_flag;
  diag::Site
      unfinished;  // the last instruction outside the C API, if no barrier of all pipes has followed it
};

class StateLeakCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Issue, Topic::Fence}; }

  void on_block_begin(const Core& core) override { state(core) = {core.registers<machine::Modes>()}; }

  void on_issue(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (instruction.unit_flag == isa::UnitFlag::Flip && instruction.pipe == Pipe::M)
      state(core).last_unit_flag = op.site;
    for (const isa::Access& access : instruction.footprint) {
      if (access.kind == isa::AccessKind::Atomic) state(core).last_atomic_store = op.site;
      if (access.place.space != Space::GM && instruction.auto_synced && instruction.rerunnable)
        state(core).unfinished = op.site;
    }
  }

  void on_fence(const Core& core, const machine::Op&, const isa::Fence& fence) override {
    if (fence.kind == isa::FenceKind::BarrierAll) state(core).unfinished = {};
  }

  void on_block_end(const Core& core) override {
    const machine::Modes &now = core.registers<machine::Modes>(), fresh;
    if (now.atomic != fresh.atomic)
      leak(core, Severity::Error, now.atomic_site, "atomic mode", "its plain stores to GM accumulate",
           "DisableDmaAtomic()")
          .label({state(core).last_atomic_store, "the last store that it made atomic", {}, core.name()});
    if (now.mask_counts)
      leak(core, Severity::Warning, now.mask_mode_site, "the mask's Counter mode",
           "its masks are read as element counts", "SetMaskNorm()");
    if (now.hf32)
      leak(core, Severity::Warning, now.hf32_site, "HF32 mode", "its float Mmads lose precision",
           "SetHF32Mode(HF32Mode::DISABLE)");
    if (now.control != fresh.control && now.control != state(core).at_entry.control)
      leak(core, Severity::Warning, now.control_site, "a changed saturation mode",
           "its overflows give other values", "ResetCtrlSpr or SetCtrlSpr with the old value");
    if (state(core).unfinished)
      report(core, FindingKind::StateLeak, Severity::Advice, state(core).unfinished, {},
             "the kernel ends without waiting for its pipes")
          .here("the last instruction")
          .note("a TPipe waits when it is destroyed; the manual asks a kernel without one to do so itself")
          .fix("end the kernel with `PipeBarrier<PIPE_ALL>()`");
    const auto& loops = core.registers<machine::LoopModes>();
    for (const machine::LoopMode& mode : loops.paths)
      if (mode.on())
        leak(core, Severity::Error, mode.site, "loop mode", "its copies are repeated", "ResetLoopModePara");
    if (const size_t stale = core.engine().unit_flags().full_count())
      report(core, FindingKind::StateLeak, Severity::Warning, state(core).last_unit_flag, {},
             "{} fractals of L0C still have their unit flag set when the kernel ends", stale)
          .note("a later Mmad that writes them with unitFlag waits for ever")
          .fix("read all of the result with a Fixpipe whose unitFlag is 3");
  }

 private:
  static diag::FindingDraft leak(const Core& core, Severity severity, diag::Site site, const char* what,
                                 const char* effect, const char* cure) {
    diag::FindingDraft draft = core.findings().add(FindingKind::StateLeak, severity, {what, site, {}},
                                                   core.name(), "{} is still on when the kernel ends", what);
    if (draft)
      draft.here("switched on here")
          .note(fmt::format("unless the next kernel resets it, {}", effect))
          .fix(fmt::format("call {} on every path out of the kernel", cure));
    return draft;
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_state_leak_check() { return std::make_unique<StateLeakCheck>(); }

}  // namespace jumar::check
