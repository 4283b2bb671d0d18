#include "machine/pipes/scalar_unit.h"

#include <algorithm>
#include <bit>

#include "machine/core.h"
#include "machine/duties.h"
#include "machine/launch.h"
#include "machine/memory/bounds.h"
#include "machine/memory/global_memory.h"
#include "machine/memory/on_chip_memory.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

using isa::AccessKind;

constexpr uint32_t kRepeatsPerYield = 1 << 16;

constexpr uintptr_t kLeastFlagPitch = 32;
constexpr uint32_t kSingleLoadsPerFlush = 128;

constexpr size_t kMaxScattered = 1 << 14;

// Addresses that are dense enough go through a bitmap, which is much quicker than sorting.
void sort_unique(std::vector<uintptr_t>& addresses) {
  const auto [low, high] = std::ranges::minmax(addresses);
  if ((high - low) / 64 > 4 * addresses.size()) {
    std::ranges::sort(addresses);
    addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
    return;
  }
  std::vector<uint64_t> seen((high - low) / 64 + 1);
  for (const uintptr_t address : addresses) seen[(address - low) / 64] |= uint64_t{1} << (address - low) % 64;
  addresses.clear();
  for (size_t word = 0; word < seen.size(); ++word)
    for (uint64_t bits = seen[word]; bits != 0; bits &= bits - 1)
      addresses.push_back(low + word * 64 + std::countr_zero(bits));
}

const char* name_of(AccessKind kind) {
  return kind == AccessKind::Read     ? "scalar load"
         : kind == AccessKind::Atomic ? "scalar atomic"
                                      : "scalar store";
}

}  // namespace

ScalarUnit::ScalarUnit(Core& core, Engine& engine, uintptr_t private_begin, size_t private_bytes)
    : private_begin_(private_begin), private_bytes_(private_bytes), core_(core), engine_(engine) {}

isa::Access ScalarUnit::Run::as_access() const {
  isa::Access access{
      .operand = name_of(kind),
      .kind = kind,
      .place = {.address = start, .buffer = buffer, .space = space},
      .region = isa::Region(start, bytes, {{(next - start) / stride, static_cast<int64_t>(stride)}}),
      .element_bytes = static_cast<uint16_t>(bytes <= 8 ? bytes : 1),
      .alignment = 1};
  access.atomic = operation;
  return access;
}

void ScalarUnit::access_off_stride(uintptr_t address, size_t bytes, AccessKind kind, ScalarPath path,
                                   uintptr_t code) {
  Run& run = runs_[slot_of(code)];
  if (run.code == code && path == ScalarPath::Plain && address >= run.start) {
    if (address < run.next && (address - run.start) % run.stride == 0) {
      // A loop that waits for a word to change must let the other cores change it.
      if (!run.tracked || run.space != Space::GM || kind != AccessKind::Read ||
          ++run.repeats < (engine_.polls().trial() ? 1 : kRepeatsPerYield))
        return;
      return engine_.let_others_run();
    }
    const bool may_be_flag = run.tracked && run.space == Space::GM && kind != AccessKind::Read &&
                             address >= run.start + kLeastFlagPitch && single_stores_ != 0;
    if (may_be_flag) {
      --single_stores_;
      run.last = run.high = 0;
    }
    if (address <= run.last &&
        (!run.tracked || (run.next == run.start + run.stride && address >= run.next))) {
      if (run.tracked) run.stride = address - run.start;
      run.next = address + run.stride;
      return;
    }
  }
  if (run.code == code && run.tracked && scatter(run, address)) return;
  if (run.code != 0) end_run(run);
  Run fresh = begin_run(address, bytes, kind, path);
  fresh.code = code;
  // A slot keeps its code until the flush, which begin_run may have called.
  if (run.code == 0) active_.push_back(slot_of(code));
  run = fresh;
}

