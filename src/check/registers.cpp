// Hazards inside one vector function: two accesses to the same bytes of UB, at least one a store, that the
// hardware may swap. It keeps the order of two accesses only if a chain of these links joins them:
//
//   - a register, or a value computed from it, that the later operation needs;
//   - one register, through which both go, if one of them is a store;
//   - a LocalMemBar of their kinds.
//
// So in `load x; store t; LocalMemBar<VEC_STORE, VEC_LOAD>; load u; store x`, where each store needs the load
// before it, x is safe although no barrier puts loads before stores.
//
// A history of each byte yields the pairs. Most are settled by one link; the rest by a search for a chain.
#include <algorithm>
#include <bitset>

#include "check/factories.h"
#include "check/per_core.h"
#include "diag/leniencies.h"
#include "isa/registers/vector_function.h"
#include "machine/memory/shadow_map.h"

namespace jumar::check {
namespace {

using isa::kPortCount;
using isa::Line;
using isa::Port;
using isa::RegisterFlow;
using isa::Touch;
using isa::ValueId;
using machine::Core;

// Two operations that touch the same bytes.
struct Pair {
  const Touch *earlier, *later;
  uint32_t begin, end;  // the first stretch that they share
  bool ordered;
};

// Calls visit(from, to) with the indices of each two ports that the barrier orders.
template <class Visit>
void for_each_ordered(const isa::Barrier& barrier, Visit visit) {
  for (size_t from = 0; from < kPortCount; ++from)
    for (size_t to = 0; to < kPortCount; ++to)
      if (barrier.from >> from & barrier.to >> to & 1) visit(from, to);
}

// For each byte: its last store, and every load since. Each load may be through another register, so none
// can stand for the others.
class PairFinder {
 public:
  // In the order of their later touches, and valid until the next call. Empty if all must be ordered.
  std::span<Pair> find(const RegisterFlow& flow) {
    pairs_.clear();
    if (!mark_contested(flow.lines())) return {};
    fenced_below_ = {};
    auto barrier = flow.barriers().begin();
    for (const Touch& touch : flow.touches()) {
      for (; barrier != flow.barriers().end() && barrier->before <= touch.value; ++barrier)
        for_each_ordered(*barrier,
                         [&](size_t from, size_t to) { fenced_below_[from][to] = barrier->before; });
      if (contested_[touch.line]) record(flow, touch);
    }
    auto forget = [](uint32_t, uint64_t, uint64_t) { return 0U; };
    bytes_.update(0, kMostBytes, forget);
    cells_.resize(1);
    return pairs_;
  }

 private:
  static constexpr uint32_t kMostBytes = 1 << 19;

  struct Cell {
    const Touch *store = nullptr, *load = nullptr;
    uint32_t before_load = 0;  // the cell that the bytes had until then
  };

  // Notes the lines that may share bytes with a store. Returns whether two registers may be involved.
  bool mark_contested(std::span<const Line> lines) {
    contested_.assign(lines.size(), false);
    bool doubtful = false;
    for (size_t store = 0; store < lines.size(); ++store) {
      if (!stores(lines[store].port)) continue;
      for (size_t other = 0; other < lines.size(); ++other) {
        const Line &a = lines[store], &b = lines[other];
        if (a.low >= b.high || b.low >= a.high || (store == other && !a.changes_register)) continue;
        contested_[store] = contested_[other] = true;
        doubtful |= a.changes_register || b.changes_register || !a.through.keeps_order_with(b.through);
      }
    }
    return doubtful;
  }

