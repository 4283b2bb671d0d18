// The data flow of one vector function: its register values, its accesses to UB and its barriers.
//
// A load always fetches a whole register, so the last one of a row reads past the row, often into a buffer
// that another pipe is filling. That is harmless when a mask later drops those lanes. So the function is
// recorded as a graph of register values, and one pass from the stores backwards finds the first and last
// byte of each load that matter. Only that stretch counts as read.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/body.h"
#include "isa/scatter.h"

namespace jumar::isa {

inline constexpr uint32_t kRegisterBytes = 256;

// A value of the current function, numbered in program order; 0 is a constant, or a value from elsewhere.
using ValueId = uint32_t;

// Which bytes of its sources a result needs. If those of the result end at n, those of the sources end at
// n * scale / 2 + bias. With the default scale and bias, they also begin where the result's do. They are
// whole `grain`s, and lie between `start` and `reach`.
struct LaneMap {
  uint16_t reach = kRegisterBytes;
  uint8_t grain = 1;
  uint8_t scale = 2;
  int16_t bias = 0;
  uint8_t start = 0;
  uint8_t kept_start = 0;  // the first inactive byte

  bool keeps_lanes() const { return scale == 2 && bias == 0; }
  uint16_t needed(uint32_t demand) const;
};

struct alignas(32) Value {
  std::array<ValueId, 3> sources{};
  std::array<ValueId, 2> in_place{};  // the mask, and what inactive lanes keep
  LaneMap map;
  uint16_t demand = 0;               // the end of the bytes that reach a store, or 0
  uint8_t demand_start = UINT8_MAX;  // and the first of them
};

enum class Port : uint8_t { VectorStore, VectorLoad, ScalarStore, ScalarLoad };
inline constexpr size_t kPortCount = 4;

constexpr bool stores(Port port) { return port == Port::VectorStore || port == Port::ScalarStore; }

// The one or two registers that an access fills or stores, by their addresses. A scalar access has none.
class Through {
 public:
  Through() = default;
  // Variables in different scopes may share an address. A `birth` other than 0 tells them apart.
  Through(const void* only, uint32_t birth = 0) : first_(id_of(only)), second_(first_), birth_(birth) {}
  Through(const void* first, const void* second) : first_(id_of(first)), second_(id_of(second)) {}

  static uint32_t id_of(const void* address) { return reinterpret_cast<uintptr_t>(address); }

  // The hardware keeps the order of two accesses through one register, and of two scalar accesses.
  bool keeps_order_with(const Through& other) const {
    if (birth_ && other.birth_ && birth_ != other.birth_) return false;
    return first_ == other.first_ || first_ == other.second_ || second_ == other.first_ ||
           second_ == other.second_;
  }
  bool operator==(const Through&) const = default;

 private:
  uint32_t first_ = 0, second_ = 0, birth_ = 0;
};

// One run of bytes that an operation reads or writes.
struct Touch {
  uint32_t offset;  // in UB
  uint32_t bytes;
  // A vector load's run fills `span` bytes of the register from `lane` on, in whole `grain`s.
  uint8_t grain = 1;
  uint8_t lane = 0;
  uint16_t span = kRegisterBytes;
  ValueId value = 0;  // every operation has its own
  Through through;
  uint32_t line = 0;  // an index into lines()

  uint32_t end() const { return offset + bytes; }
};

// One load or store in the code, however often it ran.
struct Line {
  diag::Site site;
  Port port;
  uint32_t low = UINT32_MAX, high = 0;  // all its touches lie between these
  Through through;                      // of its last touch
  bool changes_register = false;
};

// Orders earlier accesses by the ports in `from` before later ones by those in `to`; a bit for each Port.
struct Barrier {
  ValueId before;  // the first value after it
  uint8_t from, to;
};

class RegisterFlow {
 public:
  RegisterFlow() { clear(); }

  ValueId add(const Value& value) {
    values_.push_back(value);
    return values_.size() - 1;
  }
  // The values that are added from now on are the results of this operation.
  void begin_operation(Opcode opcode, DataType type, uint8_t turns) {
    operations_.push_back({static_cast<ValueId>(values_.size()), opcode, type, turns});
  }
  void add(const Touch& touch) { touches_.push_back(touch); }
  void add(const Collision& collision) { collisions_.push_back(collision); }
  uint32_t add_line(diag::Site site, Port port) {
    lines_.push_back({site, port});
    return lines_.size() - 1;
  }
  void add_barrier(uint8_t from, uint8_t to) {
    barriers_.push_back({static_cast<ValueId>(values_.size()), from, to});
  }

  // Ends the function: shortens each load to the bytes that matter, maybe none, and measures the lines.
  void trim();
  void clear();

  std::span<const Value> values() const { return values_; }
  std::span<const Touch> touches() const { return touches_; }
  std::span<const Line> lines() const { return lines_; }
  std::span<const Barrier> barriers() const { return barriers_; }
  std::span<const Collision> collisions() const { return collisions_; }
  Port port_of(const Touch& touch) const { return lines_[touch.line].port; }
  DataType last_computed_type() const;
  void describe(Body& body) const;

 private:
  struct Operation {
    ValueId first_value;
    Opcode opcode;
    DataType type;
    uint8_t turns;
  };

  void propagate_demand();
  void trim_load(Touch& load) const;

  std::vector<Value> values_;
  std::vector<Operation> operations_;
  std::vector<Touch> touches_;
  std::vector<Line> lines_;
  std::vector<Barrier> barriers_;
  std::vector<Collision> collisions_;
};

}  // namespace jumar::isa