bool ScalarUnit::scatter(Run& run, uintptr_t address) {
  std::vector<uintptr_t>& addresses = scattered_[&run - runs_.data()];
  if (address < run.low || address > run.high || addresses.size() == kMaxScattered) return false;
  if (address < run.floor || address > run.last) {
    Run single = run;
    single.start = address;
    single.stride = run.bytes;
    single.next = address + run.bytes;
    const uintptr_t quiet_until = announce_load(single, single.as_access());
    // Two stretches that meet are one; otherwise keep the one that the stride is in.
    if (quiet_until >= run.floor && address <= run.last + run.bytes && quiet_until > single.next) {
      run.floor = std::min(run.floor, address);
      run.last = std::max(run.last, std::min(run.high, quiet_until - run.bytes));
    } else if (address > run.last) {
      return false;
    }
  }
  if (core_.launch().options().track_order) addresses.push_back(address);
  return true;
}

void ScalarUnit::access_once(uintptr_t address, size_t bytes, AccessKind kind, ScalarPath path,
                             uintptr_t caller) {
  if (bytes == 0 || is_private(address)) return;
  if (native_work && native_work->claim(address, bytes, kind, path, caller)) return;
  end_run(runs_[slot_of(kNoCode)]);
  runs_[slot_of(kNoCode)].start = UINTPTR_MAX;
  access_off_stride(address, bytes, kind, path, kNoCode);
}

void ScalarUnit::begin_atomic(uintptr_t address, size_t bytes, abi::Atomic operation) {
  access_once(address, bytes, AccessKind::Atomic, ScalarPath::Bypass);
  runs_[slot_of(kNoCode)].operation = operation;
}

ScalarUnit::Run ScalarUnit::begin_run(uintptr_t address, size_t bytes, AccessKind kind, ScalarPath path) {
  Run run{
      .next = address + bytes, .stride = bytes, .start = address, .bytes = bytes, .kind = kind, .path = path};
  uintptr_t begin = 0, end = 0;
  if (const auto location = OnChipMemory::instance().locate(address)) {
    run.space = location->space;
    begin = address - location->offset;
    end = begin + core_.architecture().capacity(run.space);
  } else if (const Allocation* allocation = GlobalMemory::instance().find(address)) {
    begin = allocation->begin;
    end = allocation->end;
  } else if (const uintptr_t segment_end = core_.launch().scheduler().program_segment_end(address)) {
    run.last = segment_end - bytes;
    return run;
  }

  // A flag's loads and stores are ordered one by one.
  const bool shared = run.space == Space::GM || run.space == Space::SSBuf;
  bool single = path != ScalarPath::Plain && shared;
  if (std::exchange(ends_batch_, single) || single) flush();
  run.site = core_.site();
  isa::Access access = run.as_access();
  check_bounds(core_, run.site, nullptr, Pipe::S, access);
  if (!access.in_bounds) return run;
  if (run.space != Space::GM && run.space != Space::UB && run.space != Space::SSBuf)
    core_.error(FindingKind::BadParameter,
                "the scalar unit cannot reach {}; only GM and UB can be dereferenced", run.space);
  if (engine_.has_queued_work() && engine_.blocks_scalar(access)) {
    flush();
    engine_.make_way_for_scalar(access);
  }
  if (address == attributed_.address) {
    single = true;
    run.buffer = attributed_.buffer;
    run.site = attributed_.site;
    if (kind != AccessKind::Read) attributed_ = {};
  }
  if (shared) single |= prepare_global(run, access);

  run.tracked = true;
  if (kind == AccessKind::Write) run.began = core_.launch().scheduler().store_values().now();
  run.floor = run.low = begin;
  run.last = run.high = single || engine_.has_queued_work() ? 0 : end - bytes;
  if (access.reads() && !core_.launch().observers().empty()) {
    run.floor = address;
    run.last = std::min(run.last, announce_load(run, access) - bytes);
  }
  return run;
}

// Returns whether the access must stay a run of its own.
bool ScalarUnit::prepare_global(const Run& run, const isa::Access& access) {
  if (engine_.count_global_access(run.site, access)) engine_.let_others_run();
  const auto describe = [&](const Op& op) {
    PastAccess self = engine_.ordering().describe(op, access.operand, Pipe::S, access);
    self.path = run.path;
    return self;
  };
  Polls& polls = engine_.polls();
  if (access.kind == AccessKind::Write) {
    polls.before_store(describe(batch_op(run.site)), access);
    return false;
  }
  polls.before_load(describe({batch_ != 0 ? batch_ : engine_.sequence() + 1, run.site}), access);
  if (polls.trial()) return true;
  if (single_loads_ == 0) return false;
  --single_loads_;
  return true;
}

