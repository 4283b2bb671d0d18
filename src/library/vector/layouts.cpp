// The routines that only move elements, and the sort of records. These lower to basic instructions.
#include "isa/vector/rearrange.h"
#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;
using isa::vector::Rearrange;

// Steps are in elements.
struct Axis {
  int64_t count, dst_step, src_step;
};

// Gathers strided copies into one instruction.
class Moves {
 public:
  Moves(const Invocation& invocation, const Argument& dst, const Operand& src)
      : call_{invocation.api}, request_(call_) {
    if (!request_) return;
    request_.require({api::vector::kWholeBytes, api::vector::kWholeBytes, api::vector::kWholeBytes},
                     dst.type);
    dst_ = request_.layout("dst", dst, 0);
    src_ = request_.layout("src", {src, dst.type}, 0);
  }

  // Axes come outermost first. An instruction has four, so any more become several moves.
  void add(std::vector<Axis> axes, int64_t dst_start = 0, int64_t src_start = 0) {
    std::erase_if(axes, [](const Axis& axis) { return axis.count == 1; });
    const int64_t size = dst_.bytes(1);
    Rearrange::Move move{dst_, src_, static_cast<uint32_t>(size)};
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
      return Rearrange::Axis{static_cast<uint64_t>(axis.count), axis.dst_step * size, axis.src_step * size};
    });
    move.dst = dst_.advanced(dst_start * size);
    move.src = src_.advanced(src_start * size);
    moves_.push_back(move);
  }

  void issue(bool may_overlap = false) {
    if (!request_) return;
    Rearrange instruction(call_.api, std::move(moves_));
    if (instruction.overwrites_source() && !may_overlap) request_.report_overlap();
    request_.issue(std::move(instruction));
    request_.core().order(Pipe::V, Pipe::V);
  }

 private:
  Call call_;
  api::vector::Request request_;
  isa::vector::Layout dst_, src_;
  std::vector<Rearrange::Move> moves_;
};

void copy_strided(const Invocation& invocation, const Argument& dst, const Operand& src,
                  std::vector<Axis> axes, bool may_overlap = false) {
  Moves moves(invocation, dst, src);
  moves.add(std::move(axes));
  moves.issue(may_overlap);
}

void barrier() {
  if (machine::Core& core = machine::Core::current(); core.kind() != CoreKind::Cube)
    core.order(Pipe::V, Pipe::V);
}

// How this chip keeps a score with its index. A proposal has the index in its first four bytes.
struct Records {
  explicit Records(DataType type)
      : proposals(machine::Core::current().arch() == Arch::Dav2002),
        group(proposals ? 16 : 32),
        bytes(proposals ? bits_of(type) : 8) {}

  bool proposals;
  int64_t group, bytes;
};

// One pass of a merge sort: each four runs become one.
void merge_runs(const char* api, const Argument& dst, const Operand& src, const Records& records,
                int64_t count, int64_t run) {
  for (int64_t first = 0; first < count; first += 4 * run) {
    MergeLists lists{.proposals = records.proposals};
    for (int64_t list = 0; list < 4; ++list) {
      lists.lists[list] = src + (first + list * run) * records.bytes;
      lists.lengths[list] = std::clamp<int64_t>(count - first - list * run, 0, run);
    }
    lists.valid = 15;
    merge({api}, {dst.tensor + first * records.bytes, dst.type}, lists);
  }
  barrier();
}

}  // namespace

void sort_records(const Invocation& invocation, const Argument& dst, const Operand& src,
                  const Operand& indices, int64_t repeats, bool fully) {
  const Records records(dst.type);
  const int64_t count = repeats * records.group;
  int passes = 0;
  for (int64_t run = records.group; fully && run < count; run *= 4) ++passes;
  // The passes go to and fro between dst and the scratch buffer, and must end in dst.
  Argument current = dst, other{invocation.scratch.tensor, dst.type};
  if (passes % 2 != 0) std::swap(current, other);
  const Call call{.api = invocation.api, .repeats = repeats};
  if (records.proposals) {
    copy_strided(invocation, {src, DataType::UInt32}, indices, {{count, records.bytes / 4, 1}});
    sort_16_proposals(call, current, src);
  } else {
    sort_32(call, current, src, indices);
  }
  barrier();
  for (int64_t run = records.group; passes-- > 0; run *= 4) {
    merge_runs(invocation.api, other, current.tensor, records, count, run);
    std::swap(current, other);
  }
}

