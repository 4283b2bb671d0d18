// The rules that want a kernel and the host's tiling to say the same. Jumar's schedule adapts to a
// difference, so each is a warning.
#include "diag/leniencies.h"
#include "library/matmul/declaration.h"
#include "library/matmul/rules.h"
#include "machine/launch.h"

namespace jumar::matmul {
namespace {

using api::Input;
using machine::Core;

void report(Core& core, const char* setter, const char* what) {
  constexpr auto kLeniency = diag::Leniency::MatmulAgainstTiling;
  core.findings()
      .add(FindingKind::MatmulMisuse, diag::severity_of(kLeniency), {setter, core.site(), {}}, core.name(),
           "this Matmul and the `{}` of its tiling disagree on {}", setter, what)
      .note("the vendor's tiling sizes the buffers by what it was told, so a device may overrun them")
      .note(diag::note_on(kLeniency));
}

// A MIX kernel counts its vector cores. The kernel may still cover the spare shares by a loop of its own.
void check_cores(Core& core, const TCubeTiling& tiling) {
  const machine::Launch& launch = core.launch();
  const int64_t launched = int64_t{launch.spec().blocks} * std::max(1U, launch.group_size() - 1);
  if (tiling.usedCoreNum <= launched) return;
  core.warning(FindingKind::MatmulMisuse, "this Matmul's tiling is for {} cores, but the launch has {}",
               tiling.usedCoreNum, launched)
      .fix("launch enough blocks for `usedCoreNum`, or give `SetDim` fewer cores");
}

void check_matrix(Core& core, const char* setter, Declaration::Matrix said, const api::MatrixType& type) {
  if (!said.known) return;
  if (said.type != index_of(type.type))
    report(core, setter, "the type");
  else if (said.space != index_of(type.space))
    report(core, setter, "the position");
  else if (said.format != index_of(type.format))
    report(core, setter, "the format");
}

// Half and bfloat16_t take the same room either way.
void check_factor(Core& core, const char* setter, Declaration::Matrix said, const api::MatrixType& type,
                  const Settings::Input& input) {
  if (input.constant) return;
  check_matrix(core, setter, said, type);
  if (said.known && bits_of(type.type) != 16 && (said.transposed != 0) != input.transposed)
    report(core, setter, "whether it is transposed");
}

void check_scales(Core& core, const char* setter, Declaration::Matrix said, const api::MatrixType& type,
                  const std::optional<Settings::Input>& input, bool has_bias) {
  if (!said.known || !input) return;
  if (said.space != index_of(input->staged ? Space::UB : input->tensor.space))
    report(core, setter, "the position");
  else if (said.format != index_of(type.scale_format))
    report(core, setter, "the format");
  else if (has_bias && (said.transposed != 0) != input->transposed)
    report(core, setter, "whether they are transposed");
}

}  // namespace

// What the solver chose is Jumar's own, so only what the user fixed is compared.
void check_constants(Core& core, const TCubeTiling& used, const TCubeTiling& given) {
  const std::optional<Declaration> said = Declaration::of(given);
  constexpr std::array kBases{&TCubeTiling::baseM, &TCubeTiling::baseN, &TCubeTiling::baseK};
  constexpr std::array kShares{&TCubeTiling::singleCoreM, &TCubeTiling::singleCoreN,
                               &TCubeTiling::singleCoreK};
  const auto agree = [&](const auto& fields, unsigned fixed) {
    for (size_t axis = 0; axis < fields.size(); ++axis)
      if ((fixed >> axis & 1) != 0 && given.*fields[axis] > 0 && given.*fields[axis] != used.*fields[axis])
        return false;
    return true;
  };
  constexpr unsigned kAll = 7;
  expect(core,
         agree(kBases, said ? said->fixed_bases : kAll) && agree(kShares, said ? said->fixed_shares : kAll),
         "the constant shapes of its config to be those of its tiling");
}

void check_agreement(Core& core, const Settings& settings) {
  for (const auto& [scales, type] :
       {std::pair{Input::ScaleA, &settings.description.a}, {Input::ScaleB, &settings.description.b}})
    expect(core,
           !settings[Input::Bias] || !settings[scales] || type->scale_format == api::Format::Fractals ||
               settings[scales]->transposed || !type->scales_may_transpose,
           "transposed scales if it has `SCALE_ISTRANS` and a bias");
  const std::optional<Declaration> said = Declaration::of(*settings.tiling);
  if (!said) return;
  check_cores(core, *settings.tiling);
  const api::Description& it = settings.description;
  const bool has_bias = settings[Input::Bias].has_value();
  check_factor(core, "SetAType", said->a, it.a, *settings[Input::A]);
  check_factor(core, "SetBType", said->b, it.b, *settings[Input::B]);
  // The page of `SetCType` has no other positions.
  if (it.c.space == Space::GM || it.c.space == Space::UB) check_matrix(core, "SetCType", said->c, it.c);
  if (has_bias) check_matrix(core, "SetBiasType", said->bias, it.bias);
  check_scales(core, "SetScaleAType", said->scale_a, it.a, settings[Input::ScaleA], has_bias);
  check_scales(core, "SetScaleBType", said->scale_b, it.b, settings[Input::ScaleB], has_bias);
  if (settings.tiling->isBias != 0 && !has_bias && !settings.bias_disabled && it.config.enableSetBias)
    report(core, "EnableBias", "whether there is a bias");
  if (said->quant_known &&
      (said->quant_per_column ? settings.quant.has_value() : settings[Input::Quant].has_value()))
    report(core, "SetDequantType", "whether each column has its own factor");
  if ((said->scaled != 0) != (it.policy == api::Policy::Scaled)) report(core, "SetMadType", "MX scales");
  if ((said->sparse != 0) != it.b.sparse) report(core, "SetSparse", "whether B is sparse");
  if ((said->three_by_three != 0) != (it.policy == api::Policy::ThreeByThree))
    report(core, "SetMatmulConfigParams", "N_BUFFER_33");
  else if (said->template_known && (said->bulk_loads != 0) != it.bulk_loads)
    report(core, "SetMatmulConfigParams", "the template");
  else if (it.config.enableL1CacheUB && said->caches_ub == 0)
    report(core, "SetMatmulConfigParams", "`enableL1CacheUB`");
}

}  // namespace jumar::matmul
