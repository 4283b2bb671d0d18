// The checker against a search of all legal orders, on seeded random programs.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "check/random_program.h"
#include "support/machine.h"

namespace jumar::test {
namespace {

constexpr int kPrograms = 5000;

struct Outcome {
  std::vector<diag::Finding> findings;
  std::vector<uint8_t> memory;

  LinePairs races() const {
    LinePairs pairs;
    for (const diag::Finding& finding : findings)
      if (finding.kind == FindingKind::Race)
        pairs.emplace(line_of(finding.labels.at(1).site), line_of(finding.labels.at(0).site));
    return pairs;
  }
};

void execute(machine::Core& core, const Statement& statement) {
  using isa::FenceKind;
  const machine::Core::ActingFor line(core, site_of_line(statement.line));
  const isa::Place ub = core.resolve({.space = Space::UB});
  const auto origin = statement.of_queue ? isa::FenceOrigin::Queue : isa::FenceOrigin::User;
  switch (statement.kind) {
    case Statement::Set:
      return core.fence({FenceKind::SetFlag, statement.from, statement.to, statement.id % 8, origin});
    case Statement::Wait:
      return core.fence({FenceKind::WaitFlag, statement.from, statement.to, statement.id % 8, origin});
    case Statement::Barrier: return core.fence({FenceKind::Barrier, statement.from, statement.from});
    case Statement::BarrierAll: return core.fence({FenceKind::BarrierAll});
    default: break;
  }
  const Stir work(statement.from, ub + statement.destination, ub + statement.source, statement.bytes,
                  statement.source);
  if (statement.from != Pipe::S) return core.issue(Stir(work));
  for (const isa::Access& access : work.footprint)
    core.scalar_access(access.place.address, statement.bytes, access.kind, machine::ScalarPath::Plain);
  work.execute();
}

Outcome run(const Program& program, bool auto_sync = false, std::optional<uint64_t> seed = {}) {
  uint8_t* ub = nullptr;
  const auto body = [&](machine::Core& core) {
    ub = core.resolve({.space = Space::UB}).data<uint8_t>();
    std::iota(ub, ub + kArenaBytes, 0);
    for (const Statement& statement : program) execute(core, statement);
  };
  const machine::LaunchResult result =
      run_checked({.auto_sync = auto_sync, .body = body}, {.adversarial_seed = seed});
  EXPECT_TRUE(result.completed);
  return {result.findings.findings(), {ub, ub + kArenaBytes}};
}

// Reads back a line of a fix, such as "AscendC::SetFlag<AscendC::HardEvent::V_MTE2>(EVENT_ID5);".
Statement parse(const std::string& text, uint32_t id) {
  for (const Pipe from : kPipes) {
    if (text.find(fmt::format("<PIPE_{}>", from)) != std::string::npos) return {Statement::Barrier, from};
    for (const Pipe to : kPipes)
      if (text.find(fmt::format("::{}_{}>", from, to)) != std::string::npos)
        return {text.find("SetFlag") != std::string::npos ? Statement::Set : Statement::Wait, from, to, id};
  }
  return {Statement::BarrierAll};
}

Program with_fixes(const Program& program, const Outcome& outcome) {
  Program fixed;
  uint32_t id = 5;
  for (const Statement& statement : program) {
    for (const diag::Finding& finding : outcome.findings) {
      for (const diag::Edit& edit : finding.edits) {
        if (line_of(edit.site) != statement.line) continue;
        // Distinct to the search, and all id 5 to the machine.
        id += 8;
        for (const std::string& text : edit.lines) fixed.push_back(parse(text, id));
      }
    }
    fixed.push_back(statement);
  }
  for (size_t index = 0; index < fixed.size(); ++index) fixed[index].line = program[0].line + index;
  return fixed;
}

Program with_advice_taken(const Program& program, const Outcome& outcome) {
  Program lean;
  uint32_t id = 64;
  for (const Statement& statement : program) {
    const auto advice =
        std::find_if(outcome.findings.begin(), outcome.findings.end(), [&](const diag::Finding& finding) {
          return std::count(finding.replaced.begin(), finding.replaced.end(), site_of_line(statement.line)) !=
                 0;
        });
    if (advice == outcome.findings.end()) {
      lean.push_back(statement);
      continue;
    }
    for (const diag::Edit& edit : advice->edits) {
      for (const std::string& text : edit.lines) {
        id += text.find("SetFlag") != std::string::npos;
        lean.push_back(parse(text, id));
      }
    }
  }
  return lean;
}

template <class Test>
void for_random_programs(int count, uint32_t seed, Test test) {
  std::mt19937 random(seed);
  for (int index = 0; index < count && !::testing::Test::HasFailure(); ++index) {
    const Program program = random_program(random, 1);
    test(program);
    EXPECT_FALSE(::testing::Test::HasFailure()) << listing(program);
  }
}

// A race behind another on the same bytes is reported only once the first is fixed.
TEST(Soundness, ReportsARaceExactlyWhenSomeOrderHasOne) {
  int racy = 0;
  for_random_programs(kPrograms, 1, [&](const Program& program) {
    const LinePairs reported = run(program).races(), possible = OrderSearch(program).races();
    EXPECT_EQ(reported.empty(), possible.empty());
    EXPECT_TRUE(std::includes(possible.begin(), possible.end(), reported.begin(), reported.end()));
    racy += !possible.empty();
  });
  EXPECT_GT(racy, kPrograms / 5);
  EXPECT_LT(racy, kPrograms * 9 / 10);
}

TEST(Soundness, OneRoundOfFixesClearsEveryRace) {
  for_random_programs(kPrograms, 2, [](const Program& program) {
    const Program fixed = with_fixes(program, run(program));
    EXPECT_EQ(OrderSearch(fixed).races(), LinePairs{});
    EXPECT_EQ(run(fixed).races(), LinePairs{});
  });
}

TEST(Soundness, TakingAllFenceAdviceAtOnceAddsNoRace) {
  size_t removed = 0;
  for_random_programs(kPrograms / 2, 3, [&](const Program& program) {
    const Program safe = with_fixes(program, run(program)), lean = with_advice_taken(safe, run(safe));
    EXPECT_EQ(OrderSearch(lean).races(), LinePairs{});
    removed += lean.size() < safe.size();
  });
  EXPECT_GT(removed, kPrograms / 10);
}

// The check starts at the user's first fence, from what the queues have ordered by then.
TEST(Soundness, BesideQueuesFenceAdviceIsSafeAndLeavesNoNeedlessFlag) {
  std::mt19937 random(5);
  size_t tried = 0;
  for_random_programs(kPrograms / 2, 6, [&](const Program& program) {
    Program safe = with_fixes(program, run(program));
    const uint32_t queue_ids = random() % 32;
    for (Statement& statement : safe)
      statement.of_queue = statement.id < 5 && (queue_ids >> statement.id & 1) != 0;
    const Outcome outcome = run(safe);
    const Program lean = with_advice_taken(safe, outcome);
    EXPECT_EQ(OrderSearch(lean).races(), LinePairs{});
    if (std::ranges::count(outcome.findings, FindingKind::BroadBarrier, &diag::Finding::kind) != 0) return;
    for (const Statement& set : lean) {
      if (set.kind != Statement::Set || set.of_queue) continue;
      Program without = lean;
      std::erase_if(without, [&](const Statement& other) {
        return (other.kind == Statement::Set || other.kind == Statement::Wait) && other.id == set.id;
      });
      EXPECT_NE(OrderSearch(without).races(), LinePairs{})
          << "the flag of line " << set.line << listing(safe);
      ++tried;
    }
  });
  EXPECT_GT(tried, kPrograms / 10);
}

TEST(Soundness, AdversarialSchedulesChangeOnlyRacyResults) {
  int racy = 0, exposed = 0;
  bool auto_sync = false;
  for_random_programs(kPrograms / 10, 4, [&](const Program& program) {
    auto_sync = !auto_sync;
    const Outcome plain = run(program, auto_sync);
    bool changed = false;
    for (uint64_t seed = 0; seed < 8; ++seed) changed |= run(program, auto_sync, seed).memory != plain.memory;
    EXPECT_FALSE(changed && plain.races().empty());
    racy += !plain.races().empty();
    exposed += changed;
  });
  EXPECT_GT(exposed, racy / 2);
}

}  // namespace
}  // namespace jumar::test
