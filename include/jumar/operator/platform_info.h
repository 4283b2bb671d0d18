// The chip as the graph engine describes it: by text under labels.
#pragma once

#include <map>
#include <string>

#include "jumar/host/platform.h"

#pragma GCC visibility push(default)
namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  // A unit test may give facts of its own, which then stand in place of the chip's.
  bool Init() { return true; }
  void SetPlatformRes(const std::string& label, const std::map<std::string, std::string>& facts) {
    for (const auto& [key, value] : facts) given[label + "." + key] = value;
  }
  void SetCoreNumByCoreType(const std::string&) {}

  // False, with a message, for a fact that Jumar does not hold.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const {
    return GetPlatformRes(label, key, value);
  }
  uint32_t GetCoreNum() const { return platform_ascendc::PlatformAscendC(this).GetCoreNum(); }
  uint32_t GetCoreNumByType(const std::string& type) const {
    const platform_ascendc::PlatformAscendC platform(this);
    return type == "VectorCore" ? platform.GetCoreNumAiv() : platform.GetCoreNumAic();
  }
  void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const {
    platform_ascendc::PlatformAscendC(this).GetCoreMemSize(static_cast<platform_ascendc::CoreMemType>(memory),
                                                           bytes);
  }

  const jumar::arch::Soc& chip() const;
  const jumar::arch::Soc* soc = nullptr;     // null for the chip of the run
  std::map<std::string, std::string> given;  // each under "label.key"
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
