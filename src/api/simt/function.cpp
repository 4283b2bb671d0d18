#include "api/simt/function.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "api/simt/accesses.h"
#include "api/simt/pipe_links.h"
#include "machine/endless_loop.h"
#include "machine/launch.h"
#include "machine/memory/bounds.h"
#include "machine/memory/definedness.h"
#include "machine/memory/global_memory.h"
#include "machine/memory/on_chip_memory.h"
#include "machine/pipes/engine.h"
#include "machine/pipes/scalar_unit.h"
#include "machine/scheduler.h"

namespace jumar::api::simt {
namespace {

using isa::AccessKind;
using machine::Core;
using machine::ScalarPath;
using Event = machine::ThreadEvent;
using Kind = Event::Kind;

constexpr uint64_t kMaxThreads = 2048;
// What a load that finds nothing new costs of the step budget.
constexpr uint64_t kStepsPerPoll = machine::Engine::kStepsPerOp;
// The compiler may put some loads between an atomic and the use of its result. The thread keeps running for
// those.
constexpr uint32_t kLoadsBeforeResult = 32;

using Grid = std::optional<abi::Dim3>;

abi::Dim3 grid_of(Core& core) {
  return core.block_state<Grid>().value_or(abi::Dim3{core.identity().blocks * core.identity().sub_blocks});
}

// Correct code often drops such a value, so trials decide whether it does harm. The real run keeps `value`.
uint64_t undefined_result(Core& core, uint32_t thread, uint64_t value) {
  machine::LoadWatcher* watcher = machine::load_watcher(core);
  if (!watcher) return value;
  const machine::LoadWatcher::Filler filler = watcher->on_undefined_load(
      core, {.begin = 0, .end = 0, .site = core.site(), .pipe = Pipe::V, .may_be_innocent = true});
  if (!filler) return value;
  std::array<uint8_t, sizeof(value)> bytes{};
  for (size_t index = 0; index < bytes.size(); ++index) bytes[index] = filler(thread * bytes.size() + index);
  return std::bit_cast<uint64_t>(bytes);
}

class Function final : public machine::NativeWork {
 public:
  Function(Core& core, abi::Dim3 size, void (*body)(void*), void* closure)
      : NativeWork(core),
        size(size),
        grid(grid_of(core)),
        threads(core, size.x * size.y * size.z, body, closure,
                {[this](const Event& meeting) { on_meeting(meeting); }, [this] { give_way(); }}),
        log_(core),
        turn_(core),
        accesses_(core, threads, log_, turn_),
        links_(core, threads.all().size()),
        steps_left_(machine::ScalarUnit::current()->steps_left) {}

  void run() {
    start();
    log_.add({.kind = Kind::Begin,
              .threads = static_cast<uint16_t>(threads.all().size()),
              .epoch = threads.current().epoch});
    core_.block_state<machine::EndlessLoop>().report = [this] { return report_blind_wait(); };
    threads.run();
    core_.block_state<machine::EndlessLoop>() = {};
    accesses_.close_spans();
    log_.add({.kind = Kind::End});
    log_.flush();
    retire(work_done());
    turn_.release();
  }

  bool claim(uintptr_t address, size_t bytes, AccessKind kind, ScalarPath path, uintptr_t caller) override {
    log_.settle();
    Memory* memory = accesses_.locate(address, bytes);
    if (!memory || bytes > Manner::kMostBytes) return report_if_outside(address, bytes, kind);
    const bool global = memory->space == Space::GM;
    if (path != ScalarPath::Plain) prepare_to_talk(address, bytes, kind, global);
    if (counted_turn_ != threads.turn() || (accesses_in_turn_ >= Spans::kAccessesPerTurn &&
                                            (kind != AccessKind::Read || accesses_in_turn_ >= result_due_)))
      begin_turn();
    ++accesses_in_turn_;

    if (global && kind == AccessKind::Read)
      threads.current().round_trips += std::exchange(steps_left_at_load_, steps_left_) != steps_left_;
    Span& span = accesses_.add(*memory, address, bytes, kind,
                               path != ScalarPath::Plain && kind != AccessKind::Atomic, caller);
    if (kind == AccessKind::Atomic) {
      span.posted = true;
      result_due_ = accesses_in_turn_ + kLoadsBeforeResult;
      last_atomic_ = {accesses_.number_of(span), address, bytes, caller, threads.index(), global};
    }
    if (mixed_ && global && turn_.held()) link_pipes(span, address, path);
    machine::watch_thread_access(core_, memory->space, address, bytes, kind);
    return true;
  }

