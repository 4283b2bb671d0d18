#include <set>

#include "compiler/ir/text.h"
#include "compiler/ir/word.h"

namespace jumar::compiler {
namespace {

class Printer {
 public:
  std::string run(const Kernel& kernel) {
    std::vector<std::string> parameters;
    for (const Parameter& parameter : kernel.parameters) {
      std::string text = declare(parameter.value);
      if (parameter.value->type.pointer) text += fmt::format(" array {}", parameter.array);
      if (parameter.given)
        text += fmt::format(" {} {}", parameter.fixed ? "fixed" : "given", *parameter.given);
      parameters.push_back(text);
    }
    out_ = fmt::format("kernel {}({})", kernel.name, join(parameters));
    if (const auto& grid = kernel.grid)
      out_ += fmt::format(" {} [{}, {}, {}]", kernel.grid_fixed ? "fixed" : "given", (*grid)[0], (*grid)[1],
                          (*grid)[2]);
    locate(kernel.location);
    print_block(kernel.body, 0);
    return out_ + "\n";
  }

 private:
  std::string declare(const Value* value) {
    std::string name = value->name;
    if (name.empty() || !taken_.insert(name).second) name += fmt::format(".{}", names_.size());
    names_[value] = "%" + name;
    return fmt::format("%{}: {}", name, to_string(value->type));
  }

  std::string declare(const Values& values) {
    std::vector<std::string> parts;
    for (const Value* value : values) parts.push_back(declare(value));
    return join(parts);
  }

  void locate(const Location& location) {
    if (location.file != last_.file)
      out_ += fmt::format(" at {}:{}", compiler::quoted(location.file), location.line);
    else if (location.line != last_.line)
      out_ += fmt::format(" at {}", location.line);
    last_ = location;
  }

  void print_block(const Block& block, size_t indent) {
    out_ += block.arguments.empty() ? " {\n" : fmt::format(" {{ ({})\n", declare(block.arguments));
    for (const Op* op : block.ops) print_op(*op, indent + 2);
    out_ += std::string(indent, ' ') + "}";
  }

  void print_op(const Op& op, size_t indent) {
    out_ += std::string(indent, ' ');
    if (!op.results.empty()) out_ += declare(op.results) + " = ";
    out_ += name_of(op.opcode);
    if (!op.text.empty()) out_ += " " + compiler::quoted(op.text);
    std::vector<std::string> numbers, operands;
    const bool is_real = op.opcode == Opcode::Constant && op.type().is_float();
    for (const int64_t number : op.numbers)
      numbers.push_back(is_real ? fmt::format("{}", real_of(number)) : std::to_string(number));
    for (const Value* operand : op.operands) operands.push_back(names_.at(operand));
    if (!numbers.empty()) out_ += fmt::format(" [{}]", join(numbers));
    out_ += fmt::format("({})", join(operands));
    locate(op.location);
    for (const Block& region : op.regions) print_block(region, indent);
    out_ += "\n";
  }

  std::string out_;
  std::map<const Value*, std::string> names_;
  std::set<std::string> taken_;
  Location last_;
};

}  // namespace

std::string print(const Kernel& kernel) { return Printer().run(kernel); }

}  // namespace jumar::compiler