  void record(const RegisterFlow& flow, const Touch& touch) {
    const bool is_store = stores(flow.port_of(touch));
    const uint32_t first_new = cells_.size();
    uint32_t last_met = UINT32_MAX;
    auto change = [&](uint32_t cell, uint64_t begin, uint64_t end) -> uint32_t {
      if (cell == std::exchange(last_met, cell)) return cells_.size() - 1;
      const Cell known = cells_[cell];
      if (is_store && known.load) {
        // To follow those loads is to follow the store that they read.
        for (const Cell* at = &known; at->load; at = &cells_[at->before_load])
          add_pair(flow, *at->load, touch, begin, end);
      } else if (known.store) {
        add_pair(flow, *known.store, touch, begin, end);
      }
      if (!is_store) cells_.push_back({known.store, &touch, cell});
      if (is_store && cells_.size() == first_new) cells_.push_back({&touch});
      return cells_.size() - 1;
    };
    bytes_.update(touch.offset, touch.end(), change);
  }

  void add_pair(const RegisterFlow& flow, const Touch& earlier, const Touch& later, uint32_t begin,
                uint32_t end) {
    if (earlier.value == later.value) return;
    if (!pairs_.empty() && pairs_.back().earlier->value == earlier.value &&
        pairs_.back().later->value == later.value)
      return;
    const ValueId fenced = fenced_below_[index_of(flow.port_of(earlier))][index_of(flow.port_of(later))];
    pairs_.push_back({&earlier, &later, begin, end,
                      earlier.through.keeps_order_with(later.through) || earlier.value < fenced});
  }

  machine::ShadowMap bytes_;  // values are indices into cells_
  std::vector<Cell> cells_{1};
  std::vector<uint8_t> contested_;                                        // by line
  std::array<std::array<ValueId, kPortCount>, kPortCount> fenced_below_;  // by earlier and later port
  std::vector<Pair> pairs_;
};

// Looks for chains of links. One pass over the function carries a bit for each of 256 earlier operations
// along every link, and a pair is ordered if its bit arrives.
class ChainSearch {
 public:
  void settle(const RegisterFlow& flow, std::span<Pair> pairs) {
    open_.clear();
    for (Pair& pair : pairs)
      if (!pair.ordered) open_.push_back(&pair);
    std::ranges::sort(open_, {}, [](const Pair* pair) { return pair->earlier->value; });
    for (size_t first = 0, next = 0; first < open_.size(); first = next) {
      starts_.clear();
      ValueId last = 0;
      for (; next < open_.size(); ++next) {
        const ValueId start = open_[next]->earlier->value;
        if (starts_.empty() || starts_.back() != start) {
          if (starts_.size() == kWidth) break;
          starts_.push_back(start);
        }
        last = std::max(last, open_[next]->later->value);
      }
      carry_bits(flow, pairs, last);
    }
  }

 private:
  static constexpr size_t kWidth = 256;
  using Reached = std::bitset<kWidth>;  // a bit for each of starts_

  struct Use {
    isa::Through through;
    bool stores;

    bool operator==(const Use&) const = default;
  };
  using Uses = std::vector<std::pair<Use, Reached>>;

  void carry_bits(const RegisterFlow& flow, std::span<Pair> pairs, ValueId last) {
    const ValueId first = starts_.front();
    reached_.assign(last - first + 1, {});
    uses_.clear();
    std::array<Reached, kPortCount> issued{}, awaited{};
    auto barrier = std::ranges::upper_bound(flow.barriers(), first, {}, &isa::Barrier::before);
    auto touch = std::ranges::lower_bound(flow.touches(), first, {}, &Touch::value);
    auto pair = std::ranges::lower_bound(pairs, first, {}, [](const Pair& at) { return at.later->value; });
    size_t start = 0;
    for (ValueId id = first; id <= last; ++id) {
      for (; barrier != flow.barriers().end() && barrier->before == id; ++barrier)
        for_each_ordered(*barrier, [&](size_t from, size_t to) { awaited[to] |= issued[from]; });
      Reached& own = reached_[id - first];
      const auto follow = [&](ValueId source) {
        if (source >= first) own |= reached_[source - first];
      };
      std::ranges::for_each(flow.values()[id].sources, follow);
      std::ranges::for_each(flow.values()[id].in_place, follow);
      if (touch == flow.touches().end() || touch->value != id) continue;

      const size_t port = index_of(flow.port_of(*touch));
      const Use use{touch->through, stores(flow.port_of(*touch))};
      while (touch != flow.touches().end() && touch->value == id) ++touch;
      own |= awaited[port];
      for (const auto& [earlier, behind] : uses_)
        if ((earlier.stores || use.stores) && earlier.through.keeps_order_with(use.through)) own |= behind;
      const auto own_pairs = pair;
      while (pair != pairs.end() && pair->later->value == id) ++pair;
      for (Pair& at : std::span(own_pairs, pair))
        at.ordered = at.ordered || has_bit_of(own, at.earlier->value);
      // The rest get a finding, and the barrier that it asks for would link them too.
      for (const Pair& at : std::span(own_pairs, pair)) follow(at.earlier->value);
      if (start < starts_.size() && starts_[start] == id) own.set(start++);
      issued[port] |= own;
      const auto known = std::ranges::find(uses_, use, &Uses::value_type::first);
      (known == uses_.end() ? uses_.emplace_back(use, own) : *known).second |= own;
    }
  }

