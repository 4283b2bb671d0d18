// CheckLocalMemoryIA, which turns accesses to a range of UB into faults.
#pragma once

#include "jumar/abi/debug.h"

namespace AscendC {

struct CheckLocalMemoryIAParam {
  constexpr CheckLocalMemoryIAParam() {}
  constexpr CheckLocalMemoryIAParam(uint8_t index, uint32_t start, uint32_t end, bool scalar_read,
                                    bool scalar_write, bool vector_read, bool vector_write, bool dma_read,
                                    bool dma_write, bool enable)
      : enableBit(index),
        startAddr(start),
        endAddr(end),
        isScalarRead(scalar_read),
        isScalarWrite(scalar_write),
        isVectorRead(vector_read),
        isVectorWrite(vector_write),
        isMteRead(dma_read),
        isMteWrite(dma_write),
        isEnable(enable) {}

  uint8_t enableBit = 0;
  uint32_t startAddr = 0, endAddr = 0;  // in 32 bytes; the first block is not guarded, and the last is
  bool isScalarRead = false, isScalarWrite = false, isVectorRead = false, isVectorWrite = false;
  bool isMteRead = false, isMteWrite = false, isEnable = false;
  uint32_t reserved = 0;
};

JUMAR_INLINE void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& p) {
  // The register keeps 16 bits, which also drops the host's part of an address from GetPhyAddr.
  const auto past = [](uint16_t block) { return (uint64_t{block} + 1) * 32; };
  const jumar::abi::Watchpoint watch{past(p.startAddr),
                                     past(p.endAddr),
                                     {p.isScalarRead, p.isScalarWrite},
                                     {p.isVectorRead, p.isVectorWrite},
                                     {p.isMteRead, p.isMteWrite}};
  jumar::abi::set_watchpoint(p.enableBit, p.isEnable ? &watch : nullptr);
}

}  // namespace AscendC
