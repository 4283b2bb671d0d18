// Facts about each architecture and chip, as its file in chips/ gives them. docs/hardware.md has the format.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "arch/key.h"
#include "diag/names.h"

namespace jumar::arch {

struct Operation;
struct Speeds;

struct Soc {
  std::string name;
  std::string family;
  std::vector<std::string> aliases;
  Arch arch;
  uint32_t cube_cores;
  uint32_t vector_cores;
  uint32_t clock_mhz;
  uint32_t l2_mebibytes;
};

// Consecutive blocks of UB lie in consecutive groups of banks.
struct Banks {
  uint32_t ub_groups;
  uint32_t ub_bank_bytes;  // the stretch of UB that lies in one bank of each group; 0 if banks interleave
  uint32_t l1_bank_bytes;  // of the lower of L1's two banks; 0 if it has one
};

template <class T>
struct Fact {
  std::string name;
  T value{};
};

inline constexpr Arch kDefaultArch = Arch::Dav3510;
inline constexpr uint32_t kMaxEventIds = 8;  // that a chip file may give a pair of pipes

struct Architecture {
  bool has(Key feature) const {
    const Fact<bool>* fact = features.find(feature);
    return fact && fact->value;
  }
  int64_t number(Key name) const { return numbers.find(name)->value; }
  // An entry that offers nothing, if the chip lacks the operation.
  const Operation& operation(Key name) const;

  // The bytes that a kernel may use; 0 if there is no such buffer.
  uint32_t capacity(Space space) const { return capacities[index_of(space)]; }
  // The bytes that exist.
  uint32_t extent(Space space) const {
    return capacity(space) + (space == Space::UB ? reserved_ub_bytes : 0);
  }
  // The pipe that copies from one buffer to another.
  std::optional<Pipe> path(Space from, Space to) const { return paths[index_of(from)][index_of(to)]; }
  // Whether SetFlag and WaitFlag have an event for this pair of pipes.
  bool has_event(Pipe from, Pipe to) const { return events[index_of(from)][index_of(to)]; }

  // A cube core and its vector cores.
  uint32_t cores_per_cluster() const { return 1 + vector_cores_per_cube; }

  // Whether the hardware orders an Mmad with a result of this size after the one before.
  bool orders_mmads(int64_t m, int64_t n) const {
    return (m + 15) / 16 * ((n + 15) / 16) >= number("mmad_ordering_fractals");
  }

  Arch id = kDefaultArch;
  // The features of these names, which the machine asks for at every instruction.
  bool coupled = false, vector_pipe_in_order = false, cross_core_wait_blocks_scalar = false;
  uint32_t vector_cores_per_cube = 0;
  uint32_t event_ids = 0, user_event_ids = 0;  // of each pair of pipes; the vendor's compiler keeps the rest
  uint32_t reserved_ub_bytes = 0;              // past the capacity, for the vendor's compiler
  std::array<uint32_t, kSpaceCount> capacities{};
  Banks banks{};
  std::array<std::array<std::optional<Pipe>, kSpaceCount>, kSpaceCount> paths{};
  std::array<std::array<bool, kPipeCount>, kPipeCount> events{};
  KeyMap<Fact<bool>> features;
  KeyMap<Fact<int64_t>> numbers;
  std::shared_ptr<const KeyMap<Operation>> operations;
  std::shared_ptr<const Speeds> speeds;
  std::vector<Soc> socs;  // the first is the default

  // What the vendor's compiler calls a core, and the macros that it defines for each kind.
  std::string core_name;
  std::vector<std::string> device_macros, cube_macros, vector_macros;
  std::vector<std::string> source_folders;  // in which operator projects keep this architecture's code
};

// A file is read at its first use. These two throw InputError if no file describes the architecture.
const Architecture& architecture(Arch arch);
const Soc& default_soc(Arch arch);
// Those that Jumar has, and then those from users' files.
std::vector<Arch> architectures();

// Both ignore letter case. An architecture may be written dav-2201, dav_2201, 2201, as one of its chips, or
// as the path of a chip file. Throws InputError if that file is bad.
std::optional<Arch> parse_arch(std::string_view text);
const Soc* find_soc(std::string_view name);

// NAME=VALUE for each macro that stands behind JUMAR_ARCH, JUMAR_HAS and JUMAR_CHIP in the headers.
std::vector<std::string> header_macros(const Architecture& chip);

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

}  // namespace jumar::arch
