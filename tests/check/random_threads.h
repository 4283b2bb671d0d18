// Small random programs for three SIMT threads, and a search of every order in which they can run.
//
// The search knows nothing of clocks, releases or acquires. It steps the threads in all interleavings, and
// keeps for each access the threads to which it is sure to be visible. A race is a state in which a thread
// makes an access while a conflicting one has begun, but may not be visible to it yet.
#pragma once

#include <fmt/core.h>

#include <array>
#include <random>
#include <set>
#include <unordered_set>
#include <vector>

namespace jumar::test::threads {

inline constexpr uint32_t kThreads = 3, kVariables = 3;

struct Statement {
  enum Kind : uint8_t {
    Load,
    Store,
    Add,  // an atomic on data
    BlockFence,
    DeviceFence,
    Barrier,
    WarpCall,
    Raise,   // adds 1 to a flag
    Wait,    // until the flag is `count`
    Glance,  // reads a flag, and goes on whatever it holds
    Lock,
    Unlock,
    Ticket,  // the thread that draws the last of `count` runs its next statement, and the others skip it
  };

  Kind kind;
  uint32_t word = 0;  // a variable or a flag
  uint32_t count = 0;
  uint32_t style = 0;  // which call spells it
  uint32_t line = 0;

  bool is_data() const { return kind <= Add; }
};

struct Thread {
  uint32_t block, index;
  std::vector<Statement> code;
};

struct Program {
  std::array<Thread, kThreads> threads;
  uint32_t flags = 0;
  bool in_ub = false;
};

using LinePairs = std::set<std::pair<uint32_t, uint32_t>>;

inline bool share_a_warp(const Thread& a, const Thread& b) {
  return a.block == b.block && a.index / 32 == b.index / 32;
}

// Statements are written in an order in which they can run, so no program hangs.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  Program next() {
    constexpr std::array<std::array<uint32_t, 6>, 5> kPlaces{{{0, 0, 0, 32, 0, 64},
                                                              {0, 0, 0, 1, 0, 32},
                                                              {0, 0, 0, 32, 1, 0},
                                                              {0, 0, 1, 0, 1, 1},
                                                              {0, 0, 1, 0, 2, 0}}};
    const auto& places = kPlaces[pick(kPlaces.size())];
    program_ = {};
    lines_ = 0;
    for (uint32_t thread = 0; thread < kThreads; ++thread)
      program_.threads[thread] = {places[2 * thread], places[2 * thread + 1]};
    program_.in_ub = program_.threads.back().block == 0 && pick(2);
    // The checker asks for a fence somewhere before it lets a flag follow a block's loads.
    for (uint32_t thread = 0; thread < kThreads; ++thread)
      if (!program_.in_ub && program_.threads[thread].index == 0 && program_.threads.back().block != 0)
        prologue_[thread] = true;
    // A block fence does not count on a way back through another block, so only one block has both.
    block_fences_ = program_.threads.back().block == 0 || pick(4) == 0;
    relays_ = program_.threads.back().block == 0 || !block_fences_;

    uint32_t thread = pick(kThreads);
    access(thread);
    for (uint32_t steps = 1 + pick(3); steps > 0; --steps) {
      const uint32_t other = (thread + 1 + pick(kThreads - 1)) % kThreads;
      connect(thread, other);
      thread = pick(6) ? other : pick(kThreads);
      if (steps == 1 || pick(3)) access(thread);
    }
    if (program_.flags == 0 && pick(2)) draw_tickets();
    prologue_ = {};
    return program_;
  }

 private:
  uint32_t pick(size_t choices) { return random_() % choices; }

  void add(uint32_t thread, Statement statement) {
    if (!statement.line) statement.line = ++lines_;
    program_.threads[thread].code.push_back(statement);
  }
  void access(uint32_t thread) {
    add(thread, {static_cast<Statement::Kind>(pick(3)), pick(4) ? 0 : pick(kVariables)});
  }
  void maybe_fence(uint32_t thread) {
    if (pick(5)) add(thread, {block_fences_ && pick(2) ? Statement::BlockFence : Statement::DeviceFence});
    if (!pick(8)) access(thread);
  }

  void meet(Statement::Kind kind, uint32_t with) {
    const uint32_t line = ++lines_;
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      const Thread &one = program_.threads[thread], &other = program_.threads[with];
      if (kind == Statement::Barrier ? one.block != other.block : !share_a_warp(one, other)) continue;
      if (kind == Statement::Barrier && std::exchange(prologue_[thread], false))
        program_.threads[thread].code.insert(program_.threads[thread].code.begin(),
                                             {.kind = Statement::DeviceFence, .line = ++lines_});
      add(thread, {.kind = kind, .line = line});
    }
  }

  // Something that may order `to` after `from`.
  void connect(uint32_t from, uint32_t to) {
    const uint32_t way = pick(10);
    if (way < 3 || (!relays_ && program_.flags != 0)) {
      if (!pick(3)) maybe_fence(from);
      return meet(way == 0 ? Statement::WarpCall : Statement::Barrier, from);
    }
    const uint32_t flag = program_.flags++;
    if (way < 5) {
      for (const uint32_t thread : {from, to}) {
        add(thread, {Statement::Lock, flag});
        access(thread);
        maybe_fence(thread);
        add(thread, {Statement::Unlock, flag, 0, pick(2)});
      }
      return;
    }
    const bool both = way == 5;
    maybe_fence(from);
    add(from, {Statement::Raise, flag, 0, both ? 0 : pick(3)});
    if (both) {
      maybe_fence(kThreads - from - to);
      add(kThreads - from - to, {Statement::Raise, flag});
    }
    add(to, {pick(8) ? Statement::Wait : Statement::Glance, flag, both ? 2U : 1U, pick(2)});
  }

  void draw_tickets() {
    const uint32_t flag = program_.flags++;
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      maybe_fence(thread);
      add(thread, {Statement::Ticket, flag, kThreads});
      access(thread);
    }
  }

  std::mt19937 random_;
  Program program_;
  uint32_t lines_ = 0;
  std::array<bool, kThreads> prologue_{};
  bool block_fences_ = false, relays_ = false;
};

