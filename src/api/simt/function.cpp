#include "api/simt/function.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

#include "api/simt/accesses.h"
#include "api/simt/tally.h"
#include "api/simt/threads.h"
#include "machine/bounds.h"
#include "machine/endless_loop.h"
#include "machine/global_memory.h"
#include "machine/launch.h"
#include "machine/on_chip_memory.h"
#include "machine/scalar_unit.h"
#include "machine/scheduler.h"

namespace jumar::api::simt {
namespace {

using isa::AccessKind;
using machine::Core;
using machine::ScalarPath;

constexpr uint64_t kMaxThreads = 2048;
// What a load that finds nothing new costs of the step budget.
constexpr uint64_t kStepsPerPoll = 1000;

// Functions that talk through GM take turns, in core order, so that atomics give the same values on any
// number of host threads. The queue changes only between rounds.
class Turn {
 public:
  explicit Turn(Core& core) : core_(core) {}
  ~Turn() {
    if (queued_) std::erase(queue(), this);
  }

  void take() {
    if (std::exchange(queued_, true)) return;
    core_.in_core_order([this] { queue().push_back(this); });
    core_.wait_until([this] { return queue().front() == this; },
                     "another core's threads to finish their atomics");
  }
  bool release() {
    if (queued_) core_.in_core_order([] { queue().pop_front(); });
    return std::exchange(queued_, false);
  }

 private:
  static std::deque<const Turn*>& queue() {
    static auto* const waiting = new std::deque<const Turn*>;
    return *waiting;
  }

  Core& core_;
  bool queued_ = false;
};

class Function final : public machine::NativeWork {
 public:
  Function(Core& core, abi::Dim3 size, void (*body)(void*), void* closure)
      : NativeWork(core),
        size(size),
        threads(core, size.x * size.y * size.z, body, closure),
        spans_(core),
        accesses_(core),
        turn_(core),
        steps_left_(machine::ScalarUnit::current()->steps_left) {}

  void run(bool whole_kernel) {
    start();
    core_.block_state<machine::EndlessLoop>().report = [this] { return report_blind_wait(); };
    threads.run({.on_barrier =
                     [this] {
                       judge_spans();
                       accesses_.barrier();
                     },
                 .on_idle =
                     [this] {
                       if (turn_.release()) turn_.take();
                     }});
    core_.block_state<machine::EndlessLoop>() = {};
    turn_.release();
    judge_spans();

    isa::SimtInstruction instruction(work_done(whole_kernel));
    accesses_.describe(instruction);
    finish(instruction);
  }

  bool claim(uintptr_t address, size_t bytes, AccessKind kind, ScalarPath path, uintptr_t caller) override {
    Memory* memory = spans_.locate(address, bytes);
    if (!memory || bytes > UINT32_MAX) return report_if_outside(address, bytes, kind);
    const bool global = memory->space == Space::GM;
    if (path != ScalarPath::Plain) talk(address, kind, global);
    if (counted_turn_ != threads.turn() || accesses_in_turn_ == Spans::kAccessesPerTurn) begin_turn();
    ++accesses_in_turn_;

    Threads::Thread& thread = threads.current();
    if (global && kind == AccessKind::Read)
      thread.round_trips += std::exchange(steps_left_at_load_, steps_left_) != steps_left_;
    const Manner manner{static_cast<uint32_t>(bytes), kind, !thread.orders_by_hand, thread.met_warp,
                        global && talks_through_gm_};
    Span& span = spans_.add(*memory, address, manner, caller, threads.index(), threads.turn());
    if (kind == AccessKind::Atomic) {
      span.posted = true;
      last_atomic_ = &span - spans_.all().data();
    }
    return true;
  }

  void use_atomic_result() { spans_.mark_returning(last_atomic_); }

  const abi::Dim3 size;
  Threads threads;

 private:
  // What is in bounds but in neither UB nor GM, such as a global, is left to the scalar unit.
  [[gnu::noinline]] bool report_if_outside(uintptr_t address, size_t bytes, AccessKind kind) {
    if (core_.launch().scheduler().program_segment_end(address)) return false;
    const auto on_chip = machine::OnChipMemory::instance().locate(address);
    isa::Access access{.operand = "a thread's access",
                       .kind = kind,
                       .place = {.address = address, .space = on_chip ? on_chip->space : Space::GM},
                       .region = {address, bytes},
                       .alignment = 1};
    machine::check_bounds(core_, core_.site(), "SIMT function", Pipe::V, access);
    return !access.in_bounds;
  }

