#include "api/copy/call.h"

#include <algorithm>
#include <optional>

#include "api/control/control.h"
#include "diag/leniencies.h"
#include "machine/launch.h"
#include "machine/modes.h"

namespace jumar::api {
namespace {

using enum Space;

struct Path {
  Space from, to;
  std::array<std::optional<Pipe>, 3> pipes;  // on dav-2002, dav-2201 and dav-3510
  std::string_view instead;                  // where there is none
};

constexpr std::optional<Pipe> kNone;
constexpr std::string_view kThroughL1 = "a copy to L1, then LoadData";
constexpr std::string_view kThroughUb = "DataCopy with DataCopyEnhancedParams to UB, then a copy from there";

// clang-format off
constexpr auto kPaths = std::to_array<Path>({
    {GM,  UB,    {Pipe::MTE2, Pipe::MTE2, Pipe::MTE2}},
    {UB,  GM,    {Pipe::MTE3, Pipe::MTE3, Pipe::MTE3}},
    {GM,  L1,    {Pipe::MTE2, Pipe::MTE2, Pipe::MTE2}},
    {L1,  L0A,   {Pipe::MTE1, Pipe::MTE1, Pipe::MTE1}},
    {L1,  L0B,   {Pipe::MTE1, Pipe::MTE1, Pipe::MTE1}},
    {UB,  UB,    {Pipe::V,    Pipe::V,    Pipe::V}},
    {UB,  L1,    {Pipe::MTE3, Pipe::MTE3, Pipe::MTE3}},
    {L0C, GM,    {kNone,      Pipe::FIX,  Pipe::FIX},  kThroughUb},
    {L0C, L1,    {kNone,      Pipe::FIX,  Pipe::FIX},  kThroughUb},
    {L0C, UB,    {Pipe::V,    kNone,      Pipe::FIX},  "Fixpipe to GM, then DataCopy on a vector core"},
    {UB,  L0C,   {Pipe::V,    kNone,      kNone},      "Mmad with a bias"},
    {GM,  L0A,   {Pipe::MTE2, Pipe::MTE2, kNone},      kThroughL1},
    {GM,  L0B,   {Pipe::MTE2, Pipe::MTE2, kNone},      kThroughL1},
    {L1,  GM,    {kNone,      Pipe::MTE3, kNone},      "Mmad with an identity matrix, then a copy from L0C"},
    {L1,  UB,    {kNone,      kNone,      Pipe::MTE1}, "a copy from GM"},
    {L1,  BT,    {kNone,      Pipe::MTE1, Pipe::MTE1}, "BroadCastVecToMM"},
    {L1,  FB,    {kNone,      Pipe::FIX,  Pipe::FIX},  "deqTensorAddr in DataCopyEnhancedParams"},
    {L1,  L0AMx, {kNone,      kNone,      Pipe::MTE1}},
    {L1,  L0BMx, {kNone,      kNone,      Pipe::MTE1}},
});
// clang-format on

constexpr size_t column_of(Arch arch) { return arch == Arch::Dav2002 ? 0 : arch == Arch::Dav2201 ? 1 : 2; }

// The core whose buffer is read does the work, or the one that is written if the source is GM.
CoreKind owner_of(const abi::Transfer& transfer) {
  const Space own = transfer.src.space == GM ? transfer.dst.space : transfer.src.space;
  return own == UB ? CoreKind::Vector : CoreKind::Cube;
}

}  // namespace

UnitCall::UnitCall(const char* api, CoreKind owner)
    : core_(machine::Core::current()),
      api_(api),
      runs_(core_.kind() == owner || core_.kind() == CoreKind::Coupled || !core_.launch().is_mix()) {}

void UnitCall::range(const char* parameter, int64_t value, int64_t low, int64_t high) {
  if (value >= low && value <= high) return;
  core_.check_range(api_, parameter, value, low, high);
  sound_ = sound_ && value >= 0;
}

bool UnitCall::multiple(const char* parameter, int64_t value, int64_t unit, Severity severity) {
  if (value % unit == 0) return true;
  core_.report(FindingKind::BadParameter, severity, "`{}` needs {} to be a multiple of {}, but it is {}",
               api_, parameter, unit, value);
  return false;
}

void UnitCall::only_on(std::initializer_list<Arch> chips, std::string_view what,
                       std::string_view instead) const {
  if (std::ranges::find(chips, arch()) == chips.end()) core_.not_on_this_chip(what, instead);
}

bool UnitCall::located(const char* operand, Space space, std::initializer_list<Space> allowed) {
  if (std::ranges::find(allowed, space) != allowed.end()) return true;
  std::string wanted;
  for (const Space each : allowed) wanted += fmt::format("{}{}", wanted.empty() ? "" : " or ", each);
  core_.error(FindingKind::BadParameter, "this form of `{}` needs {} in {}, but it is in {}", api_, operand,
              wanted, space);
  return sound_ = false;
}

isa::UnitFlag UnitCall::unit_flag(uint8_t value) {
  if (value == 0) return isa::UnitFlag::Off;
  if (core_.arch() == Arch::Dav2002) {
    core_
        .report(FindingKind::BadParameter, diag::severity_of(diag::Leniency::UnitFlagOnCoupledCore),
                "dav-2002 does not have unitFlag, so it orders nothing")
        .fix("use SetFlag and WaitFlag with M_V and V_M");
    return isa::UnitFlag::Off;
  }
  if (value == 2 || value == 3) return isa::UnitFlag{value};
  core_.error(FindingKind::BadParameter, "`{}` needs unitFlag to be 0, 2 or 3, but it is {}", api_, value);
  return isa::UnitFlag::Off;
}

Conversion UnitCall::narrowing() const { return {.saturate = Control(core_).saturates_floats()}; }

MoveCall::MoveCall(const abi::Transfer& transfer)
    : UnitCall(transfer.api, owner_of(transfer)), transfer_(transfer) {
  if (!runs_) return;
  const Space from = transfer.src.space, to = transfer.dst.space;
  const auto* path =
      std::ranges::find_if(kPaths, [&](const Path& p) { return p.from == from && p.to == to; });
  const bool known = path != kPaths.end();
  if (!known || !path->pipes[column_of(arch())])
    core_.not_on_this_chip(fmt::format("`{}` from {} to {}", api_, from, to), known ? path->instead : "");
  pipe_ = *path->pipes[column_of(arch())];
}

bool MoveCall::between(std::initializer_list<Space> sources, std::initializer_list<Space> destinations) {
  return runs_ && located("src", transfer_.src.space, sources) &&
         located("dst", transfer_.dst.space, destinations);
}

isa::Place MoveCall::in_vector_core(const abi::Operand& operand, uint32_t sub_block) const {
  isa::Place place = core_.resolve(operand);
  if (sub_block == 0 || core_.kind() != CoreKind::Cube) return place;
  const machine::Core* target = core_.peer(CoreKind::Vector, sub_block);
  if (!target) {
    core_
        .error(FindingKind::BadParameter,
               "`{}` writes the UB of vector core {}, which this kernel does not have", api_, sub_block)
        .fix("declare the kernel with __mix__(1, 2)");
    core_.abort_launch();
  }
  const uintptr_t shift = target->base_of(UB) - core_.base_of(UB);
  place.address += shift;
  if (place.tensor_end != 0) place.tensor_end += shift;
  return place;
}

isa::Endpoints MoveCall::endpoints(DataType stored) const {
  const abi::Operand& dst = transfer_.dst;
  return {api_,
          pipe_,
          dst.space == UB ? in_vector_core(dst, transfer_.sub_block) : core_.resolve(dst),
          core_.resolve(transfer_.src),
          transfer_.type,
          transfer_.element_bytes,
          dst.space == GM ? store(stored) : isa::Store{}};
}

isa::Store MoveCall::store(DataType stored) const {
  const auto& modes = core_.registers<machine::Modes>();
  if (modes.atomic == abi::Atomic::None || modes.atomic_type == DataType::Opaque) return {};
  if (stored != modes.atomic_type && stored != DataType::Opaque)
    core_
        .warning(FindingKind::BadParameter, "`{}` stores {}, but the atomic mode treats the bytes as {}",
                 api_, stored, modes.atomic_type)
        .label({modes.atomic_site, "the atomic mode is set here"});
  return {modes.atomic, modes.atomic_type, narrowing()};
}

}  // namespace jumar::api
