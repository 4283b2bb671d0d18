// The entry points that set and read the vector unit's registers.
#include "api/vector/request.h"
#include "isa/vector/select.h"

namespace jumar::abi {

using api::vector::Registers;
using api::vector::Request;
using machine::Core;
using machine::Modes;

namespace vector {

void set_mask(uint64_t high, uint64_t low) {
  Core& core = Core::current();
  auto& modes = core.registers<Modes>();
  modes.mask = {low, high};
  modes.mask_site = core.site();
  if (high != 0) core.registers<Registers>().counter_mode_cancelled = false;
}

void set_leading_mask(int64_t lanes, bool as_count) {
  Core& core = Core::current();
  if (!core.check_range("SetVectorMask", "len", lanes, 0, INT32_MAX)) return;
  if (as_count || core.registers<Modes>().mask_counts) return set_mask(0, lanes);
  core.registers<Registers>().counter_mode_cancelled = false;
  const isa::vector::LaneBits mask = isa::vector::first_lanes(lanes);
  set_mask(mask >> 64, mask);
}

void set_mask_counts(bool counter_mode) {
  Core& core = Core::current();
  auto& modes = core.registers<Modes>();
  modes.mask_counts = counter_mode;
  modes.mask_mode_site = core.site();
  core.registers<Registers>().counter_mode_cancelled = false;
}

void set_deq_scale(uint64_t bits) { Core::current().registers<Registers>().deq_scale = bits; }

void set_deq_table(const Operand& table, const uint64_t* sixteen_entries) {
  const Call call{"SetDeqScale"};
  Request request(call);
  if (!request) return;
  std::array<uint64_t, 16> entries{};
  std::copy_n(sixteen_entries, entries.size(), entries.begin());
  const auto lanes = isa::vector::Lanes::counted(entries.size(), entries.size());
  const auto layout = request.layout("vdeq", {table, DataType::UInt64}, lanes.width);
  request.core().registers<Registers>().deq_table = layout.place;
  request.issue(isa::vector::Generate(call.api, layout, lanes,
                                      [entries](uint64_t, uint32_t lane) { return entries[lane]; }));
  request.core().order(Pipe::V, Pipe::V);
}

void set_compare_mask(const Operand& src) {
  const Call call{"SetCmpMask"};
  Request request(call);
  if (request)
    request.issue(isa::vector::SetCompareMask(call.api, request.place("src", src), request.results()));
}

void get_compare_mask(const Operand& dst) {
  const Call call{"GetCmpMask"};
  Request request(call);
  if (!request) return;
  const auto lanes = isa::vector::Lanes::counted(2, 2);
  auto layout = request.layout("dst", {dst, DataType::UInt64}, lanes.width);
  layout.alignment = layout.rounding = sizeof(isa::vector::LaneBits);
  request.issue(
      isa::vector::Generate(call.api, layout, lanes, [results = &request.results()](uint64_t, uint32_t word) {
        return static_cast<uint64_t>(results->compare_mask >> (64 * word));
      }));
}

uint64_t result(Result which) {
  Core& core = Core::current();
  if (core.kind() == CoreKind::Cube) return 0;
  core.drain(Pipe::V);
  const auto& results = core.registers<isa::vector::Results>();
  return std::array{results.sum, results.extreme, results.kept, results.merged}[index_of(which)];
}

}  // namespace vector

namespace {

constexpr uint64_t field(int first, int last) { return (~uint64_t{0} >> (63 - last + first)) << first; }

// Bits 6 to 8 of CTRL are the type of DMA atomics, and bits 9 and 10 their operation.
constexpr int kAtomicType = 6, kAtomicOperation = 9;
constexpr uint64_t kAtomicBits = field(kAtomicType, kAtomicOperation + 1);
constexpr std::array kAtomicTypes = {DataType::Opaque, DataType::Float, DataType::Half,     DataType::Int16,
                                     DataType::Int32,  DataType::Int8,  DataType::BFloat16, DataType::Opaque};

uint64_t whole_register(const Modes& modes) {
  if (modes.atomic == machine::AtomicOp::None)
    return modes.control & ~field(kAtomicType, kAtomicOperation - 1);
  const uint64_t type =
      std::find(kAtomicTypes.begin(), kAtomicTypes.end(), modes.atomic_type) - kAtomicTypes.begin();
  return (modes.control & ~kAtomicBits) | (type % 8) << kAtomicType |
         (index_of(modes.atomic) - 1) << kAtomicOperation;
}

}  // namespace

void set_control(int first, int last, uint64_t value) {
  Core& core = Core::current();
  if (core.arch() == Arch::Dav2002) core.not_on_this_chip("setting the CTRL register");
  auto& modes = core.registers<Modes>();
  const uint64_t changed = field(first, last);
  core.check_range("SetCtrlSpr", "value", value, 0, std::min<uint64_t>(changed >> first, INT64_MAX));
  modes.control = (whole_register(modes) & ~changed) | ((value << first) & changed);
  if ((changed & ~kAtomicBits) != 0) modes.control_site = core.site();
  if ((changed & kAtomicBits) == 0) return;
  modes.atomic_type = kAtomicTypes[(modes.control >> kAtomicType) % 8];
  modes.atomic = modes.atomic_type == DataType::Opaque
                     ? machine::AtomicOp::None
                     : static_cast<machine::AtomicOp>((modes.control >> kAtomicOperation) % 4 % 3 + 1);
  modes.atomic_site = core.site();
  modes.control &= ~field(kAtomicType, kAtomicOperation - 1);
}

void reset_control(int first, int last) {
  set_control(first, last, (Modes().control & field(first, last)) >> first);
}

uint64_t control(int first, int last) {
  return (whole_register(Core::current().registers<Modes>()) & field(first, last)) >> first;
}

}  // namespace jumar::abi
