// A wait that runs against the flow of data, such as MTE2's for V, guards the reuse of a buffer. With two
// buffers it would need the signal of one round earlier, and that is the trace to replay.
#include <algorithm>
#include <utility>

#include "timing/advice/adviser.h"

namespace jumar::timing {
namespace {

int stage_of(Pipe pipe) {
  constexpr std::array kFlow = {Pipe::MTE2, Pipe::MTE1, Pipe::M, Pipe::FIX, Pipe::V, Pipe::MTE3};
  return pipe == Pipe::S ? -1 : std::ranges::find(kFlow, pipe) - kFlow.begin();
}

// A wait's shape, and the instruction that then refills the buffer.
struct Guard {
  uint32_t filler = kNone;
  uint64_t rounds = 0;
  bool one_buffer = true;
};

class ReuseFinder {
 public:
  explicit ReuseFinder(const Trace& trace) : trace_(trace) {}

  std::map<uint32_t, Guard> find() {
    std::map<uint32_t, Guard> guards;
    for (const CoreTrace& core : trace_.cores) {
      if (core.group != 0) break;                             // the others run the same code
      std::array<std::map<uint32_t, Pipe>, kPipeCount> open;  // by pipe: waits, and whom they were for
      for (const Step& step : core.steps) {
        const Shape& shape = trace_.shapes[step.shape];
        if (const std::optional<Pipe> reader = awaited_reader(core, step))
          open[index_of(shape.pipe)].emplace(step.shape, *reader);
        if (shape.action != Action::Work) continue;
        std::erase_if(open[index_of(shape.pipe)], [&](const auto& wait) {
          if (!feeds(step.shape, wait.second)) return false;
          note_refill(guards[wait.first], step.shape);
          return true;
        });
      }
    }
    std::erase_if(guards,
                  [](const auto& guard) { return !guard.second.one_buffer || guard.second.rounds < 2; });
    return guards;
  }

 private:
  std::optional<Pipe> awaited_reader(const CoreTrace& core, const Step& step) const {
    const Shape& shape = trace_.shapes[step.shape];
    const bool own =
        shape.fence_origin == isa::FenceOrigin::User || shape.fence_origin == isa::FenceOrigin::Queue;
    if (shape.action != Action::Wait || shape.cross_core || !own || step.signal_count != 1)
      return std::nullopt;
    const Pipe setter = trace_.shapes[core.steps[core.signals_of(step)[0].step].shape].pipe;
    if (shape.pipe == Pipe::S || stage_of(setter) <= stage_of(shape.pipe)) return std::nullopt;
    return setter;
  }

  bool feeds(uint32_t writer, Pipe reader) {
    const auto [entry, added] = feeds_.try_emplace({writer, reader});
    const Operand* written = trace_.shapes[writer].on_chip_destination();
    if (!added || !written) return entry->second;
    for (const Shape& shape : trace_.shapes)
      for (const Operand& operand : shape.operands)
        if (shape.pipe == reader && operand.space == written->space &&
            operand.region.touches(written->region.low(), written->region.high()))
          return entry->second = true;
    return false;
  }

  void note_refill(Guard& guard, uint32_t filler) const {
    const auto start = [&](uint32_t shape) {
      return trace_.shapes[shape].on_chip_destination()->region.low();
    };
    if (guard.rounds++ == 0) guard.filler = filler;
    guard.one_buffer &= start(guard.filler) == start(filler);
  }

  const Trace& trace_;
  std::map<std::pair<uint32_t, Pipe>, bool> feeds_;
};

}  // namespace

void advise_on_single_buffers(Adviser& adviser) {
  const Trace& trace = adviser.trace;
  std::map<uint32_t, Guard> guards = ReuseFinder(trace).find();
  const auto buffer_of = [&](const Guard& guard) { return trace.shapes[guard.filler].on_chip_destination(); };
  std::map<Space, std::map<uint64_t, uint64_t>> extents;
  for (const auto& [wait, guard] : guards)
    extents[buffer_of(guard)->space][buffer_of(guard)->region.low()] = buffer_of(guard)->region.bytes();
  std::map<Space, bool> fits;
  for (const auto& [space, buffers] : extents) {
    uint64_t needed = bytes_used(trace, space);
    for (const auto& [offset, bytes] : buffers) needed += bytes;
    fits[space] = needed <= arch::architecture(trace.soc->arch).capacity(space);
  }
  // Halving a vector tile costs little. Halving a matrix tile changes how often its operands are loaded.
  std::erase_if(guards, [&](const auto& guard) {
    return !fits[buffer_of(guard.second)->space] && buffer_of(guard.second)->space != Space::UB;
  });
  if (guards.empty()) return;

  Trace doubled = trace;
  for (CoreTrace& core : doubled.cores) {
    std::map<uint32_t, std::pair<uint32_t, uint32_t>> previous;
    for (Step& step : core.steps)
      if (guards.contains(step.shape))
        std::tie(step.first_signal, step.signal_count) =
            std::exchange(previous[step.shape], {step.first_signal, step.signal_count});
  }
  const double gained = adviser.gain(doubled, adviser.base.costs);
  if (!adviser.matters(gained / 2)) return;

  std::set<uint32_t> fillers;
  for (const auto& [wait, guard] : guards) fillers.insert(guard.filler);
  diag::FindingDraft draft =
      adviser.add(FindingKind::SingleBuffer, "single buffer", {fillers.begin(), fillers.end()},
                  "pipes take turns because each stage has only one buffer", gained);
  auto filler = fillers.begin();
  for (diag::Label& label : draft->labels) {
    const Operand& buffer = *trace.shapes[*filler++].on_chip_destination();
    label.text = fmt::format("{} refills {} {:#x} each round, once its reader has finished", *label.pipe,
                             buffer.space, buffer.region.low());
  }
  draft.fix(
      "give each of these two buffers: `InitBuffer(queue, 2, bytes)`, or two tensors and two event ids in "
      "turn");
  if (fits.contains(Space::UB) && !fits[Space::UB])
    draft.note(
        "UB has no room for a second set, so halve the tile too; the gain is for tiles of the present size");
}

}  // namespace jumar::timing