  // The host's compiler loads a plain word once, before the loop that waits for it. Such a thread makes no
  // more accesses, and so never gives way.
  bool report_blind_wait() {
    if (threads.steps_in_turn() < core_.launch().options().step_budget / 2) return false;
    core_
        .error(
            FindingKind::Unsupported,
            "Jumar cannot end the loop of thread {}, which reads no memory and so lets no other thread run",
            threads.index())
        .note(
            "if it waits on a word that is not `volatile`, the host's compiler has loaded that only once; a "
            "chip may load it anew, and go on")
        .fix("read the word through a `volatile` pointer; if the loop only computes, raise --step-budget");
    return true;
  }

  [[noreturn]] void give_up_polling() {
    if (is_whole_kernel(core_))
      core_.error(FindingKind::Deadlock, "thread {} waits for a word that nothing changes", threads.index())
          .note("on a chip, memory that nothing has written need not be zeros");
    else
      core_
          .error(FindingKind::Unsupported,
                 "Jumar does not run the scalar unit beside a SIMT function, and thread {} waits for a word "
                 "that no thread changes",
                 threads.index())
          .note("unless the scalar unit is meant to change it, a chip would hang here");
    core_.abort_launch();
  }

  // A thread that polls must count as waiting, or its block would never let another have the turn.
  [[gnu::noinline]] void begin_turn() {
    if (counted_turn_ == threads.turn())
      threads.wait(polled_turn_ == threads.turn() ? Threads::State::Polling : Threads::State::Ready);
    counted_turn_ = threads.turn();
    accesses_in_turn_ = 0;
    if (spans_.full()) judge_spans();
  }

  // An atomic or a volatile access.
  [[gnu::noinline]] void talk(uintptr_t address, AccessKind kind, bool global) {
    if (kind != AccessKind::Write) poll(address, kind);
    if (global) turn_.take();
    talks_through_gm_ |= global;
    threads.current().orders_by_hand |= global || kind != AccessKind::Atomic;
  }

  void judge_spans() {
    for (const Span& span : spans_.all()) accesses_.record(span);
    tally_.add(spans_.all());
    spans_.clear();
  }

  isa::SimtWork work_done(bool whole_kernel) const {
    isa::SimtWork work{.whole_kernel = whole_kernel};
    for (auto rest = threads.all(); !rest.empty(); ++work.warps) {
      const auto warp = rest.first(std::min<size_t>(kWarpSize, rest.size()));
      work.steps += std::ranges::max_element(warp, {}, &Threads::Thread::steps)->steps;
      rest = rest.subspan(warp.size());
    }
    work.round_trips =
        std::ranges::max_element(threads.all(), {}, &Threads::Thread::round_trips)->round_trips;
    tally_.describe(work);
    return work;
  }

  void poll(uintptr_t address, AccessKind kind) {
    Threads::Thread& thread = threads.current();
    const bool repeats = std::exchange(thread.polled, address) == address && kind == AccessKind::Read;
    repeated_loads_ = repeats ? repeated_loads_ + 1 : 0;
    if (repeated_loads_ * kStepsPerPoll > core_.launch().options().step_budget) give_up_polling();
    polled_turn_ = threads.turn();
  }

