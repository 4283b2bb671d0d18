// Cycle counters, time stamps and the vendor profiler's markers.
#pragma once

#include <ctime>

#include "jumar/abi/debug.h"
#include "jumar/language/builtins.h"

#if defined(__NPU_ARCH__)
// enable_if makes this a better match than the C library's.
JUMAR_INLINE uint64_t clock() __attribute__((enable_if(true, ""))) { return jumar::abi::cycle(); }
#endif

JUMAR_INLINE void asc_time_stamp([[maybe_unused]] uint32_t desc_id) {
#if defined(ASCENDC_TIME_STAMP_ON)
  jumar::abi::print_time_stamp(desc_id);
#endif
}

// Markers steer the vendor's profiler, and have no effect on a kernel. `jumar profile` covers it whole.
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
template <pipe_t pipe = PIPE_S>
void asc_mark_stamp(uint16_t /*idx*/) {}
template <pipe_t pipe = PIPE_S, uint16_t idx>
void asc_mark_stamp() {}
#define TRACE_START(...)
#define TRACE_STOP(...)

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
