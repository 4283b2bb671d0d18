// Follows undefined bytes through instructions, and warns when the scalar unit loads one. (The runtime
// warns when the host receives one.) Computing on padding is normal, so nothing else is reported.
//
// No instruction describes its data flow. When one reads undefined bytes, it is rerun with other values in
// their place, and the results that change are the undefined ones. That is exact where a rule would be
// coarse: Select may drop a junk lane, and a reduction spreads it.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "check/factories.h"
#include "check/per_core.h"
#include "machine/bounds.h"
#include "machine/buffer_table.h"
#include "machine/definedness.h"
#include "machine/global_memory.h"

namespace jumar::check {
namespace {

using isa::Access;
using machine::Core;
using machine::DefinedBytes;

// As floats these are NaN, huge and positive, huge and negative, and zero.
constexpr std::array<uint8_t, 4> kTrialFills = {0xFF, 0x7A, 0xF9, 0x00};

using Span = std::pair<uintptr_t, uintptr_t>;

// A copy of some spans of memory, to put back later.
class Snapshot {
 public:
  explicit Snapshot(const std::vector<Span>& spans) : spans_(spans) {
    for (const auto& [begin, end] : spans)
      bytes_.insert(bytes_.end(), reinterpret_cast<uint8_t*>(begin), reinterpret_cast<uint8_t*>(end));
  }

  void restore() const {
    for_each([](uint8_t* now, const uint8_t* then, size_t bytes, size_t) { std::memcpy(now, then, bytes); });
  }

  // Makes marks[i] nonzero if byte i differs from what memory now holds.
  void mark_changes(std::vector<uint8_t>& marks) const {
    marks.resize(bytes_.size());
    for_each([&](const uint8_t* now, const uint8_t* then, size_t bytes, size_t offset) {
      uint8_t* mark = marks.data() + offset;
      for (size_t index = 0; index < bytes; ++index) mark[index] |= now[index] ^ then[index];
    });
  }

 private:
  template <class Visit>
  void for_each(Visit visit) const {
    size_t offset = 0;
    for (const auto& [begin, end] : spans_) {
      visit(reinterpret_cast<uint8_t*>(begin), bytes_.data() + offset, end - begin, offset);
      offset += end - begin;
    }
  }

  const std::vector<Span>& spans_;
  std::vector<uint8_t> bytes_;
};

struct Memory {
  bool holds_derived_junk = false;  // an instruction has written undefined results here
};

struct State {
  std::array<Memory, kSpaceCount> memories;
  diag::Site origin;  // the last instruction to read bytes that nothing had written
};

class DefinednessCheck final : public PerCoreCheck<State> {
 public:
  void on_block_begin(Core& core) override { state(core) = {}; }

  void on_execute(Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    const auto reads_junk = [&](const Access& access) {
      return access.reads() && is_judged(access) && !is_all_defined(*bytes_of(core, access), access);
    };
    if (std::ranges::any_of(instruction.footprint, reads_junk) && follow_junk(core, op, instruction)) return;
    for (const Access& access : instruction.footprint)
      if (access.writes() && !access.region.empty()) define(core, access);
  }

  void on_scalar(Core& core, const machine::Op&, const Access& access, machine::ScalarPath) override {
    if (access.writes()) define(core, access);
  }

  uintptr_t on_scalar_load(Core& core, const machine::Op& op, const Access& access) override {
    constexpr size_t kLookAhead = 16 << 10;
    const uintptr_t low = access.region.low(), high = access.region.high();
    DefinedBytes& defined = *bytes_of(core, access);
    if (defined.is_whole()) return UINTPTR_MAX;
    const uintptr_t undefined = defined.first_undefined(low, high + kLookAhead);
    if (undefined >= high) return undefined;
    // A struct's copy takes its padding along, and another core's flag is judged by the race check.
    const bool partly = defined.first_defined(low, high) < high;
    if (partly && high - low > 8) return high;
    diag::FindingDraft draft =
        report(core, FindingKind::Uninitialized, Severity::Warning, op.site, {},
               "the scalar unit loads a value from {} that is undefined", access.place.space);
    if (!draft) return high;
    draft.here(fmt::format("reads {}", machine::describe_bytes(access.place.space, low, high)), Pipe::S);
    if (access.place.space == Space::GM) {
      const machine::Allocation& allocation = *machine::GlobalMemory::instance().find(low);
      draft.label({allocation.undefined_store, "this stored undefined values there"})
          .label({allocation.site, "allocated here"});
    } else if (memory_of(core, access).holds_derived_junk) {
      draft.label({state(core).origin, "this read bytes that nothing had written", {}, core.name()});
    }
    draft.fix("write these bytes before reading them");
    return high;
  }

 private:
  static bool is_judged(const Access& access) { return access.in_bounds && !access.region.empty(); }

  // Returns whether there was any to follow.
  [[gnu::noinline]] bool follow_junk(Core& core, const machine::Op& op, const isa::Instruction& instruction) {
    std::vector<Span> junk;
    bool derived = false, can_rerun = instruction.rerunnable;
    for (const Access& access : instruction.footprint) {
      can_rerun &= access.in_bounds;
      if (!access.reads() || !is_judged(access)) continue;
      const size_t known = junk.size();
      find_undefined(core, access, junk);
      if (junk.size() == known) continue;
      derived |= access.place.space != Space::GM && memory_of(core, access).holds_derived_junk;
      // Other values would lead elsewhere.
      if (access.steers) junk.resize(known);
    }
    if (junk.empty() || !can_rerun) return false;
    if (!derived || !state(core).origin) state(core).origin = op.site;
    follow(core, op, instruction, junk);
    return true;
  }

