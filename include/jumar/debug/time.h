// Cycle counters, time stamps and the vendor profiler's markers.
#pragma once

#include <ctime>

#include "jumar/abi/debug.h"
#include "jumar/core/listed.h"
#include "jumar/language/builtins.h"

#if defined(__NPU_ARCH__)
// enable_if makes this a better match than the C library's.
JUMAR_INLINE uint64_t clock() __attribute__((enable_if(true, ""))) {
  jumar::listed_if(JUMAR_HAS(cycle_counter), "`clock`");
  return jumar::abi::cycle();
}
#endif

JUMAR_INLINE void asc_time_stamp([[maybe_unused]] uint32_t desc_id) {
  jumar::listed_if(JUMAR_HAS(cycle_counter), "`asc_time_stamp`");
#if defined(ASCENDC_TIME_STAMP_ON)
  jumar::abi::print_time_stamp(desc_id);
#endif
}

// Markers steer the vendor's profiler, and have no effect on a kernel. `jumar profile` covers it whole.
JUMAR_INLINE void asc_prof_start() { jumar::listed_if(JUMAR_HAS(cycle_counter), "`asc_prof_start`"); }
JUMAR_INLINE void asc_prof_stop() { jumar::listed_if(JUMAR_HAS(cycle_counter), "`asc_prof_stop`"); }
template <pipe_t pipe = PIPE_S>
JUMAR_INLINE void asc_mark_stamp(uint16_t idx) {
  jumar::abi::needs(JUMAR_HAS(mark_stamp), "`asc_mark_stamp`");
  if (idx > 4095)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Warning,
                       "`asc_mark_stamp` needs an index below 4096, not %u", idx);
}
template <pipe_t pipe = PIPE_S, uint16_t idx>
JUMAR_INLINE void asc_mark_stamp() {
  asc_mark_stamp<pipe>(idx);
}

#if defined(ASCENDC_TRACE_ON)
enum TraceId : uint32_t {
  USER_DEFINE_0,
  USER_DEFINE_1,
  USER_DEFINE_2,
  USER_DEFINE_3,
  USER_DEFINE_4,
  USER_DEFINE_5,
  USER_DEFINE_6,
  USER_DEFINE_7,
  USER_DEFINE_8,
  USER_DEFINE_9
};

namespace AscendC {
using ::TraceId;
}

namespace jumar::debug {
JUMAR_INLINE void trace(bool starts, uint32_t id) { abi::mark_trace(starts, id, PIPE_ALL); }
JUMAR_INLINE void trace(bool starts, pipe_t pipe, uint32_t id) {
  abi::mark_trace(starts, id, JUMAR_HAS(mark_stamp) ? pipe : PIPE_ALL);
}
}  // namespace jumar::debug
#define TRACE_START(...) ::jumar::debug::trace(true, __VA_ARGS__)
#define TRACE_STOP(...) ::jumar::debug::trace(false, __VA_ARGS__)
#else
#define TRACE_START(...)
#define TRACE_STOP(...)
#endif

namespace AscendC {

JUMAR_INLINE int64_t GetSystemCycle() {
  jumar::abi::needs(JUMAR_HAS(cycle_counter), "`GetSystemCycle`");
  return static_cast<int64_t>(jumar::abi::cycle());
}
JUMAR_INLINE int64_t GetProgramCounter() { return static_cast<int64_t>(jumar::abi::program_counter()); }
JUMAR_INLINE void PrintTimeStamp(uint32_t descId) {
  jumar::abi::needs(JUMAR_HAS(cycle_counter), "`PrintTimeStamp`");
  asc_time_stamp(descId);
}

JUMAR_INLINE void MetricsProfStart() { jumar::abi::needs(JUMAR_HAS(cycle_counter), "`MetricsProfStart`"); }
JUMAR_INLINE void MetricsProfStop() { jumar::abi::needs(JUMAR_HAS(cycle_counter), "`MetricsProfStop`"); }
template <pipe_t pipe = PIPE_S>
JUMAR_INLINE void MarkStamp(uint16_t index) {
  jumar::abi::needs(JUMAR_HAS(mark_stamp), "`MarkStamp`");
  if (index > UINT8_MAX)
    jumar::abi::report(jumar::FindingKind::BadParameter, jumar::Severity::Warning,
                       "`MarkStamp` needs an index below 256, not %u", index);
}
template <pipe_t pipe = PIPE_S, uint16_t index>
JUMAR_INLINE void MarkStamp() {
  MarkStamp<pipe>(index);
}

}  // namespace AscendC
