#include "api/simt/function.h"

#include <algorithm>
#include <bit>
#include <utility>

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

// What a load that finds nothing new costs of the step budget.
constexpr uint64_t kStepsPerPoll = machine::Engine::kStepsPerOp;
// The compiler may put some loads between an atomic and the use of its result. The thread keeps running for
// those.
constexpr uint32_t kLoadsBeforeResult = 32;

}  // namespace

abi::Dim3 grid_of(Core& core) {
  return core.block_state<Grid>().value_or(abi::Dim3{core.identity().blocks * core.identity().sub_blocks});
}

Function::Function(Core& core, abi::Dim3 size, void (*body)(void*), void* closure)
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

void Function::call(Core& core, abi::Dim3 size, void (*body)(void*), void* closure) {
  Running& function = core.block_state<Running>();
  function = std::make_unique<Function>(core, size, body, closure);
  function->run();
  function.reset();
}

void Function::run() {
  start();
  log_.add({.kind = Kind::Begin,
            .threads = static_cast<uint16_t>(threads.all().size()),
            .epoch = threads.current().epoch});
  core_.block_state<machine::EndlessLoop>().report = [this] { return report_blind_wait(); };
  // Its first load may already be a wait for another block.
  accesses_.flushes = core_.launch().spec().flushes;
  if (accesses_.flushes) take_turn();
  threads.run();
  if (trial_) trial_->start_again();
  core_.block_state<machine::EndlessLoop>() = {};
  accesses_.close_spans();
  log_.add({.kind = Kind::End});
  log_.flush();
  retire(work_done());
  turn_.release();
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

void Function::claim_store(uintptr_t address, size_t bytes, Event::Caching caching, uintptr_t caller) {
  accesses_.caching = caching;
  core_.engine().scalar().access_once(address, bytes, AccessKind::Write, ScalarPath::Plain, caller);
  accesses_.caching = Event::Caching::Words;
}

void Function::claim_atomic(const AtomicCall& atomic) {
  if (log_.enabled() && atomic.tests_word()) judge_guesses(atomic);
  if (trial_) trial_->watch(atomic);
  last_atomic_ = {};
  swaps_ = atomic.swaps();
  const bool claimed =
      claim(atomic.address, atomic.bytes(), AccessKind::Atomic, ScalarPath::Bypass, atomic.caller);
  swaps_ = false;
  if (!claimed) core_.scalar_access(atomic.address, atomic.bytes(), AccessKind::Atomic, ScalarPath::Bypass);
  if (last_atomic_.address != atomic.address || !log_.enabled()) return;
  log_.last()->swaps = atomic.swaps();
  log_.last()->operation = atomic.operation();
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

void Function::fence(bool device, uint32_t line) {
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

// The host's compiler loads a plain word once, before the loop that waits for it. Such a thread makes no
// more accesses, and so never gives way.
bool Function::report_blind_wait() {
  if (threads.steps_in_turn() < core_.launch().options().step_budget / 2) return false;
  core_
      .error(FindingKind::Unsupported,
             "Jumar cannot end the loop of thread {}, which reads no memory and so lets no other thread run",
             threads.index())
      .note(
          "if it waits on a word that is not `volatile`, the host's compiler has loaded that only once; a "
          "chip may load it anew, and go on")
      .fix("read the word through a `volatile` pointer; if the loop only computes, raise --step-budget");
  return true;
}

void Function::give_up_polling() {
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
[[gnu::noinline]] void Function::begin_turn() {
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
[[gnu::noinline]] void Function::prepare_to_talk(uintptr_t address, size_t bytes, AccessKind kind,
                                                 bool global) {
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

void Function::note_progress() {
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

void Function::give_way() {
  if (trial_) return trial_->note_idle();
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
  if (std::exchange(progress_seen_, turn_.shared().progress) != turn_.shared().progress) repeated_loads_ = 0;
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
