// The operations that order instructions. Every synchronisation API lowers to these.
#pragma once

#include <cstdint>

#include "jumar/abi/types.h"

namespace jumar::isa {

enum class FenceKind : uint8_t {
  SetFlag,     // runs on `from`
  WaitFlag,    // runs on `to`
  Barrier,     // one pipe waits for its own earlier work
  BarrierAll,  // the scalar unit waits for every pipe
  Signal,      // `from` tells other cores
  Await,       // `to` waits for other cores
  Lock,        // `to` waits for the mutex's earlier Unlocks
  Unlock,      // runs on `from`
  Claim,       // a Lock that waits for nothing
};

// Whom a Signal reaches.
enum class Scope : uint8_t {
  SameKind,    // cross-core mode 0: every core of this kind, once all have signalled
  VectorPair,  // mode 1: both vector cores of the group, once both have signalled
  Group,       // mode 2: cube to each vector core, or to the cube once each vector core has signalled
  Peer,        // mode 4: cube to one vector core (id 16 and up: the second), or one vector core to the cube
  EveryCore,   // the whole launch, once all have signalled
  Mailbox,     // whichever core waits on this id first, as a slot in GM would
  Direct,      // the core `target`, on a counter that no user's flag shares and that cannot overflow
};

// Who asked for a fence. Only a user's own can be misused, or be advised against.
enum class FenceOrigin : uint8_t { User, Queue, Library, Automatic };

struct Fence {
  FenceKind kind;
  Pipe from = Pipe::S;
  Pipe to = Pipe::S;
  // Users' event ids are 0 to 7. Queues and the library take theirs from Core::private_flag().
  uint32_t id = 0;
  FenceOrigin origin = FenceOrigin::User;
  Scope scope = Scope::Direct;
  uint32_t target = 0;  // a Core::index()

  // The pipe whose queue the fence stands in.
  constexpr Pipe pipe() const {
    return kind == FenceKind::WaitFlag || kind == FenceKind::Await || kind == FenceKind::Lock ? to : from;
  }
};

}  // namespace jumar::isa
