// A vector core cannot copy from GM to L1. While a Matmul server is listening, it asks the cube core to.
#pragma once

#include <functional>

#include "api/copy/call.h"
#include "jumar/abi/copy.h"

namespace jumar::api {

// In the block state of a vector core; empty if there is no server.
struct CopyRelay {
  std::function<void(std::function<void()> copy)> send;
  // GM for data on its way from UB. It waits until the cube core has fetched what was there.
  std::function<abi::Operand(int64_t bytes)> stage;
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

inline bool goes_through_gm(const MoveCall& call, const abi::Transfer& transfer) {
  return transfer.src.space == Space::UB && transfer.dst.space == Space::L1 &&
         call.has("ub_to_l1_through_gm");
}

// The copy from UB to GM and the one from there to L1. With no server, the launch ends.
inline std::array<abi::Transfer, 2> legs_of(const MoveCall& call, const abi::Transfer& transfer,
                                            int64_t bytes) {
  machine::Core& core = call.core();
  const CopyRelay& relay = core.block_state<CopyRelay>();
  if (!transfer.auto_synced) core.not_on_this_chip(fmt::format("`{}`", transfer.api), "a copy through GM");
  if (!relay.stage) {
    core.error(FindingKind::MatmulMisuse, "`{}` from UB to L1 needs a registered Matmul on {}", transfer.api,
               core.arch())
        .note("the data goes through the system workspace, and the Matmul server fetches it from there")
        .fix("call `REGIST_MATMUL_OBJ` first, or copy to GM and let the cube core load from there");
    core.abort_launch();
  }
  std::array legs{transfer, transfer};
  legs[0].dst = legs[1].src = relay.stage(bytes);
  return legs;
}

}  // namespace jumar::api
