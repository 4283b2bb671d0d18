// A long trace fills hundreds of megabytes once, and a fault for each page would cost more than the filling.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <vector>

namespace jumar::timing {

template <class T>
void reserve_at_once(std::vector<T>& values, size_t count) {
  values.reserve(count);
#ifdef MADV_POPULATE_WRITE
  constexpr size_t kLeastBytes = 1 << 20;
  const uintptr_t page = reinterpret_cast<uintptr_t>(values.data()) / getpagesize() * getpagesize();
  if (count * sizeof(T) >= kLeastBytes)
    madvise(reinterpret_cast<void*>(page), count * sizeof(T), MADV_POPULATE_WRITE);
#endif
}

}  // namespace jumar::timing
