// The check of SIMT threads against a search of all legal orders, on seeded random programs.
#include <gtest/gtest.h>

#include <algorithm>

#include "api/simt/function.h"
#include "check/random_threads.h"
#include "machine/memory/definedness.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/scalar_unit.h"
#include "support/machine.h"

namespace jumar::test::threads {
namespace {

namespace simt = abi::vector::simt;
using isa::AccessKind;
using machine::ScalarPath;

constexpr int kPrograms = 5000;
constexpr uint32_t kWords = 8, kBlockSize = 65;
// Accesses to flags share their lines between programs, so that few need a trial.
constexpr uintptr_t kFirstFlagLine = 100000;

// Runs a program on the machine, through the calls that compiled code makes.
class Run {
 public:
  explicit Run(const Program& program) : program_(program), winners_(program.flags) {
    auto& memory = machine::GlobalMemory::instance();
    global_ = static_cast<uint32_t*>(memory.allocate(kWords * sizeof(uint32_t), {}));
    const auto begin = reinterpret_cast<uintptr_t>(global_);
    memory.find(begin)->defined.define(begin, begin + kWords * sizeof(uint32_t));
    const machine::LaunchResult result =
        run_checked({.soc = &arch::default_soc(Arch::Dav3510),
                     .blocks = program.threads.back().block + 1,
                     .body = [this](machine::Core& core) { run_block(core); }});
    EXPECT_TRUE(result.completed);
    for (const diag::Finding& finding : result.findings.findings()) note(finding);
    memory.release(global_);
  }

  const LinePairs& races() const { return races_; }
  const Winners& winners() const { return winners_; }

 private:
  void note(const diag::Finding& finding) {
    // The search has no caches, and its lanes do not hold each other up.
    if (finding.kind == FindingKind::CacheCoherence) return;
    if (finding.kind == FindingKind::Deadlock && finding.severity == Severity::Warning) return;
    ASSERT_EQ(finding.kind, FindingKind::Race) << finding.message;
    const uint32_t one = line_of(finding.labels.at(0).site), other = line_of(finding.labels.at(1).site);
    const uintptr_t glance = kFirstFlagLine + 4 * Statement::Glance;
    if (one != glance && other != glance) races_.insert(std::minmax(one, other));
  }

  void run_block(machine::Core& core) {
    words_ = global_;
    if (program_.in_ub) {
      words_ = static_cast<uint32_t*>(abi::on_chip_array(Space::UB, this, kWords * sizeof(uint32_t), 32));
      const auto begin = reinterpret_cast<uintptr_t>(words_);
      std::fill_n(words_, kWords, 0);
      machine::defined_bytes(core, Space::UB, begin).define(begin, begin + kWords * sizeof(uint32_t));
    }
    simt::run_block({.grid = {core.identity().blocks},
                     .threads = {kBlockSize},
                     .call = [](void* self) { static_cast<Run*>(self)->run_thread(); },
                     .arguments = this});
  }

  // The other threads of a block only join its barriers.
  void run_thread() {
    const uint32_t block = machine::Core::current().identity().block,
                   index = simt::coordinate(simt::Variable::ThreadIndex, 0);
    uint32_t thread = 0;
    while (program_.threads[thread].block != block) ++thread;
    for (uint32_t other = thread; other < kThreads; ++other)
      if (program_.threads[other].block == block && program_.threads[other].index == index) thread = other;
    const bool only_joins = program_.threads[thread].index != index;
    for (const Statement& statement : program_.threads[thread].code)
      if ((!only_joins || statement.kind == Statement::Barrier) && !execute(statement, thread)) break;
  }

