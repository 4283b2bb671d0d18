// Tells the library which constants each kernel compares with, so that a trial can give an undefined value
// the one value that matters to `x == 5`. Tracing the comparisons as they run would slow every kernel.
#include <fmt/core.h>

#include <bit>

#include "driver/ir/instrument.h"

namespace jumar::driver::ir {
namespace {

// As they lie in memory. A value that passes a test of order is less likely to be needed.
struct Constants {
  std::set<uint64_t> equal, ordered;
};

void note_comparison(std::string_view line, Constants& found) {
  const Instruction test(line);
  const bool is_case = line.starts_with("    i");
  if (!is_case && test.opcode != "icmp" && test.opcode != "fcmp") return;
  for (const std::string_view operand : is_case ? Names{test.operands[0]} : test.operands) {
    const std::string text(value_of(operand));
    if (text.find_first_of("-0123456789") != 0) continue;
    const std::string_view predicate = is_case ? "eq" : type_of(test.operands[0]);
    if (test.opcode == "fcmp") {
      // Even a float is written as a double.
      const double value = text.starts_with("0x")
                               ? std::bit_cast<double>(std::strtoull(text.c_str(), nullptr, 16))
                               : std::strtod(text.c_str(), nullptr);
      found.equal.insert(std::bit_cast<uint32_t>(static_cast<float>(value)));
    } else if (const uint64_t value = std::strtoll(text.c_str(), nullptr, 10); predicate.size() == 2) {
      found.equal.insert(value);
    } else {
      found.ordered.insert(value + (predicate.ends_with("gt") ? 1 : 0) - (predicate.ends_with("lt") ? 1 : 0));
    }
  }
}

Strings constants_reached_from(const Module& module, const Function& kernel, const IsUsers& is_users) {
  Constants found;
  std::set<const Function*> seen{&kernel};
  for (std::vector<const Function*> pending{&kernel}; !pending.empty();) {
    const Function& function = *pending.back();
    pending.pop_back();
    const bool counts = is_users(function);
    for (size_t number = function.head + 1; number < function.end; ++number) {
      const std::string_view line = module.lines()[number];
      if (counts && (contains(line, "cmp ") || line.starts_with("    i")) && !contains(line, "!nosanitize"))
        note_comparison(line, found);
      for (size_t at = 0; (at = line.find('@', at + 1)) != line.npos;) {
        const Function* callee = module.find(line.substr(at, line.find_first_of("(), ", at) - at));
        if (callee && seen.insert(callee).second) pending.push_back(callee);
      }
    }
  }
  Strings constants;
  std::set<uint64_t> listed{0, UINT64_MAX};  // every trial has these
  for (const std::set<uint64_t>* values : {&found.equal, &found.ordered})
    for (const uint64_t value : *values)
      if (listed.insert(value).second) constants.push_back(fmt::format("i64 {}", value));
  return constants;
}

}  // namespace

void announce_constants(Module& module, const IsUsers& is_users) {
  module.add_global("declare void @jumar_hook_compared_constants(ptr, i64)");
  // Kernels are marked as used.
  for (const std::string_view line : module.lines()) {
    if (!starts_with_any(line, {"@llvm.compiler.used ", "@llvm.used "})) continue;
    for (const std::string_view entry : split_list(line.substr(line.find("] [") + 3))) {
      const Function* kernel = module.find(value_of(entry));
      const Strings constants = kernel ? constants_reached_from(module, *kernel, is_users) : Strings{};
      if (constants.empty()) continue;
      const std::string name = module.fresh_name();
      module.add_global(fmt::format("@{} = private constant [{} x i64] [{}]", name, constants.size(),
                                    join(constants, ", ")));
      module.add_after(
          kernel->head + 1,
          fmt::format("  call void @jumar_hook_compared_constants(ptr @{}, i64 {})", name, constants.size()));
    }
  }
}

}  // namespace jumar::driver::ir
