// Small random programs for one vector core.
#pragma once

#include <random>

#include "check/order_search.h"

namespace jumar::test {

inline constexpr uint32_t kArenaBytes = 160;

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

}  // namespace jumar::test
