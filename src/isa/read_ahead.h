// Brings the bytes that copies are expected to read into the host's cache, a piece at a time, while the
// thread multiplies. A chip's DMA overlaps its loads with computing; this lets the simulation do the same.
#pragma once

#include <array>

#include "isa/region.h"

namespace jumar::isa {

class ReadAhead {
 public:
  static constexpr uint64_t kPieceBytes = 512;

  static ReadAhead& of_thread() {
    static constinit thread_local ReadAhead ahead __attribute__((tls_model("initial-exec")));
    return ahead;
  }

  // The call `site` has just read `region`. If it moves on by a steady step, its next region is expected.
  void note(uint32_t site, const Region& region);

  void fetch_piece() {
    if (current_.bytes_left == 0) {
      if (waiting_ == 0) return;
      begin_run();
    }
#pragma GCC unroll 8
    for (uint64_t at = 0; at < kPieceBytes; at += 64)
      __builtin_prefetch(reinterpret_cast<const void*>(current_.address + at), 0, 2);
    current_.address += kPieceBytes;
    current_.bytes_left -= kPieceBytes;
  }

 private:
  struct Stream {
    uint32_t site = 0;
    uint32_t run_bytes = 0, runs_left = 0;  // of the expected region
    int32_t pitch = 0;
    uintptr_t last_start = 0, next_run = 0;
    int64_t step = 0;
  };
  struct Run {
    uintptr_t address = 0;
    uint64_t bytes_left = 0;  // whole pieces
  };

  void begin_run();

  Run current_;
  uint8_t waiting_ = 0;  // a bit for each stream that has runs left
  uint8_t oldest_ = 0;
  std::array<Stream, 4> streams_{};
};

}  // namespace jumar::isa
