// Facts about each architecture and chip. docs/hardware.md gives their sources.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "diag/names.h"

namespace jumar::arch {

struct Architecture {
  Arch id;
  std::string_view default_soc;
  std::array<uint32_t, kSpaceCount> capacities;  // bytes that a kernel may use; 0 if there is no such buffer
  bool coupled;                                  // one core does cube and vector work
  bool vector_pipe_in_order;                     // the hardware orders dependent vector instructions
  bool cross_core_wait_blocks_scalar;            // whichever pipe the wait names
  uint32_t reserved_ub_bytes =
      0;  // past the capacity, for the vendor's compiler; working programs use them too

  uint32_t capacity(Space space) const { return capacities[index_of(space)]; }
  // The bytes that exist.
  uint32_t extent(Space space) const {
    return capacity(space) + (space == Space::UB ? reserved_ub_bytes : 0);
  }
};

struct Soc {
  std::string_view name;
  Arch arch;
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint32_t clock_mhz;
  uint32_t l2_mebibytes;
};

const Architecture& architecture(Arch arch);
std::span<const Soc> socs();
const Soc& default_soc(Arch arch);

// Both ignore letter case. An architecture may be written dav-2201, dav_2201, 2201 or as one of its chips.
std::optional<Arch> parse_arch(std::string_view text);
const Soc* find_soc(std::string_view name);

inline constexpr uintptr_t kCacheLineBytes = 64;  // of the scalar unit's data cache

constexpr bool has_pipe(CoreKind core, Pipe pipe) {
  switch (core) {
    case CoreKind::Cube: return pipe != Pipe::V;
    case CoreKind::Vector: return pipe != Pipe::M && pipe != Pipe::MTE1 && pipe != Pipe::FIX;
    default: return pipe != Pipe::FIX;
  }
}

constexpr bool has_space(CoreKind core, Space space) {
  if (core == CoreKind::Coupled || space == Space::GM || space == Space::SSBuf) return true;
  return (space == Space::UB) == (core == CoreKind::Vector);
}

// What the start of an operand in this buffer must be a multiple of, unless its instruction says otherwise.
constexpr uint16_t alignment_of(Space space) {
  switch (space) {
    case Space::GM: return 1;
    case Space::L0A:
    case Space::L0B: return 512;
    case Space::L0C:
    case Space::BT:
    case Space::FB: return 64;
    default: return 32;
  }
}

// Whether SetFlag and WaitFlag have an event for this pair of pipes.
bool has_event(Pipe from, Pipe to);

}  // namespace jumar::arch
