// HardEvent: the pairs of pipes that a flag can join.
#pragma once

#include "jumar/abi/buffers.h"
#include "jumar/core/types.h"

namespace jumar {
constexpr uint8_t event_code(Pipe from, Pipe to) {
  return static_cast<uint8_t>(from) * kPipeCount + static_cast<uint8_t>(to);
}
}  // namespace jumar

namespace AscendC {

#define JUMAR_EVENT(from, to) from##_##to = jumar::event_code(jumar::Pipe::from, jumar::Pipe::to)
#define JUMAR_EVENTS(a, b) JUMAR_EVENT(a, b), JUMAR_EVENT(b, a)
enum class HardEvent : uint8_t {
  JUMAR_EVENTS(S, V),
  JUMAR_EVENTS(S, MTE2),
  JUMAR_EVENTS(S, MTE3),
  JUMAR_EVENTS(V, M),
  JUMAR_EVENTS(V, MTE1),
  JUMAR_EVENTS(V, MTE2),
  JUMAR_EVENTS(V, MTE3),
  JUMAR_EVENTS(M, MTE1),
  JUMAR_EVENTS(M, MTE2),
  JUMAR_EVENTS(M, FIX),
  JUMAR_EVENTS(MTE1, MTE2),
  JUMAR_EVENTS(MTE1, MTE3),
  JUMAR_EVENTS(MTE1, FIX),
  JUMAR_EVENTS(MTE2, MTE3),
  JUMAR_EVENTS(MTE2, FIX),
  JUMAR_EVENT(V, V),
  JUMAR_EVENT(M, S),
  JUMAR_EVENT(FIX, S),
  JUMAR_EVENT(FIX, MTE3),
  JUMAR_EVENT(FIX, FIX),
  MAX,
};
#undef JUMAR_EVENTS
#undef JUMAR_EVENT

}  // namespace AscendC

namespace jumar {
constexpr Pipe source_of(AscendC::HardEvent event) {
  return static_cast<Pipe>(static_cast<uint8_t>(event) / kPipeCount);
}
constexpr Pipe target_of(AscendC::HardEvent event) {
  return static_cast<Pipe>(static_cast<uint8_t>(event) % kPipeCount);
}
}  // namespace jumar
