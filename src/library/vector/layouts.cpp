// The routines that only move elements.
#include "library/vector/moves.h"
#include "library/vector/routine.h"

namespace jumar::abi::vector {

using namespace library;

namespace {

using Overlap = Moves::Overlap;

constexpr int64_t kStrip = 16;
constexpr Scratch kSomeScratch{Scratch::Perhaps, scratch::least(1), scratch::least(1)};

// The form that names an axis stretches only that one, unless the source is one element.
void check_axis(Routine& routine, const uint32_t* dst_shape, const uint32_t* src_shape, int rank, int axis,
                DataType type) {
  if (!routine.require(rank <= 2 && axis < 2, "a `dim` of 1 or 2, and an `axis` of 0 or 1") || rank == 1 ||
      src_shape[0] * src_shape[1] == 1 || std::equal(src_shape, src_shape + 2, dst_shape))
    return;
  routine.require(src_shape[1 - axis] == dst_shape[1 - axis], "`axis` to name the axis that it stretches");
  if (axis == 1 && routine.request().has("broadcasts_whole_blocks"))
    routine.require_whole_blocks("`srcShape[0]`", src_shape[0], type);
  if (axis == 0) routine.require_whole_blocks("`srcShape[1]`", src_shape[1], type);
}

// An NZ tensor [b, n, s, d], as the steps of its axes. Its heads are padded to strips, or else joined.
struct Heads {
  int64_t batch, head, strip, row;
  bool joined;

