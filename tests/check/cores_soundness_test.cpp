// The checker against a search of all legal orders, on seeded random programs for several cores.
#include <gtest/gtest.h>

#include "check/random_cores.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"
#include "support/machine.h"

namespace jumar::test {
namespace {

using isa::AccessKind;
using isa::FenceKind;

constexpr size_t kWordPitch = 128, kMemoryBytes = 64 * kWordPitch;

class GlobalAccess final : public isa::Instruction {
 public:
  GlobalAccess(Pipe on_pipe, AccessKind kind, void* address, size_t bytes, std::function<void()> effect)
      : Instruction("GlobalAccess", Opcode::Copy, on_pipe), effect_(std::move(effect)) {
    add("gm", kind, {reinterpret_cast<uintptr_t>(address)}, bytes).alignment = 1;
  }

  void execute() const override { effect_(); }

 private:
  std::function<void()> effect_;
};

void access(machine::Core& core, Pipe pipe, AccessKind kind, void* address, size_t bytes,
            const std::function<void()>& effect) {
  if (pipe != Pipe::S) return core.issue(GlobalAccess(pipe, kind, address, bytes, effect));
  core.scalar_access(reinterpret_cast<uintptr_t>(address), bytes, kind, machine::ScalarPath::Bypass);
  kind == AccessKind::Atomic ? core.engine().polls().update(effect) : effect();
}

void poll(machine::Core& core, const Statement& statement, uint32_t* word) {
  for (uint32_t seen = 0; seen < statement.count;) {
    access(core, statement.from, AccessKind::Read, word, sizeof(seen), [&] { seen = *word; });
    if (statement.from != Pipe::S) core.order(statement.from, Pipe::S);
  }
}

void execute(machine::Core& core, const Statement& statement, std::byte* memory) {
  constexpr auto kOrigin = isa::FenceOrigin::Library;
  const machine::Core::ActingFor line(core, site_of_line(statement.line));
  const auto& [kind, from, to, id] = std::tie(statement.kind, statement.from, statement.to, statement.id);
  std::byte* data = memory + statement.destination;
  auto* word = reinterpret_cast<uint32_t*>(memory + id * kWordPitch);
  const auto fill = [data, statement] {
    std::memset(data, static_cast<int>(statement.line), statement.bytes);
  };
  const auto raise = [word] { ++*word; };
  switch (kind) {
    case Statement::Set: return core.fence({FenceKind::SetFlag, from, to, 64 + id, kOrigin});
    case Statement::Wait: return core.fence({FenceKind::WaitFlag, from, to, 64 + id, kOrigin});
    case Statement::Barrier: return core.fence({FenceKind::Barrier, from, from});
    case Statement::Load: return access(core, from, AccessKind::Read, data, statement.bytes, [] {});
    case Statement::Store: return access(core, from, AccessKind::Write, data, statement.bytes, fill);
    case Statement::Add: return access(core, from, AccessKind::Atomic, data, statement.bytes, fill);
    case Statement::Signal:
      return core.fence({FenceKind::Signal, from, from, id, kOrigin, statement.scope, statement.target});
    case Statement::Await: return core.fence({FenceKind::Await, to, to, id, kOrigin, statement.scope});
    case Statement::Publish: return access(core, from, AccessKind::Write, word, sizeof(*word), raise);
    case Statement::Increment: return access(core, from, AccessKind::Atomic, word, sizeof(*word), raise);
    case Statement::Poll: return poll(core, statement, word);
    default: return core.fence({FenceKind::BarrierAll});
  }
}

// Nothing if the checker says that a second core, which came late, could have ended a wait.
std::optional<LinePairs> reported_races(const RandomCores& random, bool is_mix,
                                        const machine::Options& options) {
  machine::GlobalMemory& global = machine::GlobalMemory::instance();
  static auto* const memory = static_cast<std::byte*>(global.allocate(kMemoryBytes, {}));
  const auto begin = reinterpret_cast<uintptr_t>(memory);
  global.find(begin)->defined.define(begin, begin + kMemoryBytes);
  std::memset(memory, 0, kMemoryBytes);
  const auto body = [&](machine::Core& core) {
    for (const Statement& statement : random.program())
      if (statement.core == core.index()) execute(core, statement, memory);
  };
  const machine::LaunchResult result =
      run_checked({.type = is_mix ? abi::KernelType::Mix12 : abi::KernelType::Mix01,
                   .blocks = is_mix ? 1 : kCores,
                   .auto_sync = false,
                   .body = body},
                  options);
  EXPECT_TRUE(result.completed) << result.findings.findings().back().message << '\n'
                                << listing(random.program());
  LinePairs pairs;
  for (const diag::Finding& finding : result.findings.findings()) {
    if (finding.kind == FindingKind::Unchecked) return std::nullopt;
    if (finding.kind != FindingKind::Race) continue;
    const uintptr_t one = line_of(finding.labels.at(0).site), other = line_of(finding.labels.at(1).site);
    // A poll that is already ordered after the value that it wants never waits. It is a plain load, which
    // does race with the word's next value; the search leaves the flags' own words out.
    if (!random.is_of_sequence(other)) pairs.insert(std::minmax(one, other));
  }
  return pairs;
}

// A race behind another on the same bytes is reported only once the first is fixed.
TEST(SoundnessAcrossCores, ReportsARaceExactlyWhenSomeOrderHasOne) {
  constexpr int kPrograms = 5000;
  std::mt19937 random(7 + GTEST_FLAG_GET(random_seed));
  int racy = 0, unchecked = 0;
  for (int index = 0; index < kPrograms + unchecked && !HasFailure(); ++index) {
    const bool is_mix = index % 3 == 0;
    const RandomCores cores(random, is_mix);
    const Program& program = cores.program();
    ASSERT_LE(program.size(), 64U);
    machine::Options options{.threads = index % 10 == 1 ? 2U : 1U};
    if (index % 4 == 0) options.adversarial_seed = index;
    const std::optional<LinePairs> found = reported_races(cores, is_mix, options);
    unchecked += !found;
    ASSERT_LT(unchecked, kPrograms / 100);
    if (!found) continue;
    const LinePairs &reported = *found, possible = OrderSearch(program).races();
    EXPECT_EQ(reported.empty(), possible.empty()) << index << '\n' << listing(program);
    EXPECT_TRUE(std::ranges::includes(possible, reported))
        << testing::PrintToString(reported) << index << '\n'
        << listing(program);
    racy += !possible.empty();
  }
  RecordProperty("unchecked", unchecked);
  EXPECT_GT(racy, kPrograms / 4);
  EXPECT_LT(racy, kPrograms * 3 / 4);
}

}  // namespace
}  // namespace jumar::test