void split_records(const Invocation& invocation, const Argument& scores, const Operand& indices,
                   const Operand& src, int64_t repeats) {
  const Records records(scores.type);
  const int64_t count = repeats * records.group;
  Moves values(invocation, scores, src), labels(invocation, {indices, DataType::UInt32}, src);
  values.add({{count, 1, records.bytes * 8 / bits_of(scores.type)}}, 0, records.proposals ? 4 : 0);
  labels.add({{count, 1, records.bytes / 4}}, 0, records.proposals ? 0 : 1);
  labels.issue();
  values.issue(true);
}

void broadcast(const Invocation& invocation, const Argument& dst, const Operand& src,
               const uint32_t* dst_shape, const uint32_t* src_shape, int rank) {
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
  copy_strided(invocation, dst, src, std::move(axes), true);
}

void pad_rows(const Invocation& invocation, const Argument& dst, const Operand& src, const Extents& extents,
              int64_t left, int64_t right, int32_t value) {
  Routine routine(invocation);
  if (!routine) return;
  const int64_t pitch = round_up(extents.pitch, block_lanes(dst.type)),
                width = left + extents.columns + right;
  if (!routine.request().in_range("padded width", width, 0, pitch)) return;
  const Matrix rows = routine.input("src", {src, dst.type, Form::Vector}, extents),
               padded = routine.output("dst", dst, {extents.rows, width, pitch});
  routine.run(2, [=] {
    const DataType type = rows.type();
    std::vector<std::byte> codes(numeric::bytes_of(type, width));
    isa::vector::fill(codes.data(), codes.size(), numeric::encode_integer(type, value),
                      numeric::bytes_of(type));
    for (int64_t row = 0; row < extents.rows; ++row) {
      std::ranges::copy(rows.codes(row), codes.data() + numeric::bytes_of(type, left));
      padded.set_codes(row, codes.data());
    }
  });
}

void pack_rows(const Invocation& invocation, const Argument& dst, const Operand& src,
               const Extents& extents) {
  if (machine::Core::current().check_range(invocation.api, "remaining width", extents.columns, 0,
                                           extents.pitch))
    copy_strided(invocation, dst, src,
                 {{extents.rows, extents.columns, extents.pitch}, {extents.columns, 1, 1}}, true);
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
    Outer
  };
  constexpr int64_t kStrip = 16;
  const int64_t b = shape[0], n = shape[1], s = shape[2], d = shape[3];
  // From [b, n, d / 16, s, 16], with the steps of those axes in dst.
  const auto from_strips = [&](int64_t n_step, int64_t strip_step, int64_t s_step) {
    if (d % kStrip != 0)
      machine::Core::current().unsupported(
          "`Transpose` of an NZ tensor whose heads are not a multiple of 16 wide");
    copy_strided(invocation, dst, src,
                 {{b, n * s * d, n * s * d},
                  {n, n_step, s * d},
                  {d / kStrip, strip_step, s * kStrip},
                  {s, s_step, kStrip},
                  {kStrip, 1, 1}});
  };
  switch (scenario) {
    case NzToNdSwapped:
    case NzToNdJoined: return from_strips(d, kStrip, n * d);
    case NzToNzSwapped: return from_strips(kStrip, n * kStrip, n * d);
    case NzToNzSplit:
    case NzToNzJoined: return from_strips(s * d, s * kStrip, kStrip);
    case NzToNdSplit: return from_strips(s * d, kStrip, d);
    case Plain:
    case LastTwo: return copy_strided(invocation, dst, src, {{n, s * d, s * d}, {d, s, 1}, {s, 1, d}});
    case FirstTwo: return copy_strided(invocation, dst, src, {{s, n * d, d}, {n, d, s * d}, {d, 1, 1}});
    case Outer: return copy_strided(invocation, dst, src, {{d, s * n, 1}, {s, n, d}, {n, 1, s * d}});
    default: machine::Core::current().unsupported(fmt::format("`Transpose` with transposeType {}", scenario));
  }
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
  if (groups > 0) moves.issue();
}

}  // namespace jumar::abi::vector
