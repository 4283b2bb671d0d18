// The constant goes into the IR with the argument's own type, so division still truncates and integers still
// wrap. Tracing the kernel again with a Python constant would change both.
#include "compiler/analysis/arrays.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {

void specialize_arguments(Kernel& kernel, Remarks& remarks) {
  Values geometry;
  walk(kernel.body, [&](const Op& op) {
    if (is_access(op.opcode)) geometry.insert(geometry.end(), {op.operands[kPointer], op.operands[kMask]});
    if (op.opcode == Opcode::Region) geometry.push_back(op.result());
    if (op.opcode == Opcode::For) geometry.push_back(op.regions[0].arguments[0]);
  });
  const std::set<Value*> feeding = computed_from(geometry);

  std::vector<Op*> constants;
  Builder build(kernel, constants, kernel.location);
  std::vector<std::string> fixed, left;
  std::map<std::string, int64_t> values;
  for (Parameter& parameter : kernel.parameters) {
    Value* value = parameter.value;
    if (!value->type.is_integer() || !feeding.contains(value)) continue;
    if (!parameter.given) {
      left.push_back(fmt::format("`{}`", value->name));
      continue;
    }
    parameter.fixed = true;
    values[value->name] = *parameter.given;
    replace_uses(kernel.body, value, build.word(*parameter.given, value->type));
    fixed.push_back(fmt::format("`{}` = {}", value->name, *parameter.given));
  }
  kernel.body.ops.insert(kernel.body.ops.begin(), constants.begin(), constants.end());

  kernel.grid_fixed = kernel.grid.has_value();
  rewrite(kernel, [&](Op& op, Builder& builder) -> Replacement {
    if (op.opcode != Opcode::NumPrograms || !kernel.grid_fixed) return std::nullopt;
    return Values{builder.word((*kernel.grid)[op.numbers[0]], op.type())};
  });

  constexpr std::string_view kName = "specialize-argument";
  if (!fixed.empty())
    remarks.add(RewriteNote{kName, true, kernel.location,
                            fmt::format("compiled for {}, which the launcher checks", join(fixed)), values});
  if (!left.empty())
    remarks.add(
        RewriteNote{kName, false, kernel.location,
                    fmt::format("{}: marked do_not_specialize, or the kernel already has too many variants",
                                join(left))});
}

}  // namespace jumar::compiler
