// Races between SIMT threads, barriers that some threads miss, and loads that may be stale.
//
// Each function has a history of its own for UB and one for GM. Between blocks the machine's history judges,
// by the functions' footprints. But functions that order each other by hand must be judged thread by thread.
// They take turns, and share one history of GM for the launch.
#include "check/factories.h"
#include "check/per_core.h"
#include "check/thread_cache.h"
#include "check/thread_findings.h"
#include "check/thread_trials.h"
#include "machine/memory/on_chip_memory.h"
#include "machine/pipes/engine.h"

namespace jumar::check {
namespace {

using machine::Core;
using Event = machine::ThreadEvent;
using Kind = Event::Kind;

struct Function {
  ThreadOrder order;
  ThreadHistory unified, global;
  WarpWaits waits;
  FlagWritesByAddress flags;  // in UB
  Release relayed;            // what the scalar unit has acquired from the threads
  bool talks = false;
  std::optional<Event> absence;
};

struct State {
  std::unique_ptr<Function> function;
  ThreadCache cache;
  ThreadFindings findings;
  std::vector<StaleLoad> stale_loads;  // one for each line of code
  std::set<diag::Site> guesses;
  std::set<std::pair<diag::Site, diag::Site>> guesses_and_atomics;
};

// A function's histories pass to the next on its host thread, as fresh memory costs more than the checking.
thread_local std::unique_ptr<Function> spare;
constexpr size_t kSpareChunks = size_t{1} << 14;

class ThreadRaceCheck final : public PerCoreCheck<State> {
 public:
  void on_launch_begin(const machine::Launch& launch) override {
    PerCoreCheck::on_launch_begin(launch);
    shared_.clear();
    shared_flags_.clear();
  }

  void on_block_begin(const Core& core) override { state(core).cache.begin_block(); }

  void on_thread_events(const Core& core, const machine::ThreadEvents& batch) override {
    State& own = state(core);
    for (const Event& event : batch.events) {
      if (trials_.in_copy()) trials_.watch(event);
      if (event.kind > Kind::FirstWrite) {
        synchronise(core, own, event);
        continue;
      }
      Function& function = *own.function;
      ThreadHistory& history = !event.global ? function.unified : function.talks ? shared_ : function.global;
      machine::PausedRead* const paused = &event == &batch.events.back() ? batch.paused : nullptr;
      if (event.kind == Kind::QuietLoads) {
        history.set_aside(event, function.order);
        if (event.global) load_through_cache(core, own, history, event);
      } else if (event.kind == Kind::FirstWrite) {
        history.begin_writing(event.before);
      } else if (event.kind == Kind::Load ? event.is_volatile : event.result_used) {
        read_flag(core, history, event, paused);
      } else if (event.kind == Kind::Load) {
        if (paused) try_read(core, event, history.flag_at(event, function.order), *paused);
        if (paused && verdict_on(event.site).use == ReadVerdict::Use::Waits) {
          read_flag(core, history, event, paused);
          // The wait ends only with a line that is as new as the flag.
          own.cache.flush(event.address, event.address + event.bytes);
        } else {
          history.load(event, function.order, !own.guesses.contains(event.site));
        }
        if (event.global) load_through_cache(core, own, history, event);
      } else if (!event.swaps || event.value != event.before) {
        if (event.is_volatile || event.kind == Kind::Update) note_flag_write(function, event);
        history.write(event, function.order);
        function.waits.note_write();
        if (event.global && event.kind == Kind::Store && !event.is_volatile)
          own.cache.store(event, function.order);
      }
      if (!history.found.empty()) take_conflicts(own, history, event.global ? Space::GM : Space::UB);
    }
  }

  void on_cache_flush(const Core& core, const machine::Op&, uintptr_t begin, uintptr_t end) override {
    if (!state(core).function) return;
    state(core).cache.flush(begin, end);
    if (trials_.in_copy()) trials_.watch_flush(begin, end);
  }

  void on_dependence(const Core& core, const machine::Dependence& dependence) override {
    const machine::PastAccess& load = dependence.later;
    if (load.pipe == Pipe::V && dependence.space == Space::GM && load.kind == isa::AccessKind::Read &&
        dependence.ordered)
      note_stale(state(core), state(core).cache.find_stale(dependence));
  }

