// The cube core's side of Matmul: computes tiles in L0C and writes them out. All the objects that a core
// runs or serves share one engine, and so its buffers.
#pragma once

#include <map>

#include "library/matmul/feed.h"

namespace jumar::matmul {

// A finished tile in L0C.
struct Accumulator {
  abi::Operand place;
  int64_t height;  // of a column of fractals
};

class Engine {
 public:
  // Whose tile is in L0C: one object of one core.
  using Owner = std::pair<uint32_t, api::ObjectId>;

  static Engine& of(machine::Core& core);
  explicit Engine(machine::Core& core);

  // Keeps the engine out of the L1 that a vector core has allocated: it may use only `free`.
  void limit_l1(Span free);
  // On the server: its own build of an object's callbacks.
  void set_callbacks(uint32_t registration, const api::Callbacks& callbacks) {
    callbacks_[registration] = callbacks;
  }

  // Whether L0C will have room for a tile of this job only once another core has fetched its own.
  bool waits_for_others(const Owner& owner, const Job& job) const;

  // The tile stays in L0C until release(). With `accumulate` it is added to the owner's last one.
  void multiply(const Owner& owner, const Job& job, const Tile& tile, bool accumulate);
  void multiply_into(const abi::Operand& l0c, const Job& job, const Tile& tile, bool accumulate);
  // Writes `part` of the owner's tile, with its first element at the start of `canvas`.
  void store(const Owner& owner, const Job& job, const Tile& tile, const Tile& part, const Canvas& canvas,
             uint8_t sub_block = 0);
  void release(const Owner& owner);

  // The pipe that results leave by.
  Pipe output_pipe() const { return core_.architecture().coupled ? Pipe::MTE3 : Pipe::FIX; }
  // Orders later use of L1 and L0 after all of the engine's.
  void drain();

 private:
  // L0C is used in halves. A tile takes one, or both.
  struct Claim {
    int first = 0, count = 0;
    bool held = false;
  };

  Pipe l0c_reader() const { return core_.architecture().coupled ? Pipe::V : Pipe::FIX; }
  api::Callbacks callbacks_of(const Job& job) const;
  std::optional<Claim> find_room(const Owner& owner, const Job& job) const;
  Accumulator accumulator(const Claim& claim, const Job& job, const Tile& tile) const;
  void adopt(const Job& job);
  abi::Operand load_bias(const Job& job, Span columns);

  machine::Core& core_;
  Feed a_, b_;
  Slots bias_in_l1_, bias_table_, quant_in_l1_;
  Span l1_limit_;
  Plan plan_;
  std::optional<uint64_t> planned_job_;
  std::map<uint32_t, api::Callbacks> callbacks_;
  std::map<Owner, Claim> claims_;
  std::array<ReleaseFlag, 2> l0c_free_;
  int next_half_ = 0;
};

}  // namespace jumar::matmul