  bool claim_atomic(abi::Update update, uintptr_t address, size_t bytes, uintptr_t caller) {
    using enum abi::Update;
    swaps_ = update == Exchange || update == CompareExchange;
    if (update == CompareExchange || update == Max || update == Min || update == And || update == Or)
      accesses_.note_guess(address, caller);
    last_atomic_ = {};
    const bool swaps = swaps_,
               claimed = claim(address, bytes, AccessKind::Atomic, ScalarPath::Bypass, caller);
    swaps_ = false;
    if (last_atomic_.address != address) return claimed;
    if (!log_.enabled()) return claimed;
    log_.last()->swaps = swaps;
    log_.last()->operation = update == Add || update == Sub ? abi::Atomic::Add
                             : update == Max                ? abi::Atomic::Max
                             : update == Min                ? abi::Atomic::Min
                                                            : abi::Atomic::None;
    return claimed;
  }

  uint64_t use_atomic_result(uint64_t old) {
    const Atomic& atomic = last_atomic_;
    threads.current().went_alone = true;
    if (!atomic.address || atomic.thread != threads.index()) return old;
    accesses_.mark_returning(atomic.span);
    if (!log_.enabled()) return old;
    log_.settle();
    // The atomic's own event may have been told already. A second one, which changes nothing, then stands in.
    if (!log_.last() || log_.last()->kind != Kind::Update)
      log_.add({.kind = Kind::Update,
                .global = atomic.global,
                .thread = static_cast<uint16_t>(atomic.thread),
                .bytes = static_cast<uint32_t>(atomic.bytes),
                .epoch = threads.current().epoch,
                .site = accesses_.site_of(atomic.caller),
                .address = atomic.address});
    Event& event = *log_.last();
    event.result_used = true;
    // A ticket that can acquire nothing needs no trial.
    if (event.value != event.before && !fenced_ && !(atomic.global && turn_.shared().fenced)) return old;
    if (mixed_ && atomic.global) links_.note_wait(atomic.address, atomic.bytes);
    machine::PausedRead paused{old};
    log_.flush(&paused);
    return paused.result;
  }

  void fence(bool device, uint32_t line) {
    log_.settle();
    fenced_ = true;
    if (device) {
      take_turn();
      turn_.shared().fenced = true;
      links_.note_device_fence();
    }
    threads.fence(device, line);
  }

  // It is a part of the function, and no op of its own. The checks must first hear of all earlier loads.
  void flush_data_cache(uintptr_t begin, uintptr_t end) {
    take_turn();
    accesses_.close_spans();
    log_.flush();
    const machine::Op op{core_.engine().sequence() + 1, {}};
    for (machine::Observer* observer : core_.launch().observers())
      observer->on_cache_flush(core_, op, begin, end);
  }

  const abi::Dim3 size, grid;
  Threads threads;

 private:
  struct Atomic {
    size_t span = 0;
    uintptr_t address = 0;
    size_t bytes = 0;
    uintptr_t caller = 0;
    uint32_t thread = 0;
    bool global = false;
  };

