// The entry points that set and read the vector unit's registers.
#include "api/vector/request.h"
#include "isa/vector/select.h"
#include "machine/memory/definedness.h"

namespace jumar::abi::vector {

using api::vector::Registers;
using api::vector::Request;
using machine::Core;
using machine::Modes;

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
  request.issue(isa::vector::Generate(call.api, Opcode::Duplicate, layout, lanes,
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
  request.issue(isa::vector::Generate(call.api, Opcode::MaskMove, layout, lanes,
                                      [results = &request.results()](uint64_t, uint32_t word) {
                                        return static_cast<uint64_t>(results->compare_mask >> (64 * word));
                                      }));
}

uint64_t result(Result which) {
  Core& core = Core::current();
  if (core.kind() == CoreKind::Cube) return 0;
  core.drain(Pipe::V);
  auto& results = core.registers<isa::vector::Results>();
  uint64_t& value =
      *std::array{&results.sum, &results.extreme, &results.kept, &results.merged}[index_of(which)];
  if (machine::LoadWatcher* watcher = machine::load_watcher(core)) watcher->on_result_read(core, value);
  return value;
}

}  // namespace jumar::abi::vector
