// The scalar unit's loads and stores, which the compiler's hooks deliver one at a time. Accesses from one
// place in the code mostly follow a stride, so they are gathered into runs: only a run's first access is
// checked in full as it happens, and the whole run enters the history when the core next issues something.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "machine/native_work.h"
#include "machine/observer.h"

namespace jumar::machine {

class Engine;

class ScalarUnit {
 public:
  ScalarUnit(Core& core, Engine& engine, uintptr_t private_begin, size_t private_bytes);

  // The unit of the core that this thread is running, or null.
  static ScalarUnit*& current() {
    static constinit thread_local ScalarUnit* unit __attribute__((tls_model("initial-exec"))) = nullptr;
    return unit;
  }

  bool is_private(uintptr_t address) const { return address - private_begin_ < private_bytes_; }

  // `code` tells one place in the code from another.
  [[gnu::always_inline]] void access(uintptr_t address, size_t bytes, isa::AccessKind kind, ScalarPath path,
                                     uintptr_t code) {
    if (is_private(address)) return;
    Run& run = runs_[slot_of(code)];
    if (run.code == code && address == run.next && address <= run.last) {
      run.next += run.stride;
      return;
    }
    if (native_work && native_work->claim(address, bytes, kind, path, code)) return;
    access_off_stride(address, bytes, kind, path, code);
  }
  // For a length that varies from call to call, or for library code.
  void access_once(uintptr_t address, size_t bytes, isa::AccessKind kind, ScalarPath path,
                   uintptr_t caller = 0);

  void begin_atomic(uintptr_t address, size_t bytes, abi::Atomic operation);

  [[gnu::always_inline]] void step() {
    if (--steps_left <= stop_at_.load(std::memory_order_relaxed)) stop();
  }
  // Makes the next step stop. Safe in a signal handler, on any thread.
  void interrupt() { stop_at_.store(INT64_MAX, std::memory_order_relaxed); }

  // Ends every run. The engine calls this before each op.
  void flush() {
    if (!active_.empty()) flush_runs();
  }

  // Ends every run, and has the next few loads from GM taken one by one, since any may be a poll.
  void flush_data_cache();

  // The next access to this address, or the next two if they load and store, is through this buffer.
  void attribute(uintptr_t address, abi::BufferId buffer, diag::Site site) {
    flush();
    attributed_ = {address, buffer, site};
  }

  NativeWork* native_work = nullptr;  // set only just after a flush()
  int64_t steps_left = 0;

 private:
  struct Run {
    uintptr_t code = 0;
    uintptr_t next = 0;  // the address that would extend the run
    uintptr_t last = 0;  // the highest that may
    uint64_t stride = 0;
    uintptr_t start = 0;
    uint64_t bytes = 0;
    // An access off the stride is only noted if it lies in [floor, last]; it may join the run in [low, high].
    uintptr_t floor = 0, low = 0, high = 0;
    uint32_t repeats = 0;  // loads of `start` after the first
    uint32_t began = 0;    // see StoreValues
    abi::BufferId buffer = 0;
    diag::Site site;
    isa::AccessKind kind = isa::AccessKind::Read;
    ScalarPath path = ScalarPath::Plain;
    Space space = Space::GM;
    abi::Atomic operation = abi::Atomic::None;
    bool tracked = false;  // false for the program's own globals and for accesses out of bounds

    isa::Access as_access() const;
  };
  struct Attribution {
    uintptr_t address = 0;
    abi::BufferId buffer = 0;
    diag::Site site;
  };
  static constexpr size_t kRuns = 256;
  static constexpr uintptr_t kNoCode = 1;

  static size_t slot_of(uintptr_t code) { return (code ^ code >> 8) % kRuns; }
  void access_off_stride(uintptr_t address, size_t bytes, isa::AccessKind kind, ScalarPath path,
                         uintptr_t code);
  Run begin_run(uintptr_t address, size_t bytes, isa::AccessKind kind, ScalarPath path);
  bool prepare_global(const Run& run, const isa::Access& access);
  uintptr_t announce_load(const Run& run, const isa::Access& access);
  bool scatter(Run& run, uintptr_t address);
  void announce(const Run& run, const isa::Access& access);
  void announce_scattered(const Run& run, std::vector<uintptr_t>& addresses);
  void end_run(Run& run);
  void flush_runs();
  Op batch_op(diag::Site site);
  [[noreturn]] void stop();

  std::atomic<int64_t> stop_at_ = 0;
  uintptr_t private_begin_;
  size_t private_bytes_;
  Core& core_;
  Engine& engine_;
  std::array<Run, kRuns> runs_;
  std::array<std::vector<uintptr_t>, kRuns> scattered_;  // each run's accesses off its stride
  std::vector<uint16_t> active_;
  Attribution attributed_;
  uint32_t single_loads_ = 0;     // how many more to take one by one
  uint32_t single_stores_ = 256;  // the same, for stores that are spread as flags are
  bool ends_batch_ = false;       // the last access was a flag's, which vouches for none after it
  uint32_t batch_ = 0;            // the sequence number of the accesses since the last op, once there is one
};

}  // namespace jumar::machine