// For each flag, the threads in the order that they won its lock or drew its tickets. With none, any may.
using Winners = std::vector<std::vector<uint32_t>>;

class OrderSearch {
 public:
  OrderSearch(const Program& program, const Winners& winners) : program_(program), winners_(winners) {
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      for (const Statement& statement : program.threads[thread].code)
        if (statement.is_data()) accesses_.push_back(&statement);
      for (uint32_t other = 0; other < kThreads; ++other) {
        block_of_[thread] |= (program.threads[thread].block == program.threads[other].block) << other;
        warp_of_[thread] |= share_a_warp(program.threads[thread], program.threads[other]) << other;
      }
    }
    explore({});
  }

  const LinePairs& races() const { return races_; }

 private:
  static constexpr uint32_t kAll = (1 << kThreads) - 1;

  struct State {
    uint8_t next[kThreads] = {};
    uint8_t flags[4] = {}, wins[4] = {};
    uint8_t visible[21] = {};  // for each access, a mask of threads; 0 until it begins
  };

  void explore(const State& state) {
    if (!seen_.emplace(reinterpret_cast<const char*>(&state), sizeof(state)).second) return;
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      State after = state;
      if (statement_of(state, thread) && step(after, thread)) explore(after);
    }
  }

  const Statement* statement_of(const State& state, uint32_t thread) const {
    const std::vector<Statement>& code = program_.threads[thread].code;
    return state.next[thread] < code.size() ? &code[state.next[thread]] : nullptr;
  }

  // What any of `from` can see becomes visible to all of `to`.
  void show(State& state, uint32_t from, uint32_t to, bool only_loads = false) const {
    for (size_t access = 0; access < accesses_.size(); ++access)
      if (state.visible[access] & from && (!only_loads || accesses_[access]->kind == Statement::Load))
        state.visible[access] |= to;
  }

  bool meet(State& state, uint32_t group, const Statement& statement) const {
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      if (!(group >> thread & 1)) continue;
      const Statement* own = statement_of(state, thread);
      if (!own || own->line != statement.line) return false;
      ++state.next[thread];
    }
    show(state, group, group);
    // A load has its value by the time that its thread passes a barrier.
    if (statement.kind == Statement::Barrier) show(state, group, kAll, true);
    return true;
  }

  bool wins(State& state, uint32_t thread, uint32_t flag) const {
    return winners_.empty() || winners_[flag].at(state.wins[flag]++) == thread;
  }

  void begin_access(State& state, uint32_t thread, const Statement& statement) {
    for (size_t access = 0; access < accesses_.size(); ++access) {
      const Statement& other = *accesses_[access];
      if (&other == &statement) state.visible[access] = 1 << thread;
      const bool conflicts =
          other.word == statement.word && (other.kind != statement.kind || other.kind == Statement::Store);
      if (conflicts && state.visible[access] != 0 && !(state.visible[access] >> thread & 1))
        races_.insert(std::minmax(other.line, statement.line));
    }
  }

  // Returns false if the thread must wait.
  bool step(State& state, uint32_t thread) {
    const Statement& statement = *statement_of(state, thread);
    if (statement.kind == Statement::Barrier) return meet(state, block_of_[thread], statement);
    if (statement.kind == Statement::WarpCall) return meet(state, warp_of_[thread], statement);
    ++state.next[thread];
    uint8_t& flag = state.flags[statement.word];
    switch (statement.kind) {
      case Statement::BlockFence: show(state, 1 << thread, block_of_[thread]); break;
      case Statement::DeviceFence: show(state, 1 << thread, kAll); break;
      case Statement::Raise: ++flag; break;
      case Statement::Wait: return flag == statement.count;
      case Statement::Glance: break;
      case Statement::Lock: return flag++ == 0 && wins(state, thread, statement.word);
      case Statement::Unlock: flag = 0; break;
      case Statement::Ticket:
        state.next[thread] += ++flag != statement.count;
        return wins(state, thread, statement.word);
      default: begin_access(state, thread, statement);
    }
    return true;
  }

  const Program& program_;
  const Winners& winners_;
  std::vector<const Statement*> accesses_;
  std::array<uint32_t, kThreads> block_of_{}, warp_of_{};
  std::unordered_set<std::string> seen_;
  LinePairs races_;
};

inline std::string listing(const Program& program) {
  constexpr std::array kNames = {"load",    "store",     "add",   "block fence", "device fence",
                                 "barrier", "warp call", "raise", "wait",        "glance",
                                 "lock",    "unlock",    "ticket"};
  std::string text = program.in_ub ? "\nin UB" : "\nin GM";
  for (const Thread& thread : program.threads) {
    text += fmt::format("\nblock {}, thread {}:", thread.block, thread.index);
    for (const Statement& statement : thread.code)
      text += fmt::format("\n  {}: {} {} (style {})", statement.line, kNames[statement.kind], statement.word,
                          statement.style);
  }
  return text;
}

}  // namespace jumar::test::threads
