#include "jumar/host/platform.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "arch/soc.h"
#include "machine/memory/global_memory.h"
#include "runtime/session.h"

namespace platform_ascendc {

using jumar::Space;
using jumar::arch::architecture;

PlatformAscendC::PlatformAscendC(fe::PlatFormInfos*) : soc_(&jumar::runtime::Session::instance().soc()) {}

SocVersion PlatformAscendC::GetSocVersion() const {
  return static_cast<SocVersion>(architecture(soc_->arch).number("soc_version"));
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(soc_->arch); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return soc_->cube_cores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return soc_->vector_cores; }
uint32_t PlatformAscendC::GetVecRegLen() const {
  return architecture(soc_->arch).has("vector_registers") ? 256 : 0;
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const {
  return architecture(soc_->arch).number("system_workspace_bytes");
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
    case CoreMemType::UB: bytes = facts.capacity(Space::UB) - reserved_ub_bytes_; break;
    case CoreMemType::FB: bytes = facts.capacity(Space::FB); break;
    case CoreMemType::BT: bytes = facts.capacity(Space::BT); break;
    case CoreMemType::L2: bytes = uint64_t{soc_->l2_mebibytes} << 20; break;
    case CoreMemType::HBM: bytes = jumar::machine::GlobalMemory::kCapacity; break;
    default: bytes = 0;
  }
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
  const std::lock_guard guard(lock);
  return &platforms.try_emplace(soc, *soc).first->second;
}

}  // namespace platform_ascendc
