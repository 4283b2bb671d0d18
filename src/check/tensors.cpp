// Checks the tensors that instructions are given: one that has gone back to its queue, and two that were
// meant to be separate but share bytes.
//
// Reusing memory on purpose is common, so sharing alone is no fault. The sign of an accident is data lost:
// bytes written through one tensor are overwritten, before anything has read them, through a second that
// overlaps it only in part, and are then read through the first.
#include "check/factories.h"
#include "check/per_core.h"
#include "machine/memory/bounds.h"
#include "machine/memory/buffer_table.h"

namespace jumar::check {
namespace {

using machine::BufferInfo;
using machine::Core;

struct UnreadWrite {
  abi::BufferId buffer;
  isa::Region region;
  diag::Site site;
  abi::BufferId clobbered_through = 0;
  isa::Region clobbered;
  diag::Site clobbered_at;
};

struct State {
  std::vector<UnreadWrite> unread;  // the latest few
};

bool overlap_in_part(const BufferInfo& a, const BufferInfo& b) {
  const BufferInfo &low = a.offset < b.offset ? a : b, &high = a.offset < b.offset ? b : a;
  return a.space == b.space && low.offset < high.offset && high.offset < low.offset + low.bytes &&
         low.offset + low.bytes < high.offset + high.bytes;
}

class TensorCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Issue}; }

  void on_block_begin(const Core& core) override { state(core) = {}; }

  void on_issue(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    const machine::BufferTable& buffers = core.buffers();
    const std::vector<UnreadWrite>& unread = state(core).unread;
    for (const isa::Access& access : instruction.footprint) {
      const BufferInfo& buffer = buffers[access.place.buffer];
      if (buffer.state == abi::BufferState::Free && buffer.queue != 0 && buffer.state_site &&
          arch::has_space(core.kind(), buffer.space))
        report_use_after_free(core, op, instruction, access);
      if (buffer.reset_site) machine::report_use_after_reset(core, op.site, buffer);
      if (access.reads() && !unread.empty()) read(core, op, access);
    }
    for (const isa::Access& access : instruction.footprint)
      if (const abi::BufferId id = access.place.buffer;
          access.writes() && id != 0 && (!unread.empty() || buffers[id].queue == 0))
        write(core, op, access);
  }

  void on_scalar(const Core& core, const machine::Op& op, const isa::Access& access,
                 machine::ScalarPath) override {
    if (access.reads() && !state(core).unread.empty()) read(core, op, access);
  }

 private:
  [[gnu::noinline]] void read(const Core& core, const machine::Op& op, const isa::Access& access) {
    std::erase_if(state(core).unread, [&](const UnreadWrite& earlier) {
      if (!earlier.region.overlaps(access.region)) return false;
      if (!earlier.clobbered_through) return true;
      if (access.place.buffer != earlier.buffer || !earlier.clobbered.overlaps(access.region)) return false;
      report_loss(core, op, access, earlier);
      return true;
    });
  }

  [[gnu::noinline]] void write(const Core& core, const machine::Op& op, const isa::Access& access) {
    constexpr size_t kRemembered = 16;
    const BufferInfo& buffer = core.buffers()[access.place.buffer];
    std::vector<UnreadWrite>& unread = state(core).unread;
    std::erase_if(unread, [&](const UnreadWrite& earlier) {
      return earlier.buffer == access.place.buffer && earlier.region.overlaps(access.region);
    });
    for (UnreadWrite& earlier : unread) {
      if (!overlap_in_part(core.buffers()[earlier.buffer], buffer) || !earlier.region.overlaps(access.region))
        continue;
      earlier.clobbered_through = access.place.buffer;
      earlier.clobbered = access.region;
      earlier.clobbered_at = op.site;
    }
    if (buffer.queue != 0) return;
    if (unread.size() == kRemembered) unread.erase(unread.begin());
    unread.push_back({access.place.buffer, access.region, op.site});
  }

  [[gnu::cold]] static void report_use_after_free(const Core& core, const machine::Op& op,
                                                  const isa::Instruction& instruction,
                                                  const isa::Access& access) {
    const BufferInfo& buffer = core.buffers()[access.place.buffer];
    report(core, FindingKind::QueueMisuse, Severity::Warning, op.site, buffer.state_site,
           "`{}` uses a tensor after `FreeTensor` has given it back", instruction.name)
        .here(fmt::format("its `{}`", access.operand), instruction.pipe)
        .label({buffer.state_site, "freed here", {}, core.name()})
        .buffer(buffer.site)
        .culprit(buffer.state_site)
        .note("the queue's next user does not wait for this")
        .fix("move `FreeTensor` after the last use");
  }

  static void report_loss(const Core& core, const machine::Op& op, const isa::Access& access,
                          const UnreadWrite& lost) {
    const BufferInfo &victim = core.buffers()[lost.buffer],
                     &intruder = core.buffers()[lost.clobbered_through];
    const uintptr_t begin = std::max(lost.region.low(), lost.clobbered.low()),
                    end = std::min(lost.region.high(), lost.clobbered.high());
    const auto extent = [](const BufferInfo& info) {
      return fmt::format("a tensor at {:#06x}..{:#06x}", info.offset, info.offset + info.bytes);
    };
    report(core, FindingKind::Overlap, Severity::Error, lost.clobbered_at, lost.site,
           "two tensors overlap in {}, and writing one destroys the other's data before it is used",
           access.place.space)
        .here(fmt::format("overwrites {}", machine::describe_bytes(access.place.space, begin, end)))
        .label({lost.site, "the data is written here", {}, core.name()})
        .label({op.site, "and read here, as if it were still there", {}, core.name()})
        .label({victim.site, extent(victim), {}, core.name()})
        .label({intruder.site, extent(intruder), {}, core.name()})
        .buffer(victim.site)
        .buffer(intruder.site)
        .fix("move one of the tensors; an address is in bytes, while a length is in elements");
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_tensor_check() { return std::make_unique<TensorCheck>(); }

}  // namespace jumar::check
