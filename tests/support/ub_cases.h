// Runs named cases on an image of UB. For each name on the command line, NAME.bin is loaded into the slots,
// the program's run_case() works on them, and they are written back. ub_cases.py is the other half.
#pragma once

#include <cstdio>
#include <string>

#include "device.h"
#include "kernel_operator.h"

constexpr uint32_t kSlots = 8, kSlotBytes = 8192;

template <class T = float>
__aicore__ inline AscendC::LocalTensor<T> slot(uint32_t index) {
  return AscendC::LocalTensor<uint8_t>(AscendC::TPosition::VECCALC, 0,
                                       kSlots * kSlotBytes)[index * kSlotBytes]
      .template ReinterpretCast<T>();
}

constexpr uint32_t key(const char* name) { return *name == 0 ? 0 : *name + 131 * key(name + 1); }

__aicore__ inline void run_case(uint32_t name);

__global__ __vector__ void on_image(__gm__ uint8_t* memory, uint32_t name) {
  using namespace AscendC;
  InitSocState();
  GlobalTensor<uint8_t> image;
  image.SetGlobalBuffer(memory);
  DataCopy(slot<uint8_t>(0), image, kSlots * kSlotBytes);
  PipeBarrier<PIPE_ALL>();
  run_case(name);
  PipeBarrier<PIPE_ALL>();
  DataCopy(image, slot<uint8_t>(0), kSlots * kSlotBytes);
}

int main(int count, char** names) {
  aclInit(nullptr);
  aclrtSetDevice(0);
  for (int i = 1; i < count; ++i) {
    std::vector<uint8_t> bytes(kSlots * kSlotBytes);
    std::FILE* file = std::fopen((std::string(names[i]) + ".bin").c_str(), "r+b");
    if (file == nullptr || std::fread(bytes.data(), bytes.size(), 1, file) != 1) return 1;
    const test::DeviceArray<uint8_t> image(bytes);
    on_image<<<1, nullptr, nullptr>>>(image.raw(), key(names[i]));
    std::rewind(file);
    std::fwrite(image.read().data(), bytes.size(), 1, file);
    std::fclose(file);
  }
  return aclFinalize();
}
