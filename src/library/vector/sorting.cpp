// Sorting. The older chips sort groups of records and merge them; dav-3510 also sorts plain values.
#include <cmath>
#include <numeric>

#include "isa/vector/values.h"
#include "jumar/abi/scratch.h"
#include "library/vector/moves.h"
#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

// How this chip keeps a score with its index. A proposal has the index in its first four bytes.
struct Records {
  explicit Records(DataType type)
      : proposals(machine::Core::current().has("proposals")),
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

int merge_passes(const Records& records, int64_t count) {
  int passes = 0;
  for (int64_t run = records.group; run < count; run *= 4) ++passes;
  return passes;
}

// The passes go to and fro between two lists. Returns the one that the last wrote.
Operand merge_all(const char* api, Argument current, Argument other, const Records& records, int64_t count) {
  for (int64_t run = records.group; run < count; run *= 4) {
    merge_runs(api, other, current.tensor, records, count, run);
    std::swap(current, other);
  }
  return current.tensor;
}

struct Ranked {
  Ranked(Routine& routine, const Ranking& call)
      : src(routine.input("src", call.src, call.extents)),
        finished(routine.input_line("finish", call.finished, call.extents.rows)),
        labels(routine.input("srcIndex", call.src_index,
                             call.whole_blocks ? one_row(call.extents.columns) : call.extents)),
        values(result(routine, "dstValue", call.dst, call)),
        indices(result(routine, "dstIndex", call.dst_index, call)) {
    if (call.whole_blocks) labels = labels.first_row();
  }

  static View result(Routine& routine, const char* name, const Argument& argument, const Ranking& call) {
    const int64_t unit = call.whole_blocks ? block_lanes(argument.type) : 1;
    return routine.output(name, argument, {call.extents.rows, call.kept, round_up(call.kept, unit)});
  }

  View src, finished, labels, values, indices;
};

// Records are sorted by falling score, so the smallest come first once their signs are turned.
void top_by_merging(Routine& routine, const char* api, const Ranking& call, const Ranked& io,
                    const Operand& scratch) {
  const DataType type = call.src.type;
  const Records records(type);
  const int64_t columns = call.extents.columns, count = round_up(columns, records.group);
  const Operand second = scratch + count * records.bytes, numbers = second + count * sizeof(float);
  const double sign = call.descending ? 1 : -1;
  const auto in_scratch = [&](const Operand& list, DataType element, int64_t bytes_apart) {
    return View{"tmpLocal", Form::Vector,   element, routine.request().place("tmpLocal", list), 0,
                0,          8 * bytes_apart};
  };
  for (int64_t row = 0; row < call.extents.rows; ++row) {
    const View scores = in_scratch(second, type, bits_of(type) / 8),
               labels = in_scratch(numbers, DataType::Int32, 4);
    Pass &copy = routine.pass(1, columns), &label = routine.pass(1, io.labels ? columns : count);
    copy.store(scores, copy.load_as_is(io.src.at(row, 0)) * sign);
    label.store(labels,
                io.labels ? label.load_as_is(io.labels.at(row, 0)) : label.column_numbers(DataType::Int32));
    routine.pass(1, count - columns).store(scores.at(0, columns), -INFINITY);
    if (io.labels) routine.pass(1, count - columns).store(labels.at(0, columns), 0);
    routine.run_programs();

    sort_32({.api = api, .repeats = count / records.group}, {scratch, type}, second, numbers);
    barrier();
    const Operand sorted = merge_all(api, {scratch, type}, {second, type}, records, count);

    Pass &value = routine.pass(1, call.kept), &index = routine.pass(1, call.kept);
    value.store(io.values.at(row, 0), value.load_as_is(in_scratch(sorted, type, records.bytes)) * sign);
    index.store(io.indices.at(row, 0),
                index.load_as_is(in_scratch(sorted + sizeof(float), DataType::Int32, records.bytes)));
    routine.run_programs();
  }
  if (!io.finished) return;
  Pass& pass = routine.pass(call.extents.rows, call.kept);
  pass.store(io.indices, where(pass.load_as_is(io.finished.transposed()) != 0, static_cast<double>(columns),
                               pass.load_as_is(io.indices)));
  routine.run_programs();
}

template <class Number>
std::vector<uint32_t> order_of(const View& row, const Ranking& call) {
  std::vector<Number> values(call.extents.columns);
  isa::vector::decode_all(row.type, row.place.data(), values.data(), values.size());
  std::vector<uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t left, uint32_t right) {
    const Number a = values[left], b = values[right];
    const bool a_is_nan = a != a, b_is_nan = b != b;  // NOLINT(misc-redundant-expression)
    if (a_is_nan != b_is_nan) return a_is_nan == (call.descending || call.is_top_k);
    if (a_is_nan || a == b) return left < right;
    return call.descending ? a > b : a < b;
  });
  return order;
}

