// What SIMT threads need of their loops.
//
// The lanes of a warp meet again at the end of each round, as they do on the chip. Otherwise a lane that
// skips a warp operation would take part in another round's.
//
// A loop that may be a wait makes its loads in every round. The optimiser would make a plain one only once,
// and the thread would then never give way.
#include <fmt/core.h>

#include <span>

#include "driver/ir/instrument.h"

namespace jumar::driver::ir {
namespace {

constexpr std::string_view kSimtCall = "@_ZN5jumar3abi6vector4simt";
constexpr std::string_view kWarpOperation = "@_ZN5jumar3abi6vector4simt8exchange", kLoopMark = "!llvm.loop !";

// Being convergent, they keep the optimiser from copying the loop's test, which would give one wait two
// sites.
constexpr const char *kBareRound = "  call void @jumar_hook_bare_round() convergent",
                     *kMemoryClobber = R"(  call void asm sideeffect "", "~{memory}"() convergent)";

struct Loop {
  size_t first = SIZE_MAX;      // the line of its head's label
  std::vector<size_t> latches;  // the branches that go back there
};

class Loops {
 public:
  Loops(Module& module, const IsUsers& is_users) : module_(module), is_users_(is_users) {}

  void hook_rounds(const Function& function) {
    for (const auto& [id, loop] : loops_of(function)) {
      if (loop.first == SIZE_MAX) continue;
      if (!counts(loop)) module_.add_after(loop.first, is_bare(loop) ? kBareRound : kMemoryClobber);
      const size_t end = may_skip_operation(loop) ? end_location(id) : 0;
      if (end == 0) continue;
      for (const size_t latch : loop.latches)
        module_.add_after(latch - 1, fmt::format("  call void @jumar_hook_end_of_round(), !dbg !{}", end));
    }
  }

 private:
  // By the number of their metadata.
  std::map<size_t, Loop> loops_of(const Function& function) const {
    std::map<std::string_view, size_t> labels;
    std::map<size_t, Loop> loops;
    for (size_t line = function.head + 1; line < function.end; ++line) {
      const std::string_view text = module_.lines()[line];
      if (!label_of(text).empty()) labels[label_of(text)] = line;
      if (!contains(text, kLoopMark)) continue;
      Loop& loop = loops[number_after(text, kLoopMark)];
      loop.latches.push_back(line);
      for (const std::string_view target : Instruction(text).operands)
        if (const auto head = labels.find(value_of(target).substr(1)); head != labels.end())
          loop.first = std::min(loop.first, head->second);
    }
    return loops;
  }

  // `!7 = distinct !{!7, !start, !end, ...}`. It is 0 without line tables.
  size_t end_location(size_t id) const {
    const Names items = split_list(metadata(id).substr(metadata(id).find('{') + 1));
    const size_t end = items.size() > 2 ? number_after(items[2], "!") : 0;
    return contains(metadata(end), "!DILocation(") ? end : 0;
  }

  std::string_view metadata(size_t id) const {
    const std::string lead = fmt::format("!{} = ", id);
    const auto found =
        std::ranges::find_if(module_.lines(), [&](auto line) { return line.starts_with(lead); });
    return found == module_.lines().end() ? "" : *found;
  }

  // Whether it is a `for` whose test reads what its last part steps.
  bool counts(const Loop& loop) const {
    const Names& lines = module_.lines();
    std::set<std::string_view> stepped;
    size_t line = loop.latches.back();
    for (; label_of(lines[line]).empty(); --line)
      if (const Instruction step(lines[line]); step.opcode == "store")
        stepped.insert(value_of(step.operands[1]));
    if (!lines[line].starts_with("for.inc")) return false;
    for (line = loop.first + 1; label_of(lines[line]).empty() && line < loop.latches.back(); ++line)
      if (const Instruction test(lines[line]);
          test.opcode == "load" && stepped.contains(value_of(test.operands[1])))
        return true;
    return false;
  }

  bool is_users_call(std::string_view line) const {
    const Function* callee = contains(line, " call ") ? module_.find(Instruction(line).callee) : nullptr;
    return callee && is_users_(*callee);
  }

  static bool is_branch(std::string_view line) {
    return starts_with_any(line, {"  br i1 ", "  switch "}) && !contains(line, "%handler.");
  }

  // Whether its only branch is its exit. A lane that is through can then do nothing until the others are.
  bool is_bare(const Loop& loop) const {
    const auto body = std::span(module_.lines()).subspan(loop.first, loop.latches.back() + 1 - loop.first);
    return std::ranges::count_if(body, is_branch) == 1 &&
           std::ranges::none_of(body, [&](std::string_view line) { return is_users_call(line); });
  }

  // The usual reduction has no branch but the loop's own, and so pays nothing.
  bool may_skip_operation(const Loop& loop) {
    size_t branches = 0;
    bool operates = false;
    for (size_t line = loop.first; line <= loop.latches.back(); ++line) {
      const std::string_view text = module_.lines()[line];
      branches += is_branch(text);
      if (!calls_operation(text)) continue;
      operates = true;
      branches += is_users_call(text);
    }
    return operates && branches > 1;
  }

  bool calls_operation(std::string_view line) {
    if (!contains(line, " call ")) return false;
    const std::string_view name = Instruction(line).callee;
    const Function* callee = module_.find(name);
    if (!callee) return name.starts_with(kWarpOperation);
    const auto [known, added] = operates_.try_emplace(callee, false);
    for (size_t inner = callee->head + 1; added && inner < callee->end && !known->second; ++inner)
      known->second = calls_operation(module_.lines()[inner]);
    return known->second;
  }

  Module& module_;
  const IsUsers& is_users_;
  std::map<const Function*, bool> operates_;
};

}  // namespace

void hook_loops_of_threads(Module& module, const IsUsers& is_users) {
  const auto declares = [](auto line) { return line.starts_with("declare ") && contains(line, kSimtCall); };
  if (std::ranges::none_of(module.lines(), declares)) return;
  module.add_global("declare void @jumar_hook_end_of_round()\ndeclare void @jumar_hook_bare_round()");
  Loops loops(module, is_users);
  for (const Function& function : module.functions())
    if (is_users(function)) loops.hook_rounds(function);
}

}  // namespace jumar::driver::ir
