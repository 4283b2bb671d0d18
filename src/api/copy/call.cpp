#include "api/copy/call.h"

#include <algorithm>
#include <optional>

#include "api/control/control.h"
#include "diag/leniencies.h"
#include "machine/host/host_cache.h"
#include "machine/launch.h"
#include "machine/modes.h"

namespace jumar::api {
namespace {

using enum Space;

// What to do on a chip that has no such path.
std::string_view way_round(Space from, Space to) {
  if (from == L0C && to == UB) return "Fixpipe to GM, then DataCopy on a vector core";
  if (from == L0C && (to == GM || to == L1))
    return "DataCopy with DataCopyEnhancedParams to UB, then a copy from there";
  if (from == UB && to == L0C) return "Mmad with a bias";
  if (from == GM && (to == L0A || to == L0B)) return "a copy to L1, then LoadData";
  if (from != L1) return {};
  switch (to) {
    case GM: return "Mmad with an identity matrix, then a copy from L0C";
    case UB: return "a copy from GM";
    case BT: return "BroadCastVecToMM";
    case FB: return "deqTensorAddr in DataCopyEnhancedParams";
    default: return {};
  }
}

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

void UnitCall::range(const arch::Operation& rules, arch::Key parameter, int64_t value) {
  const auto [low, high] = rules.range(parameter);
  range(parameter.name, value, low, high);
}

bool UnitCall::multiple(const char* parameter, int64_t value, int64_t unit, Severity severity) {
  if (value % unit == 0) return true;
  core_.report(FindingKind::BadParameter, severity, "`{}` needs {} to be a multiple of {}, but it is {}",
               api_, parameter, unit, value);
  return false;
}

void UnitCall::needs(arch::Key feature, std::string_view what, std::string_view instead) const {
  if (!has(feature)) core_.not_on_this_chip(what, instead);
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
  if (!has("unit_flag")) {
    core_
        .report(FindingKind::BadParameter, diag::severity_of(diag::Leniency::UnitFlagOnCoupledCore),
                "{} does not have unitFlag, so it orders nothing", core_.arch())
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
  const std::optional<Pipe> pipe = chip().path(from, to);
  if (!pipe) core_.not_on_this_chip(fmt::format("`{}` from {} to {}", api_, from, to), way_round(from, to));
  pipe_ = *pipe;
}

bool MoveCall::between(std::initializer_list<Space> sources, std::initializer_list<Space> destinations) {
  return runs_ && located("src", transfer_.src.space, sources) &&
         located("dst", transfer_.dst.space, destinations);
}

void MoveCall::takes(arch::Key operation) const {
  const arch::Operation& rules = chip().operation(operation);
  const arch::TypeSet type = arch::set_of(transfer_.type);
  if ((rules.types & type) != 0 || !transfer_.auto_synced || transfer_.type == DataType::Opaque ||
      core_.origin() != isa::Origin::User)
    return;
  if ((rules.tolerated_types & type) == 0) return require_type(core_, api_, rules, transfer_.type);
  core_
      .report(FindingKind::BadParameter, diag::severity_of(diag::Leniency::UnlistedTypeOfCopy),
              "the manual does not list {} for this form of `{}`", transfer_.type, api_)
      .fix("move it as an integer type, with `ReinterpretCast`");
}

void MoveCall::report_overlap(std::string_view strides) {
  core_.error(FindingKind::Overlap, "`{}` writes some bytes of its destination more than once", api_)
      .note("the chip does not say which of the values stays")
      .fix(fmt::format("raise {}", strides));
}

void MoveCall::starts_on_element() {
  const bool loads = transfer_.src.space == GM;
  const abi::Operand &global = loads ? transfer_.src : transfer_.dst,
                     &local = loads ? transfer_.dst : transfer_.src;
  if (global.space == GM && local.space == UB && transfer_.type != DataType::Opaque &&
      (global.address & (transfer_.element_bytes - 1)) != 0)
    core_.warning(FindingKind::Misaligned, "`{}` of {} needs its address in GM to be a multiple of {} bytes",
                  api_, transfer_.type, transfer_.element_bytes);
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

isa::Endpoints MoveCall::burst_endpoints(int64_t run_bytes) const {
  isa::Endpoints ends = endpoints();
  ends.store.streams =
      ends.dst.space == GM && !ends.store.atomic() && machine::worth_streaming(ends.dst.address, run_bytes);
  return ends;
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
