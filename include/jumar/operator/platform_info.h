// The chip as the graph engine describes it: by text under labels.
#pragma once

#include <string>

#include "jumar/host/platform.h"

#pragma GCC visibility push(default)
namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  // False, with a message, for a fact that Jumar does not hold.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const {
    return GetPlatformRes(label, key, value);
  }
  uint32_t GetCoreNum() const { return platform_ascendc::PlatformAscendC(chip()).GetCoreNum(); }
  uint32_t GetCoreNumByType(const std::string& type) const {
    const platform_ascendc::PlatformAscendC platform(chip());
    return type == "VectorCore" ? platform.GetCoreNumAiv() : platform.GetCoreNumAic();
  }
  void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
    platform_ascendc::PlatformAscendC(chip()).GetCoreMemSize(
        static_cast<platform_ascendc::CoreMemType>(memory), bytes);
  }

  const jumar::arch::Soc& chip() const;
  const jumar::arch::Soc* soc = nullptr;  // null for the chip of the run
};

struct PlatformInfo {
  struct {
    std::string short_soc_version;
  } str_info;
  struct {
    uint32_t ai_core_cnt = 0, vector_core_cnt = 0;
  } soc_info;
};

struct OptionalInfo {
  std::string soc_version;
};

class PlatformInfoManager {
 public:
  static PlatformInfoManager& Instance();
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& chip, OptionalInfo& more) const;
};

}  // namespace fe
#pragma GCC visibility pop