  Spans spans_;
  Accesses accesses_;
  Tally tally_;
  Turn turn_;
  const int64_t& steps_left_;  // changes with each basic block
  int64_t steps_left_at_load_ = 0;
  uint32_t counted_turn_ = 0, accesses_in_turn_ = 0, polled_turn_ = 0;
  size_t last_atomic_ = 0;  // its span
  bool talks_through_gm_ = false;
  uint64_t repeated_loads_ = 0;  // in a row, each of the address that its thread polled last
};

// The block owns the function, as a launch may end without unwinding it.
using Running = std::unique_ptr<Function>;
using Grid = std::optional<abi::Dim3>;

Function& running(Core& core) {
  const Running& function = core.block_state<Running>();
  if (function) return *function;
  core.error(FindingKind::BadParameter, "this SIMT call is outside any SIMT function")
      .fix("start the function with `asc_vf_call<f>(dim3(threads), ...)`, or build with --enable-simt");
  core.abort_launch();
}

uint32_t along(abi::Dim3 size, uint32_t axis) { return axis == 0 ? size.x : axis == 1 ? size.y : size.z; }

uint32_t position(uint32_t index, abi::Dim3 size, uint32_t axis) {
  if (size.y == 1 && size.z == 1) return axis == 0 ? index : 0;
  return (axis == 0 ? index : axis == 1 ? index / size.x : index / size.x / size.y) % along(size, axis);
}

}  // namespace

bool begin_atomic(Core& core, abi::Update update, uintptr_t address, size_t bytes, uintptr_t caller) {
  const Running& function = core.block_state<Running>();
  if (!function) return false;
  function->threads.current().orders_by_hand |=
      update == abi::Update::Exchange || update == abi::Update::CompareExchange;
  if (!function->claim(address, bytes, AccessKind::Atomic, ScalarPath::Bypass, caller))
    core.scalar_access(address, bytes, AccessKind::Atomic, ScalarPath::Bypass);
  return true;
}

void use_atomic_result(Core& core) {
  if (const Running& function = core.block_state<Running>()) function->use_atomic_result();
}

bool is_whole_kernel(Core& core) { return core.block_state<Grid>().has_value(); }

}  // namespace jumar::api::simt

namespace jumar::abi::vector::simt {

using namespace api::simt;

void run(Dim3 threads, void (*body)(void*), void* closure) {
  Core& core = Core::current();
  if (core.arch() != Arch::Dav3510) core.not_on_this_chip("SIMT");
  Running& function = core.block_state<Running>();
  if (function || core.kind() == CoreKind::Cube) {
    core.error(FindingKind::BadParameter, "only a vector core's scalar unit can start a SIMT function");
    core.abort_launch();
  }
  const double count = 1.0 * threads.x * threads.y * threads.z;
  if (!core.check_range("a SIMT function", "the number of threads",
                        static_cast<int64_t>(std::min(count, 1e18)), 1, kMaxThreads))
    core.abort_launch();
  function = std::make_unique<Function>(core, threads, body, closure);
  function->run(is_whole_kernel(core));
  function.reset();
}

void run_block(const LaunchRequest& request) {
  Core::current().block_state<Grid>() = request.grid;
  run(request.threads, request.call, request.arguments);
}

uint32_t coordinate(Variable variable, uint32_t axis) {
  Core& core = Core::current();
  if (variable == Variable::GridSize || variable == Variable::BlockIndex) {
    const CoreIdentity& identity = core.identity();
    const Dim3 grid = core.block_state<Grid>().value_or(Dim3{identity.blocks * identity.sub_blocks});
    return variable == Variable::GridSize
               ? along(grid, axis)
               : position(identity.block * identity.sub_blocks + identity.sub_block, grid, axis);
  }
  const Function& function = running(core);
  return variable == Variable::BlockSize ? along(function.size, axis)
                                         : position(function.threads.index(), function.size, axis);
}

uint32_t lane() { return running(Core::current()).threads.index() % kWarpSize; }
void barrier() { running(Core::current()).threads.wait(Threads::State::AtBarrier); }
void fence() { running(Core::current()).threads.current().orders_by_hand = true; }

Reach reach_of(const void* pointer) {
  Core& core = Core::current();
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address - core.base_of(Space::UB) < core.architecture().extent(Space::UB)) return Reach::Unified;
  return machine::GlobalMemory::instance().find(address) ? Reach::Global : Reach::Local;
}

uintptr_t ub_base() { return Core::current().base_of(Space::UB); }

uint32_t tile_size(uint32_t asked) {
  if (asked <= kWarpSize && std::has_single_bit(asked)) return asked;
  Core& core = Core::current();
  core.error(FindingKind::BadParameter, "a tile of {} threads is not a power of two up to 32", asked);
  core.abort_launch();
}

uint64_t exchange(Exchange kind, DataType type, uint64_t value, int32_t distance, int32_t width,
                  uint32_t line) {
  Core& core = Core::current();
  if (width < 1 || width > kWarpSize || !std::has_single_bit<uint32_t>(width)) {
    core.error(FindingKind::BadParameter, "a shuffle's width is {}, not a power of two up to 32", width);
    width = kWarpSize;
  }
  Threads& threads = running(core).threads;
  threads.current().call = {kind, type, distance, width, line, value};
  threads.wait(Threads::State::AtWarpCall);
  return threads.current().result;
}

}  // namespace jumar::abi::vector::simt
