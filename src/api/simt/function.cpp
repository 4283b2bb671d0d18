#include "api/simt/function.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <utility>

#include "check/thread_winners.h"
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

// What a load that finds nothing new costs of the step budget.
constexpr uint64_t kStepsPerPoll = machine::Engine::kStepsPerOp;
// The compiler may put some loads between an atomic and the use of its result. The thread keeps running for
// those.
constexpr uint32_t kLoadsBeforeResult = 32;
// With the checks off, a poll counts as a wait after this many.
constexpr uint32_t kRepeatsOfWait = 1 << 16;

// The warps of a block that have reached a lock or a ticket.
struct Competitors {
  std::bitset<kMostThreads / kWarpSize> warps;
};

}  // namespace

abi::Dim3 grid_of(Core& core) {
  return core.block_state<Grid>().value_or(abi::Dim3{core.identity().blocks * core.identity().sub_blocks});
}

Function::Function(Core& core, abi::Dim3 size, void (*body)(void*), void* closure)
    : NativeWork(core),
      size(size),
      grid(grid_of(core)),
      threads(core, size.x * size.y * size.z, body, closure,
              {[this](const Event& meeting) { on_meeting(meeting); }, [this] { return give_way(); }}),
      log_(core),
      turn_(core),
      accesses_(core, threads, log_, turn_, mixed_),
      links_(core, threads.all().size()),
      steps_left_(machine::ScalarUnit::current()->steps_left) {}

void Function::call(Core& core, abi::Dim3 size, void (*body)(void*), void* closure) {
  std::unique_ptr<Function>& function = core.block_state<Latest>().function;
  core.engine().scalar().native_work = nullptr;
  function = std::make_unique<Function>(core, size, body, closure);
  function->begin();
  // A flag may still be polled.
  if (function->run() && !core.engine().scalar().native_work) function.reset();
}

void Function::begin() {
  start();
  check_room_for_cache(core_, accesses_.allotted_ub());
  log_.add({.kind = Kind::Begin,
            .threads = static_cast<uint16_t>(threads.all().size()),
            .epoch = threads.current().epoch});
  log_.flush();
  // Its first load may already be a wait for another block.
  accesses_.flushes = core_.launch().spec().flushes;
  if (accesses_.flushes) take_turn();
}

// Returns whether it has ended.
bool Function::run() {
  machine::Engine& engine = core_.engine();
  trial_at_start_ = machine::current_trial();
  core_.block_state<Latest>().running = this;
  first_local_.outer = machine::innermost_local();
  if (first_local_.outer) machine::innermost_local() = &first_local_;
  const bool ended = threads.run();
  if (trial_) trial_->start_again();
  machine::innermost_local() = first_local_.outer;
  core_.block_state<Latest>().running = nullptr;
  if (ended) {
    end();
  } else {
    had_turn_ = turn_.held();
    retire({});
    turn_.release();
    // The compiler's fences before the call hold for all parts.
    if (!std::exchange(has_suspended_, true) && engine.auto_sync())
      engine.ordering().acquire(Pipe::V, engine.ordering().release(Pipe::S, engine.sequence()));
    engine.suspend_native_work([this] { resume(); });
  }
  if (has_suspended_ || (scalar_flags_.has_thread_writes() && !engine.auto_sync()))
    scalar_flags_.watch_scalar_unit();
  return ended;
}

void Function::resume() {
  if (scalar_flags_.scalar_unit_has_worked()) repeated_loads_ = 0;
  progress_when_idle_ = progress_;
  go_on();
  for (const auto& [address, bytes] : scalar_flags_.take_awaited())
    log_.add({.kind = Kind::Relay, .bytes = static_cast<uint32_t>(bytes), .address = address});
  if (had_turn_) {
    turn_.take();
    accesses_.begin_turn();
  }
  run();
}

void Function::end() {
  bound.check(core_, threads.all().size());
  accesses_.close_spans();
  log_.add({.kind = Kind::End});
  retire(work_done());
  turn_.release();
  core_.engine().end_native_work();
}

