// Hands local variables to the library, which tells when one is read before it is written.
//
// Hooks see no variable whose address is never taken, and the optimiser makes what it likes of an unwritten
// one. So the code is given the variable's address by a call, which the optimiser cannot see through:
//
//   %x = alloca i32                     %storage = alloca i32
//   call @llvm.lifetime.start(%x)  ->   %x = call @jumar_hook_enter_local(%record, %storage, 4, ...)
//   call @llvm.lifetime.end(%x)         call @jumar_hook_leave_local(%record)
#include "machine/memory/locals.h"

#include <fmt/core.h>

#include "driver/ir/instrument.h"
#include "driver/ir/jumps.h"

namespace jumar::driver::ir {
namespace {

using machine::Contents;

constexpr const char* kUnnamed = "(unnamed)";

// The compiler keeps its own flags in these, and reads each only if it has set it.
bool is_compilers(std::string_view name) {
  return starts_with_any(name, {"%cleanup.", "%cond-cleanup.", "%nrvo", "%saved_stack", "%coerce",
                                "%tmp.coerce", "%retval.coerce"});
}

Contents contents_of(const Layout& layout) {
  if (layout.element) return contents_of(*layout.element);
  if (layout.is_number) return Contents::Numbers;
  return layout.data_bytes().find('\0') == std::string::npos ? Contents::Fields : Contents::Padded;
}

// The name that the program gave a value. LLVM adds a number to one that the function already has.
std::string source_name(std::string_view value, const SourceFiles& files) {
  std::string name;
  for (size_t at = 1; at < value.size(); ++at) {
    if (value[at] == '\\') {
      name += static_cast<char>(std::stoi(std::string(value.substr(at + 1, 2)), nullptr, 16));
      at += 2;
    } else if (value[at] != '"') {
      name += value[at];
    }
  }
  const auto is_in_program = [&] {
    return std::ranges::any_of(
        files, [&](const SourceFile* file) { return !file->is_jumars && contains(file->text, name); });
  };
  while (!name.empty() && std::isdigit(static_cast<unsigned char>(name.back())) != 0 && !is_in_program())
    name.pop_back();
  return name.empty() || contains(name, ".") || is_any_of(name, {"retval", "vla", "tmp"}) ? kUnnamed : name;
}

class Watcher {
 public:
  Watcher(Module& module, const Function& function, const FunctionUses& found, const Variable& variable)
      : module_(module),
        function_(function),
        found_(found),
        variable_(variable),
        name_(module.fresh_name()) {}

  void watch(const Layout& layout, Contents contents, bool moves, const std::string& source_name) {
    const auto& [line, alloca] = variable_;
    module_.replace(line, fmt::format("  %{}.storage{}", name_, line_after(line, alloca.result)));
    module_.add_after(function_.head + 1,
                      fmt::format("  %{}.record = alloca [{} x i8], align 8", name_, sizeof(machine::Local)));
    const std::string bytes =
        is_variable_length(variable_) ? "%" + name_ + ".bytes" : std::to_string(layout.bytes);
    const std::string enter = fmt::format(
        "  {0} = call ptr @jumar_hook_enter_local(ptr %{1}.record, ptr %{1}.storage, i64 {2}, i32 {3}, i32 "
        "{4}, "
        "ptr {5})",
        alloca.result, name_, bytes, static_cast<int>(contents), static_cast<int>(moves),
        module_.add_text(source_name));

    const std::vector<Use>& uses = found_.uses.at(alloca.result);
    if (is_variable_length(variable_)) {
      module_.add_after(line, fmt::format("  {} = mul {}, {}", bytes, alloca.operands[1], layout.bytes));
      module_.add_after(line, enter + std::string(alloca.location));
      leave_where_stack_is_restored();
    } else if (uses.front().kind == Use::Begin) {
      for (const Use& use : uses)
        if (use.kind == Use::Begin || use.kind == Use::End) replace_marker(use, enter);
    } else {
      // A jump can pass its declaration, or it is the function's result. It lasts for the whole call.
      module_.add_after(last_alloca(),
                        enter + std::string(Instruction(module_.lines()[uses.front().line]).location));
      for (const auto& [block, ret] : found_.returns) module_.add_after(ret - 1, leave());
      if (contents != Contents::Initialised && source_name != kUnnamed) renew_in_loops();
    }
    if (!moves) show_debuggers_the_storage();
  }

