// Gives each step of a trace its time.
//
// The scalar unit issues steps in order into the pipes' queues, and each pipe runs its own in order. Within a
// core a step's time follows from earlier ones, so steps are worked out as soon as those are known. Only the
// ones that compete, for GM or for a bank of L1, wait their turn in a queue ordered by time.
//
// Every time remembers the one event that set it. Following those back from the end gives the critical path.
#pragma once

#include "timing/memory_system.h"

namespace jumar::timing {

// A step is two events: its issue by the scalar unit, and its run on its pipe.
struct Event {
  uint32_t step = kNone;
  uint16_t core = 0;
  bool is_issue = false;

  explicit operator bool() const { return step != kNone; }
};

struct Moment {
  double time = 0;
  Event cause;

  void raise_to(const Moment& other) {
    if (other.time > time) *this = other;
  }
};

struct StepTimes {
  Moment issue;     // when the scalar unit turned to it
  Moment start;     // when its pipe did
  double end = -1;  // when its result was complete, or its signal arrived
};

// What a pipe was held up by: another pipe, by its index, or one of these.
enum class Stall : uint8_t { OtherCore = kPipeCount, FullQueue, Memory, Banks, Misalignment };
inline constexpr size_t kStallCount = static_cast<size_t>(Stall::Misalignment) + 1;

struct CoreTimes {
  Moment end;
  std::array<double, kPipeCount> busy{};
  std::array<std::array<double, kStallCount>, kPipeCount> stalls{};
  std::vector<StepTimes> steps;
};

struct Schedule {
  double cycles = 0;  // the whole task, with its launch
  Moment last;        // the end of the slowest core
  std::vector<CoreTimes> cores;
  std::vector<double> lost;  // by shape: cycles that went on bank conflicts and misalignment
  MemoryTotals memory;
};

Schedule replay(const Trace& trace, const std::vector<Cost>& costs, const arch::Speeds& speeds);

}  // namespace jumar::timing