void ScalarUnit::flush_data_cache() {
  flush();
  engine_.ordering().note_cache_flush();
  single_loads_ = kSingleLoadsPerFlush;
  if (CoreTrial* trial = engine_.polls().trial()) trial->note_flush();
}

uintptr_t ScalarUnit::announce_load(const Run& run, const isa::Access& access) {
  for (const uint16_t slot : active_) {
    Run& store = runs_[slot];
    if (!store.tracked || store.kind == AccessKind::Read || store.low != run.low) continue;
    if (!scattered_[slot].empty() || (store.start < run.next && run.start < store.next)) end_run(store);
  }
  uintptr_t quiet_until = engine_.effects().before_scalar_load(run.site, access);
  for (Observer* observer : core_.launch().observers())
    quiet_until = std::min(quiet_until, observer->on_scalar_load(core_, {batch_, run.site}, access));
  return std::max(quiet_until, run.next);
}

Op ScalarUnit::batch_op(diag::Site site) {
  if (batch_ != 0) return {batch_, site};
  const Op op = engine_.next_op(site);
  batch_ = op.sequence;
  return op;
}

void ScalarUnit::announce(const Run& run, const isa::Access& access) {
  const Op op = batch_op(run.site);
  if (access.writes()) engine_.effects().note_scalar_store(access);
  if (run.space == Space::SSBuf) {
    Duties::Stretch& stretch = core_.block_state<Duties>().ssbuffer[access.region.low() - run.low];
    stretch = {std::max<uint32_t>(stretch.end, access.region.high() - run.low), run.site};
  }
  Ordering& ordering = engine_.ordering();
  ordering.observe_scalar(op, access, run.path);
  if (core_.launch().options().compares_stores() && StoreValues::is_watched(core_, access) &&
      access.region.low() != ordering.programs().atomic_word)
    core_.launch().scheduler().store_values().note_native(
        core_, ordering.describe(op, access.operand, Pipe::S, access), access, run.began);
  for (Observer* observer : core_.launch().observers()) observer->on_scalar(core_, op, access, run.path);
}

void ScalarUnit::announce_scattered(const Run& run, std::vector<uintptr_t>& addresses) {
  sort_unique(addresses);
  Run piece = run;
  for (size_t first = 0, last = 0; first < addresses.size(); first = ++last) {
    const uint64_t gap = first + 1 < addresses.size() ? addresses[first + 1] - addresses[first] : run.bytes;
    while (last + 1 < addresses.size() && addresses[last + 1] - addresses[last] == gap) ++last;
    piece.start = addresses[first];
    piece.stride = gap;
    piece.next = addresses[last] + gap;
    announce(run, piece.as_access());
  }
  addresses.clear();
}

void ScalarUnit::end_run(Run& run) {
  if (run.tracked && core_.launch().options().track_order) {
    announce(run, run.as_access());
    if (auto& addresses = scattered_[&run - runs_.data()]; !addresses.empty())
      announce_scattered(run, addresses);
  }
  run.tracked = false;
  run.start = run.next = UINTPTR_MAX;
  run.last = 0;
}

void ScalarUnit::flush_runs() {
  for (const uint16_t slot : active_) {
    end_run(runs_[slot]);
    runs_[slot].code = 0;
  }
  active_.clear();
  attributed_ = {};
  batch_ = 0;
}

void ScalarUnit::stop() {
  if (stop_at_ != 0) core_.launch().scheduler().halt(core_);
  core_
      .error(FindingKind::Deadlock, "this loop does not end: {} has used up its budget of {} steps",
             core_.name(), core_.launch().options().step_budget)
      .note("a step is one basic block; an instruction, or a load that repeats the last, counts as 100")
      .fix("if the kernel really is that long, raise --step-budget");
  core_.launch().scheduler().cut_round_short();
  core_.abort_launch();
}

}  // namespace jumar::machine
