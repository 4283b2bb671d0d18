// How an object's requests reach the cube core. In a cube-only kernel they run at once. In a MIX kernel a
// vector core posts each to a mailbox and signals; the cube core serves both vector cores, and signals back
// once for every step of a request that it completes. Replies come in order, so a count names one.
#pragma once

#include <functional>

#include "library/matmul/engine.h"

namespace jumar::matmul {

// Where the tiles of a job go.
struct Destination {
  Canvas whole;
  bool packed = false;  // each tile starts at the start, as a matrix of its own

  Canvas canvas_of(const Tile& tile) const;
};

// What a request may do on the cube core.
class Desk {
 public:
  Desk(machine::Core& core, Engine::Owner owner, std::vector<machine::Core*> clients)
      : core_(core), engine_(Engine::of(core)), owner_(std::move(owner)), clients_(std::move(clients)) {}

  Engine& engine() const { return engine_; }
  void multiply(const Job& job, const Tile& tile, bool accumulate = false) const;
  // A result for UB is halved between the clients, if there are two.
  void store(const Job& job, const Tile& tile, Destination destination) const;
  void release() const { engine_.release(owner_); }
  // Computes and stores every tile.
  void run(const Job& job, Destination destination, bool accumulate = false) const;
  // Tells the clients when all that was issued so far is done.
  void reply() const;

 private:
  machine::Core& core_;
  Engine& engine_;
  Engine::Owner owner_;
  std::vector<machine::Core*> clients_;
};

struct Request {
  api::ObjectId object = 0;
  std::function<void(const Desk&)> work;
  uint64_t replies = 1;  // how often `work` calls reply()
  SharedJob new_tiles;   // the job that will need room in L0C, if any
  bool joint = false;    // both vector cores send it, and it runs once
  bool pretended = false;
};

class Link {
 public:
  using Ticket = uint64_t;

  static Link& of(machine::Core& core) { return core.block_state<Link>(); }

  void connect(machine::Core& core, void* system_workspace);
  void disconnect(machine::Core& core);
  bool connected() const { return connected_; }
  // Runs requests until every vector core has disconnected.
  static void serve(machine::Core& core);

  // Returns the ticket of the request's last reply.
  Ticket send(machine::Core& core, Request request);
  // In dual-master mode both kinds of core call this; the request runs once all have arrived.
  static void meet(machine::Core& core, const Request& request);
  // Suspends the scalar unit until that reply has come.
  void wait(machine::Core& core, Ticket ticket);
  void wait_for_all(machine::Core& core) { wait(core, promised_); }

  // Takes GM from this core's share of the system workspace, for data on its way to or from UB.
  abi::Operand reserve_staging(machine::Core& core, int64_t bytes);

 private:
  bool connected_ = false;
  uintptr_t workspace_ = 0;
  int64_t staging_used_ = 0;
  Ticket promised_ = 0, received_ = 0;
  // For the program's own copies from UB to L1.
  abi::Operand staged_;
  bool staging_ = false;  // the next copy that is relayed reads it
  Ticket fetched_ = 0;
};

}  // namespace jumar::matmul
