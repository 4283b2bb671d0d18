// What SIMT code needs of the IR: its division, and the bounds on its threads. api/simt has the hooks.
#include <fmt/core.h>

#include "driver/ir/instrument.h"

namespace jumar::driver::ir {
namespace {

// The line that defines a global, after its `=`.
std::string_view definition_of(const Module& module, std::string_view global) {
  for (const std::string_view line : module.lines())
    if (line.starts_with(global) && line.substr(global.size()).starts_with(" = "))
      return line.substr(global.size() + 3);
  return {};
}

// `entry` is `ptr @function, ptr @name, ptr @file, i32 line, ptr @arguments`.
void announce_bound(Module& module, std::string_view entry) {
  const Names fields = split_list(entry);
  const Function* function = fields.size() == 5 ? module.find(value_of(fields[0])) : nullptr;
  if (!function) return;
  const std::string_view name = definition_of(module, value_of(fields[1]));
  const char* hook = contains(name, "\"jumar.threads")     ? "launch_bounds"
                     : contains(name, "\"jumar.registers") ? "max_registers"
                                                           : nullptr;
  if (!hook) return;
  const size_t bound = number_after(definition_of(module, value_of(fields[4])), "} { i64 ");
  // The call takes the line of the function's first statement.
  std::string_view location;
  for (size_t line = function->head + 1; line < function->end && location.empty(); ++line)
    location = Instruction(module.lines()[line]).location;
  module.add_after(function->head + 1,
                   fmt::format("  call void @jumar_hook_{}(i64 {}){}", hook, bound, location));
}

}  // namespace

// __launch_bounds__ and __maxnreg__ are annotations. Their list would keep unused functions alive.
void announce_bounds_of_threads(Module& module) {
  const Names& lines = module.lines();
  const auto list = std::ranges::find_if(
      lines, [](std::string_view line) { return line.starts_with("@llvm.global.annotations = "); });
  if (list == lines.end()) return;
  constexpr std::string_view kLead = "} { ";
  for (size_t at = 0; (at = list->find(kLead, at)) != std::string_view::npos;)
    announce_bound(module, list->substr(at += kLead.size()));
  module.replace(list - lines.begin(), "");
  module.add_global(
      "declare void @jumar_hook_launch_bounds(i64)\ndeclare void @jumar_hook_max_registers(i64)");
}

// A function may serve both threads and the scalar unit, so only the hook can tell which division it is.
void hook_divisions(Module& module, const IsUsers& is_users) {
  module.add_global("declare float @jumar_hook_divide(float, float) readnone nounwind willreturn");
  for (const Function& function : module.functions()) {
    if (!is_users(function)) continue;
    for (size_t line = function.head; line < function.end; ++line) {
      if (!contains(module.lines()[line], " = fdiv ")) continue;
      const Instruction division(module.lines()[line]);
      if (!contains(division.operands[0], "float ") || division.operands[0].starts_with('<')) continue;
      module.replace(
          line, fmt::format("  {} = call float @jumar_hook_divide(float {}, float {}){}", division.result,
                            value_of(division.operands[0]), division.operands[1], division.location));
    }
  }
}

}  // namespace jumar::driver::ir
