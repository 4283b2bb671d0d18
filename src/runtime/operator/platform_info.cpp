#include "jumar/operator/platform_info.h"

#include <fmt/format.h>

#include <map>

#include "arch/soc.h"
#include "runtime/session.h"

namespace fe {
namespace {

using jumar::Space;
using jumar::arch::Soc;

const Soc& chip_of_the_run() { return jumar::runtime::Session::instance().soc(); }

// Each is under "label.key".
std::map<std::string, std::string> facts_of(const Soc& soc) {
  const jumar::arch::Architecture& chip = jumar::arch::architecture(soc.arch);
  const auto size = [&](Space space) { return std::to_string(chip.capacity(space)); };
  const char* bias_types = chip.has("bfloat16_bias") ? "f16,bf16,f32,s32"
                           : chip.has("mmad_bias")   ? "f16,f32,s32"
                                                     : "";
  return {{"version.SoC_version", std::string(soc.name)},
          {"version.Short_SoC_version", soc.family},
          {"version.NpuArch", std::to_string(static_cast<int>(soc.arch))},
          {"SoCInfo.ai_core_cnt", std::to_string(soc.cube_cores)},
          {"SoCInfo.cube_core_cnt", std::to_string(soc.cube_cores)},
          {"SoCInfo.vector_core_cnt", std::to_string(soc.vector_cores)},
          {"AICoreSpec.cube_freq", std::to_string(soc.clock_mhz)},
          {"AICoreSpec.ub_size", size(Space::UB)},
          {"AICoreSpec.l1_size", size(Space::L1)},
          {"AICoreSpec.l0_a_size", size(Space::L0A)},
          {"AICoreSpec.l0_b_size", size(Space::L0B)},
          {"AICoreSpec.l0_c_size", size(Space::L0C)},
          // An instruction's types, or nothing if the chip lacks it.
          {"AICoreintrinsicDtypeMap.Intrinsic_fix_pipe_l0c2out", chip.has("fixpipe") ? "f32,s32" : ""},
          {"AICoreintrinsicDtypeMap.Intrinsic_data_move_out2l1_nd2nz", chip.coupled ? "" : "s8,f16,f32"},
          {"AICoreintrinsicDtypeMap.Intrinsic_mmad", "s32s8s8,f32f16f16"},
          {"AICoreintrinsicDtypeMap.Intrinsic_data_move_l12bt", bias_types}};
}

}  // namespace

const Soc& PlatFormInfos::chip() const { return soc ? *soc : chip_of_the_run(); }

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key,
                                   std::string& value) const {
  std::map<std::string, std::string> facts = given;
  facts.merge(facts_of(chip()));
  const auto found = facts.find(label + "." + key);
  if (found == facts.end()) {
    fmt::print(stderr, "jumar: GetPlatformRes has no `{}` under `{}`\n", key, label);
    return false;
  }
  value = found->second;
  return true;
}

PlatformInfoManager& PlatformInfoManager::Instance() {
  static PlatformInfoManager manager;
  return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& chip, OptionalInfo& more) const {
  const Soc& soc = chip_of_the_run();
  chip = {{soc.family}, {soc.cube_cores, soc.vector_cores}};
  more.soc_version = soc.name;
  return 0;
}

}  // namespace fe
