// A vector core cannot copy from GM to L1. While a Matmul server is listening, it asks the cube core to.
#pragma once

#include <functional>

#include "jumar/abi/copy.h"
#include "machine/core.h"

namespace jumar::api {

// In the block state of a vector core; empty if there is no server.
struct CopyRelay {
  std::function<void(std::function<void()> copy)> send;
};

// Returns whether the cube core will run `copy` in the caller's place.
template <class Shape, class Parameter>
bool relayed(void (*copy)(const abi::Transfer&, Parameter), abi::Transfer transfer, const Shape& shape) {
  if (transfer.src.space != Space::GM || transfer.dst.space != Space::L1) return false;
  const CopyRelay& relay = machine::Core::current().block_state<CopyRelay>();
  if (!relay.send) return false;
  transfer.dst.buffer = 0;  // it names a buffer of this core
  relay.send([=] { copy(transfer, shape); });
  return true;
}

}  // namespace jumar::api