bool Function::claim(uintptr_t address, size_t bytes, AccessKind kind, ScalarPath path, uintptr_t caller) {
  if (trial_ && trial_->watch(address, bytes, kind, caller)) [[unlikely]]
    return true;
  log_.settle();
  Memory* memory = accesses_.locate(address, bytes);
  if (!memory || bytes > Manner::kMostBytes) return report_if_outside(address, bytes, kind);
  const bool global = memory->space == Space::GM;
  if (path != ScalarPath::Plain || (accesses_.flushes && accesses_.polls(caller))) {
    prepare_to_talk(address, bytes, kind, global);
  } else if (!fresh_waits_.empty() && global) {
    learn_from_pipes();
  }
  if (counted_turn_ != threads.turn() || (accesses_in_turn_ >= Spans::kAccessesPerTurn &&
                                          (kind != AccessKind::Read || accesses_in_turn_ >= result_due_)))
    begin_turn(address, global);
  ++accesses_in_turn_;
  // Automatic sync makes a scalar unit that has not run beside the function wait for all of it.
  if (mixed_ && path != ScalarPath::Plain && kind != AccessKind::Read &&
      (!global || has_suspended_ || !core_.engine().auto_sync()))
    raise_flag(address, bytes, kind == AccessKind::Atomic);

  if (global && kind == AccessKind::Read)
    threads.current().round_trips += std::exchange(steps_left_at_load_, steps_left_) != steps_left_;
  Span& span = accesses_.add(*memory, address, bytes, kind,
                             path != ScalarPath::Plain && kind != AccessKind::Atomic, caller);
  if (kind == AccessKind::Atomic) {
    span.posted = true;
    result_due_ = accesses_in_turn_ + kLoadsBeforeResult;
    last_atomic_ = {accesses_.number_of(span), {.address = address}, threads.index(), global};
  }
  if (mixed_ && path != ScalarPath::Plain) threads.current().waits = span.manner.polls;
  if (span.manner.polls && mixed_) scalar_flags_.acquire_for_threads(address);
  if (mixed_ && global && turn_.held()) link_pipes(span, address, path);
  machine::watch_thread_access(core_, memory->space, address, bytes, kind);
  return true;
}

void Function::claim_store(uintptr_t address, size_t bytes, Event::Caching caching, uintptr_t caller) {
  accesses_.caching = caching;
  core_.engine().scalar().access_once(address, bytes, AccessKind::Write, ScalarPath::Plain, caller);
  accesses_.caching = Event::Caching::Words;
}

void Function::claim_atomic(const AtomicCall& atomic) {
  if (log_.enabled() && atomic.tests_word()) judge_guesses(atomic);
  if (log_.enabled() && (fenced_ || atomic.swaps())) try_other_winner(atomic);
  if (trial_) trial_->watch(atomic);
  last_atomic_ = {};
  may_wait_ = atomic.swaps() || atomic.value == 0;
  const bool claimed =
      claim(atomic.address, atomic.bytes(), AccessKind::Atomic, ScalarPath::Bypass, atomic.caller);
  may_wait_ = false;
  if (!claimed) core_.scalar_access(atomic.address, atomic.bytes(), AccessKind::Atomic, ScalarPath::Bypass);
  if (last_atomic_.call.address != atomic.address) return;
  last_atomic_.call = atomic;
  if (!log_.enabled()) return;
  log_.last()->swaps = atomic.swaps();
  log_.last()->operation = atomic.operation();
}

// Each thread that is held costs every block some turns, so only the first core holds more than one.
void Function::try_other_winner(const AtomicCall& atomic) {
  auto competed =
      core_.block_state<Competitors>().warps[core_.index() == 0 ? threads.index() / kWarpSize : 0];
  if (competed) return;
  competed = true;
  log_.settle();
  const bool global = !core_.find_owner(atomic.address);
  if (global) take_turn();
  if (!check::other_winner::try_once(core_)) return;
  (global ? turn_.shared().latecomers : latecomers_).hold(threads, [this] {
    return progress_ + (turn_.held() ? turn_.shared().progress : 0);
  });
  log_.settle();
}

