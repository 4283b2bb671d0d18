// A Matmul object on the core that calls it: it turns calls into requests, and checks their order.
#pragma once

#include <deque>
#include <span>

#include "library/matmul/courier.h"
#include "library/matmul/link.h"
#include "library/matmul/settings.h"
#include "library/matmul/workspace.h"

namespace jumar::matmul {

class Object {
 public:
  Object(machine::Core& core, api::ObjectId id, const api::Description& description);

  // The objects of a core, by id from 1.
  static std::deque<Object>& all(machine::Core& core) { return core.block_state<std::deque<Object>>(); }

  const api::Description& description() const { return settings_.description; }
  // In a cube-only kernel a vector core runs the same calls, to no effect.
  bool takes_calls_here() const { return !is_idle_here() || description().dual_master; }
  bool has_unfetched_tile() const {
    return !pending_.empty() && pending_.back().where == Pending::Where::InL0c;
  }
  api::TilePosition last_tile() const;
  bool is_registered() const { return registration_ != 0; }
  void set_registration(uint32_t place) { registration_ = place; }

  // The settings, for a change that starts a new product.
  Settings& restart();
  // For a change that the product in progress does not see.
  Settings& settings() { return settings_; }
  void set_workspace(const abi::Operand& workspace);

  bool iterate(bool sync, bool accumulate, const abi::Operand* accumulator);
  void* fetch_tile(bool sync, std::span<const api::Output> outputs);
  void iterate_all(const api::Output& output, bool sync, bool will_wait, bool pretend);
  void iterate_batch(const api::Batch& batch, const api::Output* output, bool sync, bool will_wait);
  void* fetch_batch(uint32_t count, const abi::Operand* tensor);
  void wait(bool for_batch);
  void end();
  // Reports what is unfinished when a vector core leaves the kernel.
  void check_finished();

 private:
  // A result that has been asked for and not yet fetched.
  struct Pending {
    enum class Where : uint8_t { InL0c, InWorkspace, NotComputed };
    Where where;
    SharedJob job;
    Tile tile;
    Canvas parked;
    Link::Ticket ticket = 0;
  };
  // A walk through a job's tiles by Iterate.
  struct Pass {
    SharedJob job;
    size_t next = 0;
    diag::Site asynchronous;  // the call that asked for all tiles at once
  };
  struct Awaited {
    Link::Ticket ticket;
    diag::Site site;
    bool is_batch;
  };

  bool is_client() const { return core_.kind() == CoreKind::Vector && description().by_messages; }
  bool is_idle_here() const { return core_.kind() == CoreKind::Vector && !description().by_messages; }

  void forget_pass();
  SharedJob begin_job(bool batch = false);
  Link::Ticket send(Request request);
  void finish(Link::Ticket ticket, bool sync, bool will_wait, bool is_batch = false);
  void start_asynchronously();
  void store_from_l0c(const Pending& result, std::span<const api::Output> outputs);

  Destination destination_of(const Job& job, const api::Output& output) const;

  machine::Core& core_;
  Link& link_;
  api::ObjectId id_;
  uint32_t registration_ = 0;
  Settings settings_;
  Courier courier_;
  Workspace workspace_;
  std::optional<Pass> pass_;
  std::deque<Pending> pending_, pending_batches_;
  std::deque<Awaited> awaited_;
  uint32_t round_size_ = 0;  // the matrices in each of pending_batches_
  bool is_checked_ =
      false;            // its description, which waits for the first product since an object may go unused
  diag::Site unended_;  // the last product since End
};

}  // namespace jumar::matmul
