// The data flow of one vector function, and what follows from it.
//
// A load always fetches a whole register, so the last one of a row reads past the row, often into a buffer
// that another pipe is filling. That is harmless when a mask later drops those lanes. So the function is
// recorded as a graph of register values, and one pass from the stores backwards finds how much of each
// load matters. Only that enters the footprint.
//
// The same graph says which accesses the hardware orders. A store waits for the loads that its value came
// from, and two accesses through one register keep their order; any other pair needs a LocalMemBar.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isa/native.h"

namespace jumar::isa {

inline constexpr uint32_t kRegisterBytes = 256;

// A value of the current function; 0 is a constant, or a value from elsewhere.
using ValueId = uint32_t;

// If the first n bytes of a result matter, so do the first n * scale / 2 + bias of its sources, up to
// `reach` and in whole `grain`s.
struct LaneMap {
  uint16_t reach = kRegisterBytes;
  uint8_t grain = 1;
  uint8_t scale = 2;
  int16_t bias = 0;

  uint16_t needed(uint32_t demand) const;
};

struct alignas(32) Value {
  std::array<ValueId, 3> sources{};
  std::array<ValueId, 2> in_place{};  // the mask, and what inactive lanes keep: needed wherever the result is
  LaneMap map;
  uint16_t demand = 0;  // the leading bytes that reach a store
};

enum class Port : uint8_t { VectorStore, VectorLoad, ScalarStore, ScalarLoad };

constexpr bool stores(Port port) { return port == Port::VectorStore || port == Port::ScalarStore; }

// One run of bytes that an operation reads or writes.
struct Touch {
  uint32_t offset;  // in UB
  uint32_t bytes;
  Port port;
  // A vector load's run fills `span` bytes of the register from `lane` on, in whole `grain`s.
  uint8_t grain = 1;
  uint8_t lane = 0;
  uint16_t span = kRegisterBytes;
  ValueId value = 0;              // every operation has its own
  const void* through = nullptr;  // the register
  uintptr_t caller = 0;
};

struct Hazard {
  Touch earlier, later;
  uint32_t begin, end;  // bytes that they share
};

class RegisterFlow {
 public:
  struct Summary {
    std::vector<Run> reads;  // of bytes that the function had not written itself
    std::vector<Run> writes;
    std::vector<Hazard> hazards;  // one for each pair of callers
  };

  explicit RegisterFlow(uint32_t memory_bytes);

  ValueId add(const Value& value) {
    values_.push_back(value);
    return values_.size() - 1;
  }
  void add(const Touch& touch) { touches_.push_back(touch); }
  // Orders earlier accesses by the ports in `from` before later ones by those in `to`; a bit for each Port.
  void barrier(uint8_t from, uint8_t to) { barriers_.push_back({touches_.size(), from, to}); }

  size_t value_count() const { return values_.size(); }
  bool matters(ValueId value) const { return values_[value].demand != 0; }  // after summarize()

  // Valid until clear(), which starts the next function.
  const Summary& summarize();
  void clear();

 private:
  // The last access of one direction to a block of 64 bytes, and the bytes of it that nothing has replaced.
  struct Last {
    uint32_t touch = 0;
    uint64_t bytes = 0;
  };
  struct Block {
    uint64_t read = 0, written = 0;
    Last load, store;
  };
  struct Barrier {
    size_t before_touch;
    uint8_t from, to;
  };

  void propagate_demand();
  uint32_t bytes_that_matter(const Touch& touch) const;
  void replay(uint32_t index);
  void judge(const Last& earlier, uint32_t later, uint32_t block, uint64_t bytes);
  void judge_pair(uint32_t earlier, uint32_t later, uint32_t begin);
  bool derives_from(ValueId value, ValueId origin);
  void collect_runs();

  std::vector<Value> values_;
  std::vector<Touch> touches_;
  std::vector<Barrier> barriers_;
  std::vector<Block> blocks_;
  std::vector<uint64_t> used_blocks_;                  // one bit each
  std::array<std::array<size_t, 4>, 4> fenced_below_;  // by earlier and later Port: a touch's index
  std::array<uint32_t, 2> last_ordered_;               // a pair of touches; the next block has the same
  std::vector<ValueId> search_;
  Summary summary_;
};

}  // namespace jumar::isa
