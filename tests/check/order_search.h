// Small programs for one core or several, and a search of every order in which they may run.
#pragma once

#include <array>
#include <set>
#include <vector>

#include "diag/names.h"
#include "isa/fence.h"

namespace jumar::test {

struct Statement {
  enum Kind : uint8_t {
    Work,  // within UB
    Set,
    Wait,
    Barrier,
    BarrierAll,
    Load,  // these three are in GM, at `destination`
    Store,
    Add,
    Signal,  // an Await passes once every Signal with its id has fired
    Await,
    Publish,    // stores `count` in the GM word `id`
    Increment,  // adds 1 to it atomically
    Poll,       // goes round until `count` of those two have happened to the word
  } kind;
  Pipe from = Pipe::S;  // the pipe of all but waits; a Poll's is the one that fetches the word
  Pipe to = Pipe::S;
  uint32_t id = 0;
  uint32_t source = 0, destination = 0, bytes = 0;
  uintptr_t line = 0;
  bool of_queue = false;  // a flag that the user did not write
  uint32_t core = 0, count = 0, target = 0;
  isa::Scope scope = isa::Scope::Direct;

  Pipe pipe() const { return kind == Wait || kind == Await || kind == Poll ? to : from; }
  bool is_access() const { return kind == Work || (kind >= Load && kind <= Add); }
  // Such a statement holds nothing up, and has its effect later.
  bool is_posted() const { return kind == Set || kind == Signal || kind == Publish || kind == Increment; }
};
using Program = std::vector<Statement>;
using LinePairs = std::set<std::pair<uintptr_t, uintptr_t>>;

inline std::string listing(const Program& program) {
  constexpr std::array kNames = {"work", "set",    "wait",  "barrier", "barrier-all", "load", "store",
                                 "add",  "signal", "await", "publish", "increment",   "poll"};
  std::string text;
  for (const Statement& at : program)
    text +=
        fmt::format("{}: core {} {} {} {} #{} count {}, {} bytes from {} to {}\n", at.line, at.core,
                    kNames.at(at.kind), at.from, at.to, at.id, at.count, at.bytes, at.source, at.destination);
  return text;
}

// The hardware's rules as a state machine, with no clocks: a scalar unit issues in order; a pipe starts what
// it was issued in order; an access ends whenever it likes; a Set, a Signal or a scalar store to a flag fires
// once its pipe's earlier work has ended, while a copy to a flag may overtake that work.
class OrderSearch {
 public:
  explicit OrderSearch(const Program& program) : program_(program) { explore(0, 0); }

  // The pairs of conflicting statements for which one may start before the other has ended.
  const LinePairs& races() const { return races_; }

 private:
  using Bits = uint64_t;

  static bool has(Bits bits, size_t index) { return (bits >> index & 1) != 0; }

  static bool conflict(const Statement& a, const Statement& b) {
    const auto overlap = [&](uint32_t of_a, uint32_t of_b) {
      return of_a < of_b + b.bytes && of_b < of_a + a.bytes;
    };
    if (!a.is_access() || !b.is_access() || (a.core == b.core && a.from == Pipe::S && b.from == Pipe::S))
      return false;
    if (a.kind != Statement::Work)
      return overlap(a.destination, b.destination) && (a.kind != b.kind || a.kind == Statement::Store);
    return overlap(a.destination, b.destination) || overlap(a.destination, b.source) ||
           overlap(a.source, b.destination);
  }

  bool earlier_have_ended(size_t index, Bits ended, bool on_every_pipe) const {
    const Statement& statement = program_[index];
    for (size_t other = 0; other < index; ++other)
      if (const Statement& earlier = program_[other]; !has(ended, other) && earlier.core == statement.core &&
                                                      !earlier.is_posted() &&
                                                      (on_every_pipe || earlier.pipe() == statement.pipe()))
        return false;
    return true;
  }

  bool has_what_it_waits_for(size_t index, Bits ended) const {
    const Statement& statement = program_[index];
    uint32_t stores = 0;
    for (size_t other = 0; other < program_.size(); ++other) {
      const Statement& sender = program_[other];
      if (sender.id != statement.id) continue;
      const bool its_own =
          (statement.kind == Statement::Wait && sender.kind == Statement::Set && other < index) ||
          (statement.kind == Statement::Await && sender.kind == Statement::Signal);
      if (its_own && !has(ended, other)) return false;
      stores +=
          (sender.kind == Statement::Publish || sender.kind == Statement::Increment) && has(ended, other);
    }
    return statement.kind != Statement::Poll || stores >= statement.count;
  }

  bool may_start(size_t index, Bits started, Bits ended) const {
    const Statement& statement = program_[index];
    for (size_t other = 0; other < index; ++other)
      if (const Statement& earlier = program_[other];
          !has(started, other) && earlier.core == statement.core &&
          (earlier.pipe() == Pipe::S || earlier.pipe() == statement.pipe()))
        return false;
    if (statement.kind == Statement::Barrier || statement.kind == Statement::BarrierAll)
      return earlier_have_ended(index, ended, statement.kind == Statement::BarrierAll);
    return has_what_it_waits_for(index, ended);
  }

  bool may_fire(size_t index, Bits ended) const {
    const Statement& statement = program_[index];
    const bool by_copy = statement.kind >= Statement::Publish && statement.from != Pipe::S;
    return by_copy || earlier_have_ended(index, ended, false);
  }

  void explore(Bits started, Bits ended) {
    if (!seen_.emplace(started, ended).second) return;
    // Passing a fence or firing a flag only ever enables more, so doing it at once loses no order of the
    // accesses.
    for (size_t index = 0; index < program_.size(); ++index) {
      const Bits bit = Bits{1} << index;
      if (program_[index].is_access() || has(ended, index)) continue;
      if (!has(started, index) && may_start(index, started, ended))
        return explore(started | bit, program_[index].is_posted() ? ended : ended | bit);
      if (has(started, index) && may_fire(index, ended)) return explore(started, ended | bit);
    }
    for (size_t index = 0; index < program_.size(); ++index) {
      const Bits bit = Bits{1} << index;
      if (!program_[index].is_access() || has(ended, index)) continue;
      if (has(started, index)) {
        explore(started, ended | bit);
      } else if (may_start(index, started, ended)) {
        for (size_t other = 0; other < program_.size(); ++other)
          if (has(started, other) && !has(ended, other) && conflict(program_[other], program_[index]))
            races_.insert(std::minmax(program_[other].line, program_[index].line));
        explore(started | bit, ended);
      }
    }
  }

  const Program& program_;
  std::set<std::pair<Bits, Bits>> seen_;
  LinePairs races_;
};

}  // namespace jumar::test