  // Makes an instruction of the accesses since the last one.
  void retire(const isa::SimtWork& work) {
    links_.acquire();
    // Whoever sees this function's flag must find its accesses in the machine's history already.
    const bool raised_flags = mixed_ && links_.has_fenced();
    isa::SimtInstruction instruction(work);
    instruction.orders_by_hand = turn_.held();
    instruction.told_flags = raised_flags || !mixed_;
    if (!raised_flags) turn_.release();
    accesses_.describe(instruction);
    finish(instruction);
  }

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
    accesses_.close_spans();
    log_.flush();
    if (!mixed_)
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
    if (counted_turn_ == threads.turn()) {
      const bool polls = polled_turn_ == threads.turn();
      if (!polls) note_progress();
      threads.wait(polls ? Threads::State::Polling : Threads::State::Ready);
      log_.settle();
    }
    counted_turn_ = threads.turn();
    accesses_in_turn_ = result_due_ = 0;
    if (accesses_.full()) accesses_.close_spans();
  }

  // Before an atomic or a volatile access.
  [[gnu::noinline]] void prepare_to_talk(uintptr_t address, size_t bytes, AccessKind kind, bool global) {
    const bool may_wait = std::exchange(swaps_, false) || kind == AccessKind::Read;
    if (global) take_turn();
    if (kind == AccessKind::Write) return;
    polled_turn_ = threads.turn();
    Threads::Thread& thread = threads.current();
    thread.went_alone |= kind == AccessKind::Read;
    // Loads in one basic block, as in an unrolled loop, are one look at the word.
    if (std::exchange(polled_step_, core_.steps()) == core_.steps() && thread.polled == address) return;
    const uint64_t value = may_wait ? EventLog::bytes_at(address, bytes) : 0;
    const bool repeats = may_wait && thread.polled == address && thread.polled_value == value;
    thread.polled = address;
    thread.polled_value = value;
    if (!repeats) {
      thread.repeats = 0;
      return note_progress();
    }
    if (++repeated_loads_ * kStepsPerPoll > core_.launch().options().step_budget &&
        machine::current_trial() != machine::Trial::OfCore)
      give_up_polling();
    // A loop with a barrier or a warp operation in it never uses up a turn.
    ++thread.repeats;
    if (!std::has_single_bit(thread.repeats) && thread.repeats % Spans::kAccessesPerTurn != 0) return;
    threads.wait(Threads::State::Polling);
    log_.settle();
    polled_turn_ = threads.turn();
  }

  void note_progress() {
    repeated_loads_ = 0;
    if (turn_.held()) progress_seen_ = ++turn_.shared().progress;
  }

  void take_turn() {
    if (turn_.held()) return;
    accesses_.close_spans();
    log_.flush();
    turn_.take();
    accesses_.begin_turn();
    log_.add({.kind = Kind::Talk});
  }

  void give_way() {
    if (!turn_.held()) return;
    accesses_.close_spans();
    log_.flush();
    // Another core may now go by this function's flag. The last instruction bears the cost of all.
    if (links_.take_published() && machine::current_trial() != machine::Trial::OfCore) {
      retire({});
      start();
    }
    turn_.release();
    if (mixed_) core_.engine().yield();  // the group's other cores take no turns
    turn_.take();
    accesses_.begin_turn();
    if (std::exchange(progress_seen_, turn_.shared().progress) != turn_.shared().progress)
      repeated_loads_ = 0;
  }

  void on_meeting(const Event& meeting) {
    if (meeting.kind == Kind::Barrier) accesses_.barrier();
    log_.add(meeting);
  }

  [[gnu::noinline]] void link_pipes(const Span& span, uintptr_t address, ScalarPath path) {
    const AccessKind kind = span.manner.kind();
    if (span.manner.polls) links_.note_wait(address, span.manner.bytes);
    if (kind == AccessKind::Read || !links_.has_fenced()) return;
    if (!links_.follows_fence(threads.index()) && path == ScalarPath::Plain) return;
    links_.publish({.operand = "a store",
                    .kind = kind,
                    .place = {.address = address},
                    .region = {address, span.manner.bytes},
                    .site = accesses_.site_of(span.caller)});
  }