  void on_launch_end(const machine::Launch& launch) override {
    if (other_winner::in_copy()) other_winner::end_copy(errors_in(launch));
    const std::vector<other_winner::Race> found = errors_in(launch);
    for (const other_winner::Race& race : other_winner::take_races())
      if (std::ranges::none_of(found, [&](const auto& own) { return have_same_lines(own, race); }))
        report_other_winner(*launch.cores()[race.core], race);

    const std::set<diag::Site> guesses = guesses_in(launch);
    spare.reset();
    std::set<std::pair<diag::Site, diag::Site>> pairs;
    for (const auto& core : launch.cores()) pairs.merge(state(*core).guesses_and_atomics);
    for (const auto& core : launch.cores()) {
      // A block whose guesses all spare it the atomic is judged by its footprint, which cannot show that.
      core->findings().erase_if([&](const diag::Cause& cause) {
        return pairs.contains({cause.site, cause.other}) || pairs.contains({cause.other, cause.site});
      });
      state(*core).findings.report(*core, guesses);
      // A stale guess only costs its atomic another try.
      for (const StaleLoad& load : state(*core).stale_loads)
        if (!guesses.contains(load.site)) report_stale_load(*core, load);
    }
  }

 private:
  std::set<diag::Site> guesses_in(const machine::Launch& launch) {
    std::set<diag::Site> guesses;
    for (const auto& core : launch.cores())
      guesses.insert(state(*core).guesses.begin(), state(*core).guesses.end());
    return guesses;
  }

  std::vector<other_winner::Race> errors_in(const machine::Launch& launch) {
    const std::set<diag::Site> guesses = guesses_in(launch);
    std::vector<other_winner::Race> races;
    for (const auto& core : launch.cores()) state(*core).findings.list_errors(*core, guesses, races);
    return races;
  }

  void synchronise(const Core& core, State& own, const Event& event) {
    if (event.kind == Kind::Begin) return begin(core, own, event);
    Function& function = *own.function;
    switch (event.kind) {
      case Kind::Guess:
        own.guesses_and_atomics.emplace(event.site, diag::Site{static_cast<uint32_t>(event.value)});
        return void(own.guesses.insert(event.site));
      case Kind::WarpCall: return function.order.warp_call(event);
      case Kind::BlockFence:
      case Kind::DeviceFence: return function.order.fence(event);
      case Kind::BareRound: return;
      case Kind::Absence: return void(function.absence = event);
      case Kind::Barrier:
        if (const auto absence = std::exchange(function.absence, {})) report_absence(core, *absence, event);
        function.unified.clear();
        if (!function.flags.empty()) function.flags.clear();
        return function.order.barrier(event.epoch);
      case Kind::Talk:
        function.talks = true;
        own.cache.begin_talking();
        shared_.absorb(function.global, function.order);
        function.global.clear();
        return take_conflicts(own, shared_, Space::GM);
      case Kind::Relay:
        return function.relayed.merge(function.unified.flag_at(event, function.order).released);
      case Kind::Learn: return own.cache.learn(core.engine().sequence() + 1, pipe_clock(core));
      default:
        for (const WaitInWarp& wait : function.waits.found()) report_wait_in_warp(core, wait);
        spare = std::move(own.function);
        if (spare->global.capacity() > kSpareChunks) spare.reset();
    }
  }

  static machine::Clock pipe_clock(const Core& core) {
    const machine::Ordering& ordering = core.engine().ordering();
    machine::Clock known = ordering.clock(Pipe::V);
    known.merge(ordering.clock(Pipe::S));
    return known;
  }

  void begin(const Core& core, State& own, const Event& event) {
    follow(core, machine::Topic::Dependence);
    const uint32_t sequence = core.engine().sequence() + 1;
    own.function = std::make_unique<Function>(
        Function{{core.engine().ordering().agent(), sequence, pipe_clock(core), event.threads, event.epoch}});
    own.cache.learn(sequence, pipe_clock(core));
    if (const std::unique_ptr<Function> old = std::move(spare)) {
      (own.function->unified = std::move(old->unified)).clear();
      (own.function->global = std::move(old->global)).clear();
    }
  }

  static void load_through_cache(const Core& core, State& own, ThreadHistory& history, const Event& load) {
    note_stale(own, own.cache.load(load, core.engine().sequence() + 1, own.function->order, history));
  }

