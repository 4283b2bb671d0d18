// Tells a sanitizer, if Jumar is built with one, when a fiber's stack is entered and left.
#pragma once

#include <cstddef>

#if defined(JUMAR_ASAN)
#include <sanitizer/asan_interface.h>
#elif defined(JUMAR_TSAN)
#include <sanitizer/tsan_interface.h>
#endif

namespace jumar::machine {

#if defined(JUMAR_ASAN)

class StackSwitches {
 public:
  // An abandoned fiber leaves its frames' red zones behind.
  StackSwitches(void* bottom, size_t bytes) : bottom_(bottom), bytes_(bytes) { forget_frames(bottom, bytes); }

  static void forget_frames(void* bottom, size_t bytes) { __asan_unpoison_memory_region(bottom, bytes); }

  void entering() { __sanitizer_start_switch_fiber(&outer_frames_, bottom_, bytes_); }
  void entered() { __sanitizer_finish_switch_fiber(frames_, &outer_bottom_, &outer_bytes_); }
  void leaving() { __sanitizer_start_switch_fiber(&frames_, outer_bottom_, outer_bytes_); }
  void left() { __sanitizer_finish_switch_fiber(outer_frames_, nullptr, nullptr); }

 private:
  const void *bottom_, *outer_bottom_ = nullptr;
  size_t bytes_, outer_bytes_ = 0;
  void *frames_ = nullptr, *outer_frames_ = nullptr;
};

#elif defined(JUMAR_TSAN)

class StackSwitches {
 public:
  StackSwitches(void*, size_t) {}
  StackSwitches(const StackSwitches&) = delete;
  ~StackSwitches() { __tsan_destroy_fiber(own_); }

  static void forget_frames(void*, size_t) {}

  void entering() {
    outer_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(innermost_, 0);
  }
  void entered() {}
  // A SIMT thread can suspend its core from a fiber of its own.
  void leaving() {
    innermost_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(outer_, 0);
  }
  void left() {}

 private:
  void *own_ = __tsan_create_fiber(0), *innermost_ = own_, *outer_ = nullptr;
};

#else

struct StackSwitches {
  StackSwitches(void*, size_t) {}

  static void forget_frames(void*, size_t) {}

  void entering() {}
  void entered() {}
  void leaving() {}
  void left() {}
};

#endif

}  // namespace jumar::machine
