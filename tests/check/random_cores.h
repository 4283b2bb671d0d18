// Small random programs for three cores that share GM.
#pragma once

#include <random>

#include "check/order_search.h"
#include "jumar/abi/launch.h"

namespace jumar::test {

inline constexpr uint32_t kCores = 3, kSharedBytes = 128;

// Writes the statements of all cores in one order in which they can run, so no program hangs. Most accesses
// are handed from one core to the next by some means, which now and then lacks a part.
class RandomCores {
 public:
  // In a MIX kernel the cores are one group; otherwise they are three blocks.
  RandomCores(std::mt19937& random, bool is_mix) : random_(random), is_mix_(is_mix) {
    uint32_t core = below(kCores);
    Pipe pipe = access(core);
    for (uint32_t accesses = 1 + below(3); accesses > 0; --accesses) {
      const uint32_t next = below(6) == 0 ? core : other_than(core);
      if (next == core) {
        complete(core, pipe, Pipe::S);
      } else if (below(10) != 0) {
        hand_over(core, pipe, next);
      }
      pipe = access(core = next);
    }
  }

  const Program& program() const { return program_; }
  // Whether the line stores to, or polls, a word that is stored to twice.
  bool is_of_sequence(uintptr_t line) const { return sequence_lines_.contains(line); }

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  uint32_t other_than(uint32_t core) { return (core + 1 + below(kCores - 1)) % kCores; }
  Pipe any_pipe() { return std::array{Pipe::S, Pipe::MTE2, Pipe::MTE3}[below(3)]; }

  Statement& add(uint32_t core, Statement statement) {
    statement.core = core;
    statement.line = program_.size() + 1;
    return program_.emplace_back(statement);
  }

  Pipe access(uint32_t core) {
    const auto kind =
        std::array{Statement::Load, Statement::Store, Statement::Store, Statement::Add}[below(4)];
    const bool scalar = kind != Statement::Add && below(3) == 0;
    const Pipe pipe = scalar ? Pipe::S : kind == Statement::Load ? Pipe::MTE2 : Pipe::MTE3;
    const uint32_t bytes = 16 + below(80);
    add(core, {.kind = kind, .from = pipe, .destination = below(kSharedBytes - bytes), .bytes = bytes});
    return pipe;
  }

  void flag(uint32_t core, Pipe from, Pipe to) {
    add(core, {Statement::Set, from, to, ++ids_});
    add(core, {Statement::Wait, from, to, ids_});
  }

  // Mostly makes `to` wait for the work of `from`.
  void complete(uint32_t core, Pipe from, Pipe to) {
    if (below(8) == 0) from = any_pipe();
    if (below(10) == 0 || (from == Pipe::S && to == Pipe::S)) return;
    if (below(4) == 0) {
      add(core, {Statement::BarrierAll});
    } else if (from == to) {
      add(core, {Statement::Barrier, from});
    } else {
      flag(core, from, to);
    }
  }

  void hand_over(uint32_t from, Pipe pipe, uint32_t to) {
    if (program_.size() < 20 && below(5) == 0) {
      const uint32_t relay = kCores - from - to;
      hand_over(from, pipe, relay);
      return hand_over(relay, Pipe::S, to);
    }
    switch (below(5)) {
      case 0: return by_signals(from, pipe, to, below(2) == 0);
      case 1: return by_signals(from, pipe, to, false);
      case 2: return by_word(from, pipe, to, Statement::Publish);
      case 3: return by_word(from, pipe, to, Statement::Increment);
      default: return by_sequence(from, pipe, to);
    }
  }

  void by_signals(uint32_t from, Pipe pipe, uint32_t to, bool direct) {
    using isa::Scope;
    const Scope scope = direct                 ? Scope::Direct
                        : !is_mix_             ? Scope::SameKind
                        : below(3) == 0        ? Scope::EveryCore
                        : from == 0 || to == 0 ? Scope::Group
                                               : Scope::VectorPair;
    const auto takes_part = [&](uint32_t core, uint32_t like) {
      if (scope == Scope::Group) return (core == 0) == (like == 0);
      return scope == Scope::Direct ? core == like : scope != Scope::VectorPair || core != 0;
    };
    const uint32_t id = ++ids_;
    for (uint32_t core = 0; core < kCores; ++core)
      if (takes_part(core, from))
        add(core, {.kind = Statement::Signal,
                   .from = core == from && below(8) != 0 ? pipe : any_pipe(),
                   .id = id,
                   .target = to,
                   .scope = scope});
    for (uint32_t core = 0; core < kCores; ++core)
      if (takes_part(core, to))
        add(core,
            {.kind = Statement::Await, .to = below(5) != 0 ? Pipe::S : any_pipe(), .id = id, .scope = scope});
  }

  void poll(uint32_t core, uint32_t word, uint32_t count) {
    // A poll by copies waits for its pipe each time round.
    const Pipe pipe = below(2) == 0 ? Pipe::S : Pipe::MTE2;
    if (pipe != Pipe::S) flag(core, pipe, Pipe::S);
    add(core, {.kind = Statement::Poll, .from = pipe, .id = word, .count = count});
  }

  void by_word(uint32_t from, Pipe pipe, uint32_t to, Statement::Kind kind) {
    const Pipe storer = below(2) == 0 ? Pipe::S : Pipe::MTE3;
    complete(from, pipe, storer);
    const uint32_t word = ++ids_, count = kind == Statement::Increment ? 1 + below(2) : 1;
    add(from, {.kind = kind, .from = storer, .id = word, .count = 1});
    if (count == 2) add(kCores - from - to, {.kind = kind, .from = storer, .id = word});
    poll(to, word, count == 2 && below(3) == 0 ? 1 : count);
  }

  // The word counts up, and only its second value vouches for the access.
  void by_sequence(uint32_t from, Pipe pipe, uint32_t to) {
    const uint32_t word = ++ids_;
    sequence_lines_.insert(add(from, {.kind = Statement::Publish, .id = word, .count = 1}).line);
    complete(from, pipe, Pipe::S);
    sequence_lines_.insert(add(from, {.kind = Statement::Publish, .id = word, .count = 2}).line);
    poll(to, word, below(3) == 0 ? 1 : 2);
  }

  std::mt19937& random_;
  bool is_mix_;
  Program program_;
  uint32_t ids_ = 0;
  std::set<uintptr_t> sequence_lines_;
};

}  // namespace jumar::test
