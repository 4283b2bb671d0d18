// The undefined bits of UB, as register loads and stores meet them. In a run for timing only they are the
// bytes that were skipped, and in a run without checks there are none.
#pragma once

#include "api/registers/undefined.h"
#include "isa/registers/vector_function.h"
#include "machine/core.h"
#include "machine/memory/defined_bytes.h"
#include "machine/memory/shadow_map.h"

namespace jumar::abi::vector::reg {

class MemoryShadow {
 public:
  explicit MemoryShadow(machine::Core& core);

  bool follows_undefined() const { return marks_ && !skipped_; }

  // If any bits of these bytes are undefined, writes all to `undefined` and returns their origin. That is the
  // `load` itself, unless a vector function stored them.
  diag::Site load(uint32_t offset, uint32_t bytes, uint8_t* undefined, diag::Site load) const {
    const uintptr_t begin = base_ + offset;
    if (!marks_ || first_unknown(begin, begin + bytes) == begin + bytes) return {};
    return load_unknown(offset, bytes, undefined, load);
  }
  void store(uint32_t offset, uint32_t bytes, const Data& data, diag::Site store) {
    if (!marks_) return;
    data.origin ? store_unknown(offset, bytes, data, store)
                : mark(base_ + offset, base_ + offset + bytes, true);
  }
  // Before a load or store by scalar code. It may suspend the core.
  void access(uintptr_t address, size_t bytes, isa::AccessKind kind);

  // Unknown values from `origin` decide `what`. That is an error, or the end of a run for timing only.
  void report_steering(std::string_view what, diag::Site origin) const;

  // Adds what the function has left undefined to its footprint, as junk.
  void describe(isa::VectorFunction& function);

 private:
  struct Spoiler {
    diag::Site store, origin;
  };

  uintptr_t first_unknown(uintptr_t begin, uintptr_t end) const {
    return skipped_ ? marks_->first_defined(begin, end) : marks_->first_undefined(begin, end);
  }
  template <class Visit>
  void for_each_unknown(uintptr_t begin, uintptr_t end, Visit visit) const;
  void mark(uintptr_t begin, uintptr_t end, bool known) {
    known != skipped_ ? marks_->define(begin, end) : marks_->undefine(begin, end);
  }
  diag::Site load_unknown(uint32_t offset, uint32_t bytes, uint8_t* undefined, diag::Site load) const;
  void store_unknown(uint32_t offset, uint32_t bytes, const Data& data, diag::Site store);

  machine::Core& core_;
  uintptr_t base_;
  bool skipped_;  // then a mark is a skipped byte, and otherwise a defined one
  machine::DefinedBytes* marks_ = nullptr;
  machine::ShadowMap origins_;     // site ids, for the undefined bytes that functions have stored
  std::vector<Spoiler> spoilers_;  // the current function's stores of undefined bytes
};

}  // namespace jumar::abi::vector::reg
