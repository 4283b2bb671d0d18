// One core's store comes before another's if the second core has waited at a barrier that the first reached
// after it. Whether that barrier is on the right pipe is for the checker to see, when the kernel runs.
#include <algorithm>

#include "compiler/analysis/arrays.h"
#include "compiler/buffers/regions.h"
#include "compiler/state/state.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kMostComparisons = 4'000'000;

// Of the float adds to one element.
enum class Order : uint8_t { Fixed, Unknown, Free };
constexpr auto kVerdicts = std::to_array<std::string_view>(
    {"the atomic adds to each element have one order, so the sum is bit-reproducible",
     "cores may add floats to the same elements in no fixed order, so the sum may not be bit-reproducible",
     "cores add floats to the same elements in no fixed order, so the sum is not bit-reproducible; it would "
     "be if they had to take turns, with a barrier between"});

// Rows of an array, in bytes from its start. If they are not exact, they cover the store.
struct Rows {
  const Value* array;
  int64_t begin = 0, width = INT64_MAX / 2, count = 1, stride = 1;
  bool is_exact = false;

  int64_t end() const { return begin + (count - 1) * stride + width; }
  auto operator<=>(const Rows&) const = default;

  bool meets(int64_t from, int64_t to) const {
    const int64_t row = from < begin + width ? 0 : (from - begin - width) / stride + 1;
    return row < count && begin + row * stride < to;
  }
  bool meets(const Rows& other) const {
    for (int64_t row = 0; row < count; ++row)
      if (other.meets(begin + row * stride, begin + row * stride + width)) return true;
    return false;
  }
};

// Nothing if it stores no lane.
std::optional<Rows> rows_of(const Event& store) {
  Value* target = store.op->operands[kTarget];
  if (store.op->opcode == Opcode::Atomic) {
    const std::set<Value*> sources = computed_from({target});
    const auto array = std::ranges::find_if(
        sources, [](Value* value) { return value->op == nullptr && value->type.pointer; });
    return Rows{array != sources.end() ? *array : nullptr};
  }
  if (store.words.empty()) return Rows{base_of(target)};
  const int64_t bytes = bytes_of(target->type.element);
  Rows rows{.array = base_of(target), .begin = store.words[0] * bytes, .width = bytes, .is_exact = true};
  const int rank = target->type.rank();
  for (int axis = rank - 1; axis >= 0; --axis) {
    const int64_t stride = store.words[1 + axis] * bytes,
                  count = std::min(store.words[1 + rank + axis], target->type.shape[axis]);
    if (count <= 0) return std::nullopt;
    if (count == 1) continue;
    if (stride <= 0) return Rows{rows.array};
    if (rows.count == 1 && stride == rows.width)
      rows.width *= count;
    else if (rows.count == 1)
      std::tie(rows.count, rows.stride) = std::pair(count, stride);
    else
      rows = {rows.array, rows.begin, rows.end() - rows.begin, count, stride, false};
  }
  return rows;
}

struct Store {
  const Op* op;
  const CorePaths* core;
  std::string_view update;  // empty if it is plain
  int arrivals, waits;      // of its core, before it

  bool sums_floats() const { return update == "add" && op->operands[kTarget]->type.element >= Element::F16; }
  bool precedes(const Store& other) const { return core == other.core || other.waits > arrivals; }
};

class Atomics {
 public:
  Atomics(const Kernel& kernel, Remarks& remarks) : remarks_(remarks) {
    has_other_order_ = any_op(kernel.body, [](const Op& op) {
      return op.opcode == Opcode::While ||
             (op.opcode == Opcode::Sync && op.text.starts_with("cross") && !arrives(op) && !waits(op));
    });
  }

