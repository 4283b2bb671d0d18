// What host code may ask about the chip.
#pragma once

#include <cstdint>

namespace fe {
class PlatFormInfos;
}
namespace jumar::arch {
struct Soc;
}

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xFFFF,
};

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// The A3 parts report ASCEND910B, as they do on a device.
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910_93 = 12,
  // Tilings test for these, and Jumar runs none of them.
  ASCEND310 = 100,
  ASCEND350,
  ASCEND610LITE,
  ASCEND910_55,
  KIRINX90,
  KIRIN9030,
  MC62CM12A,
  RESERVED_VERSION = 99999,
};

class __attribute__((visibility("default"))) PlatformAscendC {
 public:
  // Null stands for the chip that the program runs on.
  explicit PlatformAscendC(const fe::PlatFormInfos* information);
  explicit PlatformAscendC(const jumar::arch::Soc& soc) : soc_(&soc) {}

  SocVersion GetSocVersion() const;
  NpuArch GetCurNpuArch() const;

  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  // The 310P's separate vector cores are not modelled.
  uint32_t GetCoreNumVector() const { return 0; }
  uint32_t GetVecRegLen() const;

  // The blocks to launch so that each of `slices` pieces of work gets a vector core.
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const;
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    return CalcTschNumBlocks(slices, cube_cores, vector_cores);
  }

  void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
  // Bytes in each cycle for one cube core, from the timing model. Only L2 and HBM have a figure.
  void GetCoreMemBw(const CoreMemType& memory, uint64_t& bytes_per_cycle) const;
  uint32_t GetLibApiWorkSpaceSize() const;
  uint32_t GetResGroupBarrierWorkSpaceSize() const;
  uint32_t GetResCubeGroupWorkSpaceSize() const;
  // Makes GetCoreMemSize report that much less UB.
  void ReserveLocalMemory(ReservedSize size) { reserved_ub_bytes_ = 8192U << static_cast<int>(size); }

 private:
  const jumar::arch::Soc* soc_;
  // What a unit test has given in place of the chip's own figures, or 0.
  uint32_t cube_cores_ = 0, vector_cores_ = 0;
  uint64_t memory_bytes_[static_cast<int>(CoreMemType::UB) + 1] = {};
  uint32_t reserved_ub_bytes_ = 0;
};

class __attribute__((visibility("default"))) PlatformAscendCManager {
 public:
  // The chip of that name, or null if there is none; without a name, the chip that the program runs on. The
  // first name that is given holds for the whole process.
  static PlatformAscendC* GetInstance(const char* soc_name = nullptr);
};

}  // namespace platform_ascendc