  Memory& memory_of(Core& core, const Access& access) {
    return state(core.owner_of(access.region.low())).memories[index_of(access.place.space)];
  }

  DefinedBytes* bytes_of(Core& core, const Access& access) {
    return &machine::defined_bytes(core, access.place.space, access.region.low());
  }

  void define(Core& core, const Access& access) {
    DefinedBytes& defined = *bytes_of(core, access);
    if (access.junk)
      return access.region.for_each_run(
          [&](uintptr_t begin, uintptr_t end) { defined.undefine(begin, end); });
    if (!access.region.contiguous() && is_all_defined(defined, access)) return;
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) { defined.define(begin, end); });
  }

  // One look at the hull is quicker than one at each run, if the runs are dense.
  static bool is_all_defined(const DefinedBytes& defined, const Access& access) {
    const uintptr_t low = access.region.low(), high = access.region.high();
    return defined.is_defined_up_to(high) ||
           ((access.region.contiguous() || high - low <= access.region.run_count() * 4096) &&
            defined.first_undefined(low, high) == high);
  }

  void find_undefined(Core& core, const Access& access, std::vector<Span>& junk) {
    const DefinedBytes& defined = *bytes_of(core, access);
    if (is_all_defined(defined, access)) return;
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      while ((begin = defined.first_undefined(begin, end)) < end) {
        junk.emplace_back(begin, defined.first_defined(begin, end));
        begin = junk.back().second;
      }
    });
  }

  // Leaves memory as it was.
  static std::vector<uint8_t> results_that_vary(const isa::Instruction& instruction,
                                                const std::vector<Span>& junk,
                                                const std::vector<Span>& outputs) {
    const Snapshot inputs(junk), before(outputs);
    std::optional<Snapshot> first;
    std::vector<uint8_t> varies;
    // Only a comparison can hide a value from all but some fills.
    const bool compares =
        instruction.work.kind == isa::WorkKind::Vector || instruction.work.kind == isa::WorkKind::Fixpipe;
    for (const uint8_t fill : kTrialFills) {
      if (!compares && fill != kTrialFills.front() && fill != kTrialFills.back()) continue;
      for (const auto& [begin, end] : junk) std::memset(reinterpret_cast<void*>(begin), fill, end - begin);
      instruction.execute();
      if (first) {
        first->mark_changes(varies);
      } else {
        first.emplace(outputs);
      }
      before.restore();
    }
    inputs.restore();
    return varies;
  }

  void follow(Core& core, const machine::Op& op, const isa::Instruction& instruction,
              const std::vector<Span>& junk) {
    std::vector<Span> outputs;
    std::vector<const Access*> owners;
    bool touches_gm = false;
    for (const Access& access : instruction.footprint) {
      touches_gm |= access.place.space == Space::GM;
      if (!access.writes()) continue;
      access.region.for_each_run([&](uintptr_t begin, uintptr_t end) { outputs.emplace_back(begin, end); });
      owners.resize(outputs.size(), &access);
    }
    // Two cores may be reading the same undefined bytes.
    std::unique_lock lock(global_trials_, std::defer_lock);
    if (touches_gm) lock.lock();
    const std::vector<uint8_t> varies = results_that_vary(instruction, junk, outputs);

    const uint8_t* marks = varies.data();
    for (size_t index = 0; index < outputs.size(); ++index) {
      const auto [begin, end] = outputs[index];
      const Access& access = *owners[index];
      if (apply_marks(*bytes_of(core, access), begin, end, marks, access.element_bytes))
        note_junk(core, op, access);
      if (access.junk) bytes_of(core, access)->undefine(begin, end);
      marks += end - begin;
    }
  }

  // Returns whether any element is marked.
  static bool apply_marks(DefinedBytes& defined, uintptr_t begin, uintptr_t end, const uint8_t* marks,
                          size_t element_bytes) {
    const size_t bytes = end - begin;
    const auto marked = [&](size_t at) {
      return std::any_of(marks + at, marks + std::min(at + element_bytes, bytes), std::identity{});
    };
    bool any = false;
    defined.define(begin, end);
    for (size_t at = 0; at < bytes;) {
      at = std::find_if(marks + at, marks + bytes, std::identity{}) - marks;
      if (at == bytes) break;
      const size_t first = at - at % element_bytes;
      for (at = first; at < bytes && marked(at);) at += element_bytes;
      defined.undefine(begin + first, std::min(begin + at, end));
      any = true;
    }
    return any;
  }

  void note_junk(Core& core, const machine::Op& op, const Access& access) {
    if (access.place.space != Space::GM) {
      memory_of(core, access).holds_derived_junk = true;
      return;
    }
    machine::Allocation* allocation = machine::GlobalMemory::instance().find(access.region.low());
    // The lowest core's sites win, so that the report does not depend on the threads.
    const auto [reporter, added] = reporting_core_.try_emplace(allocation, core.index());
    if (core.index() > reporter->second) return;
    reporter->second = core.index();
    allocation->undefined_store = op.site;
    allocation->undefined_origin = state(core).origin;
  }

  std::mutex global_trials_;
  std::map<const machine::Allocation*, uint32_t> reporting_core_;
};

}  // namespace

std::unique_ptr<machine::Observer> make_definedness_check() { return std::make_unique<DefinednessCheck>(); }

}  // namespace jumar::check
