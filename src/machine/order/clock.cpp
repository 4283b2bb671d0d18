#include "machine/order/clock.h"

namespace jumar::machine {

// An agent's number, shifted right by this, picks among the node's entries. It is 0 in a leaf.
struct Clock::Node {
  uint32_t shift = 0;
};

namespace {

using Row = Clock::Row;
using Tree = Clock::Tree;

constexpr uint32_t kBits = 3, kFanout = 1 << kBits;

struct Leaf : Clock::Node {
  std::array<Row, kFanout> entries{};
};
struct Branch : Clock::Node {
  std::array<Tree, kFanout> entries;
};

template <class Kind>
Kind copy_of(const Tree& tree, uint32_t shift) {
  return tree ? static_cast<const Kind&>(*tree) : Kind{{shift}};
}

Tree lifted(Tree tree, uint32_t shift) {
  while (tree && tree->shift < shift)
    tree = std::make_shared<const Branch>(Branch{{tree->shift + kBits}, {tree}});
  return tree;
}

Tree with_row(const Tree& tree, uint32_t shift, uint32_t agent, const Row& row) {
  const uint32_t slot = (agent >> shift) % kFanout;
  if (shift == 0) {
    auto leaf = std::make_shared<Leaf>(copy_of<Leaf>(tree, shift));
    Clock::raise(leaf->entries[slot], row);
    return leaf;
  }
  auto branch = std::make_shared<Branch>(copy_of<Branch>(tree, shift));
  branch->entries[slot] = with_row(branch->entries[slot], shift - kBits, agent, row);
  return branch;
}

Tree joined(const Tree& a, const Tree& b);

Row joined(Row a, const Row& b) {
  Clock::raise(a, b);
  return a;
}

// Returns one of the two if it covers the other, so that the next merge finds them equal.
template <class Kind>
Tree joined_nodes(const Tree& a, const Tree& b) {
  const auto &of_a = static_cast<const Kind&>(*a).entries, &of_b = static_cast<const Kind&>(*b).entries;
  Kind both{{a->shift}};
  for (size_t slot = 0; slot < kFanout; ++slot) both.entries[slot] = joined(of_a[slot], of_b[slot]);
  if (both.entries == of_b) return b;
  return both.entries == of_a ? a : std::make_shared<const Kind>(std::move(both));
}

Tree joined(const Tree& a, const Tree& b) {
  if (!a || !b || a == b) return a ? a : b;
  if (a->shift != b->shift) return joined(lifted(a, b->shift), lifted(b, a->shift));
  return a->shift == 0 ? joined_nodes<Leaf>(a, b) : joined_nodes<Branch>(a, b);
}

Tree common(const Tree& a, const Tree& b);

Row common(Row a, const Row& b) {
  for (size_t pipe = 0; pipe < a.size(); ++pipe) a[pipe] = std::min(a[pipe], b[pipe]);
  return a;
}

template <class Kind>
Tree common_nodes(const Tree& a, const Tree& b) {
  Kind both = static_cast<const Kind&>(*a);
  for (size_t slot = 0; slot < kFanout; ++slot)
    both.entries[slot] = common(both.entries[slot], static_cast<const Kind&>(*b).entries[slot]);
  return std::make_shared<const Kind>(std::move(both));
}

Tree common(const Tree& a, const Tree& b) {
  if (!a || !b || a == b) return b ? a : b;
  if (a->shift != b->shift) return common(lifted(a, b->shift), lifted(b, a->shift));
  return a->shift == 0 ? common_nodes<Leaf>(a, b) : common_nodes<Branch>(a, b);
}

const Row& row_in(const Clock::Node* node, uint32_t agent) {
  static constexpr Row kNothing{};
  if (!node || agent >> node->shift >= kFanout) return kNothing;
  while (node && node->shift != 0)
    node = static_cast<const Branch*>(node)->entries[(agent >> node->shift) % kFanout].get();
  return node ? static_cast<const Leaf*>(node)->entries[agent % kFanout] : kNothing;
}

}  // namespace

const Row& Clock::row_of_other(uint32_t agent) const { return row_in(others_.get(), agent); }

void Clock::merge_tree(const Tree& tree) { others_ = joined(others_, tree); }

void Clock::intersect(const Clock& other) {
  Clock as_own(owner_);
  as_own.merge(other);
  own_ = common(own_, as_own.own_);
  others_ = common(others_, as_own.others_);
}

void Clock::merge_foreign(const Clock& other) {
  raise(own_, other.row_of_other(owner_));
  merge_tree(other.others_);
  uint32_t shift = others_ ? others_->shift : 0;
  while (other.owner_ >> shift >= kFanout) shift += kBits;
  others_ = with_row(lifted(others_, shift), shift, other.owner_, other.own_);
}

}  // namespace jumar::machine