void Function::judge_guesses(const AtomicCall& atomic) {
  using Verdict = GuessTrial::Verdict;
  for (const Accesses::Load& load : accesses_.recent_loads()) {
    if (load.address != atomic.address || load.thread != threads.index() ||
        !judged_.emplace(load.caller, atomic.caller).second)
      continue;
    log_.settle();
    const std::optional<Verdict> verdict = GuessTrial::judge(core_, threads, load.caller, atomic, trial_);
    if (!verdict) return log_.disable();
    if (verdict == Verdict::Data) continue;
    const diag::Site site = accesses_.site_of(load.caller);
    log_.add({.kind = Kind::Guess, .site = site, .value = accesses_.site_of(atomic.caller).id});
    if (verdict == Verdict::Unknown)
      core_.findings()
          .add(FindingKind::Unchecked, Severity::Warning, {"guess", site, {}}, core_.name(),
               "Jumar could not try whether this load only prepares the atomic after it, and takes it that "
               "it does")
          .fix("read the word with an atomic, or use the atomic's own result");
  }
}

uint64_t Function::use_atomic_result(uint64_t old) {
  const Atomic& atomic = last_atomic_;
  threads.current().went_alone = true;
  if (!atomic.call.address || atomic.thread != threads.index()) return old;
  check_atomic_result(core_, atomic.call);
  accesses_.mark_returning(atomic.span);
  if (!log_.enabled()) return old;
  log_.settle();
  // The atomic's own event may have been told already. A second one, which changes nothing, then stands in.
  if (!log_.last() || log_.last()->kind != Kind::Update)
    log_.add({.kind = Kind::Update,
              .global = atomic.global,
              .thread = static_cast<uint16_t>(atomic.thread),
              .bytes = static_cast<uint32_t>(atomic.call.bytes()),
              .epoch = threads.current().epoch,
              .site = accesses_.site_of(atomic.call.caller),
              .address = atomic.call.address});
  Event& event = *log_.last();
  event.result_used = true;
  // A ticket that can acquire nothing needs no trial.
  if (event.value != event.before && !fenced_ && !(atomic.global && turn_.shared().fenced)) return old;
  if (mixed_ && atomic.global) links_.note_wait(atomic.call.address, atomic.call.bytes());
  machine::PausedRead paused = accesses_.next_read;
  paused.result = old;
  paused.steps = threads.steps_of_current();
  log_.flush(&paused);
  threads.current().waits = paused.waits;
  if (paused.waits && mixed_) scalar_flags_.acquire_for_threads(atomic.call.address);
  return paused.result;
}

void Function::fence(bool device, uint32_t line) {
  log_.settle();
  fenced_ = fenced_since_part_ = true;
  if (device) {
    take_turn();
    turn_.shared().fenced = true;
    links_.note_device_fence();
  }
  threads.fence(device, line);
}

// It is a part of the function, and no op of its own. The checks must first hear of all earlier loads.
void Function::flush_data_cache(uintptr_t begin, uintptr_t end) {
  take_turn();
  accesses_.flushes = true;
  accesses_.close_spans();
  log_.flush();
  const machine::Op op{core_.engine().sequence() + 1, {}};
  for (machine::Observer* observer : core_.launch().observers())
    observer->on_cache_flush(core_, op, begin, end);
}

// Makes an instruction of the accesses since the last one.
void Function::retire(const isa::SimtWork& work) {
  accesses_.close_spans();
  log_.flush();
  links_.acquire();
  // Whoever sees this function's flag must find its accesses in the machine's history already.
  const bool raised_flags = mixed_ && links_.has_fenced();
  isa::SimtInstruction instruction(work);
  instruction.orders_by_hand = turn_.held();
  instruction.auto_synced = !has_suspended_;
  instruction.told_flags = raised_flags || !mixed_;
  if (!raised_flags) turn_.release();
  accesses_.describe(instruction);
  finish(instruction);
}

