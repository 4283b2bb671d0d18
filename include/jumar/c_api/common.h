// What the parts of the C API share. The vendor's compiler adds no fences to these calls.
#pragma once

#include "jumar/core/sync.h"

// Declares `name_sync`, which also waits for every pipe.
#define JUMAR_WITH_SYNC(name)                               \
  template <class... Arguments>                             \
  JUMAR_INLINE void name##_sync(Arguments&&... arguments) { \
    name(arguments...);                                     \
    jumar::abi::all_pipes_barrier();                        \
  }

namespace jumar::c_api {

// A mode register that several calls fill in, or that only the C API reads. It starts as zeros.
template <class State>
JUMAR_INLINE State& state() {
  static constexpr char kKey = 0;
  return *static_cast<State*>(abi::block_local(&kKey, sizeof(State)));
}

}  // namespace jumar::c_api
