#pragma once

#include "jumar/abi/copy.h"
#include "jumar/abi/scalar.h"

namespace jumar::api {

// What an atomic operation leaves in an element that held `old`. All are bit patterns.
uint64_t updated(abi::Update update, DataType type, uint64_t old, uint64_t value, uint64_t expected);

// An atomic that a scalar unit or a SIMT thread is about to make.
struct AtomicCall {
  abi::Update update;
  DataType type;
  uintptr_t address;
  uint64_t value, expected;
  uintptr_t caller;  // a return address
  bool is_pair = false;

  size_t bytes() const;
  uint64_t applied_to(uint64_t old) const;
  bool swaps() const { return update == abi::Update::Exchange || update == abi::Update::CompareExchange; }
  // Whether it may leave the word as it is, so that a load before it can spare it.
  bool tests_word() const;
  // None unless it is a sum, a maximum or a minimum.
  abi::Atomic operation() const;
};

}  // namespace jumar::api
