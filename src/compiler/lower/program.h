// The lower level: what one core runs, as Ascend C statements that each know their pipe and the buffers that
// they read and write. That is all that multi-buffering, placement and fencing need, so the C++ itself is
// only text.
#pragma once

#include <list>
#include <set>

#include "arch/soc.h"
#include "compiler/ir/ir.h"

namespace jumar::compiler {

// A tile's storage on the chip, or one of the kernel's arrays in global memory.
struct Buffer {
  size_t id;
  std::string name;
  Space space;
  std::string element;  // its C++ type
  int64_t element_bytes = 1;
  int64_t bytes = 1;
  std::string purpose;  // for people
  Location location;

  int64_t address = 0;  // of its first version; in global memory, the array's number
  int64_t stride = 0;   // from its first version to its second
  int ring = -1;        // the Ring that alternates it between two versions

  bool is_declared = false;  // by the kernel itself, so its contents may outlive an iteration
  bool is_fixed = false;     // the kernel chose its address
  bool is_guarded = false;   // the compiler orders its accesses even if the kernel orders the others
  bool may_double = false;   // a declared buffer has two versions only if the kernel allows it
};
using Buffers = std::vector<Buffer*>;

inline constexpr std::array kChipSpaces = {Space::UB, Space::L1, Space::L0A, Space::L0B, Space::L0C};

struct Statement;
using Statements = std::list<Statement>;

struct Statement {
  enum class Kind : uint8_t {
    Instruction,
    Group,  // a place that is kept for statements; flattened when lowering ends
    Loop,   // `text` is its head. A while loop runs `test` before each iteration, and `text` is its condition
    Branch,   // `text` is its condition
    Fence,    // `pipe` waits for `source`; a barrier if they are one
    Acquire,  // `pipe` waits for the next version of `writes` to be free
    Release,  // and says so when it has finished with them
    Renew,    // the contents of `writes`, a declared buffer, are dead here, and `pipe` will replace them
    Written,  // a flag, a barrier or a mode that stays as `text` has it; it may act as a Fence
  };
  // What the iterations of a loop have to do with one another.
  enum class Iterations : uint8_t { Dependent, Disjoint, DisjointOrNone, Programs };

  Kind kind = Kind::Instruction;
  std::string text;
  Pipe pipe = Pipe::S;
  Buffers reads, writes;
  Location location;
  Statements body, otherwise, test;
  Pipe source = Pipe::S;
  Iterations iterations = Iterations::Dependent;
  bool is_while = false;
  bool may_skip = true, may_repeat = true;  // a loop may run no iteration, or a second one
  bool in_place = false;                    // its destination may be exactly one of its sources
  bool follows_own_pipe = false;            // the hardware orders it after earlier work of its pipe
  bool drains = false;                      // all pipes are idle after it
  bool may_fail = false;                    // it needs its line even if it touches no buffer
};

// Two arenas that a producing and a consuming pipe take turns with, so that both stay busy.
struct Ring {
  Pipe producer, consumer;
};

struct Program {
  Program(const arch::Architecture* architecture, CoreKind core) : architecture(architecture), core(core) {}
  // Statements point at its buffers, so it cannot be copied.
  Program(Program&&) = default;
  Program& operator=(Program&&) = default;

  const arch::Architecture* architecture;
  CoreKind core;
  std::deque<Buffer> buffers;
  std::vector<Ring> rings;
  Statements statements;
  bool needs_one_core = false;    // it updates global memory with a plain read and write
  bool compares_padding = false;  // a word of its conditions mixes real lanes with padding
  int64_t message_bytes = 0;      // of the largest tile that it exchanges

  bool has_buffers = false;        // it comes from the buffer level
  bool is_paired = false;          // both vector cores of a group run each program
  bool has_manual_fences = false;  // the kernel orders the accesses to its declared buffers
  bool selects = true;             // it may use Select
  int64_t workspace_bytes = 0;     // of global memory for each group
  std::map<std::pair<Pipe, Pipe>, std::set<int>> written_events;  // the ids that hand-written flags may take
};

// The first is for fences, and the next two for a ring.
std::vector<int> free_events(const Program& program, Pipe source, Pipe waiter);
// The statement that makes `waiter` wait for `source`.
std::string fence_call(const Program& program, Pipe source, Pipe waiter);

// Visits each statement before those inside it.
template <class List, class Visit>
void for_each_statement(List& statements, const Visit& visit) {
  for (auto& statement : statements) {
    visit(statement);
    for (auto* inner : {&statement.test, &statement.body, &statement.otherwise})
      for_each_statement(*inner, visit);
  }
}

// C++ spellings. A scalar of 16-bit float type is held in a float, which the scalar unit can compute on.
std::string stored_type(Element element);
std::string scalar_type(const Type& type);
std::string update_name(std::string_view atomic_kind);
// Without the parentheses around the whole.
std::string bare(const std::string& expression);
std::string identifier(std::string_view name);
std::string parameter_name(const Parameter& parameter, const Kernel& kernel);

}  // namespace jumar::compiler
