#include "library/matmul/engine.h"

#include <algorithm>

#include "jumar/abi/buffers.h"
#include "jumar/abi/cube.h"
#include "library/matmul/stores.h"

namespace jumar::matmul {
namespace {

Span common_part(Span a, Span b) {
  const int64_t begin = std::max(a.begin, b.begin);
  return {begin, std::min(a.end(), b.end()) - begin};
}

// Mmad must be told of padding that changes where the fractals of a block are.
int64_t mmad_size(const Factor& factor, int64_t size) {
  const int64_t padded = round_up(size, factor.outer_unit());
  return padded == round_up(size, kFractalRows) ? size : padded;
}

}  // namespace

Engine& Engine::of(machine::Core& core) {
  auto& engine = core.block_state<std::unique_ptr<Engine>>();
  if (!engine) engine = std::make_unique<Engine>(core);
  return *engine;
}

Engine::Engine(machine::Core& core)
    : core_(core),
      a_(core, Space::L0A),
      b_(core, Space::L0B),
      bias_in_l1_(core, Space::L1, Pipe::MTE2, Pipe::MTE1),
      bias_table_(core, Space::BT, Pipe::MTE1, Pipe::M),
      quant_in_l1_(core, Space::L1, Pipe::MTE2, Pipe::FIX),
      l1_limit_{0, core.architecture().capacity(Space::L1)},
      l0c_free_{{{Pipe::M, l0c_reader()}, {Pipe::M, l0c_reader()}}} {}

void Engine::limit_l1(Span free) { l1_limit_ = common_part(l1_limit_, free); }

api::Callbacks Engine::callbacks_of(const Job& job) const {
  const auto own = callbacks_.find(job.registration);
  return own != callbacks_.end() ? own->second : job.description.callbacks;
}

void Engine::drain() {
  a_.drain();
  b_.drain();
  for (Slots* slots : {&bias_in_l1_, &bias_table_, &quant_in_l1_}) slots->drain();
  for (ReleaseFlag& flag : l0c_free_) flag.reclaim(core_);
}

// Jobs with the same plan follow one another with no stall.
void Engine::adopt(const Job& job) {
  if (planned_job_ == job.serial) return;
  planned_job_ = job.serial;
  const abi::Buffer free = abi::unreserved(Space::L1);
  const Plan plan = make_plan(job, core_.architecture(), common_part(l1_limit_, {free.offset, free.bytes}));
  if (plan.l1_bytes() > plan.l1.size) {
    core_.error(FindingKind::MatmulMisuse,
                "this Matmul needs at least {} bytes of L1, but the kernel has left it {}", plan.l1_bytes(),
                plan.l1.size);
    core_.abort_launch();
  }
  if (plan == plan_) return;
  drain();
  plan_ = plan;
  int64_t offset = plan.l1.begin;
  const auto take = [&](int64_t bytes) { return std::exchange(offset, offset + bytes); };
  a_.arrange(plan.a, take(plan.a.l1_bytes()));
  b_.arrange(plan.b, take(plan.b.l1_bytes()));
  bias_in_l1_.arrange(take(plan.bias_bytes), 1, plan.bias_bytes);
  quant_in_l1_.arrange(take(plan.quant_bytes), 1, plan.quant_bytes);
  bias_table_.arrange(0, 1, plan.bias_bytes);
}

std::optional<Engine::Claim> Engine::find_room(const Owner& owner, const Job& job) const {
  const int count = 2 * job.accumulator_bytes() <= core_.architecture().capacity(Space::L0C) ? 1 : 2;
  const int preferred = job.double_l0c ? next_half_ : 0;
  for (const int first : {preferred, 1 - preferred}) {
    const bool taken = std::ranges::any_of(claims_, [&](const auto& entry) {
      const Claim& other = entry.second;
      return entry.first != owner && other.held && other.first < first + count &&
             first < other.first + other.count;
    });
    if (!taken && first + count <= 2) return Claim{first, count, true};
  }
  return std::nullopt;
}

bool Engine::waits_for_others(const Owner& owner, const Job& job) const {
  const auto held_by_another_core = [&](const auto& entry) {
    return entry.first.first != owner.first && entry.second.held;
  };
  return !find_room(owner, job) && std::ranges::any_of(claims_, held_by_another_core);
}

Accumulator Engine::accumulator(const Claim& claim, const Job& job, const Tile& tile) const {
  const uint64_t offset = claim.first * core_.architecture().capacity(Space::L0C) / 2;
  return {{.address = offset, .space = Space::L0C}, round_up(tile.rows.size, job.a.outer_unit())};
}

void Engine::multiply(const Owner& owner, const Job& job, const Tile& tile, bool accumulate) {
  Claim& claim = claims_[owner];
  if (!accumulate || claim.count == 0) {
    release(owner);
    const std::optional<Claim> room = find_room(owner, job);
    if (!room) {
      core_
          .error(FindingKind::MatmulMisuse,
                 "L0C has no room for this tile: another Matmul's result is still there")
          .fix("call `GetTensorC` or `End` on the other object first");
      core_.abort_launch();
    }
    claim = *room;
    next_half_ = 1 - claim.first;
  }
  claim.held = true;
  for (int half = claim.first; half < claim.first + claim.count; ++half) l0c_free_[half].reclaim(core_);
  multiply_into(accumulator(claim, job, tile).place, job, tile, accumulate);
  core_.order(Pipe::M, l0c_reader());
}

void Engine::release(const Owner& owner) {
  Claim& claim = claims_[owner];
  if (!std::exchange(claim.held, false)) return;
  for (int half = claim.first; half < claim.first + claim.count; ++half) l0c_free_[half].release(core_);
}

abi::Operand Engine::load_bias(const Job& job, Span columns) {
  const DataType type = job.description.bias.type;
  const Slots::Key key{static_cast<int64_t>(job.serial), columns.begin, 0};
  const int64_t bytes = bytes_of(type, columns.size);
  return bias_table_.get(key, [&](const abi::Operand& table) {
    const abi::Operand given = *job.bias + bytes_of(type, columns.begin);
    const abi::Operand l1 =
        given.space == Space::L1 ? given : bias_in_l1_.get(key, [&](const abi::Operand& slot) {
          copy_row_to_l1(kBiasLoad, slot, given, bytes);
        });
    const int64_t unit = core_.architecture().number("table_copy_unit");
    abi::copy_bursts({kBiasLoad, table, l1, type}, {.length = round_up(bytes, 2 * kBlockBytes) / unit});
    bias_in_l1_.leave();
  });
}

void Engine::multiply_into(const abi::Operand& l0c, const Job& job, const Tile& tile, bool accumulate) {
  using abi::cube::Initial;
  adopt(job);
  const api::Callbacks callbacks = callbacks_of(job);
  abi::cube::Mmad mmad{.api = "Matmul (Mmad)",
                       .c = l0c,
                       .c_type = accumulator_type(job.a.values.type),
                       .a_type = job.a.values.type,
                       .b_type = job.b.values.type,
                       .m = mmad_size(job.a, tile.rows.size),
                       .n = mmad_size(job.b, tile.columns.size),
                       .initial = accumulate ? Initial::Accumulator : Initial::Zero,
                       .gemv = false,
                       .align_k_to_16 = job.a.values.type == DataType::Float && !job.a.k_inner,
                       .scaled = job.a.scales.has_value(),
                       .sparse = job.b.sparse_index.has_value()};
  // The older chips take a single row for a vector, which has another layout.
  if (mmad.m == 1 && !core_.has("optional_gemv")) mmad.m = kFractalRows;
  if (job.bias && !accumulate && tile.depth.begin == 0) {
    if (core_.architecture().coupled) {
      broadcast_bias(core_, job, tile.columns, {l0c, round_up(mmad.m, kFractalRows)});
      mmad.initial = Initial::Accumulator;
    } else {
      mmad.bias = load_bias(job, tile.columns);
      mmad.initial = Initial::Bias;
    }
  }

  const bool needs_barriers = !core_.architecture().orders_mmads(mmad.m, mmad.n);
  const int64_t steps = divide_up(tile.depth.size, job.base_k);
  const int64_t panel_steps = std::max(plan_.a.k, plan_.b.k) / job.base_k;
  const int64_t first = job.description.config.enableKdimReorderLoad
                            ? core_.group() % divide_up(steps, panel_steps) * panel_steps
                            : 0;
  for (int64_t step = 0; step < steps; ++step) {
    const Span k = piece_at(tile.depth.begin + (first + step) % steps * job.base_k, job.base_k, job.k);
    mmad.a = a_.block(job, job.a, tile.rows, k, callbacks.a);
    mmad.b = b_.block(job, job.b, tile.columns, k, callbacks.b);
    mmad.k = mmad.scaled ? round_up(k.size, kGroupK) : k.size;
    if (needs_barriers) core_.order(Pipe::M, Pipe::M);
    abi::cube::mmad(mmad);
    bias_table_.leave();
    mmad.initial = Initial::Accumulator;
  }
}

void Engine::store(const Owner& owner, const Job& job, const Tile& tile, const Tile& part,
                   const Canvas& canvas, uint8_t sub_block) {
  Accumulator from = accumulator(claims_[owner], job, tile);
  const int64_t skipped = (part.columns.begin - tile.columns.begin) * from.height +
                          (part.rows.begin - tile.rows.begin) * kFractalRows;
  from.place = from.place + skipped * kAccumulatorBytes;
  Store store{job, from, part.rows.size, part.columns.size, canvas, sub_block};
  if (job.quant_table) {
    adopt(job);
    const abi::Operand given = *job.quant_table + part.columns.begin * kFactorBytes;
    store.quant_table =
        given.space == Space::L1 || core_.architecture().coupled
            ? given
            : quant_in_l1_.get({static_cast<int64_t>(job.serial), part.columns.begin, 0},
                               [&](const abi::Operand& slot) {
                                 copy_row_to_l1(kQuantLoad, slot, given, part.columns.size * kFactorBytes);
                               });
  }
  store_tile(core_, store, callbacks_of(job).c);
}

}  // namespace jumar::matmul