  isa::SimtWork work_done() const {
    isa::SimtWork work{.whole_kernel = !mixed_};
    for (auto rest = threads.all(); !rest.empty(); ++work.warps) {
      const auto warp = rest.first(std::min<size_t>(kWarpSize, rest.size()));
      work.steps += std::ranges::max_element(warp, {}, &Threads::Thread::steps)->steps;
      rest = rest.subspan(warp.size());
    }
    work.round_trips =
        std::ranges::max_element(threads.all(), {}, &Threads::Thread::round_trips)->round_trips;
    accesses_.describe(work);
    return work;
  }

  EventLog log_;
  Turn turn_;
  Accesses accesses_;
  PipeLinks links_;
  const bool mixed_ = !is_whole_kernel(core_);
  const int64_t& steps_left_;  // changes with each basic block
  int64_t steps_left_at_load_ = 0;
  uint32_t counted_turn_ = 0, accesses_in_turn_ = 0, polled_turn_ = 0;
  Atomic last_atomic_;
  uint32_t result_due_ = 0;  // in accesses of this turn
  bool swaps_ = false;       // the atomic that is being claimed
  bool fenced_ = false;
  uint64_t repeated_loads_ = 0;  // in a row, each finding what its thread found last
  uint64_t progress_seen_ = 0, polled_step_ = 0;
};

// The block owns the function, as a launch may end without unwinding it.
using Running = std::unique_ptr<Function>;

[[noreturn, gnu::noinline]] void report_no_function(Core& core) {
  core.error(FindingKind::BadParameter, "this SIMT call is outside any SIMT function")
      .fix("start the function with `asc_vf_call<f>(dim3(threads), ...)`, or build with --enable-simt");
  core.abort_launch();
}

Function& running(Core& core) {
  const Running& function = core.block_state<Running>();
  if (!function) report_no_function(core);
  return *function;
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
  if (!function->claim_atomic(update, address, bytes, caller))
    core.scalar_access(address, bytes, AccessKind::Atomic, ScalarPath::Bypass);
  return true;
}

uint64_t use_atomic_result(Core& core, uint64_t old) {
  const Running& function = core.block_state<Running>();
  return function ? function->use_atomic_result(old) : old;
}

bool flush_data_cache(Core& core, uintptr_t begin, uintptr_t end) {
  const Running& function = core.block_state<Running>();
  if (function) function->flush_data_cache(begin, end);
  return function != nullptr;
}

bool is_whole_kernel(Core& core) { return core.block_state<Grid>().has_value(); }

}  // namespace jumar::api::simt

namespace jumar::abi::vector::simt {

using namespace api::simt;

void run(Dim3 threads, void (*body)(void*), void* closure) {
  Core& core = Core::current();
  if (!core.has("simt")) core.not_on_this_chip("SIMT");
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
  function->run();
  function.reset();
}

void run_block(const LaunchRequest& request) {
  Core::current().block_state<Grid>() = request.grid;
  run(request.threads, request.call, request.arguments);
}

uint32_t coordinate(Variable variable, uint32_t axis) {
  Core& core = Core::current();
  const Function* function = core.block_state<Running>().get();
  if (variable == Variable::BlockSize || variable == Variable::ThreadIndex) {
    if (!function) report_no_function(core);
    return variable == Variable::BlockSize ? along(function->size, axis)
                                           : position(function->threads.index(), function->size, axis);
  }
  const CoreIdentity& identity = core.identity();
  const Dim3 grid = function ? function->grid : grid_of(core);
  return variable == Variable::GridSize
             ? along(grid, axis)
             : position(identity.block * identity.sub_blocks + identity.sub_block, grid, axis);
}

uint32_t lane() { return running(Core::current()).threads.index() % kWarpSize; }
void barrier(uint32_t line) { running(Core::current()).threads.barrier(line); }
void fence(Scope scope, uint32_t line) { running(Core::current()).fence(scope == Scope::Device, line); }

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
  const Threads::Thread& thread = threads.current();
  return thread.source_absent ? undefined_result(core, threads.index(), thread.result) : thread.result;
}

}  // namespace jumar::abi::vector::simt
