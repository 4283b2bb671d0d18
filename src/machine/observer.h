// How the machine announces what happens. Checks and the timing model listen; none may change it.
#pragma once

#include "diag/site.h"
#include "isa/fence.h"
#include "isa/instruction.h"

namespace jumar::machine {

class Clock;
class Core;
class Launch;
struct ThreadEvents;
struct Token;

// An instruction, a fence or a batch of scalar accesses, as its core issued it.
struct Op {
  uint32_t sequence = 0;  // program order on the core, from 1; it runs on through the core's blocks
  diag::Site site;
  uint32_t scalar_steps = 0;  // basic blocks that the scalar unit ran since the op before
};

struct OpRef {
  uint32_t core;  // a Core::index()
  uint32_t sequence;
};

// How the scalar unit reached memory.
enum class ScalarPath : uint8_t {
  None,      // not a scalar access
  Plain,     // through the data cache, if it is to GM
  Volatile,  // the same, by a volatile pointer
  Bypass,    // past the data cache: scalar atomics and the ByPassDCache calls
  LineFill,  // the data cache fetches the lines of a store, and will write them back whole
};

// An access as the history remembers it.
struct PastAccess {
  const char* name = nullptr;  // of the instruction; null for no access
  uint32_t sequence = 0;
  uint32_t ordinal = 0;  // how many instructions its pipe had started
  diag::Site site;
  diag::Site call;  // the same, unless `site` is inside a vector or SIMT function, where no fence can stand
  uint32_t agent = 0;  // see Clock
  abi::BufferId buffer = 0;
  uint32_t program = 0;  // of a tile kernel, from 1; see Programs
  uint16_t block = 0;
  uint8_t core = 0;
  Pipe pipe = Pipe::S;
  isa::AccessKind kind = isa::AccessKind::Read;
  ScalarPath path = ScalarPath::None;
  DataType type = DataType::Opaque;
  abi::Atomic atomic = abi::Atomic::None;  // of an atomic copy
  Opcode opcode = Opcode::ScalarLoad;
  isa::Origin origin = isa::Origin::User;
  bool unit_flag : 1 = false;
  bool orders_by_hand : 1 = false;  // see isa::Instruction
  bool large_tile : 1 = false;      // an Mmad long enough for the hardware to order it against the next

  bool shares_block_with(const PastAccess& other) const {
    return block == other.block && program == other.program;
  }
  bool displaces_all() const { return kind == isa::AccessKind::Write || kind == isa::AccessKind::Update; }
  bool is_ordinary_read() const {
    return kind == isa::AccessKind::Read && path == ScalarPath::None && !unit_flag;
  }
};

// Two accesses to the same bytes, of which at least one writes. `earlier` ran first.
struct Dependence {
  const PastAccess& earlier;
  const PastAccess& later;
  Space space;
  uintptr_t begin, end;             // the first stretch of bytes that they share
  bool ordered;                     // whether fences force this order
  const Clock& clock;               // of the later access
  bool stores_same_values = false;  // known only for two racing stores on chip
  OpRef read_from{};  // if `earlier` is a read of GM: the store before it, if that is still the last
};

// The busiest calls of the hooks. They go only to the observers that ask for them.
enum class Topic : uint8_t {
  Issue,
  Fence,
  Execute,
  Wake,
  Dependence,
  QueueFence,     // on_fence, for the flags of a queue
  QueueWake,      // on_wake, for the same
  OrderedOnChip,  // on_dependence, where fences order two accesses to an on-chip buffer
  Count,
};

// Hooks that take a core run on that core's thread, and the cores of one group share a thread. So state
// indexed by Core::index() or Core::group() needs no lock. The other hooks run while no core does.
// A const Core or Launch is a read-only view of the machine: it can add findings, and pause or end the
// launch.
class Observer {
 public:
  using Topic = machine::Topic;
  using Topics = std::vector<Topic>;

  virtual ~Observer() = default;

  virtual Topics topics() const { return {}; }

  virtual void on_launch_begin(const Launch&) {}
  virtual void on_block_begin(const Core&) {}

  // In program order.
  virtual void on_issue(const Core&, const Op&, const isa::Instruction&) {}
  virtual void on_fence(const Core&, const Op&, const isa::Fence&) {}
  // Scalar accesses from one line of code, merged. Those between two other ops share a sequence number.
  virtual void on_scalar(const Core&, const Op&, const isa::Access&, ScalarPath) {}
  // The scalar unit is about to load from here. Returns the address up to which later loads by the same
  // code need not be announced in this way.
  virtual uintptr_t on_scalar_load(const Core&, const Op&, const isa::Access&) { return UINTPTR_MAX; }
  // The scalar unit waits for a pipe with no fence, to read a result register or to run a vector function.
  virtual void on_drain(const Core&, Pipe) {}
  // The data cache writes back and drops its lines in [begin, end).
  virtual void on_cache_flush(const Core&, const Op&, uintptr_t /*begin*/, uintptr_t /*end*/) {}

  // In the order that the pipes run. The instruction is in bounds or marked, and has not yet had its effect.
  virtual void on_execute(const Core&, const Op&, const isa::Instruction&) {}
  // A Signal takes effect.
  virtual void on_signal(const Core&, const Op&, const isa::Fence&) {}
  // A waiting fence has been let through by this token.
  virtual void on_wake(const Core&, const Op&, const isa::Fence&, const Token&) {}
  // The vendor's compiler would make `to` wait, just before `op`, for all that was issued to `from`.
  virtual void on_auto_fence(const Core&, const Op&, Pipe /*from*/, Pipe /*to*/) {}
  // `core` made the later access. Dependences through GM are announced between rounds.
  virtual void on_dependence(const Core&, const Dependence&) {}

  // What the threads of the running SIMT function have done since the last such call.
  virtual void on_thread_events(const Core&, const ThreadEvents&) {}

  // A load has met another core's small store, and its pipe is ordered after that store from here on. It is a
  // race unless FlagWords::is_poll holds for the load when the launch ends. `never_flushed` means that the
  // core waits for this store without flushing its data cache.
  virtual void on_flag_seen(const Core&, const Dependence&, bool /*never_flushed*/) {}
  // The kernel uses the result of this scalar atomic, and so follows the earlier stores to its word.
  virtual void on_atomic_result(const Core&, const PastAccess&) {}

  virtual void on_block_end(const Core&) {}
  virtual void on_launch_end(const Launch&) {}

 protected:
  // From now on this observer hears of the topic on that core.
  void follow(const Core& core, Topic topic);
};

}  // namespace jumar::machine
