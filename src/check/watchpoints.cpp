// Raises the exception that CheckLocalMemoryIA asks for, as a finding.
#include "machine/watchpoints.h"

#include "check/factories.h"
#include "check/per_core.h"

namespace jumar::check {
namespace {

using machine::Core;
using machine::Watchpoints;

class WatchpointCheck final : public PerCoreCheck<const Watchpoints*> {
 public:
  Topics topics() const override { return {Topic::Issue}; }

  void on_block_begin(const Core& core) override { state(core) = &core.block_state<Watchpoints>(); }

  void on_issue(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (!state(core)->any) return;
    for (const isa::Access& access : instruction.footprint) judge(core, op, access, instruction.pipe);
  }

  void on_scalar(const Core& core, const machine::Op& op, const isa::Access& access,
                 machine::ScalarPath) override {
    if (state(core)->any) judge(core, op, access, Pipe::S);
  }

  void on_block_end(const Core& core) override {
    for (const Watchpoints::Register& held : state(core)->registers)
      if (held.site)
        report(core, FindingKind::StateLeak, Severity::Warning, held.site, {},
               "`CheckLocalMemoryIA` is still on when the kernel ends")
            .fix("call it again with isEnable = false");
  }

 private:
  void judge(const Core& core, const machine::Op& op, const isa::Access& access, Pipe pipe) {
    if (access.place.space != Space::UB) return;
    const uintptr_t base = core.base_of(Space::UB);
    for (const auto& [watch, site] : state(core)->registers) {
      const abi::Watchpoint::Unit& unit = pipe == Pipe::S   ? watch.scalar
                                          : pipe == Pipe::V ? watch.vector
                                                            : watch.dma;
      if (site && ((unit.reads && access.reads()) || (unit.writes && access.writes())) &&
          access.region.touches(base + watch.begin, base + watch.end))
        report(core, FindingKind::Assertion, Severity::Error, op.site, site,
               "this {} bytes of UB that `CheckLocalMemoryIA` guards", access.writes() ? "writes" : "reads")
            .label({site, "guarded from here on", {}, core.name()});
    }
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_watchpoint_check() { return std::make_unique<WatchpointCheck>(); }

}  // namespace jumar::check