  static void note_stale(State& own, const std::optional<StaleLoad>& load) {
    if (load && std::ranges::count(own.stale_loads, load->site, &StaleLoad::site) == 0)
      own.stale_loads.push_back(*load);
  }

  void try_read(const Core& core, const Event& read, const ThreadHistory::Flag& flag,
                machine::PausedRead& paused) {
    if (!trials_.wanted(core, read, true) && !trials_.wanted(core, read, false)) return;
    const ThreadOrder& order = state(core).function->order;
    const bool telling =
        (flag.races && read.value == read.before) || order.would_learn(read.thread, flag.released);
    // The write that a load waits for may come later, or from a block that the shared history lacks.
    const bool may_wait = paused.spins || (read.kind == Kind::Load && (read.global || order.has_fenced()));
    if ((telling || may_wait) && trials_.wanted(core, read, telling))
      trials_.run(core, read, flag, telling, paused);
  }

  FlagWritesByAddress& flags_for(Function& function, const Event& event) {
    return event.global ? shared_flags_ : function.flags;
  }

  void note_flag_write(Function& function, const Event& write) {
    FlagWritesByAddress& flags = flags_for(function, write);
    if (function.order.release_of(write.thread) || (!flags.empty() && flags.contains(write.address)))
      flags[write.address].note_write(write, function.order);
  }

  void try_earlier_values(const Core& core, const Event& read, bool goes_by_it, machine::PausedRead& paused) {
    Function& function = *state(core).function;
    FlagWritesByAddress& flags = flags_for(function, read);
    const auto writes = flags.find(read.address);
    if (writes == flags.end()) return;
    std::optional<ThreadConflict> race;
    if (goes_by_it) race = trials_.try_earlier_values(core, read, writes->second, function.order, paused);
    writes->second.note_read(function.order);
    if (!race) return;
    race->after_short_wait = true;
    state(core).findings.add(*race,
                             machine::OnChipMemory::instance().locate(race->begin) ? Space::UB : Space::GM);
  }

  // A volatile load, a plain one that waits, or an atomic whose result is used.
  void read_flag(const Core& core, ThreadHistory& history, const Event& read, machine::PausedRead* paused) {
    State& own = state(core);
    ThreadOrder& order = own.function->order;
    const bool writes = read.value != read.before;
    ThreadHistory::Flag flag = history.flag_at(read, order);
    if (!writes && trials_.holds_back(read)) {
      trials_.acquire_mark(read, order);
      if (paused && flag.races) trials_.glance(read, *paused);
      return;
    }
    if (paused && paused->relayed) flag.released.merge(own.function->relayed);
    if (paused) try_read(core, read, flag, *paused);
    const ReadVerdict verdict = verdict_on(read.site);
    const bool waits = verdict.use == ReadVerdict::Use::Waits;
    if (paused) paused->waits = waits;
    own.function->waits.note_read(read, waits, paused ? paused->steps : 0, order, history);
    const bool is_guided = flag.races && verdict.use >= ReadVerdict::Use::Steers && verdict.acquires();
    if (paused && !writes) try_earlier_values(core, read, is_guided, *paused);

    if (trials_.holds_back(read))
      trials_.acquire_mark(read, order);
    else if (verdict.acquires())
      order.acquire(read.thread, flag.released);
    if (writes) {
      note_flag_write(*own.function, read);
      return history.write(read, order);
    }
    if (!waits) history.load(read, order, read.kind == Kind::Load && !own.guesses.contains(read.site));
    const bool goes_by_it = read.kind == Kind::Update || verdict.use >= ReadVerdict::Use::Steers;
    if (flag.written && goes_by_it) history.note_seen(read, order);
  }

  void take_conflicts(State& own, ThreadHistory& history, Space space) {
    for (const ThreadConflict& conflict : history.found)
      trials_.in_copy() ? trials_.watch(conflict, own.function->order) : own.findings.add(conflict, space);
    history.found.clear();
  }

  ThreadHistory shared_;
  FlagWritesByAddress shared_flags_;
  ThreadTrials trials_;
};

}  // namespace

std::unique_ptr<machine::Observer> make_thread_race_check() { return std::make_unique<ThreadRaceCheck>(); }

}  // namespace jumar::check
