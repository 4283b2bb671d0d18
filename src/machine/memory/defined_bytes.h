// One bit for each byte of a memory: whether it holds a value that the program gave it.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace jumar::machine {

// Threads may work on different bytes at once. Ranges are host addresses, clipped to the memory.
class DefinedBytes {
 public:
  DefinedBytes() = default;
  DefinedBytes(uintptr_t begin, uintptr_t end);  // all undefined

  bool has_memory() const { return words_ != nullptr; }

  void define(uintptr_t begin, uintptr_t end);
  void undefine(uintptr_t begin, uintptr_t end);
  // Gives [to, to + bytes) the state that `source` has from `from` on.
  void copy_from(uintptr_t to, const DefinedBytes& source, uintptr_t from, size_t bytes);

  // A quick test before a slow one; it may say no although every byte is defined.
  bool is_defined_up_to(uintptr_t end) const { return defined_prefix() >= end; }
  bool is_whole() const { return is_defined_up_to(end_); }
  // The first such address in [begin, end), or `end`.
  uintptr_t first_undefined(uintptr_t begin, uintptr_t end) const;
  uintptr_t first_defined(uintptr_t begin, uintptr_t end) const;

 private:
  struct Free {
    void operator()(uint64_t* words) const { std::free(words); }
  };

  uintptr_t defined_prefix() const { return __atomic_load_n(&prefix_end_, __ATOMIC_RELAXED); }
  void assign(uintptr_t begin, uintptr_t end, bool defined);
  uintptr_t find(uintptr_t begin, uintptr_t end, bool defined) const;

  uintptr_t begin_ = 0;
  uintptr_t end_ = 0;
  // All before this is defined. Inputs are filled in one copy and buffers from their start, so most calls
  // need look no further.
  uintptr_t prefix_end_ = 0;
  std::unique_ptr<uint64_t[], Free> words_;
};

}  // namespace jumar::machine
