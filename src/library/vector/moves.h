// Strided copies within UB, as one instruction.
#pragma once

#include "isa/vector/rearrange.h"
#include "library/vector/routine.h"

namespace jumar::abi::vector {

// Steps are in elements.
struct Axis {
  int64_t count, dst_step, src_step;
};

// Gathers strided copies into one instruction.
class Moves {
 public:
  Moves(const Invocation& invocation, const Argument& dst, const Operand& src)
      : api_(invocation.api), routine_(invocation), request_(routine_.request()) {
    if (!request_) return;
    dst_ = request_.layout("dst", dst, 0);
    src_ = request_.layout("src", {src, dst.type}, 0);
  }

  // Axes come outermost first. An instruction has four, so any more become several moves.
  void add(std::vector<Axis> axes, int64_t dst_start = 0, int64_t src_start = 0) {
    std::erase_if(axes, [](const Axis& axis) { return axis.count == 1; });
    const int64_t size = dst_.bytes(1);
    isa::vector::Rearrange::Move move{dst_, src_, static_cast<uint32_t>(size)};
    if (axes.size() > move.axes.size()) {
      for (int64_t i = 0; i < axes[0].count; ++i)
        add({axes.begin() + 1, axes.end()}, dst_start + i * axes[0].dst_step,
            src_start + i * axes[0].src_step);
      return;
    }
    if (!axes.empty() && axes.back().dst_step == 1 && axes.back().src_step == 1) {
      move.bytes *= axes.back().count;
      axes.pop_back();
    }
    std::transform(axes.rbegin(), axes.rend(), move.axes.begin(), [&](const Axis& axis) {
      return isa::vector::Rearrange::Axis{static_cast<uint64_t>(axis.count), axis.dst_step * size,
                                          axis.src_step * size};
    });
    move.dst = dst_.advanced(dst_start * size);
    move.src = src_.advanced(src_start * size);
    moves_.push_back(move);
  }

  library::Routine& routine() { return routine_; }

  // What it means for the result to overlap the source.
  enum class Overlap : uint8_t { Spoils, RuledOut, Allowed };
  void issue(Overlap overlap = Overlap::Spoils, const library::Scratch& scratch = {}) {
    if (!request_) return;
    isa::vector::Rearrange instruction(api_, Opcode::Transpose, std::move(moves_));
    if (overlap == Overlap::Spoils && instruction.overwrites_source()) request_.report_overlap();
    routine_.add_operands(instruction.footprint);
    if (overlap == Overlap::RuledOut) routine_.check_overlaps();
    routine_.claim(scratch, 0);
    request_.issue(std::move(instruction));
    request_.core().order(Pipe::V, Pipe::V);
    routine_.finish();
  }

 private:
  const char* api_;
  library::Routine routine_;
  api::vector::Request& request_;
  isa::vector::Layout dst_, src_;
  std::vector<isa::vector::Rearrange::Move> moves_;
};

inline void barrier() {
  if (machine::Core& core = machine::Core::current(); core.kind() != CoreKind::Cube)
    core.order(Pipe::V, Pipe::V);
}

}  // namespace jumar::abi::vector
