#include "check/fence_trace.h"

#include <algorithm>

namespace jumar::check {
namespace {

using Known = std::array<uint32_t, kPipeCount>;

// The rules of machine/order/ordering.h, for one core and in program order.
class Clocks {
 public:
  Known release(Pipe pipe, uint32_t sequence) const {
    Known token = known_[index_of(pipe)];
    raise(token, known_[index_of(Pipe::S)]);
    token[index_of(pipe)] = sequence;
    return token;
  }
  void acquire(Pipe pipe, const Known& token) { raise(known_[index_of(pipe)], token); }
  void learn(Pipe pipe, Pipe other, uint32_t sequence) {
    uint32_t& known = known_[index_of(pipe)][index_of(other)];
    known = std::max(known, sequence);
  }
  void order(Pipe from, Pipe to, uint32_t sequence) { acquire(to, release(from, sequence)); }

  bool knows(Pipe pipe, Pipe other, uint32_t sequence) const {
    return std::max(known_[index_of(pipe)][index_of(other)], known_[index_of(Pipe::S)][index_of(other)]) >=
           sequence;
  }

 private:
  static void raise(Known& known, const Known& other) {
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe) known[pipe] = std::max(known[pipe], other[pipe]);
  }

  std::array<Known, kPipeCount> known_{};
};

}  // namespace

void FenceTrace::finish(bool flags_seen) {
  if (!flags_seen) std::erase_if(steps_, [](const Step& step) { return step.kind == Kind::FlagNeed; });
  std::sort(steps_.begin(), steps_.end(), [](const Step& a, const Step& b) {
    return std::tie(a.sequence, a.kind) < std::tie(b.sequence, b.kind);
  });
}

const FenceTrace::Step* FenceTrace::first_unmet(const FenceChanges& changes) const {
  Clocks clocks;
  std::vector<std::pair<uint32_t, Known>> tokens;  // of the Sets so far, by sequence number
  for (const Step& step : steps_) {
    if (const auto change = step.site ? changes.find(step.site) : changes.end(); change != changes.end()) {
      for (const PipeEdge& edge : change->second) clocks.order(edge.from, edge.to, step.sequence);
      continue;
    }
    switch (step.kind) {
      case Kind::BlockStart: clocks = {}; break;
      case Kind::Given: clocks.learn(step.to, step.from, step.other); break;
      case Kind::Set: tokens.emplace_back(step.sequence, clocks.release(step.from, step.sequence)); break;
      case Kind::Wait: {
        const auto token = std::partition_point(tokens.begin(), tokens.end(),
                                                [&](const auto& set) { return set.first < step.other; });
        if (token != tokens.end() && token->first == step.other) clocks.acquire(step.to, token->second);
        break;
      }
      case Kind::Automatic: clocks.order(step.from, step.to, step.sequence - 1); break;
      case Kind::Barrier: clocks.order(step.from, step.from, step.sequence); break;
      case Kind::BarrierAll:
        for (const Pipe pipe : kPipes) clocks.order(pipe, Pipe::S, step.sequence);
        break;
      case Kind::Need:
      case Kind::FlagNeed:
        if (!clocks.knows(step.to, step.from, step.other)) return &step;
    }
  }
  return nullptr;
}

}  // namespace jumar::check
