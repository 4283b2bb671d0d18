// Reductions. A sum is a binary tree over neighbouring lanes, rounded at every level, as on the chip. Of
// equal extremes the first wins, and a NaN beats any number.
#pragma once

#include <optional>

#include "isa/vector/vector_instruction.h"
#include "jumar/numbers/formats.h"

namespace jumar::isa::vector {

using abi::vector::ReduceOrder;
using abi::vector::Reduction;

struct Reducer {
  Reduction reduction;
  DataType result_type;
  Conversion conversion;
};

// What both kinds of reduction hold.
class Reducing : public VectorInstruction {
 protected:
  Reducing(const char* api, Opcode what, const Reducer& reducer, const Layout& src, const Lanes& lanes,
           Results& results);

  Reducer reducer_;
  Layout src_;
  Lanes lanes_;
  Results* results_;
};

// One result for each pair, block or repeat.
class Reduce final : public Reducing {
 public:
  struct Output {
    Place place;
    int64_t repeat_stride;  // in units of what a repeat writes
    uint32_t group_lanes;
    ReduceOrder order;
    bool fills_masked_groups;  // with the identity, instead of leaving them as they are
  };

  Reduce(const char* api, const Reducer& reducer, const Output& output, const Layout& src, const Lanes& lanes,
         Results& results);
  void execute() const override;

  const Layout& destination() const { return dst_; }
  Aliasing aliasing_with_source() const { return aliasing_; }

 private:
  template <class Value>
  void reduce_as() const;

  Output output_;
  Layout dst_;
  Lanes groups_;
  Aliasing aliasing_;
};

// One result for all repeats together.
class ReduceAll final : public Reducing {
 public:
  enum class Order : uint8_t {
    Tree,        // the repeats' sums are added as a tree
    InTurn,      // or one after another
    LanesFirst,  // the repeats are added lane by lane, and then the lanes as a tree
  };
  struct Output {
    Place place;
    bool with_index;
    std::optional<Place> scratch;  // gets each repeat's result
    Order order = Order::Tree;
  };

  ReduceAll(const char* api, const Reducer& reducer, const Output& output, const Layout& src,
            const Lanes& lanes, Results& results);
  void execute() const override;

 private:
  template <class Value>
  void reduce_as() const;
  template <class Value>
  Value sum_lanes_first() const;

  Output output_;
};

}  // namespace jumar::isa::vector
