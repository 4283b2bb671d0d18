#include "jumar/host/platform.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "arch/soc.h"
#include "arch/speeds.h"
#include "jumar/abi/host.h"
#include "jumar/operator/platform_info.h"
#include "machine/memory/global_memory.h"
#include "runtime/session.h"

namespace platform_ascendc {

using jumar::Space;
using jumar::arch::architecture;

PlatformAscendC::PlatformAscendC(const fe::PlatFormInfos* information)
    : soc_(information ? &information->chip() : &jumar::runtime::Session::instance().soc()) {
  if (!information || information->given.empty()) return;
  const auto given = [&](const char* key, uint64_t otherwise = 0) -> uint64_t {
    const auto found = information->given.find(key);
    return found == information->given.end() ? otherwise : std::strtoull(found->second.c_str(), nullptr, 10);
  };
  cube_cores_ = given("SoCInfo.cube_core_cnt", given("SoCInfo.ai_core_cnt"));
  vector_cores_ = given("SoCInfo.vector_core_cnt", given("SoCInfo.ai_core_cnt"));
  // In the order of CoreMemType.
  constexpr const char* kSizes[] = {"AICoreSpec.l0_a_size", "AICoreSpec.l0_b_size", "AICoreSpec.l0_c_size",
                                    "AICoreSpec.l1_size",   "SoCInfo.l2_size",      "AICoreSpec.ub_size"};
  std::ranges::transform(kSizes, memory_bytes_, given);
}

SocVersion PlatformAscendC::GetSocVersion() const {
  return static_cast<SocVersion>(architecture(soc_->arch).number("soc_version"));
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(soc_->arch); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return cube_cores_ != 0 ? cube_cores_ : soc_->cube_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const {
  return vector_cores_ != 0 ? vector_cores_ : soc_->vector_cores;
}
uint32_t PlatformAscendC::GetVecRegLen() const {
  return architecture(soc_->arch).has("vector_registers") ? 256 : 0;
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const {
  return architecture(soc_->arch).number("system_workspace_bytes");
}

// A barrier takes 512 bytes for each vector core, and a group four messages for each. Both leave room for
// many of them.
uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return 1U << 20; }
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const { return 1U << 20; }

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memory, uint64_t& bytes_per_cycle) const {
  const jumar::arch::Speeds& speeds = jumar::arch::speeds(soc_->arch);
  const double gbps = memory == CoreMemType::L2    ? speeds.l2_gbps
                      : memory == CoreMemType::HBM ? speeds.hbm_gbps
                                                   : 0;
  if (gbps == 0)
    jumar::abi::report_on_host(jumar::Severity::Warning,
                               "`GetCoreMemBw` has a figure only for L2 and HBM, and gives 0");
  bytes_per_cycle = static_cast<uint64_t>(gbps * 1000 / soc_->clock_mhz / soc_->cube_cores);
}

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores,
                                            uint32_t vector_cores) const {
  if (cube_cores == 0 || cube_cores > vector_cores) return slices;
  const uint32_t per_block = vector_cores / cube_cores;
  return (slices + per_block - 1) / per_block;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
  const jumar::arch::Architecture& facts = jumar::arch::architecture(soc_->arch);
  switch (memory) {
    case CoreMemType::L0_A: bytes = facts.capacity(Space::L0A); break;
    case CoreMemType::L0_B: bytes = facts.capacity(Space::L0B); break;
    case CoreMemType::L0_C: bytes = facts.capacity(Space::L0C); break;
    case CoreMemType::L1: bytes = facts.capacity(Space::L1); break;
    case CoreMemType::UB: bytes = facts.capacity(Space::UB); break;
    case CoreMemType::FB: bytes = facts.capacity(Space::FB); break;
    case CoreMemType::BT: bytes = facts.capacity(Space::BT); break;
    case CoreMemType::L2: bytes = uint64_t{soc_->l2_mebibytes} << 20; break;
    case CoreMemType::HBM: bytes = jumar::machine::GlobalMemory::kCapacity; break;
    default: bytes = 0;
  }
  const auto index = static_cast<size_t>(memory);
  if (index < std::size(memory_bytes_) && memory_bytes_[index] != 0) bytes = memory_bytes_[index];
  if (memory == CoreMemType::UB) bytes -= reserved_ub_bytes_ + (facts.has("ub_reported_short") ? 256 : 0);
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* soc_name) {
  const jumar::arch::Soc* soc =
      soc_name ? jumar::arch::find_soc(soc_name) : &jumar::runtime::Session::instance().soc();
  if (!soc) {
    fmt::print(stderr, "jumar: PlatformAscendCManager::GetInstance knows no chip named `{}`\n", soc_name);
    return nullptr;
  }
  static std::mutex lock;
  // Never destroyed: programs keep the pointer, even into their static destructors.
  static auto& platforms = *new std::map<const jumar::arch::Soc*, PlatformAscendC>;
  static const jumar::arch::Soc* first_named = nullptr;
  const std::lock_guard guard(lock);
  if (soc_name && !first_named) first_named = soc;
  if (soc_name && soc != first_named)
    jumar::abi::report_on_host(jumar::Severity::Warning,
                               "`GetInstance` keeps the chip that it was first given, so `%s` has no effect",
                               soc_name);
  if (first_named) soc = first_named;
  return &platforms.try_emplace(soc, *soc).first->second;
}

}  // namespace platform_ascendc