// What is in bounds but in neither UB nor GM, such as a global, is left to the scalar unit.
[[gnu::noinline]] bool Function::report_if_outside(uintptr_t address, size_t bytes, AccessKind kind) {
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

// Ends the launch if nothing but such loads has happened for too long.
void Function::count_repeats(uint32_t loads, bool are_plain) {
  repeated_loads_ += loads;
  if (repeated_loads_ * kStepsPerPoll <= core_.launch().options().step_budget ||
      machine::current_trial() == machine::Trial::OfCore)
    return;
  accesses_.close_spans();
  log_.flush();
  core_.error(FindingKind::Deadlock, "thread {} waits for a word that nothing changes", threads.index())
      .note(are_plain
                ? "the word is not `volatile`, so the chip's compiler may also load it once, or drop the loop"
                : "on a chip, memory that nothing has written need not be zeros");
  core_.abort_launch();
}

// A thread that polls must count as waiting, or its block would never let another have the turn.
[[gnu::noinline]] void Function::begin_turn(uintptr_t address, bool global) {
  if (counted_turn_ == threads.turn()) {
    // A bare loop that keeps coming back to one word waits for it, though the word is not volatile.
    Threads::Thread& thread = threads.current();
    const bool spins = polled_turn_ != threads.turn() && 2 * bare_rounds_ > Spans::kAccessesPerTurn &&
                       std::exchange(thread.polled, address) == address;
    thread.repeats += spins;
    if (spins) count_repeats(Spans::kAccessesPerTurn, true);
    if (spins && global) take_turn();
    const bool polls = spins || polled_turn_ == threads.turn();
    if (!polls) note_progress();
    threads.wait(polls ? Threads::State::Polling : Threads::State::Ready);
    log_.settle();
  }
  counted_turn_ = threads.turn();
  accesses_in_turn_ = result_due_ = bare_rounds_ = 0;
  if (accesses_.full()) accesses_.close_spans();
}

// Before an atomic or a volatile access.
[[gnu::noinline]] void Function::prepare_to_talk(uintptr_t address, size_t bytes, AccessKind kind,
                                                 bool global) {
  const bool may_wait = std::exchange(may_wait_, false) || kind == AccessKind::Read;
  if (global) take_turn();
  // The lanes of a warp load a word together, so none of them sees what one then does to it.
  if (kind != AccessKind::Read && loaded_turn_ == threads.turn()) {
    threads.wait(Threads::State::Ready);
    log_.settle();
  }
  // On the chip other lanes draw from a counter at the same time, so one thread must not get all its first
  // tickets.
  if (Threads::Thread& own = threads.current(); kind == AccessKind::Atomic && !may_wait && own.went_alone &&
                                                own.polled == address &&
                                                !std::exchange(own.has_drawn_twice, true)) {
    threads.wait(Threads::State::Ready);
    log_.settle();
  }
  const bool in_step = kind == AccessKind::Read && !global;
  if (in_step) {
    threads.keep_step();
    log_.settle();
    loaded_turn_ = threads.turn();
  }
  if (kind == AccessKind::Write) return;
  polled_turn_ = threads.turn();
  Threads::Thread& thread = threads.current();
  // Loads in one basic block, as in an unrolled loop, are one look at the word.
  if (std::exchange(polled_step_, core_.steps()) == core_.steps() && thread.polled == address) return;
  // The copies that try a value are compared by their accesses, so it must not change who runs next.
  const bool tries_value = machine::current_trial() == machine::Trial::OfCore && !trial_;
  const uint64_t value = may_wait && !tries_value ? EventLog::bytes_at(address, bytes) : 0;
  const auto hash = static_cast<uint32_t>((address ^ std::rotl(value, 32)) * 0x9E3779B97F4A7C15 >> 32);
  const bool repeats = may_wait && std::ranges::count(thread.seen, hash) != 0;
  thread.polled = address;
  accesses_.next_read = {
      .spins = mixed_ && (repeats || has_suspended_ || scalar_flags_.has_copied_flag(address)),
      .relayed = has_suspended_ && scalar_flags_.is_from_scalar_unit(address)};
  if (!repeats) {
    std::shift_right(thread.seen.begin(), thread.seen.end(), 1);
    thread.seen[0] = hash;
    thread.repeats = 0;
    return note_progress();
  }
  count_repeats(1, false);
  // A loop with a barrier or a warp operation in it never uses up a turn.
  ++thread.repeats;
  if (in_step) return;
  if (!std::has_single_bit(thread.repeats) && thread.repeats % Spans::kAccessesPerTurn != 0) return;
  threads.wait(Threads::State::Polling);
  log_.settle();
  polled_turn_ = threads.turn();
}

void Function::note_progress() {
  ++progress_;
  repeated_loads_ = 0;
  if (turn_.held()) progress_seen_ = ++turn_.shared().progress;
}

void Function::take_turn() {
  if (turn_.held()) return;
  accesses_.close_spans();
  log_.flush();
  turn_.take();
  accesses_.begin_turn();
  log_.add({.kind = Kind::Talk});
}

// Returns whether the scalar unit should go on.
bool Function::give_way() {
  if (trial_) trial_->note_idle();
  if (trial_ || !turn_.held()) return waits_for_scalar_unit();
  accesses_.close_spans();
  log_.flush();
  // Another core may now go by this function's flag. The last instruction bears the cost of all.
  if (links_.take_published() && machine::current_trial() != machine::Trial::OfCore) {
    retire({});
    go_on();
  }
  turn_.release();
  if (mixed_) core_.engine().yield();  // the group's other cores take no turns
  turn_.take();
  accesses_.begin_turn();
  if (std::exchange(progress_seen_, turn_.shared().progress) != turn_.shared().progress) repeated_loads_ = 0;
  return waits_for_scalar_unit();
}

// A wait in GM is nearly always for another core, so that gets half the budget first.
bool Function::waits_for_scalar_unit() {
  if (!mixed_ || std::exchange(progress_when_idle_, progress_) != progress_ ||
      machine::current_trial() != trial_at_start_)
    return false;
  if (repeated_loads_ * kStepsPerPoll > core_.launch().options().step_budget / 2) return true;
  const auto is_held_up = [&](const Threads::Thread& thread) {
    if (!thread.polls()) return thread.state > Threads::State::Polling;
    const bool in_ub = core_.find_owner(thread.polled) != nullptr;
    return thread.repeats != 0 &&
           (has_suspended_ || (in_ub && (thread.waits || thread.repeats >= kRepeatsOfWait)));
  };
  return std::ranges::any_of(threads.all(), &Threads::Thread::polls) &&
         std::ranges::all_of(threads.all(), is_held_up);
}

// Before a volatile store or an atomic. The scalar unit may be polling the word.
[[gnu::noinline]] void Function::raise_flag(uintptr_t address, size_t bytes, bool is_atomic) {
  if (std::exchange(fenced_since_part_, false) && machine::current_trial() == trial_at_start_) {
    const bool had_turn = turn_.held();
    retire({});
    scalar_flags_.set_release(core_.engine().ordering().release(Pipe::V, core_.engine().sequence()));
    go_on();
    if (had_turn) turn_.take();
  }
  if (fenced_ || has_suspended_ || !is_atomic) scalar_flags_.note_thread_write(address, bytes);
}

void Function::on_meeting(const Event& meeting) {
  if (meeting.kind == Kind::Barrier) accesses_.barrier();
  log_.add(meeting);
}

[[gnu::noinline]] void Function::link_pipes(const Span& span, uintptr_t address, ScalarPath path) {
  const AccessKind kind = span.manner.kind();
  if (span.manner.polls) {
    links_.note_wait(address, span.manner.bytes);
    fresh_waits_.emplace(address, size_t{span.manner.bytes});
  }
  if (kind == AccessKind::Read || !links_.has_fenced()) return;
  if (!links_.follows_fence(threads.index()) && path == ScalarPath::Plain) return;
  links_.publish({.operand = "a store",
                  .kind = kind,
                  .place = {.address = address},
                  .region = {address, span.manner.bytes},
                  .site = accesses_.site_of(span.caller)});
}

// The check of the data cache must know which lines were filled before a wait, and which after.
[[gnu::noinline]] void Function::learn_from_pipes() {
  const auto has_news = [&](const auto& word) { return links_.has_news(word.first, word.second); };
  if (std::ranges::none_of(std::exchange(fresh_waits_, {}), has_news)) return;
  accesses_.close_spans();
  log_.flush();
  links_.acquire();
  log_.add({.kind = Kind::Learn});
  log_.flush();
}

isa::SimtWork Function::work_done() const {
  isa::SimtWork work{.whole_kernel = !mixed_};
  for (auto rest = threads.all(); !rest.empty(); ++work.warps) {
    const auto warp = rest.first(std::min<size_t>(kWarpSize, rest.size()));
    work.steps += std::ranges::max_element(warp, {}, &Threads::Thread::steps)->steps;
    rest = rest.subspan(warp.size());
  }
  work.round_trips = std::ranges::max_element(threads.all(), {}, &Threads::Thread::round_trips)->round_trips;
  accesses_.describe(work);
  return work;
}

}  // namespace jumar::api::simt
