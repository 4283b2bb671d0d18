// One call of the high-level library: its operands, its scratch space and its programs.
//
// On dav-2002 and dav-2201 the programs run as basic instructions, with their intermediate results in the
// scratch buffer. On dav-3510 those stay in registers, and the call is one vector function. On every chip the
// scratch space is undefined afterwards, as the manual lets a routine use it.
#pragma once

#include <functional>

#include "isa/body.h"
#include "jumar/abi/scratch.h"
#include "library/vector/tiles.h"

namespace jumar::library {

using abi::vector::Invocation;

// What the vendor's routine asks for. Where it may ask for less than Jumar's steps need, they run as if in
// registers, and too little is only a warning.
struct Scratch {
  enum Need : uint8_t { None, Perhaps, Always };

  Need need = None;
  int64_t least = abi::scratch::least(1);  // bytes
  int64_t most = 0;                        // 0 for a float for each element
};

// The values that an operand may hold.
struct Domain {
  bool (*excludes)(float);
  const char* rule;
  Severity severity = Severity::Warning;
};

class Routine {
 public:
  explicit Routine(const Invocation& invocation);

  explicit operator bool() const { return static_cast<bool>(request_); }
  api::vector::Request& request() { return request_; }

  // These end the launch unless the chip has this routine, for this type or this pair of types.
  void require_type(DataType type) const;
  void require_types(DataType result, DataType source) const;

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

  // For a routine that makes its own instructions.
  void add_operands(const isa::Footprint& accesses);

  // These report a broken rule, and the routine goes on. `rule` follows the words "`api` needs".
  bool require(bool holds, const char* rule, Severity severity = Severity::Error);
  void require_whole_blocks(const char* what, int64_t elements, DataType type,
                            Severity severity = Severity::Error);
  // Ends the launch unless the chip has the newer library.
  void require_v2(bool asked, const char* what);
  void check_basic_block(int64_t rows, int64_t columns);
  void check_domain(const View& view, const Extents& extents, const Domain& domain);
  // The same for two rows of floats. `excludes` judges the elements of one column.
  void check_pairs(const View& first, const View& second, int64_t count, const char* rule,
                   const std::function<bool(float, float)>& excludes);
  void require_same_type(const View& view, DataType type);
  // For a chip's routine that takes its operands of one column at any address.
  void allow_unaligned_lines() { lines_start_blocks_ = false; }
  // No result may overlap a source, but the named pairs of a result and a source may have one start.
  using OperandPair = std::pair<std::string_view, std::string_view>;
  void check_overlaps(std::initializer_list<OperandPair> may_share = {});
  void keep_apart(const View& result, const View& source);

  // The routine may compute in this source, which is undefined afterwards, unless a result has its place.
  void spoil(const View& source);
  // The same if `isReuseSource` is set, for a routine that rules that out for halves.
  void reuse_floats(const View& source);

  // Takes the scratch space, and returns it if steps can run there: it has `wanted` bytes clear of the
  // operands.
  std::optional<abi::Operand> claim(const Scratch& scratch, int64_t wanted);

  // Runs the programs that were made since the last call.
  void run_programs() { run_programs({}, false); }
  // Leaves what was claimed or spoilt undefined.
  void finish();
  // Claims the scratch space, and does both.
  void run(const Scratch& scratch) {
    check_harmful_overlaps();
    run_programs(scratch, true);
    finish();
  }
  // For what has no sequence of basic instructions here: one instruction that takes `repeats` to compute.
  void run_whole(uint64_t repeats, std::function<void()> effect);

 private:
  View operand(const char* name, const Argument& argument, const Extents& extents, int64_t fractal_rows,
               isa::AccessKind kind);
  // These are wrong even where the page says nothing of overlaps.
  void check_harmful_overlaps();
  void issue_check(std::initializer_list<std::string_view> operands, std::function<void()> check);
  void check_starts_a_block(const View& view);
  void report_overlap(const isa::Access& result, const isa::Access& source);
  std::optional<abi::Operand> offered_scratch() const;
  bool has_enough(const abi::Operand& buffer, const Scratch& scratch);
  std::optional<abi::Operand> clear_part(abi::Operand buffer, const Scratch& scratch);
  void run_programs(const Scratch& scratch, bool is_last);
  // The last instruction also does the work of finish().
  void issue_whole(isa::Footprint accesses, std::function<void(isa::Body&)> operations,
                   std::function<void()> effect, bool is_last = true);
  void barrier();

  const Invocation& invocation_;
  abi::vector::Call call_;
  api::vector::Request request_;
  machine::Core::ActingFor acting_;  // spares each instruction a walk of the stack
  const bool has_registers_;
  isa::Footprint footprint_, spoilt_;
  std::deque<Program> programs_;
  int64_t elements_ = 0;  // of the largest operand
  bool overlaps_checked_ = false, lines_start_blocks_ = true;
};

}  // namespace jumar::library
