// The chip as the graph engine describes it: by text under labels.
#pragma once

#include <string>

#include "jumar/host/platform.h"

#pragma GCC visibility push(default)
namespace fe {

class PlatFormInfos {
 public:
  // False, with a message, for a fact that Jumar does not hold.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const {
    return GetPlatformRes(label, key, value);
  }
  uint32_t GetCoreNum() const { return platform_ascendc::PlatformAscendC(chip()).GetCoreNum(); }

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