  int64_t offset(int64_t which, int64_t column, int64_t width) const {
    const int64_t at = joined ? which * width + column : column;
    return (joined ? 0 : which * head) + at / kStrip * strip + at % kStrip;
  }
};

void move_heads(Moves& moves, const uint32_t* shape, const Heads& to, const Heads& from) {
  const int64_t b = shape[0], n = shape[1], s = shape[2], d = shape[3];
  if (d % kStrip == 0) {
    return moves.add({{b, to.batch, from.batch},
                      {n, to.offset(1, 0, d), from.offset(1, 0, d)},
                      {d / kStrip, to.strip, from.strip},
                      {s, to.row, from.row},
                      {kStrip, 1, 1}});
  }
  // Each piece stays within one strip on both sides.
  for (int64_t head = 0; head < n; ++head) {
    for (int64_t column = 0, count = 0; column < d; column += count) {
      count = std::min({d - column, kStrip - column % kStrip, kStrip - (head * d + column) % kStrip});
      moves.add({{b, to.batch, from.batch}, {s, to.row, from.row}, {count, 1, 1}}, to.offset(head, column, d),
                from.offset(head, column, d));
    }
  }
}

}  // namespace

void broadcast(const Invocation& invocation, const Argument& dst, const Operand& src,
               const uint32_t* dst_shape, const uint32_t* src_shape, int rank, int named_axis) {
  Moves moves(invocation, dst, src);
  moves.routine().require_type(dst.type);
  if (!moves.routine() || !moves.routine().request().in_range("rank", rank, 1, 9)) return;
  moves.routine().require_v2(named_axis < 0, "with a tiling");
  if (named_axis >= 0) check_axis(moves.routine(), dst_shape, src_shape, rank, named_axis, dst.type);
  std::vector<Axis> axes(rank);
  for (int64_t axis = rank - 1, dst_step = 1, src_step = 1; axis >= 0; --axis) {
    if (src_shape[axis] != 1 && src_shape[axis] != dst_shape[axis]) {
      machine::Core::current().error(FindingKind::BadParameter, "`{}` cannot stretch axis {} from {} to {}",
                                     invocation.api, axis, src_shape[axis], dst_shape[axis]);
      return;
    }
    axes[axis] = {dst_shape[axis], dst_step, src_shape[axis] == 1 ? 0 : src_step};
    dst_step *= dst_shape[axis];
    src_step *= src_shape[axis];
  }
  moves.add(std::move(axes));
  moves.issue(Overlap::RuledOut, kSomeScratch);
}

void pad_rows(const Invocation& invocation, const Argument& dst, const Operand& src, const Extents& extents,
              int64_t left, int64_t right, int32_t value) {
  Routine routine(invocation);
  routine.require_type(dst.type);
  if (!routine) return;
  const int64_t pitch = round_up(extents.pitch, block_lanes(dst.type)),
                width = left + extents.columns + right;
  if (!routine.request().in_range("padded width", width, 0, pitch)) return;
  if (pitch == extents.pitch) {
    routine.require(left == 0, "a `leftPad` of 0 for rows that are whole blocks");
    routine.require(extents.columns < pitch, "rows that have room for padding", Severity::Warning);
  }
  routine.require_whole_blocks("the source", extents.rows * extents.pitch, dst.type);
  const View rows = routine.input("src", {src, dst.type, Form::Vector}, extents),
             padded = routine.output("dst", dst, {extents.rows, width, pitch});
  Pass& middle = routine.pass(extents.rows, extents.columns);
  middle.store(padded.at(0, left), middle.load_as_is(rows));
  routine.pass(extents.rows, left).store(padded, value);
  routine.pass(extents.rows, right).store(padded.at(0, width - right), value);
  routine.run({Scratch::Perhaps, scratch::least(1), scratch::most(extents.rows * extents.pitch)});
}

void pack_rows(const Invocation& invocation, const Argument& dst, const Operand& src,
               const Extents& extents) {
  Moves moves(invocation, dst, src);
  moves.routine().require_type(dst.type);
  Routine& routine = moves.routine();
  if (!routine || !routine.request().in_range("remaining width", extents.columns, 0, extents.pitch)) return;
  const int64_t dropped = extents.pitch - extents.columns;
  routine.require_whole_blocks("a row of the source", extents.pitch, dst.type);
  routine.require(dropped > 0 && dropped < block_lanes(dst.type), "a `rightPad` above 0 and below 32 bytes");
  moves.add({{extents.rows, extents.columns, extents.pitch}, {extents.columns, 1, 1}});
  moves.issue(Overlap::Allowed, kSomeScratch);
}

void permute(const Invocation& invocation, const Argument& dst, const Operand& src, int scenario,
             const uint32_t* shape) {
  enum Scenario {
    NzToNdSwapped = 1,
    NzToNzSwapped,
    NzToNzSplit,
    NzToNdSplit,
    NzToNdJoined,
    NzToNzJoined,
    Plain,
    LastTwo = 13,
    FirstTwo,
    Outer,
    Interleaved
  };
  Moves moves(invocation, dst, src);
  moves.routine().require_type(dst.type);
  Routine& routine = moves.routine();
  if (!routine) return;
  routine.require_v2(scenario >= LastTwo, "with this `transposeType`");
  const int64_t n = shape[1], s = shape[2], d = shape[3];
  const int64_t height = round_up(s, kStrip), width = round_up(d, kStrip), all = round_up(n * d, kStrip);
  const Heads apart{n * width * height, width * height, height * kStrip, kStrip, false},
      joined{all * height, 0, height * kStrip, kStrip, true};
  if (scenario == NzToNdSwapped || scenario == NzToNzSwapped) {
    if (d != width || (scenario == NzToNzSwapped && n % kStrip != 0))
      routine.request().core().unsupported("`Transpose` that swaps axes of an NZ tensor which has padding");
  }
  switch (scenario) {
    case NzToNdSwapped:
    case NzToNdJoined: move_heads(moves, shape, {s * all, 0, kStrip, all, true}, apart); break;
    case NzToNzSwapped: move_heads(moves, shape, {s * all, kStrip, n * kStrip, all, false}, apart); break;
    case NzToNzSplit: move_heads(moves, shape, apart, joined); break;
    case NzToNdSplit:
      move_heads(moves, shape, {n * s * width, s * width, kStrip, width, false}, joined);
      break;
    case NzToNzJoined: move_heads(moves, shape, joined, apart); break;
    case Plain:
      routine.require(s == height && d == width, "an H and a W that are multiples of 16");
      [[fallthrough]];
    case LastTwo: moves.add({{n, s * d, s * d}, {d, s, 1}, {s, 1, d}}); break;
    case FirstTwo: moves.add({{s, n * d, d}, {n, d, s * d}, {d, 1, 1}}); break;
    case Outer: moves.add({{d, s * n, 1}, {s, n, d}, {n, 1, s * d}}); break;
    case Interleaved:
      if (!routine.require(s == height && d % 2 == 0, "an H that is a multiple of 16, and an even W")) return;
      moves.add({{d / 2, 2 * s, 2}, {s, 2, d}, {2, 1, 1}});
      break;
    default: routine.require(false, "a `transposeType` of its own: 1 to 7, or 13 to 16"); return;
  }
  const int bits = static_cast<int>(bits_of(dst.type));
  routine.require(scenario == Interleaved ? bits == 8 : bits <= 32 && (bits > 8 || scenario > Plain),
                  "elements of a size that this `transposeType` has");
  routine.require(scenario > Plain || dst.type != DataType::BFloat16 || !routine.request().has("library_v2"),
                  "a `transposeType` from 13 to 15 for bfloat16_t", Severity::Warning);
  moves.issue(Overlap::Spoils, scenario < Plain ? kSomeScratch : Scratch{});
}

void reformat(const Invocation& invocation, const Argument& dst, const Operand& src, const Volume& volume) {
  constexpr int64_t kC0 = 16;
  const auto [batches, channels, depth, area, fractal, to_blocked] = volume;
  const int64_t plane = round_up(area, block_lanes(dst.type)), groups = divide_up(channels, kC0);
  const int64_t point = fractal ? round_up(batches, kC0) * kC0 : kC0,
                blocked_volume = depth * groups * area * point;
  if (to_blocked && (channels % kC0 != 0 || (fractal && batches % kC0 != 0))) {
    map({.api = invocation.api, .mask = blocked_volume * (fractal ? 1 : batches)}, Operation::Copy, dst,
        scalar_argument(dst.type, 0));
    barrier();
  }
  Moves moves(invocation, dst, src);
  moves.routine().require_type(dst.type);
  const auto axis = [&](int64_t count, int64_t blocked_step, int64_t plain_step) {
    return volume.to_blocked ? Axis{count, blocked_step, plain_step} : Axis{count, plain_step, blocked_step};
  };
  for (int64_t group = 0; group < groups; ++group) {
    const Axis start = axis(1, group * area * point, group * kC0 * depth * plane);
    moves.add({axis(batches, fractal ? kC0 : blocked_volume, channels * depth * plane),
               axis(depth, groups * area * point, plane),
               axis(std::min(kC0, channels - group * kC0), 1, depth * plane), axis(area, point, 1)},
              start.dst_step, start.src_step);
  }
  if (groups > 0) moves.issue(Overlap::Spoils, kSomeScratch);
}

}  // namespace jumar::abi::vector
