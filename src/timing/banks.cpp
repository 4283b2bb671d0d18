// UB is read and written in blocks of 32 bytes, eight to a repeat, and consecutive blocks lie in
// consecutive groups of banks.
//
// Where a bank is a stretch of UB, a group serves one read and one write in a cycle, from different banks. A
// write that lines up with a read slips by a repeat, for free. Where a group's two banks interleave, it
// serves a read from each, or one write.
#include "timing/banks.h"

#include <algorithm>
#include <numeric>

namespace jumar::timing {
namespace {

constexpr uint64_t kBlockBytes = 32, kBlocksPerRepeat = 8, kRepeatsSampled = 16;
// A read and a write in one bank take 139 cycles for 64 repeats, of which 24 are start-up.
constexpr double kReadWriteCycles = 1.8;

// The blocks that an operand touches in each repeat, if its block stride is 0 or 1.
class BlockWalk {
 public:
  BlockWalk(const isa::Region& region, uint64_t repeats) : first_(region.low() / kBlockBytes) {
    const uint64_t run = (region.run_bytes() + kBlockBytes - 1) / kBlockBytes;
    axes_.push_back({run, 1});
    for (size_t axis = 0; axis < region.rank(); ++axis)
      axes_.push_back({region.stride(axis).count, region.stride(axis).step / int64_t{kBlockBytes}});
    per_repeat_ = std::clamp<uint64_t>(run * region.run_count() / repeats, 1, kBlocksPerRepeat);
  }

  std::vector<uint64_t> blocks(uint64_t repeat) const {
    std::vector<uint64_t> result(per_repeat_, first_);
    for (uint64_t index = 0; index < per_repeat_; ++index) {
      uint64_t rest = repeat * per_repeat_ + index;
      for (const isa::Stride& axis : axes_) {
        result[index] += rest % axis.count * axis.step;
        rest /= axis.count;
      }
    }
    return result;
  }

 private:
  uint64_t first_, per_repeat_;
  std::vector<isa::Stride> axes_;
};

// The most distinct blocks that fall in one group.
double turns(std::vector<uint64_t> blocks, const arch::Banks& banks) {
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  std::vector<int> load(banks.ub_groups);
  for (const uint64_t block : blocks) ++load[block % banks.ub_groups];
  return *std::ranges::max_element(load);
}

bool share_a_bank(const std::vector<uint64_t>& written, const std::vector<uint64_t>& read,
                  const arch::Banks& banks) {
  const uint64_t groups = banks.ub_groups, bank_blocks = banks.ub_bank_bytes / kBlockBytes;
  const auto bank_of = [&](uint64_t block) {
    return bank_blocks != 0 ? block / bank_blocks : block / groups % 2;
  };
  if (written.size() == read.size() && written[0] % groups == read[0] % groups) return false;
  for (const uint64_t one : written)
    for (const uint64_t other : read)
      if (one % groups == other % groups && bank_of(one) == bank_of(other)) return true;
  return false;
}

BankCost cost_of_repeat(const Shape& shape, const std::vector<std::vector<uint64_t>>& blocks,
                        const arch::Banks& banks) {
  BankCost worst;
  const auto consider = [&](double cycles, Conflict cause, size_t operand) {
    if (cycles > worst.cycles_per_repeat) worst = {cycles, cause, operand};
  };
  std::vector<uint64_t> read;
  for (size_t index = 0; index < blocks.size(); ++index) {
    if (shape.operands[index].writes() || blocks[index].empty()) continue;
    const bool follows_a_read = !read.empty();
    read.insert(read.end(), blocks[index].begin(), blocks[index].end());
    if (follows_a_read) consider(turns(read, banks), Conflict::ReadRead, index);
    for (size_t other = 0; other < blocks.size(); ++other)
      if (shape.operands[other].writes() && blocks[other].size() > 1 &&
          share_a_bank(blocks[other], blocks[index], banks))
        consider(kReadWriteCycles, Conflict::ReadWrite, other);
  }
  return worst;
}

double turns_at_stride(uint64_t stride, uint64_t banks) {
  return stride == 0 ? 1 : std::max<uint64_t>(kBlocksPerRepeat * std::gcd(stride, banks) / banks, 1);
}

}  // namespace

BankCost ub_bank_cost(const Shape& shape, Arch arch) {
  const arch::Architecture& chip = arch::architecture(arch);
  const arch::Banks& banks = chip.banks;
  // Where operands are loaded into registers one at a time, only their block strides matter.
  const bool by_register = chip.has("vector_registers");
  if (by_register || shape.work.src_block_stride != 0 || shape.work.dst_block_stride != 0) {
    const double cycles = std::max(
        turns_at_stride(shape.work.src_block_stride, (banks.ub_bank_bytes == 0 ? 2 : 1) * banks.ub_groups),
        turns_at_stride(shape.work.dst_block_stride, banks.ub_groups));
    return {cycles, cycles > 1 ? Conflict::Stride : Conflict::None};
  }
  const uint64_t repeats = std::max<uint64_t>({shape.work.repeats, shape.work.bursts, 1}),
                 sampled = std::min(repeats, kRepeatsSampled);
  std::vector<std::optional<BlockWalk>> walks(shape.operands.size());
  for (size_t index = 0; index < walks.size(); ++index)
    if (shape.operands[index].space == Space::UB) walks[index].emplace(shape.operands[index].region, repeats);
  BankCost worst;
  double total = 0;
  std::vector<std::vector<uint64_t>> blocks(walks.size());
  for (uint64_t repeat = 0; repeat < sampled; ++repeat) {
    for (size_t index = 0; index < walks.size(); ++index)
      if (walks[index]) blocks[index] = walks[index]->blocks(repeat);
    const BankCost cost = cost_of_repeat(shape, blocks, banks);
    if (cost.cycles_per_repeat > worst.cycles_per_repeat) worst = cost;
    total += cost.cycles_per_repeat;
  }
  worst.cycles_per_repeat = total / sampled;
  return worst;
}

uint8_t l1_banks(const Shape& shape, bool written, Arch arch) {
  const uint64_t border = arch::architecture(arch).banks.l1_bank_bytes;
  uint8_t banks = 0;
  for (const Operand& operand : shape.operands)
    if (operand.space == Space::L1 && operand.writes() == written)
      banks |= (operand.region.low() < border ? 1 : 0) | (operand.region.high() > border ? 2 : 0);
  return banks;
}

}  // namespace jumar::timing
