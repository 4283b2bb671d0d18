// The host side of an exported kernel's test: loads recorded arrays, and compares the results with recorded
// ones.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "ascend_tile/host.h"

namespace tile {

enum class Format { Exact, Float, Half, BFloat16 };

class Replay {
 public:
  Replay(const char* folder, int arrays) : folder_(folder) {
    require(aclInit(nullptr) == ACL_SUCCESS && aclrtSetDevice(0) == ACL_SUCCESS &&
                aclrtCreateStream(&stream_) == ACL_SUCCESS,
            "open the device");
    for (int number = 0; number < arrays; ++number) {
      const Bytes data = read("input", number);
      void* memory = nullptr;
      require(data.empty() || (aclrtMalloc(&memory, data.size(), ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS &&
                               aclrtMemcpy(memory, data.size(), data.data(), data.size(),
                                           ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS),
              "copy an array to the device");
      arrays_.push_back({memory, uintptr_t(memory), uintptr_t(memory) + data.size()});
    }
  }

  aclrtStream stream() const { return stream_; }

  Array array(int number, size_t byte_offset) const {
    const Array& whole = arrays_[number];
    return {static_cast<char*>(whole.pointer) + byte_offset, whole.begin, whole.end};
  }

  // A chip's float functions and sums differ from the simulator's in the last places.
  void compare(int number, Format format) {
    const Bytes expected = read("output", number);
    Bytes actual(expected.size());
    require(actual.empty() || aclrtMemcpy(actual.data(), actual.size(), arrays_[number].pointer,
                                          actual.size(), ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS,
            "copy an array from the device");
    const size_t size = format == Format::Exact ? 1 : format == Format::Float ? 4 : 2;
    const float tolerance = format == Format::Float ? 1e-4f : format == Format::Half ? 2e-3f : 2e-2f;
    for (size_t at = 0; at + size <= actual.size(); at += size) {
      if (std::memcmp(&actual[at], &expected[at], size) == 0) continue;
      const float got = value(&actual[at], format), wanted = value(&expected[at], format);
      if (format != Format::Exact && (std::fabs(got - wanted) <= tolerance * (1 + std::fabs(wanted)) ||
                                      (std::isnan(got) && std::isnan(wanted))))
        continue;
      std::printf("array %d, byte %zu: %g, not %g\n", number, at, got, wanted);
      matches_ = false;
      return;
    }
  }

  // Returns the exit status.
  int finish(const char* failure) {
    for (const Array& array : arrays_)
      if (array.pointer != nullptr) aclrtFree(array.pointer);
    aclrtDestroyStream(stream_);
    aclrtResetDevice(0);
    aclFinalize();
    std::puts(failure != nullptr ? failure : matches_ ? "passed" : "failed");
    return failure == nullptr && matches_ ? 0 : 1;
  }

 private:
  using Bytes = std::vector<unsigned char>;

  static void require(bool holds, const std::string& what) {
    if (holds) return;
    std::fprintf(stderr, "cannot %s\n", what.c_str());
    std::exit(2);
  }

  static float value(const unsigned char* bytes, Format format) {
    if (format == Format::Exact) return bytes[0];
    uint32_t bits = 0;
    std::memcpy(&bits, bytes, format == Format::Float ? 4 : 2);
    if (format == Format::Half) return aclFloat16ToFloat(aclFloat16(bits));
    return __builtin_bit_cast(float, format == Format::BFloat16 ? bits << 16 : bits);
  }

  Bytes read(const char* kind, int number) const {
    const std::string path = folder_ + "/" + kind + std::to_string(number) + ".bin";
    std::FILE* file = std::fopen(path.c_str(), "rb");
    require(file != nullptr && std::fseek(file, 0, SEEK_END) == 0, "open " + path);
    Bytes data(std::ftell(file));
    std::rewind(file);
    require(std::fread(data.data(), 1, data.size(), file) == data.size(), "read " + path);
    std::fclose(file);
    return data;
  }

  std::string folder_;
  aclrtStream stream_ = nullptr;
  std::vector<Array> arrays_;
  bool matches_ = true;
};

}  // namespace tile
