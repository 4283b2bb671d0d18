#include "library/matmul/settings.h"

#include <algorithm>

#include "jumar/abi/buffers.h"
#include "library/matmul/plan.h"

namespace jumar::matmul {
namespace {

using api::Input;
using machine::Core;

constexpr FindingKind kMisuse = FindingKind::MatmulMisuse;

template <class... Args>
[[noreturn]] void give_up(Core& core, fmt::format_string<const Args&...> message, const Args&... args) {
  core.error(kMisuse, message, args...);
  core.abort_launch();
}

const Settings::Input& required(Core& core, const Settings& settings, Input which, const char* setter) {
  if (!settings[which]) give_up(core, "Matmul is asked to compute before `{}` was called", setter);
  return *settings[which];
}

// What tells A from B.
struct Side {
  const char *name, *setter, *scale_setter;
  Input values, scales;
  Space l0;
  const api::MatrixType& type;
  int32_t size, whole_size, whole_k, base, outer_step, k_step, depth, l0_copies;
};

// The pitch of a matrix that is stored as `rows` by `columns`, as a part of a whole one.
int64_t pitch_of(const Core& core, const Settings& settings, const Settings::Input& input,
                 const Stored& stored, std::array<int64_t, 2> own, std::array<int64_t, 2> whole,
                 int64_t row_unit) {
  const bool packs = core.has("matmul_packs_local_inputs");
  const Space space = input.staged ? Space::UB : input.tensor.space;
  if (stored.fractals) {
    const bool as_whole =
        space == Space::GM || (space == Space::L1 && packs && settings.description.bulk_loads);
    return round_up(as_whole ? whole[0] : own[0], space == Space::L1 ? row_unit : kFractalRows);
  }
  if (space == Space::GM) return whole[1];
  const auto spread_bytes = static_cast<uint64_t>(bytes_of(stored.type, (own[0] - 1) * whole[1] + own[1]));
  const bool holds_whole_rows = input.tensor.length == 0 || input.tensor.length >= spread_bytes;
  return !packs && holds_whole_rows ? whole[1] : round_up(own[1], block_elements(stored.type));
}

void add_scales(Core& core, const Settings& settings, const Side& side, Factor& factor) {
  const Settings::Input& input = required(core, settings, side.scales, side.scale_setter);
  const bool in_gm = input.tensor.space == Space::GM && !input.staged;
  const int64_t groups = divide_up(in_gm ? side.whole_k : settings.tiling->singleCoreK, kGroupK);
  Stored scales{input.tensor, DataType::Half, side.type.scale_format == api::Format::Fractals};
  factor.scales_k_inner = input.transposed == (side.l0 == Space::L0B);
  if (scales.fractals)
    scales.pitch = groups;
  else if (in_gm)
    scales.pitch = factor.scales_k_inner ? groups : side.whole_size;
  else
    scales.pitch = round_up(factor.scales_k_inner ? groups : side.size, block_elements(scales.type));
  factor.scales = scales;
}

AntiQuant anti_quant_of(Core& core, const Settings& settings) {
  const auto argument = [&](Input which) -> abi::vector::Argument {
    const Settings::Input& input =
        required(core, settings, which, "SetAntiQuantScalar` or `SetAntiQuantVector");
    if (input.constant) return abi::vector::scalar_argument(DataType::Half, *input.constant);
    return {input.tensor, DataType::Half, abi::vector::Form::Vector};
  };
  const api::Description& it = settings.description;
  if (it.b.space != Space::GM) core.unsupported("the anti-quantisation of a B that is not in GM");
  const AntiQuant result{argument(Input::AntiQuantOffset), argument(Input::AntiQuantScale)};
  if (!it.bulk_loads || it.config.isPerTensor != (result.scale.form == abi::vector::Form::Scalar))
    core.error(kMisuse, "anti-quantisation needs the MDL template, with `isPerTensor` set only for a scalar");
  return {it.config.hasAntiQuantOffset ? result.offset : abi::vector::Argument{}, result.scale};
}

Factor make_factor(Core& core, const Settings& settings, const Side& side) {
  const Settings::Input& input = required(core, settings, side.values, side.setter);
  const TCubeTiling& tiling = *settings.tiling;
  const bool flipped = input.transposed != (side.type.format == api::Format::Columns);
  Factor factor{.values = {input.tensor, side.type.type, side.type.format == api::Format::Fractals},
                .k_inner = flipped == (side.l0 == Space::L0B),
                .constant = input.constant,
                .size = side.size,
                .whole_size = side.whole_size,
                .base = side.base >= side.size ? round_up(side.base, kFractalRows) : side.base,
                .depth = std::max(side.depth, 1),
                .double_l0 = side.l0_copies != 1};
  if (side.type.type == DataType::Int8 && settings.description.a.type == DataType::Half) {
    factor.anti_quant = anti_quant_of(core, settings);
    factor.values.type = DataType::Half;
  }
  if (settings.description.policy == api::Policy::Scaled) add_scales(core, settings, side, factor);
  if (side.type.sparse)
    factor.sparse_index = required(core, settings, Input::SparseIndex, "SetSparseIndex").tensor;
  if (side.type.sparse && !factor.k_inner) give_up(core, "a sparse B must be transposed");
  if (input.tensor.space == Space::L1 && !factor.values.fractals)
    core.unsupported("a Matmul input in L1 that is not NZ");

  factor.transposed_by_copy =
      core.architecture().coupled && !factor.k_inner && bits_of(factor.values.type) < 16;

  const int64_t thinning = side.type.sparse ? 2 : 1;
  std::array<int64_t, 2> own{side.size, tiling.singleCoreK / thinning},
      whole{side.whole_size, side.whole_k / thinning};
  if (!factor.k_inner) std::swap(own[0], own[1]), std::swap(whole[0], whole[1]);
  factor.values.pitch = pitch_of(core, settings, input, factor.values, own, whole,
                                 factor.k_inner ? kFractalRows : factor.k_unit());

  // Base blocks can share a panel only if each starts on a fractal of it.
  const bool outer_fits = factor.base >= side.size || factor.base % factor.outer_unit() == 0;
  const bool k_fits = tiling.baseK >= tiling.singleCoreK || tiling.baseK % factor.k_unit() == 0;
  const bool must_fit = factor.values.fractals || factor.scales || factor.sparse_index;
  if (factor.base % kFractalRows != 0 || (must_fit && !(outer_fits && k_fits)))
    give_up(core, "the base block of {}, {} by {} along k, is not whole fractals of {}: those are {} by {}",
            side.name, side.base, tiling.baseK, side.type.type, factor.outer_unit(), factor.k_unit());
  if (settings.description.bulk_loads) {
    if (outer_fits) factor.outer_step = std::max(side.outer_step, 1);
    if (k_fits) factor.k_step = std::max(side.k_step, 1);
  }
  return factor;
}

void check_room(Core& core, const char* what, int64_t bytes, int32_t copies, Space space) {
  const int64_t capacity = core.architecture().capacity(space);
  if (bytes > capacity)
    give_up(core, "the tiling's base block of {} takes {} bytes, but {} holds {}", what, bytes, space,
            capacity);
  if (copies == 2 && 2 * bytes > capacity)
    core.warning(kMisuse, "the tiling asks for two base blocks of {} in {}: {} bytes, but it holds {}", what,
                 space, 2 * bytes, capacity)
        .fix(fmt::format("set `db{}` to 1, or make the block smaller", space));
}

void check_buffers(Core& core, const TCubeTiling& tiling, const Job& job) {
  const int64_t a_bytes = block_bytes(job.a, job.a.base, job.base_k),
                b_bytes = block_bytes(job.b, job.b.base, job.base_k);
  check_room(core, "A", a_bytes, tiling.dbL0A, Space::L0A);
  check_room(core, "B", b_bytes, tiling.dbL0B, Space::L0B);
  check_room(core, "C", job.accumulator_bytes(), tiling.dbL0C, Space::L0C);
  if (job.bias && !core.architecture().coupled)
    check_room(core, "the bias", job.b.base * kAccumulatorBytes, 1, Space::BT);
  const auto in_l1 = [&](const Factor& factor) {
    const int64_t block =
        bytes_of(factor.values.type, factor.base * job.base_k) / (factor.sparse_index ? 2 : 1);
    return factor.values.data.space == Space::L1 ? 0 : factor.depth * block;
  };
  const int64_t l1_bytes = in_l1(job.a) + in_l1(job.b), capacity = core.architecture().capacity(Space::L1);
  if (l1_bytes > capacity)
    core.error(kMisuse, "`depthA1` = {} and `depthB1` = {} take {} bytes of L1, which holds {}",
               tiling.depthA1, tiling.depthB1, l1_bytes, capacity);
}

void check_types(Core& core, const TCubeTiling& tiling, const Job& job) {
  const DataType sum = accumulator_type(job.a.values.type), result = job.description.c.type;
  const bool needs_quant = sum == DataType::Int32 ? result != sum : bits_of(result) <= 8;
  if (needs_quant && !job.quant && !job.quant_table)
    give_up(core, "a Matmul of {} needs `SetQuantScalar` or `SetQuantVector` to give {}", job.a.values.type,
            result);
  if (job.bias && tiling.isBias == 0)
    core.warning(kMisuse, "a bias is set, but the tiling's `isBias` is 0, so a device may leave it out")
        .fix("call `EnableBias(true)` before `GetTiling`");
}

abi::Operand scratch_for(Core& core, const Settings& settings, const Job& job) {
  const abi::Buffer free = settings.scratch ? abi::Buffer{} : abi::unreserved(Space::UB);
  const abi::Operand scratch = settings.scratch.value_or(abi::Operand{free.offset, free.bytes, 0, Space::UB});
  const auto bytes = static_cast<uint64_t>(
      least_scratch(job.a.base, job.b.base, job.quant_table.has_value(), job.b.anti_quant.has_value()));
  if (scratch.length < bytes)
    give_up(core, "Matmul needs {} bytes of UB on this chip, but has {}; pass them to `SetLocalWorkspace`",
            bytes, scratch.length);
  if (settings.scratch && std::cmp_less(scratch.length, settings.tiling->shareUbSize))
    core.warning(kMisuse, "`SetLocalWorkspace` was given {} bytes, but the tiling asks for {}",
                 scratch.length, settings.tiling->shareUbSize)
        .fix("size it with `MatmulGetTmpBufSize`");
  return scratch;
}

int64_t stored_bytes(const Stored& stored, int64_t rows, int64_t columns) {
  if (stored.fractals) return divide_up(columns, block_elements(stored.type)) * stored.pitch * kBlockBytes;
  return bytes_of(stored.type, (rows - 1) * stored.pitch + columns);
}

}  // namespace

uint64_t new_serial(Core& core) {
  struct Counter {
    uint64_t jobs = 0;
  };
  return ++core.block_state<Counter>().jobs << 8 | (core.index() & 0xFF);
}

Job make_job(Core& core, const Settings& settings) {
  if (!settings.tiling) give_up(core, "this Matmul has no tiling: pass one to `REGIST_MATMUL_OBJ` or `Init`");
  const TCubeTiling& t = *settings.tiling;
  if (std::min({t.singleCoreM, t.singleCoreN, t.singleCoreK}) < 0 ||
      std::min({t.baseM, t.baseN, t.baseK, t.singleCoreK}) < 1)
    give_up(core, "Matmul cannot compute a shape of {} x {} x {} in base blocks of {} x {} x {}",
            t.singleCoreM, t.singleCoreN, t.singleCoreK, t.baseM, t.baseN, t.baseK);
  const api::Description& description = settings.description;
  Job job{.description = description,
          .serial = new_serial(core),
          .a = make_factor(
              core, settings,
              {"A", "SetTensorA", "SetTensorScaleA", Input::A, Input::ScaleA, Space::L0A, description.a,
               t.singleCoreM, t.M, t.Ka, t.baseM, t.stepM, t.stepKa, t.depthA1, t.dbL0A}),
          .b = make_factor(
              core, settings,
              {"B", "SetTensorB", "SetTensorScaleB", Input::B, Input::ScaleB, Space::L0B, description.b,
               t.singleCoreN, t.N, t.Kb, t.baseN, t.stepN, t.stepKb, t.depthB1, t.dbL0B}),
          .k = t.singleCoreK,
          .base_k = t.baseK,
          .c_rows = t.M,
          .c_columns = settings.c_columns > 0 ? settings.c_columns : t.N,
          .double_l0c = t.dbL0C == 2,
          .quant = settings.quant,
          .callback_info = settings.callback_info,
          .callback_data = settings.callback_data};
  if (settings[Input::Bias]) job.bias = settings[Input::Bias]->tensor;
  if (settings[Input::Quant]) job.quant_table = settings[Input::Quant]->tensor;
  if (core.architecture().coupled) job.scratch = scratch_for(core, settings, job);
  check_types(core, t, job);
  check_buffers(core, t, job);
  job.tiles = list_tiles(job, t.iterateOrder == 1);
  return job;
}

int64_t input_bytes(const Job& job, Input which) {
  const Factor& factor = which == Input::A || which == Input::ScaleA ? job.a : job.b;
  const int64_t groups = divide_up(job.k, kGroupK);
  switch (which) {
    case Input::A:
    case Input::B:
      return factor.k_inner ? stored_bytes(factor.values, factor.size, job.k)
                            : stored_bytes(factor.values, job.k, factor.size);
    case Input::ScaleA:
    case Input::ScaleB:
      if (!factor.scales) return 0;
      return factor.scales_k_inner && !factor.scales->fractals
                 ? stored_bytes(*factor.scales, factor.size, groups)
                 : stored_bytes(*factor.scales, groups, factor.size);
    case Input::Bias: return bytes_of(job.description.bias.type, job.b.size);
    default: return job.b.size * static_cast<int64_t>(sizeof(uint64_t));
  }
}

}  // namespace jumar::matmul
