// One call of the high-level library: its operands, its scratch space and its programs.
//
// On dav-2002 and dav-2201 the programs run as basic instructions, with their intermediate results in the
// scratch buffer. On dav-3510 those stay in registers, and the call is one vector function.
#pragma once

#include <functional>

#include "isa/body.h"
#include "library/vector/tiles.h"

namespace jumar::library {

using abi::vector::Invocation;

// What the vendor's routine asks for. Where it may ask for less than Jumar's steps need, they run as if in
// registers, so that a program that works on a chip draws no finding.
struct Scratch {
  enum Need : uint8_t { None, Perhaps, Always };

  Need need;
  int64_t row_length = 1;  // see abi::scratch::least
};

class Routine {
 public:
  explicit Routine(const Invocation& invocation);

  explicit operator bool() const { return static_cast<bool>(request_); }
  api::vector::Request& request() { return request_; }

  // `fractal_rows` is the height of an NZ matrix, whose columns come in strips of 16.
  View input(const char* name, const Argument& argument, const Extents& extents, int64_t fractal_rows = 0);
  View output(const char* name, const Argument& argument, const Extents& extents, int64_t fractal_rows = 0);
  // One value for each of `count` rows, `width` elements apart. An output's values fill their width.
  View input_line(const char* name, const Argument& argument, int64_t count, int64_t width = 1);
  View output_line(const char* name, const Argument& argument, int64_t count, int64_t width = 1);

  Program& program(Kept kept, int64_t length);
  Pass& pass(int64_t rows, int64_t columns) { return program(Kept::Rows, rows).pass(columns); }
  // Zeros from `extents.columns` to the pitch.
  void clear_padding(const View& view, const Extents& extents);

  // Runs the programs that were made since the last call.
  void run(Scratch scratch);
  // For what has no sequence of basic instructions here: one instruction that takes `repeats` to compute.
  void run_whole(uint64_t repeats, std::function<void()> effect);

  // The scratch space, if there are `wanted` bytes clear of the operands. Fewer than `least` are an error.
  std::optional<abi::Operand> claim(Scratch::Need need, int64_t least, int64_t wanted, int64_t most);

 private:
  View operand(const char* name, const Argument& argument, const Extents& extents, int64_t fractal_rows,
               isa::AccessKind kind);
  std::optional<abi::Operand> offered_scratch() const;
  void issue_whole(std::function<void(isa::Body&)> operations, std::function<void()> effect);

  const Invocation& invocation_;
  abi::vector::Call call_;
  api::vector::Request request_;
  machine::Core::ActingFor acting_;  // spares each instruction a walk of the stack
  isa::Footprint footprint_;
  std::deque<Program> programs_;
  int64_t elements_ = 0;  // of the largest operand
};

}  // namespace jumar::library