  bool has_bit_of(const Reached& reached, ValueId value) const {
    const auto start = std::ranges::lower_bound(starts_, value);
    return start != starts_.end() && *start == value && reached[start - starts_.begin()];
  }

  std::vector<Pair*> open_;
  std::vector<ValueId> starts_;   // ascending
  std::vector<Reached> reached_;  // for each value from the first of starts_ on
  Uses uses_;                     // for the loads, and for the stores, of each register
};

struct State {
  PairFinder pairs;
  ChainSearch chains;
};

class RegisterCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Execute}; }

  void on_execute(const Core& core, const machine::Op&, const isa::Instruction& instruction) override {
    const isa::VectorFunction* function = isa::VectorFunction::of(instruction);
    if (!function) return;
    const std::span<Pair> pairs = state(core).pairs.find(function->flow);
    state(core).chains.settle(function->flow, pairs);
    for (const Pair& pair : pairs)
      if (!pair.ordered) report_hazard(core, function->flow, pair);
  }

 private:
  static std::string_view name_of(Port port) {
    constexpr std::array kNames = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
    return kNames[index_of(port)];
  }

  static void report_hazard(const Core& core, const RegisterFlow& flow, const Pair& pair) {
    constexpr auto kLeniency = diag::Leniency::MissingLocalMemBar;
    const Line &earlier = flow.lines()[pair.earlier->line], &later = flow.lines()[pair.later->line];
    const std::string_view message =
        !stores(later.port)    ? "a load in a vector function may overtake a store to the same bytes"
        : stores(earlier.port) ? "two stores to the same bytes in a vector function may land in either order"
                               : "a store in a vector function may overtake a load of the same bytes";
    diag::FindingDraft finding =
        core.findings().add(FindingKind::Race, diag::severity_of(kLeniency),
                            {message, later.site, earlier.site}, core.name(), "{}", message);
    if (!finding) return;
    const auto verb = [](Port port) { return stores(port) ? "writes" : "reads"; };
    const std::string fence =
        fmt::format("AscendC::Reg::LocalMemBar<AscendC::Reg::MemType::{}, AscendC::Reg::MemType::{}>();",
                    name_of(earlier.port), name_of(later.port));
    finding.here(fmt::format("this {} the same bytes", verb(later.port)), Pipe::V)
        .label({earlier.site,
                fmt::format("this {} UB {:#06x}..{:#06x}", verb(earlier.port), pair.begin, pair.end), Pipe::V,
                core.name()})
        .note("no register links the two, so the hardware does not keep their order")
        .note(diag::note_on(kLeniency))
        .fix(fmt::format("put `LocalMemBar<MemType::{}, MemType::{}>()` between them", name_of(earlier.port),
                         name_of(later.port)))
        .edit({diag::Edit::Action::InsertBefore, later.site, {fence}});
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_register_check() { return std::make_unique<RegisterCheck>(); }

}  // namespace jumar::check