// `length` is the index of a finished row.
void rank_row(const Ranking& call, const Ranked& io, int64_t row, int64_t length) {
  const auto code_at = [](const View& view, int64_t at_row, int64_t column) {
    return numeric::load(view.type, view.at(at_row, column).place.data(), 0);
  };
  const std::vector<uint32_t> order = numeric::is_integer(io.src.type)
                                          ? order_of<__int128>(io.src.at(row, 0), call)
                                          : order_of<float>(io.src.at(row, 0), call);
  const bool finished = io.finished && code_at(io.finished, 0, row) != 0;
  std::vector<std::pair<uint64_t, uint64_t>> kept;
  for (const uint32_t place : std::span(order).first(call.kept))
    kept.emplace_back(code_at(io.src, row, place), finished    ? length
                                                   : io.labels ? code_at(io.labels, row, place)
                                                               : place);
  for (size_t rank = 0; rank < kept.size(); ++rank) {
    numeric::store(io.values.type, io.values.at(row, 0).place.data(), rank, kept[rank].first);
    if (io.indices)
      numeric::store(io.indices.type, io.indices.at(row, 0).place.data(), rank, kept[rank].second);
  }
}

void check_rules(Routine& routine, const Ranking& call, const Ranked& io) {
  constexpr int64_t kGroup = 32, kLongestRow = 4096;
  const auto [rows, columns, pitch] = call.extents;
  routine.check_overlaps();
  routine.require(!call.merges || call.src.type == DataType::Half || call.src.type == DataType::Float,
                  "half or float for MERGE_SORT");
  routine.require_v2(!call.merges, "by radix");
  routine.require_v2(call.has_options, "with a config");
  routine.require(!io.indices || (numeric::is_integer(io.indices.type) && bits_of(io.indices.type) >= 32),
                  "indices that are integers of 32 or 64 bits");
  if (call.is_top_k && call.src.type == DataType::Half && routine.request().has("top_k_indices_as_values")) {
    routine.require(io.labels || pitch <= 2048, "an `inner` of at most 2048 for half on this chip");
    routine.check_domain(io.labels, one_row(columns),
                         {[](float index) { return index > 2048; },
                          "indices of at most 2048 for half on this chip", Severity::Error});
  }
  if (call.is_top_k) {
    routine.require(pitch % kGroup == 0 && columns <= pitch,
                    "an `inner` that is a multiple of 32, and at least `n`");
    routine.require(pitch <= round_up(columns, kGroup), "an `inner` that is `n`, rounded up to 32",
                    Severity::Warning);
    routine.require(pitch <= kLongestRow, "an `inner` of at most 4096",
                    call.merges ? Severity::Error : Severity::Warning);
    routine.require(call.whole_blocks || (pitch == kGroup && call.finished.form == Form::Absent),
                    "an `inner` of 32, and no `isHasfinish`, for TOPK_NSMALL");
    routine.require(call.merges || call.finished.form == Form::Absent, "MERGE_SORT for `isHasfinish`");
  } else if (call.merges) {
    routine.require(columns % kGroup == 0, "a count that is a multiple of 32 for MERGE_SORT");
    routine.require(call.dst_index.form == Form::Absent || call.dst_index.type == DataType::UInt32,
                    "indices of uint32_t for MERGE_SORT");
    routine.require(
        call.dst.tensor.length == 0 || std::cmp_greater_equal(call.dst.tensor.length, 8 * columns),
        "8 bytes of `dst` for each element for MERGE_SORT");
  }
}

}  // namespace

