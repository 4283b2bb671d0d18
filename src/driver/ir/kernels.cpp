// Makes each kernel tell the library, as it starts, what is known about it from its code and its flags.
// machine/kernel_facts.h says what the library does with that.
#include <fmt/core.h>

#include <bit>

#include "driver/ir/instrument.h"
#include "machine/kernel_facts.h"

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
      found.ordered.insert(value + margin_of(predicate));
    }
  }
}

// The functions that it may call, itself first, and the global variables that those name.
struct Reach {
  Reach(const Module& module, const Function& start) : functions{&start} {
    for (size_t index = 0; index < functions.size(); ++index)
      for (size_t number = functions[index]->head + 1; number < functions[index]->end; ++number) {
        const std::string_view line = module.lines()[number];
        for (size_t at = 0; (at = line.find('@', at + 1)) != line.npos;) {
          const std::string_view name = line.substr(at, line.find_first_of("(), ", at) - at);
          if (const Function* callee = module.find(name); names.insert(name).second && callee)
            functions.push_back(callee);
        }
      }
  }

  std::vector<const Function*> functions;
  std::set<std::string_view> names;
};

// Tracing these comparisons as they run would slow every kernel.
Strings compared_constants(const Module& module, const Reach& reach, const IsUsers& is_users) {
  Constants found;
  for (const Function* function : reach.functions) {
    if (!is_users(*function)) continue;
    for (size_t number = function->head + 1; number < function->end; ++number)
      if (const std::string_view line = module.lines()[number];
          (contains(line, "cmp ") || line.starts_with("    i")) && !contains(line, "!nosanitize"))
        note_comparison(line, found);
  }
  Strings constants;
  std::set<uint64_t> listed{0, UINT64_MAX};  // every trial has these
  for (const std::set<uint64_t>* values : {&found.equal, &found.ordered})
    for (const uint64_t value : *values)
      if (listed.insert(value).second) constants.push_back(fmt::format("i64 {}", value));
  return constants;
}

// The items of one of LLVM's own arrays.
Names entries_of(const Module& module, std::string_view array) {
  for (const std::string_view line : module.lines())
    if (line.starts_with(array)) return split_list(line.substr(line.find("] [") + 3));
  return {};
}

// The address and the size of each constant that is marked JUMAR_IN_GM.
Strings tables_in_gm(const Module& module, Layouts& layouts, const Reach& reach) {
  Strings words;
  for (const std::string_view entry : entries_of(module, "@llvm.global.annotations ")) {
    const std::string_view name = value_of(split_list(entry.substr(entry.find("} {") + 3))[0]);
    const std::string lead = std::string(name) + " = ";
    const auto line = std::ranges::find_if(module.lines(), [&](auto text) { return text.starts_with(lead); });
    constexpr std::string_view kConstant = " constant ";
    if (!reach.names.contains(name) || line == module.lines().end() || !contains(*line, kConstant)) continue;
    const Layout& layout = layouts.of(type_of(line->substr(line->find(kConstant) + kConstant.size())));
    append(words, {fmt::format("i64 ptrtoint (ptr {} to i64)", name), fmt::format("i64 {}", layout.bytes)});
  }
  return words;
}

// Only `noinline` is sure to keep the vendor's compiler from inlining. At -O0, clang gives it to everything.
bool computes_out_of_line(const Module& module, const Reach& reach, const IsUsers& is_users) {
  std::set<size_t> groups;
  for (const std::string_view line : module.lines())
    if (line.starts_with("attributes #") && contains(line, " noinline ") && !contains(line, " optnone "))
      groups.insert(number_after(line, "#"));
  return std::any_of(reach.functions.begin() + 1, reach.functions.end(), [&](const Function* function) {
    return groups.contains(number_after(module.lines()[function->head], " #")) && is_users(*function) &&
           std::ranges::any_of(Reach(module, *function).functions, [&](const Function* callee) {
             return !is_users(*callee) && contains(callee->name, "LocalTensor");
           });
  });
}

// Returns the arguments that pass them.
std::string add_words(Module& module, const Strings& words) {
  if (words.empty()) return "ptr null, i64 0";
  const std::string name = module.fresh_name();
  module.add_global(
      fmt::format("@{} = private constant [{} x i64] [{}]", name, words.size(), join(words, ", ")));
  return fmt::format("ptr @{}, i64 {}", name, words.size());
}

}  // namespace

void describe_kernels(Module& module, Layouts& layouts, const IsUsers& is_users, const CompileFlags& flags) {
  module.add_global("declare void @jumar_hook_begin_kernel(ptr, i64, ptr, i64, i32, ptr)");
  const std::string unmodelled = module.add_text(join(flags.unmodelled, " "));
  // Kernels are marked as used.
  for (const std::string_view entry : entries_of(module, "@llvm.compiler.used ")) {
    const Function* kernel = module.find(value_of(entry));
    if (!kernel) continue;
    const Reach reach(module, *kernel);
    const Strings constants = compared_constants(module, reach, is_users),
                  tables = tables_in_gm(module, layouts, reach);
    const uint32_t traits = flags.kernel_traits |
                            (computes_out_of_line(module, reach, is_users) ? machine::kComputesOutOfLine : 0);
    if (constants.empty() && tables.empty() && traits == 0 && flags.unmodelled.empty()) continue;
    module.add_after(
        kernel->head + 1,
        fmt::format("  call void @jumar_hook_begin_kernel({}, {}, i32 {}, ptr {})",
                    add_words(module, constants), add_words(module, tables), traits, unmodelled));
  }
}

}  // namespace jumar::driver::ir