  static uint32_t& touch(uint32_t& word, AccessKind kind, ScalarPath path, uintptr_t line) {
    machine::ScalarUnit::current()->access(reinterpret_cast<uintptr_t>(&word), sizeof(word), kind, path,
                                           line);
    return word;
  }
  // Returns the old value.
  static uint32_t update(uint32_t& word, abi::Update update, uint32_t value, uintptr_t line, bool used) {
    api::simt::Function& function = *api::simt::Function::running(machine::Core::current());
    function.claim_atomic({update, DataType::UInt32, reinterpret_cast<uintptr_t>(&word), value, 0, line});
    const uint32_t old = word;
    if (update != abi::Update::CompareExchange || old == 0)
      word = value + (update == abi::Update::Add ? old : 0);
    return used ? function.use_atomic_result(old) : 0;
  }

  // Returns whether the thread goes on.
  bool execute(const Statement& statement, uint32_t thread) {
    using enum abi::Update;
    const auto [kind, word, count, style, line] = statement;
    uint32_t &data = words_[word], &flag = words_[kVariables + word];
    const uintptr_t flag_line = kFirstFlagLine + 4 * kind + (kind == Statement::Glance ? 0 : style);
    const auto read_flag = [&] { return touch(flag, AccessKind::Read, ScalarPath::Volatile, flag_line); };
    const auto set_flag = [&](uint32_t value) {
      touch(flag, AccessKind::Write, ScalarPath::Volatile, flag_line) = value;
    };
    switch (kind) {
      case Statement::Load: touch(data, AccessKind::Read, ScalarPath::Plain, line); break;
      case Statement::Store: touch(data, AccessKind::Write, ScalarPath::Plain, line) = line << 8; break;
      case Statement::Add: update(data, Add, 1, line, false); break;
      case Statement::BlockFence: simt::fence(simt::Scope::Block, line); break;
      case Statement::DeviceFence: simt::fence(simt::Scope::Device, line); break;
      case Statement::Barrier: simt::barrier(line); break;
      case Statement::WarpCall:
        simt::exchange(simt::Exchange::Ballot, DataType::Opaque, 1, 0, 32, line);
        break;
      case Statement::Raise:
        style == 2 ? set_flag(1) : void(update(flag, style ? Exchange : Add, 1, flag_line, false));
        break;
      case Statement::Wait:
        while ((style ? update(flag, Add, 0, flag_line, true) : read_flag()) != count) continue;
        break;
      case Statement::Glance: read_flag(); break;
      case Statement::Lock:
        while (update(flag, CompareExchange, 1, flag_line, true) != 0) continue;
        winners_[word].push_back(thread);
        break;
      case Statement::Unlock: style ? set_flag(0) : void(update(flag, Exchange, 0, flag_line, false)); break;
      case Statement::Ticket: {
        const bool last = update(flag, Add, 1, flag_line, true) + 1 == count;
        winners_[word].push_back(thread);
        return last;
      }
    }
    return true;
  }

  const Program& program_;
  Winners winners_;
  uint32_t *global_ = nullptr, *words_ = nullptr;
  LinePairs races_;
};

// A race behind another on the same bytes is reported only once the first is fixed. Which thread wins a lock
// or a ticket is like an input: the checker judges every order that goes with the winners of its run.
TEST(ThreadSoundness, ReportsARaceExactlyWhenSomeOrderHasOne) {
  Generator generator(1 + GTEST_FLAG_GET(random_seed));
  int racy = 0;
  for (int index = 0; index < kPrograms && !HasFailure(); ++index) {
    const Program program = generator.next();
    const threads::Run run(program);
    const LinePairs &reported = run.races(), possible = OrderSearch(program, run.winners()).races();
    EXPECT_TRUE(possible.empty() || !reported.empty());
    // The first run of a line is also tried with another winner.
    EXPECT_TRUE(std::ranges::includes(possible, reported) ||
                std::ranges::includes(OrderSearch(program, Winners{}).races(), reported))
        << testing::PrintToString(reported);
    EXPECT_FALSE(HasFailure()) << index << listing(program);
    racy += !possible.empty();
  }
  RecordProperty("racy", racy);
  EXPECT_GT(racy, kPrograms / 4);
  EXPECT_LT(racy, kPrograms * 3 / 4);
}

}  // namespace
}  // namespace jumar::test::threads
