// Gives every byte of a memory a 31-bit value, at a cost that follows the ranges rather than the bytes.
// It is a radix tree of 16 KiB, 512 B, 32 B and 1 B spans, in which a span with one value is a leaf. The
// middle two are the fractal and the block, which instructions work in.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace jumar::machine {

class ShadowMap {
 public:
  using Value = uint32_t;  // every byte starts as 0

  // Replaces the value of each span in [begin, end) by change(value, span_begin, span_end).
  template <class Change>
  [[gnu::always_inline]] void update(uint64_t begin, uint64_t end, Change& change) {
    // The cube's loads take single fractals, mostly from spans that are split already.
    if (end - begin == 1 << kFractalBits && begin % (1 << kFractalBits) == 0 && end % (1 << kTopBits) != 0 &&
        begin >> kTopBits < roots_.size() && (roots_[begin >> kTopBits] & kSplit)) {
      Value& slot = (*nodes_[roots_[begin >> kTopBits] & ~kSplit])[(begin >> kFractalBits) % (1 << kFanBits)];
      if (!(slot & kSplit)) return void(slot = change(slot, begin, end));
    }
    if (begin >= end) return;
    if ((end - 1) >> kTopBits >= roots_.size()) roots_.resize(((end - 1) >> kTopBits) + 1);
    for (uint64_t root = begin >> kTopBits; root << kTopBits < end; ++root)
      update<kTopBits>(roots_[root], root << kTopBits, begin, end, change);
  }

  Value at(uint64_t address) const {
    Value slot = address >> kTopBits < roots_.size() ? roots_[address >> kTopBits] : 0;
    if (slot & kSplit) slot = (*nodes_[slot & ~kSplit])[(address >> kFractalBits) % (1 << kFanBits)];
    if (slot & kSplit) slot = (*nodes_[slot & ~kSplit])[address % (1 << kFractalBits) >> kBlockBits];
    if (slot & kSplit) slot = (*nodes_[slot & ~kSplit])[address % (1 << kBlockBits)];
    return slot;
  }

  // Calls visit(value) at least once for each value in use.
  template <class Visit>
  void for_each_value(Visit&& visit) const {
    for (const Value root : roots_) for_each_value(root, visit);
  }

  size_t node_count() const { return roots_.size() + nodes_.size() - free_nodes_.size(); }

 private:
  static constexpr unsigned kFanBits = 5;
  static constexpr unsigned kTopBits = 14;
  static constexpr unsigned kFractalBits = 9, kBlockBits = 5;  // a fractal uses half of its node
  static constexpr Value kSplit = Value{1} << 31;              // the rest is then an index into nodes_
  using Node = std::array<Value, 1 << kFanBits>;

  template <unsigned kBits, class Change>
  [[gnu::always_inline]] void update(Value& slot, uint64_t base, uint64_t begin, uint64_t end,
                                     Change& change) {
    const uint64_t limit = base + (uint64_t{1} << kBits);
    begin = std::max(begin, base);
    end = std::min(end, limit);
    if (!(slot & kSplit)) {
      const bool whole = begin == base && end == limit;
      const Value changed = change(slot, begin, end);
      if (whole) slot = changed;
      if (whole || changed == slot) return;
      slot = split(slot);
    }
    if constexpr (kBits > 0) update_children<kBits>(slot, base, begin, end, change);
  }

  template <unsigned kBits, class Change>
  void update_children(Value& slot, uint64_t base, uint64_t begin, uint64_t end, Change& change) {
    constexpr unsigned kChildBits = kBits == kFractalBits ? kBlockBits : kBits - kFanBits;
    constexpr uint64_t kChildren = 1 << (kBits - kChildBits);
    Node& node = *nodes_[slot & ~kSplit];
    const uint64_t whole_end = (end - base) >> kChildBits;
    for (uint64_t child = (begin - base) >> kChildBits; base + (child << kChildBits) < end;) {
      const uint64_t from = base + (child << kChildBits);
      const Value held = node[child];
      if ((held & kSplit) || from < begin || child >= whole_end) {
        update<kChildBits>(node[child++], from, begin, end, change);
        continue;
      }
      // Neighbouring leaves that are alike change together.
      uint64_t next = child + 1;
      while (next < whole_end && node[next] == held) ++next;
      const Value changed = change(held, from, base + (next << kChildBits));
      for (; child < next; ++child) node[child] = changed;
    }
    if (whole_end == kChildren && node[0] == node[kChildren - 1] && !(node[0] & kSplit) &&
        std::count(node.begin(), node.begin() + kChildren, node[0]) == kChildren) {
      free_nodes_.push_back(slot & ~kSplit);
      slot = node[0];
    }
  }

  Value split(Value value) {
    if (free_nodes_.empty()) {
      free_nodes_.push_back(nodes_.size());
      nodes_.push_back(std::make_unique<Node>());
    }
    const Value index = free_nodes_.back();
    free_nodes_.pop_back();
    nodes_[index]->fill(value);
    return index | kSplit;
  }

  template <class Visit>
  void for_each_value(Value slot, Visit& visit) const {
    if (!(slot & kSplit)) return visit(slot);
    for (const Value child : *nodes_[slot & ~kSplit]) for_each_value(child, visit);
  }

  std::vector<Value> roots_;
  std::vector<std::unique_ptr<Node>> nodes_;  // update() holds references across split()
  std::vector<Value> free_nodes_;
};

}  // namespace jumar::machine
