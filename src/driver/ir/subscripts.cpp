// Completes clang's check of subscripts, which allows an index one past the end unless the element's value is
// plainly read or assigned. That lets `++a[n]`, `a[n].x`, `T& last = a[n]` and `*&a[n]` pass.
//
//     %inside = icmp ule i64 %index, 8
//     br i1 %inside, label %cont, label %handler.out_of_bounds
//   handler.out_of_bounds:
//     call void @__ubsan_handle_out_of_bounds_abort(...)
//     unreachable
//   cont:
//     %arrayidx = getelementptr [8 x i32], ptr %a, i64 0, i64 %index
//
// The test becomes strict. If the function itself does not touch the element, the address may only mark the
// end. The handler then asks the library, and returns to `cont`. Other indices cost no more than before.
#include <fmt/core.h>

#include <stdexcept>

#include "driver/ir/instrument.h"

namespace jumar::driver::ir {
namespace {

struct Check {
  std::string_view block;             // that ends in the branch
  size_t branch, handler_call, cont;  // lines; the last is the label's
  size_t address;                     // the line that computes it
  std::string strict_test, allowed;   // an instruction, and the value of clang's test
  size_t length, element_bytes;
};

class Subscripts {
 public:
  Subscripts(Module& module, Layouts& layouts, const Function& function)
      : module_(module), layouts_(layouts), lines_(module.lines()), function_(function) {}

  void run() {
    std::string_view block;
    for (size_t line = function_.head + 1; line < function_.end; ++line) {
      if (const std::string_view label = label_of(lines_[line]); !label.empty()) block = label;
      if (!lines_[line].starts_with("  br i1 ") || !contains(lines_[line], "label %handler.out_of_bounds"))
        continue;
      if (const std::optional<Check> check = read(block, line)) tighten(*check);
    }
  }

 private:
  // Nothing if the test is strict already, or if the index is a constant that is not the length.
  std::optional<Check> read(std::string_view block, size_t branch) {
    Check check{block, branch, branch};
    while (!contains(lines_.at(check.handler_call), "@__ubsan_handle_")) ++check.handler_call;
    check.cont = check.handler_call + 3;
    if (!label_of(lines_[check.cont]).starts_with("cont"))
      throw std::invalid_argument("a check of a subscript has an unknown form");
    check.address = check.cont + (lines_[check.cont + 1].starts_with("  %idx") ? 2 : 1);
    const Instruction address(lines_[check.address]), test(lines_[branch - 1]);
    const bool is_sum = address.result.starts_with("%add.ptr");
    if (address.opcode != "getelementptr" || !(is_sum || address.result.starts_with("%arrayidx")))
      return std::nullopt;
    const Layout& layout = layouts_.of(address.operands[0]);
    if (!is_sum && !layout.element) return std::nullopt;
    check.element_bytes = is_sum ? layout.bytes : layout.element->bytes;

    check.allowed = value_of(Instruction(lines_[branch]).operands[0]);
    if (check.allowed == "true") {
      // A constant added to an array is the usual way to write its end.
      check.length = number_after(address.operands[0], "[");
      check.strict_test = "icmp ult i64 0, 0";
      if (is_sum || value_of(address.operands.back()) != std::to_string(check.length)) return std::nullopt;
    } else {
      if (test.result != check.allowed || !test.operands[0].starts_with("ule ")) return std::nullopt;
      check.length = number_after(test.operands[1], "");
      check.strict_test = fmt::format("icmp ult{}, {}", test.operands[0].substr(3), test.operands[1]);
    }
    return check.length != 0 ? std::optional(check) : std::nullopt;
  }

  // clang uses such a value once, soon after it is made.
  bool is_touched(size_t line) const {
    const std::string_view address = Instruction(lines_[line]).result;
    while (++line < function_.end) {
      if (!contains(lines_[line], address)) continue;
      const Instruction user(lines_[line]);
      for (size_t position = 0; position < user.operands.size(); ++position) {
        const std::string_view operand = user.operands[position];
        if (value_of(operand) != address) continue;
        // The library performs atomics, and no hook sees that.
        if (user.opcode == "call")
          return user.callee.starts_with("@llvm.mem") || contains(operand, "dereferenceable") ||
                 (position == 0 && contains(user.callee, "tomic"));
        if (user.opcode == "getelementptr")
          return !starts_with_any(user.result, {"%array", "%add.ptr", "%incdec"});
        return (user.opcode == "load" || user.opcode == "store") && position == 1;
      }
    }
    return false;
  }

  void tighten(const Check& check) {
    const std::string name = "%" + module_.fresh_name();
    const std::string_view branch = lines_[check.branch];
    std::string before = fmt::format("  {}.inside = {}\n", name, check.strict_test);
    if (!is_touched(check.address)) {
      // The address is computed before the branch, so that the handler has it too.
      const Instruction address(lines_[check.address]), call(lines_[check.handler_call]);
      if (check.address > check.cont + 1) {
        before.append(lines_[check.cont + 1]) += '\n';
        module_.replace(check.cont + 1, "");
      }
      before += fmt::format("  {}{}\n", name, lines_[check.address].substr(2 + address.result.size()));
      module_.replace(
          check.handler_call,
          fmt::format("  {0}.end = call ptr @jumar_hook_end_of_array({1}, {2}, i1 zeroext {3}, ptr {0}, "
                      "i64 {4}){5}",
                      name, call.operands[0], call.operands[1], check.allowed, check.element_bytes,
                      call.location));
      module_.replace(check.handler_call + 1, fmt::format("  br label %{}", label_of(lines_[check.cont])));
      module_.replace(check.address,
                      fmt::format("  {0} = phi ptr [ {1}, %{2} ], [ {1}.end, %{3} ]", address.result, name,
                                  check.block, label_of(lines_[check.branch + 2])));
    }
    module_.replace(check.branch,
                    fmt::format("{}  br i1 {}.inside{}", before, name, branch.substr(branch.find(','))));
  }

  Module& module_;
  Layouts& layouts_;
  const Names& lines_;
  const Function& function_;
};

}  // namespace

void check_ends_of_arrays(Module& module, Layouts& layouts) {
  module.add_global("declare ptr @jumar_hook_end_of_array(ptr, i64, i1 zeroext, ptr, i64) cold");
  for (const Function& function : module.functions()) Subscripts(module, layouts, function).run();
}

}  // namespace jumar::driver::ir
