#include "timing/costs.h"

#include <algorithm>
#include <cmath>

namespace jumar::timing {
namespace {

constexpr double kRepeatBytes = 256;
// Bias, quantisation tables and MX scales move on a narrow path of their own.
constexpr double kTableRate = 32;

double bytes_in(const Shape& shape, Space space) {
  double bytes = 0;
  for (const Operand& operand : shape.operands)
    if (operand.space == space) bytes += operand.region.bytes();
  return bytes;
}

double padded(double count, double unit) { return std::ceil(count / unit) * unit; }

// An operation with no rate of its own on UB takes as long as it does in a vector function.
double cycles_per_repeat(const Shape& shape, const arch::Speeds& speeds) {
  const double own = speeds.cycles.of(shape.opcode, shape.work.type);
  return own > 1 ? own : std::max(speeds.slots.of(shape.opcode, shape.work.type) * speeds.register_op, 1.0);
}

void add_vector(Cost& cost, const Shape& shape, Arch arch, const arch::Speeds& speeds) {
  const Operand* largest = shape.operand_in(Space::UB);
  const double whole =
      largest && !largest->region.empty() ? std::ceil(largest->region.bytes() / kRepeatBytes) : 1;
  // A gather's table, unlike its result, need not be read from end to end.
  const bool counted = shape.work.repeats != 0;
  const double repeats = counted ? shape.work.repeats : whole;
  const double peak = cycles_per_repeat(shape, speeds),
               free_of_conflicts = std::max(peak, speeds.vector_repeat);
  const double banks = counted || whole > 1 ? ub_bank_cost(shape, arch).cycles_per_repeat : 1;
  cost.floor = repeats * peak;
  cost.conflict = repeats * std::max(banks - free_of_conflicts, 0.0);
  cost.cycles = speeds.vector_head + repeats * free_of_conflicts + cost.conflict;
  cost.latency = speeds.vector_latency;
}

// Arithmetic, loads and stores have their own ports and run out of order, so the busiest sets the pace.
void add_vector_function(Cost& cost, const isa::Body& body, const arch::Speeds& speeds) {
  double loads = 0, stores = 0, slots = 0;
  for (const isa::Body::Operation& operation : body.operations) {
    if (isa::is_load(operation.opcode)) loads += operation.repeats;
    if (isa::is_store(operation.opcode)) stores += operation.repeats;
    if (isa::is_vector(operation.opcode))
      slots += operation.repeats * speeds.slots.of(operation.opcode, operation.type);
  }
  const double accesses = std::max((loads + stores) / 2, stores);
  const double arithmetic = slots * speeds.register_op;
  const double free_of_conflicts = std::max(arithmetic, accesses * speeds.register_access);
  cost.floor = std::max(slots / 2, accesses);
  cost.cycles = speeds.vector_head + free_of_conflicts;
  cost.latency = speeds.vector_latency;
}

// Warps hide one another's stalls, so the busiest resource sets the pace, unless one thread's chain of loads
// is longer still. Nothing hides the last load.
void add_simt(Cost& cost, const isa::SimtWork& work, const arch::Speeds& speeds) {
  const auto [returning, posted] = work.atomics;
  cost.atomics = returning * speeds.atomic_returning + posted * speeds.atomic_posted;
  cost.floor = std::max({work.steps * speeds.simt_step, work.gm_accesses * speeds.simt_access,
                         work.gm_lines * speeds.simt_line, work.ub_turns * speeds.simt_ub_turn});
  const double last_load = work.round_trips > 0 ? speeds.simt_round_trip : 0;
  cost.cycles = work.warps * speeds.simt_warp +
                std::max({cost.floor + last_load, work.round_trips * speeds.simt_round_trip,
                          cost.atomics + (returning + posted) * speeds.atomic_trip});
  cost.latency = speeds.vector_latency;
  cost.issue += work.whole_kernel ? speeds.simt_dispatch : 0;
  cost.setup = (work.whole_kernel || work.warps == 0 ? 0 : speeds.simt_setup) +
               (work.round_trips > 0 ? speeds.simt_cold : 0);
}

void add_mmad(Cost& cost, const Shape& shape, const arch::Speeds& speeds) {
  const isa::Work& work = shape.work;
  constexpr double kHalfMacs = 4096, kFractalRows = 16, kFractalRowBits = 256;
  const double bits = bits_of(work.type);
  const double macs = bits == 32 && !shape.modes.hf32 ? speeds.float_macs : kHalfMacs * 16 / bits;
  const double padded_work =
      padded(work.m, kFractalRows) * padded(work.n, kFractalRows) * padded(work.k, kFractalRowBits / bits);
  cost.floor = static_cast<double>(work.m) * work.n * work.k / macs;
  cost.cycles = speeds.mmad_head + padded_work / macs;
  cost.latency = speeds.mmad_latency;
}

double table_cycles(const Shape& shape) {
  double bytes = 0;
  for (const Operand& operand : shape.operands)
    if (operand.writes() && (operand.space == Space::BT || operand.space == Space::FB ||
                             operand.space == Space::L0AMx || operand.space == Space::L0BMx))
      bytes += operand.region.bytes();
  return bytes / kTableRate;
}

// Fixpipe handles 32 results in a cycle at best, whatever it turns them into.
double fixpipe_cycles(const Shape& shape, double bytes_out, const arch::Speeds& speeds) {
  return std::max(bytes_out, bytes_in(shape, Space::L0C) / 2) / speeds.fixpipe;
}

void add_on_chip_move(Cost& cost, const Shape& shape, const arch::Speeds& speeds) {
  double cycles = table_cycles(shape);
  for (const Operand& operand : shape.operands) {
    if (!operand.writes()) continue;
    const double bytes = operand.region.bytes();
    if (operand.space == Space::L0A) cycles += bytes / speeds.l1_to_l0a;
    if (operand.space == Space::L0B)
      cycles +=
          bytes / speeds.l1_to_l0b *
          (shape.opcode == Opcode::LoadTransposed ? speeds.cycles.of(shape.opcode, shape.work.type) : 1);
    if (operand.space == Space::L1 || operand.space == Space::UB || operand.space == Space::L0C)
      cycles += fixpipe_cycles(shape, bytes, speeds);
  }
  cost.floor = cycles;
  cost.cycles = speeds.load_head + cycles;
  cost.latency = speeds.load_latency;
}

void add_gm_move(Cost& cost, const Shape& shape, const Operand& far, const arch::Speeds& speeds) {
  const double bytes = std::max<double>(bytes_in(shape, Space::GM), far.region.bytes());
  const bool reshapes = shape.opcode == Opcode::ConvertingCopy;
  // A change of layout works row by row, even where the rows adjoin.
  const double bursts = reshapes ? shape.work.bursts : far.region.run_count();
  if (shape.pipe == Pipe::FIX)
    cost.floor = fixpipe_cycles(shape, bytes, speeds);
  else
    cost.floor = bytes / (far.writes()                  ? speeds.to_gm
                          : shape.operand_in(Space::UB) ? speeds.gm_to_ub
                                                        : speeds.gm_to_l1);
  cost.cycles = std::max({cost.floor, bursts * speeds.burst, reshapes ? speeds.nz_copy : speeds.copy});
  cost.traffic = {far.region, far.writes(), shape.modes.bypass_l2};
}

}  // namespace

Cost cost_of(const Shape& shape, Arch arch, const arch::Speeds& speeds) {
  Cost cost;
  if (shape.action == Action::Scalar) {
    cost.issue = shape.scalar.accesses * speeds.scalar_access + shape.scalar.cache_misses * speeds.l2_latency;
    return cost;
  }
  if (shape.action != Action::Work) {
    const bool is_message = shape.fence_origin == isa::FenceOrigin::Library;
    cost.issue = 1;
    if (shape.action == Action::Set)
      cost.latency = !shape.cross_core ? speeds.flag : is_message ? speeds.message : speeds.cross_core_flag;
    return cost;
  }
  const bool of_matmul = isa::is_matmul(shape.origin);
  cost.issue = of_matmul ? speeds.matmul_issue : speeds.issue;
  cost.setup = of_matmul && shape.operand_in(Space::L1) ? speeds.matmul_setup : 0;
  if (shape.is_simt())
    add_simt(cost, shape.simt, speeds);
  else if (shape.opcode == Opcode::VectorFunction)
    add_vector_function(cost, *shape.body, speeds);
  else if (shape.opcode == Opcode::Mmad)
    add_mmad(cost, shape, speeds);
  else if (const Operand* far = shape.operand_in(Space::GM))
    add_gm_move(cost, shape, *far, speeds);
  else if (shape.pipe == Pipe::V && !shape.operand_in(Space::L0C))
    add_vector(cost, shape, arch, speeds);
  else
    add_on_chip_move(cost, shape, speeds);
  if (speeds.l1_conflict > 0 && shape.pipe == Pipe::MTE1) cost.l1_reads = l1_banks(shape, false, arch);
  if (speeds.l1_conflict > 0 && shape.pipe == Pipe::MTE2) cost.l1_writes = l1_banks(shape, true, arch);
  return cost;
}

std::vector<Cost> costs_of(const Trace& trace, const arch::Speeds& speeds) {
  std::vector<Cost> costs;
  costs.reserve(trace.shapes.size());
  for (const Shape& shape : trace.shapes) costs.push_back(cost_of(shape, trace.soc->arch, speeds));
  return costs;
}

}  // namespace jumar::timing