  static bool is_variable_length(const Variable& variable) {
    return variable.alloca.operands.size() > 1 && variable.alloca.operands[1].starts_with("i64 ");
  }

 private:
  std::string_view line_after(size_t line, std::string_view part) const {
    const std::string_view text = module_.lines()[line];
    return text.substr(text.find(part) + part.size());
  }

  std::string leave() const {
    return fmt::format("  call void @jumar_hook_leave_local(ptr %{}.record)", name_);
  }

  void renew_in_loops() {
    for (const auto& [line, is_certain] : restarts_of(module_, function_, found_, variable_))
      module_.add_after(line - 1,
                        fmt::format("  call void @jumar_hook_renew_local(ptr %{}.record, i32 {:d}){}", name_,
                                    is_certain, Instruction(module_.lines()[line]).location));
  }

  size_t last_alloca() const {
    size_t line = function_.head + 1;
    while (Instruction(module_.lines()[line + 1]).opcode == "alloca") ++line;
    return line;
  }

  // The markers stay, so that variables of different scopes can share their stack.
  void replace_marker(const Use& use, const std::string& enter) {
    const Instruction marker(module_.lines()[use.line]);
    const std::string markers =
        fmt::format("  call void {0}({1}ptr %{2}.storage)\n  call void {0}({1}ptr %{2}.record)",
                    marker.callee, marker.operands.size() > 1 ? "i64 -1, " : "", name_);
    module_.replace(use.line, use.kind == Use::Begin ? markers + '\n' + enter + std::string(marker.location)
                                                     : leave() + '\n' + markers);
  }

  // The array's scope has saved the stack pointer in a variable, which it loads wherever it ends.
  void leave_where_stack_is_restored() {
    size_t line = variable_.line;
    while (line > function_.head && !contains(module_.lines()[line], "@llvm.stacksave")) --line;
    const std::string_view saved = value_of(Instruction(module_.lines()[line + 1]).operands.at(1));
    for (const Use& use : found_.uses.at(saved))
      if (use.kind == Use::Load) module_.add_after(use.line, leave());
  }

  void show_debuggers_the_storage() {
    const std::string operand = fmt::format("ptr {},", variable_.alloca.result);
    const std::vector<Use>& uses = found_.uses.at(variable_.alloca.result);
    const size_t line = uses.front().line + 1;
    const std::string text(module_.lines()[line]);
    if (contains(text, "dbg_declare(") || contains(text, "dbg.declare("))
      module_.replace(line, replace_all(text, operand, fmt::format("ptr %{}.storage,", name_)));
  }

  Module& module_;
  const Function& function_;
  const FunctionUses& found_;
  const Variable& variable_;
  std::string name_;
};

}  // namespace

void watch_locals(Module& module, Layouts& layouts, const IsUsers& is_users, const SourceFiles& files) {
  module.add_global("declare ptr @jumar_hook_enter_local(ptr, ptr, i64, i32, i32, ptr)");
  module.add_global("declare void @jumar_hook_leave_local(ptr)");
  module.add_global("declare void @jumar_hook_renew_local(ptr, i32)");
  Safety safety(module, layouts, is_users);
  for (const Function& function : module.functions()) {
    if (!is_users(function)) continue;
    const FunctionUses& found = safety.uses_in(function);
    for (const Variable& variable : found.variables) {
      const std::string_view name = variable.alloca.result;
      const bool varies = Watcher::is_variable_length(variable);
      // The other sort comes from alloca(), and is no variable.
      if (is_compilers(name) || !found.uses.contains(name) || (varies && !name.starts_with("%vla"))) continue;
      const Layout& layout = layouts.of(variable.alloca.operands[0]);
      // A function that ends with no `return` has a trap there.
      if (name == "%retval" && layout.is_number) continue;
      const bool is_written = !varies && safety.is_written_first(function, name, layout);
      const bool moves = (varies || (layout.element && !safety.stays_inside(function, name, layout))) &&
                         number_after(module.lines()[variable.line], ", align ") <= machine::kArenaAlignment;
      if (is_written && !moves) continue;
      Watcher(module, function, found, variable)
          .watch(layout, is_written ? Contents::Initialised : contents_of(layout), moves,
                 source_name(name, files));
    }
  }
}

}  // namespace jumar::driver::ir