void rank(const Invocation& invocation, const Ranking& asked) {
  using namespace api::vector;
  Routine routine(invocation);
  if (!routine) return;
  Ranking call = asked;
  const arch::Operation& entry = routine.request().require(
      call.is_top_k ? Key("library.TopK") : Key("library.SortByCount"), call.src.type);
  const auto [rows, columns, pitch] = asked.extents;
  if (!routine.request().in_range("k", call.kept, call.is_top_k ? 1 : 0, columns)) return;
  if (entry.has_form("sorts_padding")) call.extents.columns = std::max(columns, pitch);
  const Ranked io(routine, call);
  check_rules(routine, asked, io);
  if (invocation.reuses_source && entry.has_form("reuse") &&
      (!call.is_top_k || call.src.type == DataType::Float))
    routine.spoil(io.src);
  // No sort gets by with less than one list of records.
  const int64_t wanted =
      call.is_top_k ? scratch::for_top_k(round_up(columns, 32)) : scratch::for_sort(columns);
  const std::optional<Operand> lists = routine.claim({Scratch::Always, 8 * columns, wanted}, wanted);
  if (lists && routine.request().has("top_k_by_merging")) {
    top_by_merging(routine, invocation.api, call, io, *lists);
    return routine.finish();
  }
  // The number of passes is assumed.
  const int64_t passes = 2 * std::bit_width<uint64_t>(columns);
  routine.run_whole(passes * rows * divide_up(columns, isa::vector::lanes_per_repeat(call.src.type)),
                    [call, io, length = columns] {
                      for (int64_t row = 0; row < call.extents.rows; ++row) rank_row(call, io, row, length);
                    });
}

void check_scores(const Invocation& invocation, const Argument& src) {
  Routine routine(invocation);
  routine.require_type(src.type);
  if (routine) routine.input_line("src", src, 1);
}

void sort_records(const Invocation& invocation, const Argument& dst, const Operand& src,
                  const Operand& indices, int64_t repeats, bool fully) {
  Routine{invocation}.require_type(dst.type);
  const Records records(dst.type);
  const int64_t count = repeats * records.group;
  // The last pass must end in dst.
  Argument current = dst, other{invocation.scratch.tensor, dst.type};
  if (fully && merge_passes(records, count) % 2 != 0) std::swap(current, other);
  const Call call{.api = invocation.api, .repeats = repeats};
  if (records.proposals) {
    Moves labels(invocation, {src, DataType::UInt32}, indices);
    labels.add({{count, records.bytes / 4, 1}});
    labels.issue();
    sort_16_proposals(call, current, src);
  } else {
    sort_32(call, current, src, indices);
  }
  barrier();
  if (fully) merge_all(invocation.api, current, other, records, count);
}

void split_records(const Invocation& invocation, const Argument& scores, const Operand& indices,
                   const Operand& src, int64_t repeats) {
  const Records records(scores.type);
  const int64_t count = repeats * records.group;
  if (!machine::Core::current().check_range(invocation.api, "repeatTime", repeats, 0, 255)) return;
  Moves values(invocation, scores, src), labels(invocation, {indices, DataType::UInt32}, src);
  values.routine().require_type(scores.type);
  values.add({{count, 1, records.bytes * 8 / bits_of(scores.type)}}, 0, records.proposals ? 4 : 0);
  labels.add({{count, 1, records.bytes / 4}}, 0, records.proposals ? 0 : 1);
  labels.issue();
  values.issue(Moves::Overlap::Allowed);
}

}  // namespace jumar::abi::vector
