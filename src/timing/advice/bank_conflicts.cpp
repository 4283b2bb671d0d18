#include <algorithm>

#include "timing/advice/adviser.h"

namespace jumar::timing {
namespace {

constexpr size_t kMostSites = 3;

// A conflict is told even if it is hidden, since it shows once the pipe that hides it has been tuned.
// `lost` is a sum over the cores.
struct Loss {
  double per_core = 0;
  bool notable = false;
};

Loss loss_on(const Adviser& adviser, Pipe pipe, double lost) {
  double busy = 0, cores = 0;
  for (const CoreTimes& core : adviser.base.schedule.cores) {
    busy += core.busy[index_of(pipe)];
    cores += core.busy[index_of(pipe)] > 0;
  }
  return {lost / cores, lost > 0 && lost >= 0.05 * busy && adviser.matters(2 * lost / cores)};
}

void note_if_hidden(const Adviser& adviser, diag::FindingDraft& draft, Pipe pipe, double lost,
                    double gained) {
  if (gained > lost / 2) return;
  std::array<double, kPipeCount> on_path{};
  for (size_t shape = 0; shape < adviser.trace.shapes.size(); ++shape) {
    on_path[index_of(adviser.trace.shapes[shape].pipe)] += adviser.base.path_running[shape];
    on_path[index_of(Pipe::S)] += adviser.base.path_issuing[shape];
  }
  on_path[index_of(pipe)] = 0;
  draft.note(fmt::format("pipe {} loses {:.2f} us on each core, but most of that is hidden behind pipe {}",
                         pipe, adviser.base.microseconds(lost),
                         kPipes[std::ranges::max_element(on_path) - on_path.begin()]));
}

Shape with_operand_moved(Shape shape, size_t operand, uint64_t bytes) {
  const uintptr_t start = shape.operands[operand].region.low();
  // In place, the source moves with the destination.
  for (Operand& other : shape.operands)
    if (other.region.low() == start) other.region = moved_to(other.region, start + bytes);
  return shape;
}

// Half a row of banks parts two reads. Lining up with a source is what parts a write from it.
uint64_t best_shift(const Shape& shape, size_t operand, Arch arch) {
  uint64_t best = 0;
  double fewest = ub_bank_cost(shape, arch).cycles_per_repeat;
  const uint64_t groups = arch::architecture(arch).banks.ub_groups;
  for (uint64_t blocks = groups / 2; blocks < groups / 2 + groups; ++blocks) {
    const double cycles =
        ub_bank_cost(with_operand_moved(shape, operand, blocks % groups * 32), arch).cycles_per_repeat;
    if (cycles < fewest) std::tie(best, fewest) = std::pair(blocks % groups * 32, cycles);
  }
  return best;
}

void advise_on_site(Adviser& adviser, uint32_t worst) {
  const Baseline& base = adviser.base;
  const Arch arch = adviser.trace.soc->arch;
  const Shape& shape = adviser.trace.shapes[worst];
  const BankCost banks = ub_bank_cost(shape, arch);
  const bool by_stride = banks.cause == Conflict::Stride;
  const uint64_t shift = by_stride ? 0 : best_shift(shape, banks.operand, arch);
  if (!by_stride && shift == 0) return;

  std::vector<Cost> costs = base.costs;
  std::vector<bool> chosen(costs.size());
  double lost = 0;
  for (size_t index = 0; index < costs.size(); ++index) {
    const Shape& other = adviser.trace.shapes[index];
    if (other.site != shape.site || costs[index].conflict == 0 ||
        other.operands.size() != shape.operands.size())
      continue;
    chosen[index] = true;
    if (by_stride)
      costs[index].cycles -= costs[index].conflict;
    else
      costs[index] = cost_of(with_operand_moved(other, banks.operand, shift), arch, base.speeds);
    lost += (base.costs[index].cycles - costs[index].cycles) * base.uses[index];
  }
  const Loss loss = loss_on(adviser, Pipe::V, lost);
  if (!loss.notable) return;
  const double gained = adviser.on_path(chosen) > 0 ? adviser.gain(adviser.trace, costs) : 0;
  const Cost& cost = base.costs[worst];
  diag::FindingDraft draft = adviser.add(FindingKind::BankConflict, "UB bank conflict", {worst},
                                         fmt::format("UB bank conflicts make `{}` take {:.1f} times as long",
                                                     shape.name, cost.cycles / (cost.cycles - cost.conflict)),
                                         gained);
  if (by_stride) {
    draft.here("the blocks of one repeat fall in the same group of banks", Pipe::V)
        .fix("make the block stride odd, by padding each row with one block of 32 bytes");
  } else {
    const Operand& operand = shape.operands[banks.operand];
    draft
        .here(banks.cause == Conflict::ReadRead ? "its sources lie in the same groups of banks"
                                                : "it writes the banks that it reads",
              Pipe::V)
        .fix(fmt::format(
            "move `{}` up by {} bytes, from UB {:#x} to {:#x}: pad the buffer before it by that much",
            operand.name, shift, operand.region.low(), operand.region.low() + shift));
  }
  note_if_hidden(adviser, draft, Pipe::V, loss.per_core, gained);
}

// One of the buffers that a copy takes turns at, and where it would go.
struct Tile {
  uint64_t low, high;
  size_t bank;
  uint64_t moved_low = 0;
};

// Puts the first buffer of each copy in the lower bank, its second in the upper, and so on.
std::vector<Tile> tiles_by_turn(const Trace& trace) {
  std::vector<Tile> tiles;
  std::map<diag::Site, size_t> turns;
  for (const Shape& shape : trace.shapes) {
    const Operand* written = shape.pipe == Pipe::MTE2 ? shape.on_chip_destination() : nullptr;
    if (!written || written->space != Space::L1) continue;
    const uint64_t low = written->region.low(), high = written->region.high();
    const auto known =
        std::ranges::find_if(tiles, [&](const Tile& tile) { return low < tile.high && tile.low < high; });
    if (known == tiles.end())
      tiles.push_back({low, high, turns[shape.site]++ % 2});
    else
      *known = {std::min(known->low, low), std::max(known->high, high), known->bank};
  }
  const arch::Architecture& chip = arch::architecture(trace.soc->arch);
  const uint64_t border = chip.banks.l1_bank_bytes;
  std::array<uint64_t, 2> used{};
  for (Tile& tile : tiles) {
    tile.moved_low = tile.bank * border + used[tile.bank];
    used[tile.bank] += (tile.high - tile.low + 31) / 32 * 32;
  }
  const bool possible = used[1] != 0 && used[0] <= border && border + used[1] <= chip.capacity(Space::L1);
  return possible ? tiles : std::vector<Tile>{};
}

double lost_by(const Trace& trace, const Schedule& schedule, Pipe pipe) {
  double lost = 0;
  for (size_t shape = 0; shape < trace.shapes.size(); ++shape)
    if (trace.shapes[shape].pipe == pipe) lost += schedule.lost[shape];
  return lost;
}

}  // namespace

void advise_on_ub_banks(Adviser& adviser) {
  const auto lost = [&](uint32_t shape) {
    return adviser.base.costs[shape].conflict * adviser.base.uses[shape];
  };
  for (const uint32_t shape : adviser.heaviest_sites(lost, kMostSites)) advise_on_site(adviser, shape);
}

void advise_on_l1_banks(Adviser& adviser) {
  const Baseline& base = adviser.base;
  const Trace& trace = adviser.trace;
  const double lost = lost_by(trace, base.schedule, Pipe::MTE1);
  const std::vector<Tile> tiles = tiles_by_turn(trace);
  if (!loss_on(adviser, Pipe::MTE1, lost).notable || tiles.empty()) return;

  std::vector<Cost> costs = base.costs;
  for (size_t shape = 0; shape < costs.size(); ++shape) {
    const Operand* operand = trace.shapes[shape].operand_in(Space::L1);
    for (const Tile& tile : tiles) {
      if (!operand || !operand->region.touches(tile.low, tile.high)) continue;
      for (uint8_t* banks : {&costs[shape].l1_reads, &costs[shape].l1_writes})
        if (*banks) *banks = 1 << tile.bank;
    }
  }
  const Schedule moved = replay(trace, costs, base.speeds);
  const Loss loss = loss_on(adviser, Pipe::MTE1, lost - lost_by(trace, moved, Pipe::MTE1));
  if (!loss.notable) return;

  const double gained = base.schedule.cycles - moved.cycles;
  std::vector<uint32_t> shapes = adviser.heaviest_sites(
      [&](uint32_t shape) { return base.costs[shape].l1_reads ? base.schedule.lost[shape] : 0; }, 1);
  for (const uint32_t writer : adviser.heaviest_sites(
           [&](uint32_t shape) { return base.costs[shape].l1_writes ? base.uses[shape] : 0; }, 2))
    shapes.push_back(writer);
  diag::FindingDraft draft = adviser.add(FindingKind::BankConflict, "L1 bank conflict", shapes,
                                         "MTE1 reads one half of L1 while MTE2 writes the same half", gained);
  for (diag::Label& label : draft->labels)
    label.text = label.pipe == Pipe::MTE1 ? "this read is slowed" : "this fills the next buffer meanwhile";
  std::string moves;
  for (const Tile& tile : tiles)
    if (tile.low != tile.moved_low)
      moves += fmt::format("{}{:#x} to {:#x}", moves.empty() ? "" : ", ", tile.low, tile.moved_low);
  draft.fix(fmt::format("keep the ping buffers below {:#x} and the pong buffers above: move {}",
                        arch::architecture(trace.soc->arch).banks.l1_bank_bytes, moves));
  note_if_hidden(adviser, draft, Pipe::MTE1, loss.per_core, gained);
}

}  // namespace jumar::timing
