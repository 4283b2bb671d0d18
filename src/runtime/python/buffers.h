// The device memory of one of Python's requests, whose `buffers` are:
//
//   [{bytes, at: a place in the shared memory, is_given, is_taken; name if known;
//     flags: a place with a byte for each of its own, if Python follows which are undefined;
//     views: [{offset, run, strides}] if the arguments are only a part of it}]
#pragma once

#include <span>

#include "base/json_value.h"
#include "machine/memory/global_memory.h"
#include "machine/order/allocation_use.h"

namespace jumar::python {

class Buffers {
 public:
  Buffers(const base::Json& buffers, std::span<std::byte> shared);
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;
  ~Buffers();

  // Of {buffer, offset}.
  void* address_of(const base::Json& place) const;
  // The kernel was given views, and another array may own the bytes between and around them.
  void check_stores(const machine::AllocationUse& use) const;
  // Makes each undefined byte of an output an error.
  void require_filling() const;
  // Says whether the launch `completed`, and which buffers it `changed`, which Python is to take.
  base::Json reply(bool completed) const;

 private:
  void allocate(size_t bytes, const void* contents);
  std::byte* at(size_t place) const { return shared_ + place; }
  bool* flags_of(const base::Json& buffer) const { return reinterpret_cast<bool*>(at(buffer["flags"])); }
  machine::Allocation& allocation_of(size_t index) const;
  std::vector<size_t> write_back() const;
  // Returns whether any has changed.
  bool update_flags(size_t index) const;
  void report_store(const machine::PastAccess& store, const base::Json& buffer, uintptr_t start,
                    uintptr_t begin, uintptr_t end) const;

  const base::Json& buffers_;
  std::byte* shared_;
  std::vector<void*> device_;
};

}  // namespace jumar::python
