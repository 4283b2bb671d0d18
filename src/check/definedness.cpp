// Follows undefined bytes through instructions. Computing on padding is normal, so they are reported only
// when they steer an instruction, when kernel code loads them (undefined_loads.h), and when the host receives
// them (runtime/acl/received_bytes.h).
#include "machine/memory/definedness.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "check/factories.h"
#include "check/instruction_trial.h"
#include "check/per_core.h"
#include "check/undefined_loads.h"
#include "isa/vector/vector_instruction.h"
#include "machine/memory/bounds.h"
#include "machine/memory/shared_memory.h"
#include "machine/pipes/engine.h"
#include "numeric/convert.h"

namespace jumar::check {
namespace {

using isa::Access;
using machine::Allocation;
using machine::Core;
using machine::DefinedBytes;

struct State {
  std::array<bool, kSpaceCount> holds_derived_junk{};  // an instruction has written undefined results there
  diag::Site origin;                                   // the last one to read bytes that nothing had written
  bool has_junk_results = false;
  uint32_t misled = 0;  // the sequence number of the last one that undefined bytes steered
};

bool is_judged(const Access& access) { return access.in_bounds && !access.region.empty(); }

DefinedBytes& bytes_of(const Core& core, const Access& access) {
  return machine::defined_bytes(core, access.place.space, access.region.low());
}

Allocation& allocation_of(const Access& access) {
  return *machine::GlobalMemory::instance().find(access.region.low());
}

// One look at the hull is quicker than one at each run, if the runs are dense.
bool is_all_defined(const DefinedBytes& defined, const Access& access) {
  const uintptr_t low = access.region.low(), high = access.region.high();
  return defined.is_defined_up_to(high) ||
         ((access.region.contiguous() || high - low <= access.region.run_count() * 4096) &&
          defined.first_undefined(low, high) == high);
}

void find_undefined(const Core& core, const Access& access, std::vector<Stretch>& junk) {
  const DefinedBytes& defined = bytes_of(core, access);
  if (is_all_defined(defined, access)) return;
  access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    while ((begin = defined.first_undefined(begin, end)) < end) {
      junk.push_back({&access, begin, defined.first_defined(begin, end),
                      access.place.space == Space::UB ? machine::known_bits(core, begin) : nullptr});
      begin = junk.back().end;
    }
  });
}

// `varying` has the unknown bits of each byte, or is null if all are.
void undefine(const Core& core, const Access& access, uintptr_t begin, uintptr_t end,
              const uint8_t* varying) {
  bytes_of(core, access).undefine(begin, end);
  if (access.place.space == Space::GM) allocation_of(access).junk.define(begin, end);
  if (access.place.space != Space::UB) return;
  const size_t bytes = end - begin;
  const bool partly = varying && static_cast<size_t>(std::count(varying, varying + bytes, UINT8_MAX)) < bytes;
  uint8_t* known = machine::known_bits(core, begin, partly);
  if (partly) {
    std::transform(varying, varying + bytes, known, std::bit_not{});
  } else if (known) {
    std::memset(known, 0, bytes);
  }
}

class DefinednessCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Issue, Topic::Execute, Topic::Fence}; }

  void on_launch_begin(const machine::Launch& launch) override {
    PerCoreCheck::on_launch_begin(launch);
    machine::SharedMemory::instance().take_back();
    has_doubts_ = machine::SharedMemory::instance().has_doubts();
  }

  void on_block_begin(const Core& core) override {
    state(core) = {};
    machine::load_watcher(core) = &loads_;
  }

  // An undefined offset is likely to end the launch before its instruction runs.
  void on_issue(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (!instruction.footprint.empty() && instruction.footprint.front().steers &&
        !core.engine().has_queued_work())
      is_misled(core, op, instruction);
  }

  void on_execute(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (loads_.trial().is_copy()) [[unlikely]]
      note_in_trial(core, op, instruction);
    if (has_doubts_) [[unlikely]]
      for (const Access& access : instruction.footprint) check_doubts(core, op, access);
    if (state(core).has_junk_results) [[unlikely]]
      core.shadow<ResultRegisters>().settle();
    const auto reads_junk = [&](const Access& access) {
      return access.reads() && is_judged(access) && !is_all_defined(bytes_of(core, access), access);
    };
    // A vector function and a SIMT function follow their own values as they run.
    if (instruction.rerunnable && std::ranges::any_of(instruction.footprint, reads_junk) &&
        follow_junk(core, op, instruction))
      return;
    for (const Access& access : instruction.footprint)
      if (access.writes() && !access.region.empty()) define(core, op, access);
  }

  void on_fence(const Core& core, const machine::Op& op, const isa::Fence& fence) override {
    if (loads_.trial().is_copy()) [[unlikely]]
      loads_.trial().note_fence(core, op, fence);
  }

  void on_scalar(const Core& core, const machine::Op& op, const Access& access,
                 machine::ScalarPath) override {
    if (loads_.trial().is_copy()) [[unlikely]]
      loads_.trial().note_access(core, op, access, access.element_bytes);
    if (has_doubts_) [[unlikely]]
      check_doubts(core, op, access);
    if (access.writes()) define(core, op, access);
  }

  uintptr_t on_scalar_load(const Core& core, const machine::Op& op, const Access& access) override {
    constexpr size_t kLookAhead = 16 << 10;
    const uintptr_t low = access.region.low(), high = access.region.high();
    const DefinedBytes& defined = bytes_of(core, access);
    if (defined.is_whole()) return UINTPTR_MAX;
    const uintptr_t undefined = defined.first_undefined(low, high + kLookAhead);
    if (undefined >= high) return undefined;
    machine::announce_undefined_load(core, {low, high, op.site, access.place.space}, access.kind);
    return high;
  }

  void on_block_end(const Core& core) override {
    if (loads_.trial().is_copy()) loads_.trial().note_block_end(core);
  }

  void on_launch_end(const machine::Launch&) override {
    loads_.end_launch();
    machine::SharedMemory::instance().lend();
  }

 private:
  State& owner_state(const Core& core, Space space, uintptr_t address) {
    return state(space == Space::GM ? core : core.owner_of(address));
  }

  // The instruction that read unwritten bytes, if these undefined ones may be what came of them.
  diag::Site origin_of(const Core& core, Space space, uintptr_t begin, uintptr_t end) {
    if (space == Space::GM &&
        machine::GlobalMemory::instance().find(begin)->junk.first_defined(begin, end) == end)
      return {};
    const State& owner = owner_state(core, space, begin);
    return owner.holds_derived_junk[index_of(space)] ? owner.origin : diag::Site{};
  }

  [[gnu::noinline]] static void check_doubts(const Core& core, const machine::Op& op, const Access& access) {
    if (!machine::SharedMemory::instance().meets_doubt(access)) return;
    report(core, FindingKind::Unchecked, Severity::Warning, access.site ? access.site : op.site, {},
           "this reads `GmAlloc` memory that the host may not have written")
        .label({allocation_of(access).site, "allocated here"})
        .note("after a launch the host stored to their page, but these bytes kept the value that they had")
        .fix("clear the allocation before the first launch");
  }

  [[gnu::noinline]] void note_in_trial(const Core& core, const machine::Op& op,
                                       const isa::Instruction& instruction) {
    const DataType type = instruction.work.type;
    const size_t otherwise = type == DataType::Opaque ? 1 : numeric::bytes_of(type);
    for (const Access& access : instruction.footprint)
      loads_.trial().note_access(core, op, access,
                                 access.element_bytes > 1 ? access.element_bytes : otherwise);
  }

  [[gnu::noinline]] bool is_misled(const Core& core, const machine::Op& op,
                                   const isa::Instruction& instruction) {
    if (state(core).misled == op.sequence) return true;
    std::vector<Stretch> junk;
    for (const Access& access : instruction.footprint)
      if (access.steers && is_judged(access)) find_undefined(core, access, junk);
    if (junk.empty() || !is_steered_by(instruction, junk)) return false;
    state(core).misled = op.sequence;
    const auto& [access, begin, end, known] = junk.front();
    report(core, FindingKind::Uninitialized, Severity::Error, op.site, {},
           "undefined values in the `{}` of `{}` decide which bytes it touches", access->operand,
           instruction.name)
        .here(fmt::format("reads {}", machine::describe_bytes(access->place.space, begin, end)),
              instruction.pipe)
        .label({origin_of(core, access->place.space, begin, end),
                "this read bytes that nothing had written",
                {},
                core.name()})
        .fix("write these bytes first, or leave them out with a mask or an exact count");
    return true;
  }

  // Returns whether it has settled which results are defined.
  [[gnu::noinline]] bool follow_junk(const Core& core, const machine::Op& op,
                                     const isa::Instruction& instruction) {
    // Either fault has had its finding, and the results would only repeat it.
    if (is_misled(core, op, instruction) || !std::ranges::all_of(instruction.footprint, &Access::in_bounds))
      return false;
    std::vector<Stretch> junk, outputs;
    diag::Site origin;
    for (const Access& access : instruction.footprint) {
      if (access.writes())
        access.region.for_each_run(
            [&](uintptr_t begin, uintptr_t end) { outputs.push_back({&access, begin, end}); });
      if (!access.reads() || access.region.empty()) continue;
      const size_t known = junk.size();
      find_undefined(core, access, junk);
      if (junk.size() > known && !origin)
        origin = origin_of(core, access.place.space, junk[known].begin, junk[known].end);
    }
    if (junk.empty()) return false;
    state(core).origin = origin ? origin : op.site;
    // The result goes to a register, such as the compare mask, where only a trial of the launch can follow
    // it.
    if (outputs.empty()) {
      for (const auto& [access, begin, end, known] : junk)
        machine::announce_undefined_load(
            core, {begin, end, op.site, access->place.space, instruction.pipe, nullptr, {}, true},
            access->kind);
      return true;
    }

    const std::vector<uint8_t> varies = vary_with_registers(core, op, instruction, junk, outputs);
    for (const Access& access : instruction.footprint)
      if (access.writes() && !access.region.empty()) define(core, op, access);
    const uint8_t* marks = varies.data();
    const Access* noted = nullptr;
    for (const Stretch& output : outputs) {
      const Access& access = *output.access;
      // Masks are made of bits, and are combined as integers. No bit of a float means anything by itself.
      const bool by_bits = access.element_bytes == 1 || numeric::is_integer(instruction.work.type);
      const size_t bytes = output.end - output.begin;
      for_each_marked_run(
          {marks, access.junk ? 0 : bytes}, access.element_bytes, [&](size_t from, size_t to) {
            undefine(core, access, output.begin + from, output.begin + to, by_bits ? marks + from : nullptr);
            if (std::exchange(noted, &access) != &access) note_junk(core, op, access);
          });
      marks += bytes;
    }
    return true;
  }

  // The registers of reductions are outputs too, though no footprint has them.
  std::vector<uint8_t> vary_with_registers(const Core& core, const machine::Op& op,
                                           const isa::Instruction& instruction,
                                           const std::vector<Stretch>& junk, std::vector<Stretch> outputs) {
    if (instruction.pipe != Pipe::V) return bits_that_vary(instruction, junk, outputs);
    const Access access{"a register", isa::AccessKind::Write, {.space = Space::UB}};
    auto& registers = core.registers<isa::vector::Results>();
    const std::array results{&registers.sum, &registers.extreme};
    for (const uint64_t* result : results)
      outputs.push_back(
          {&access, reinterpret_cast<uintptr_t>(result), reinterpret_cast<uintptr_t>(result + 1)});
    std::vector<uint8_t> varies = bits_that_vary(instruction, junk, outputs);
    std::array<uint64_t, 2> bits{};
    std::memcpy(bits.data(), &varies[varies.size() - sizeof bits], sizeof bits);
    for (size_t index = 0; index < results.size(); ++index) {
      if (bits[index] == 0) continue;
      state(core).has_junk_results = true;
      core.shadow<ResultRegisters>().junk[results[index]] = {
          bits[index], {junk[0].begin, junk[0].end, op.site, junk[0].access->place.space, Pipe::V}};
    }
    return varies;
  }

  void define(const Core& core, const machine::Op& op, const Access& access) {
    if (access.junk) [[unlikely]]
      return store_junk(core, op, access);
    Allocation* allocation = access.place.space == Space::GM ? &allocation_of(access) : nullptr;
    DefinedBytes& defined = allocation ? allocation->defined : bytes_of(core, access);
    if (allocation && access.in_bounds && (!defined.is_whole() || loads_.trial().has_begun()))
      access.region.for_each_run([&](uintptr_t, uintptr_t end) {
        allocation->stores.note(end, access.site ? access.site : op.site);
      });
    if (!access.region.contiguous() && is_all_defined(defined, access)) return;
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) { defined.define(begin, end); });
  }

  [[gnu::noinline]] void store_junk(const Core& core, const machine::Op& op, const Access& access) {
    if (!access.in_bounds) return;
    // A vector function has already said which bits are known.
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      access.origin ? bytes_of(core, access).undefine(begin, end)
                    : undefine(core, access, begin, end, nullptr);
    });
    if (!access.origin) return;
    state(core).origin = access.origin;
    note_junk(core, op, access);
  }

  void note_junk(const Core& core, const machine::Op& op, const Access& access) {
    State& owner = owner_state(core, access.place.space, access.region.low());
    owner.holds_derived_junk[index_of(access.place.space)] = true;
    owner.origin = state(core).origin;
    if (access.place.space != Space::GM) return;
    Allocation& allocation = allocation_of(access);
    // The lowest core's sites win, so that the report does not depend on the threads.
    const std::scoped_lock lock(reporting_mutex_);
    const auto [reporter, added] = reporting_core_.try_emplace(&allocation, core.index());
    if (core.index() > reporter->second) return;
    reporter->second = core.index();
    allocation.undefined_store = op.site;
    allocation.undefined_origin = state(core).origin;
  }

  UndefinedLoads loads_{[this](const Core& core, const machine::UndefinedLoad& load) {
    return origin_of(core, load.space, load.begin, load.end);
  }};
  bool has_doubts_ = false;
  std::mutex reporting_mutex_;
  std::map<const Allocation*, uint32_t> reporting_core_;
};

}  // namespace

std::unique_ptr<machine::Observer> make_definedness_check() { return std::make_unique<DefinednessCheck>(); }

}  // namespace jumar::check
