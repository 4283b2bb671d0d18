// Shows the library both sides of each comparison of two variables: see check/compared_values.h. Constants
// are listed with their kernel instead, and the test of a loop needs nothing, as an extreme value changes its
// count.
#include <fmt/core.h>

#include "driver/ir/instrument.h"

namespace jumar::driver::ir {
namespace {

void hook_comparison(Module& module, size_t line) {
  const Instruction test(module.lines()[line]);
  if (test.opcode != "icmp" && test.opcode != "fcmp") return;
  // The first operand is `slt i32 %a`.
  const std::string_view predicate = type_of(test.operands[0]),
                         type = type_of(test.operands[0].substr(predicate.size() + 1));
  const Names sides{value_of(test.operands[0]), test.operands[1]};
  if (!is_any_of(type, {"i8", "i16", "i32", "i64", "float"}) || !sides[0].starts_with('%') ||
      !sides[1].starts_with('%'))
    return;
  Strings widened;
  for (const std::string_view side : sides) {
    const std::string& name = widened.emplace_back("%" + module.fresh_name());
    module.add_after(line, type == "float" ? fmt::format("  {0}.bits = bitcast float {1} to i32\n"
                                                         "  {0} = sext i32 {0}.bits to i64",
                                                         name, side)
                                           : fmt::format("  {} = {} {} {} to i64", name,
                                                         type == "i64" ? "bitcast" : "sext", type, side));
  }
  module.add_after(line, fmt::format("  call void @jumar_hook_compare(i64 {}, i64 {}, i64 {}){}", widened[0],
                                     widened[1], margin_of(predicate), test.location));
}

}  // namespace

int margin_of(std::string_view predicate) {
  return predicate.ends_with("gt") ? 1 : predicate.ends_with("lt") ? -1 : 0;
}

void hook_comparisons(Module& module, const IsUsers& is_users) {
  module.add_global(
      "declare void @jumar_hook_compare(i64, i64, i64) inaccessiblememonly nounwind willreturn");
  for (const Function& function : module.functions()) {
    if (!is_users(function)) continue;
    bool tests_loop = false;
    for (size_t line = function.head + 1; line < function.end; ++line) {
      const std::string_view text = module.lines()[line];
      if (!label_of(text).empty()) tests_loop = starts_with_any(text, {"for.cond", "while.cond", "do.cond"});
      if (!tests_loop && contains(text, "cmp ") && !contains(text, "!nosanitize"))
        hook_comparison(module, line);
    }
  }
}

}  // namespace jumar::driver::ir
