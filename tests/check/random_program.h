// Small random programs for one vector core, and a search of every order in which they may run.
#pragma once

#include <array>
#include <random>
#include <set>
#include <vector>

#include "diag/names.h"

namespace jumar::test {

struct Statement {
  enum Kind : uint8_t { Work, Set, Wait, Barrier, BarrierAll } kind;
  Pipe from = Pipe::S;  // the pipe of work and barriers
  Pipe to = Pipe::S;
  uint32_t id = 0;
  uint32_t source = 0, destination = 0, bytes = 0;  // of work, in UB
  uintptr_t line = 0;
  bool of_queue = false;  // a flag that the user did not write

  Pipe pipe() const { return kind == Wait ? to : from; }
};
using Program = std::vector<Statement>;
using LinePairs = std::set<std::pair<uintptr_t, uintptr_t>>;

inline constexpr uint32_t kArenaBytes = 160;

inline std::string listing(const Program& program) {
  constexpr std::array kNames = {"work", "set", "wait", "barrier", "barrier-all"};
  std::string text;
  for (const Statement& at : program)
    text += fmt::format("{}: {} {} {} #{}, {} bytes from {} to {}\n", at.line, kNames.at(at.kind), at.from,
                        at.to, at.id, at.bytes, at.source, at.destination);
  return text;
}

// Every Set has a later Wait, and no flag is set twice running, so no program hangs.
inline Program random_program(std::mt19937& random, uintptr_t first_line) {
  constexpr std::array kVectorPipes = {Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3};
  const auto any_pipe = [&](size_t first) { return kVectorPipes[first + random() % (4 - first)]; };
  Program program, waits;
  for (uint32_t work = 2 + random() % 4, flags = 0; work > 0 || !waits.empty();) {
    const uint32_t choice = random() % 20;
    if (choice < 6 && work > 0) {
      const uint32_t bytes = 1 + random() % 48;
      const auto place = [&] { return static_cast<uint32_t>(random() % (kArenaBytes - bytes)); };
      program.push_back({Statement::Work, any_pipe(0), Pipe::S, 0, place(), place(), bytes});
      --work;
    } else if (choice < 11 && flags < 5 && work > 0) {
      const Pipe from = any_pipe(0), to = any_pipe(0);
      if (from == to) continue;
      program.push_back({Statement::Set, from, to, flags});
      waits.push_back({Statement::Wait, from, to, flags++});
    } else if (choice < 18 && !waits.empty()) {
      const auto wait = waits.begin() + random() % waits.size();
      program.push_back(*wait);
      waits.erase(wait);
    } else if (choice >= 18 && work > 0) {
      program.push_back(choice == 18 ? Statement{Statement::Barrier, any_pipe(1)}
                                     : Statement{Statement::BarrierAll});
    }
  }
  for (Statement& statement : program) statement.line = first_line++;
  return program;
}

// The hardware's rules as a state machine, with no clocks: the scalar unit issues in order; a pipe starts
// what it was issued in order; work ends whenever it likes; a Set fires once its pipe's earlier work has
// ended.
class OrderSearch {
 public:
  explicit OrderSearch(const Program& program) : program_(program) { explore(0, 0); }

  // The pairs of conflicting statements for which the later may start before the earlier has ended.
  const LinePairs& races() const { return races_; }

 private:
  using Bits = uint64_t;

  static bool has(Bits bits, size_t index) { return (bits >> index & 1) != 0; }

  static bool conflict(const Statement& a, const Statement& b) {
    const auto overlap = [&](uint32_t of_a, uint32_t of_b) {
      return of_a < of_b + b.bytes && of_b < of_a + a.bytes;
    };
    if (a.kind != Statement::Work || b.kind != Statement::Work || (a.from == Pipe::S && b.from == Pipe::S))
      return false;
    return overlap(a.destination, b.destination) || overlap(a.destination, b.source) ||
           overlap(a.source, b.destination);
  }

  bool earlier_have_ended(size_t index, Bits ended, bool on_every_pipe) const {
    for (size_t other = 0; other < index; ++other)
      if (!has(ended, other) && program_[other].kind != Statement::Set &&
          (on_every_pipe || program_[other].pipe() == program_[index].pipe()))
        return false;
    return true;
  }

  bool may_start(size_t index, Bits started, Bits ended) const {
    const Statement& statement = program_[index];
    for (size_t other = 0; other < index; ++other) {
      const Statement& earlier = program_[other];
      if (!has(started, other) && (earlier.pipe() == Pipe::S || earlier.pipe() == statement.pipe()))
        return false;
      const bool its_set =
          statement.kind == Statement::Wait && earlier.kind == Statement::Set && earlier.id == statement.id;
      if (its_set && !has(ended, other)) return false;
    }
    if (statement.kind != Statement::Barrier && statement.kind != Statement::BarrierAll) return true;
    return earlier_have_ended(index, ended, statement.kind == Statement::BarrierAll);
  }

  void explore(Bits started, Bits ended) {
    if (!seen_.emplace(started, ended).second) return;
    // Passing a fence or firing a flag only ever enables more, so doing it at once loses no order of the
    // work.
    for (size_t index = 0; index < program_.size(); ++index) {
      const Bits bit = Bits{1} << index;
      const Statement::Kind kind = program_[index].kind;
      if (kind == Statement::Work || has(ended, index)) continue;
      if (!has(started, index) && may_start(index, started, ended))
        return explore(started | bit, kind == Statement::Set ? ended : ended | bit);
      if (has(started, index) && earlier_have_ended(index, ended, false))
        return explore(started, ended | bit);
    }
    for (size_t index = 0; index < program_.size(); ++index) {
      const Bits bit = Bits{1} << index;
      if (program_[index].kind != Statement::Work || has(ended, index)) continue;
      if (has(started, index)) {
        explore(started, ended | bit);
      } else if (may_start(index, started, ended)) {
        for (size_t other = 0; other < index; ++other)
          if (!has(ended, other) && conflict(program_[other], program_[index]))
            races_.emplace(program_[other].line, program_[index].line);
        explore(started | bit, ended);
      }
    }
  }

  const Program& program_;
  std::set<std::pair<Bits, Bits>> seen_;
  LinePairs races_;
};

}  // namespace jumar::test