  void add(const CorePaths& core, const Path& path) {
    std::string_view mode;
    int arrivals = 0, waited = 0;
    for (const Event& event : path.events) {
      const Op& op = *event.op;
      arrivals += arrives(op) ? 1 : 0;
      waited += waits(op) ? 1 : 0;
      if (op.opcode == Opcode::Mode && op.text.starts_with("atomic_"))
        mode = op.text == "atomic_none" ? "" : std::string_view(op.text).substr(op.text.find('_') + 1);
      const std::optional<Rows> rows = stores_globally(op) ? rows_of(event) : std::nullopt;
      if (!rows) continue;
      const Store& store = stores_[*rows].emplace_back(
          Store{&op, &core, atomic_kind(op).empty() ? mode : atomic_kind(op), arrivals, waited});
      if (store.sums_floats())
        raise(op, core.block && op.opcode == Opcode::Copy ? Order::Fixed : Order::Unknown);
    }
    is_whole_ &= core.is_certain();
  }

  void report() {
    const auto is_atomic = [](const Store& store) { return !store.update.empty(); };
    std::set<const Value*> updated;
    for (const auto& [rows, stores] : stores_)
      if (std::ranges::any_of(stores, is_atomic)) updated.insert(rows.array);
    std::erase_if(stores_, [&](const auto& entry) { return !updated.contains(entry.first.array); });
    for (auto first = stores_.begin(); first != stores_.end() && comparisons_ < kMostComparisons; ++first)
      for (auto second = first; second != stores_.end() && second->first.array == first->first.array &&
                                second->first.begin < first->first.end();
           ++second, ++comparisons_)
        if (first->first.meets(second->first))
          compare(first->second, second->second, first->first.is_exact && second->first.is_exact);
    for (auto [location, order] : sums_) {
      if (!is_whole_ || comparisons_ >= kMostComparisons) order = std::max(order, Order::Unknown);
      remarks_.add(RewriteNote{"reproducible-sum", order == Order::Fixed, location,
                               std::string(kVerdicts[static_cast<size_t>(order)])});
    }
  }

 private:
  void raise(const Op& sum, Order order) {
    const auto found = std::ranges::find(sums_, sum.location, &std::pair<Location, Order>::first);
    if (found == sums_.end())
      sums_.emplace_back(sum.location, order);
    else
      found->second = std::max(found->second, order);
  }

  void compare(const std::vector<Store>& some, const std::vector<Store>& others, bool is_exact) {
    for (const Store& one : some)
      for (const Store& other : others) {
        if (++comparisons_ >= kMostComparisons) return;
        compare(one, other, is_exact);
      }
  }

  void compare(const Store& one, const Store& other, bool is_exact) {
    const bool is_same_kind = one.core->kind == other.core->kind;
    if (is_same_kind && (one.precedes(other) || other.precedes(one))) return;
    const bool is_certain =
        is_exact && is_same_kind && !has_other_order_ && one.core->is_certain() && other.core->is_certain();
    if (one.sums_floats() && other.sums_floats())
      for (const Store* sum : {&one, &other}) raise(*sum->op, is_certain ? Order::Free : Order::Unknown);
    if (!is_certain || one.update.empty() == other.update.empty()) return;
    const Store &plain = one.update.empty() ? one : other, &atomic = one.update.empty() ? other : one;
    remarks_.add(
        Remark{FindingKind::Race, Severity::Error, atomic.op->location,
               fmt::format("this atomic {} in block {} can overtake the plain store of block {} on line {}, "
                           "which then overwrites it",
                           atomic.update, *atomic.core->block, *plain.core->block, plain.op->location.line),
               "let all cores meet between the two, with T.ascend_sync_inter_arrive and "
               "T.ascend_sync_inter_wait on the store's pipe"});
  }

  Remarks& remarks_;
  bool has_other_order_;  // flags or polling may order what barriers do not
  bool is_whole_ = true;  // every store of the launch is known
  int64_t comparisons_ = 0;
  std::map<Rows, std::vector<Store>> stores_;
  std::vector<std::pair<Location, Order>> sums_;
};

}  // namespace

void check_atomics(const Kernel& kernel, const std::vector<CorePaths>& cores, Remarks& remarks) {
  Atomics atomics(kernel, remarks);
  for (const CorePaths& core : cores)
    for (const Path& path : core.paths) atomics.add(core, path);
  atomics.report();
}

}  // namespace jumar::compiler
