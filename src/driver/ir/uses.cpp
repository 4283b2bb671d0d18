#include "driver/ir/uses.h"

#include "driver/system/text.h"

namespace jumar::driver::ir {
namespace {

bool is_constant(std::string_view value) { return !value.empty() && value[0] >= '0' && value[0] <= '9'; }

// Calls visit(name) for each `%name` in the text.
template <class Visit>
void for_each_name(std::string_view text, Visit visit) {
  for (size_t at = 0, end = 0; (at = text.find('%', end)) != text.npos;) {
    end = text.substr(at).starts_with("%\"") ? text.find('"', at + 2) + 1 : text.find_first_of(" ,)]", at);
    end = std::min(std::max(end, at + 1), text.size());
    visit(text.substr(at, end - at));
  }
}

// An address in a variable, or in what a parameter points to.
struct Pointer {
  std::string_view root;
  size_t offset = 0;
  size_t span = 0;  // if it is not 0, the address is anywhere in so many bytes from `offset`
  bool is_unchecked = false;
  std::string_view index;  // what makes it so, if it is one subscript of one whole array
  size_t length = 0;       // of that array
};

class Reader {
 public:
  Reader(const Module& module, Layouts& layouts, const Function& function, FunctionUses& found)
      : module_(module), layouts_(layouts), first_line_(function.head + 1), found_(found) {
    for (size_t line = first_line_; line < function.end; ++line) {
      const std::string_view text = module.lines()[line], label = label_of(text);
      if (!label.empty()) {
        blocks_[label] = starts_.size();
        starts_.push_back(line);
      }
      const bool is_code = label.empty() && !contains(text, "#dbg_") && !contains(text, "@llvm.dbg.");
      const Instruction& instruction = code_.emplace_back(is_code ? text : "");
      if (!instruction.result.empty()) definitions_[instruction.result] = line;
      count_mentions(instruction);
    }
    starts_.push_back(function.end);
    for (const std::string_view parameter : function.parameters) pointers_[parameter] = {parameter};
  }

  void run() {
    found_.successors.resize(starts_.size() - 1);
    for (block_ = 0; block_ + 1 < starts_.size(); ++block_)
      for (line_ = starts_[block_] + 1; line_ < starts_[block_ + 1]; ++line_) {
        note_successors(module_.lines()[line_]);
        read(at(line_));
      }
  }

 private:
  struct Mentions {
    size_t stores = 0, others = 0;  // the latter are neither loads nor stores
    std::string_view first_value;
  };

  const Instruction& at(size_t line) const { return code_[line - first_line_]; }

  const Instruction* definition_of(std::string_view value, std::string_view opcode) const {
    const auto found = definitions_.find(value);
    return found != definitions_.end() && at(found->second).opcode == opcode ? &at(found->second) : nullptr;
  }

  void count_mentions(const Instruction& instruction) {
    if (instruction.opcode == "load" || instruction.callee.starts_with("@llvm.lifetime.")) return;
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      if (instruction.opcode != "store" || index != 1) {
        for_each_name(instruction.operands[index], [&](std::string_view name) { ++mentions_[name].others; });
      } else if (Mentions& target = mentions_[value_of(instruction.operands[1])]; target.stores++ == 0) {
        target.first_value = value_of(instruction.operands[0]);
      }
    }
  }

  // Whether this is a variable that only so many plain stores can change.
  bool is_stored(std::string_view variable, size_t times) {
    return definition_of(variable, "alloca") && mentions_[variable].stores == times &&
           mentions_[variable].others == 0;
  }

  void note_successors(std::string_view text) {
    for (size_t from = 0; (from = text.find("label %", from)) != text.npos;) {
      from += std::string_view("label %").size();
      found_.successors[block_].push_back(blocks_[text.substr(from, text.find_first_of(", ]", from) - from)]);
    }
  }

  const Pointer* find(std::string_view value) const {
    const auto found = pointers_.find(value);
    return found == pointers_.end() ? nullptr : &found->second;
  }

  Use* add(Use::Kind kind, std::string_view value, size_t bytes = 0) {
    const Pointer* pointer = find(value);
    if (!pointer) return nullptr;
    return insert(pointer->root,
                  {kind, line_, block_, pointer->offset, pointer->span != 0 ? pointer->span : bytes,
                   pointer->span != 0, pointer->is_unchecked});
  }

  Use* insert(std::string_view root, const Use& use) {
    std::vector<Use>& uses = found_.uses[root];
    return &*uses.insert(std::ranges::upper_bound(uses, use.line, {}, &Use::line), use);
  }

  void read(const Instruction& instruction) {
    const auto& [result, opcode, callee, operands, location] = instruction;
    if (opcode == "alloca") {
      found_.variables.push_back({line_, instruction});
      pointers_[result] = {result};
    } else if (opcode == "load") {
      const std::string_view source = value_of(operands[1]);
      add(Use::Load, source, layouts_.of(operands[0]).bytes);
      // Parameters and references live in such variables.
      if (const Pointer* held = is_stored(source, 1) ? find(mentions_[source].first_value) : nullptr)
        pointers_[result] = *held;
    } else if (opcode == "store") {
      const size_t bytes = layouts_.of(type_of(operands[0])).bytes;
      if (!is_stored(value_of(operands[1]), 1)) add(Use::Escape, value_of(operands[0]));
      add_store(value_of(operands[1]), bytes);
    } else if (opcode == "getelementptr") {
      if (const Pointer* base = find(value_of(operands[1]))) pointers_[result] = step(*base, operands);
    } else if (opcode == "call") {
      read_call(instruction);
    } else if (!starts_with_any(result, {"%arrayinit.", "%arrayctor."}) || !read_array_loop(instruction)) {
      if (opcode == "ret") found_.returns[block_] = line_;
      if (opcode == "icmp") return;
      for (const std::string_view operand : operands)
        for_each_name(operand, [&](std::string_view name) { add(Use::Escape, name); });
    }
  }

  Pointer step(Pointer pointer, const Names& operands) {
    const Layout* layout = &layouts_.of(operands[0]);
    for (size_t position = 2; position < operands.size(); ++position) {
      const std::string_view index = value_of(operands[position]);
      const size_t number = number_after(index, ""), whole = layout->bytes;
      size_t offset = 0;
      if (position > 2 && number < layout->fields.size()) {
        offset = layout->fields[number].offset;
        layout = layout->fields[number].layout;
      } else {
        if (position > 2 && layout->element) layout = layout->element;
        offset = number * layout->bytes;
      }
      pointer.index = {};
      // An array of one element may be a last member of any length.
      if (!is_constant(index) && whole <= layout->bytes) {
        pointer = {pointer.root, 0, SIZE_MAX / 2, true};
      } else if (!is_constant(index) && pointer.span == 0) {
        pointer = {pointer.root, pointer.offset, whole, false, index, whole / layout->bytes};
      } else if (pointer.span == 0) {
        pointer.offset += offset;
      } else if (position == 2 && offset != 0) {
        pointer = {pointer.root, 0, SIZE_MAX / 2, true};
      }
    }
    return pointer;
  }

  void read_call(const Instruction& call) {
    const Names& arguments = call.operands;
    if (call.callee.starts_with("@llvm.lifetime.")) {
      add(contains(call.callee, ".start") ? Use::Begin : Use::End, value_of(arguments.back()));
    } else if (call.callee.starts_with("@llvm.mem") && is_constant(value_of(arguments[2]))) {
      const size_t bytes = number_after(value_of(arguments[2]), "");
      add(Use::Load, value_of(arguments[1]), bytes);
      add_store(value_of(arguments[0]), bytes);
    } else {
      for (size_t position = 0; position < arguments.size(); ++position) {
        const std::string_view text = arguments[position];
        const size_t result = text.find(" sret(");
        const size_t bytes = result != text.npos
                                 ? layouts_.of(split_list(text.substr(result + 6))[0]).bytes
                                 : number_after(text, "dereferenceable(") + number_after(text, "_or_null(");
        Use* use =
            add(call.callee.starts_with("@llvm.mem") ? Use::Escape : Use::Argument, value_of(text), bytes);
        if (!use) continue;
        use->callee = call.callee;
        use->position = position;
        use->is_result = result != text.npos;
      }
    }
  }

  // The compiler's loop over the elements of an array that it initialises. One round stands for all.
  bool read_array_loop(const Instruction& instruction) {
    if (instruction.opcode == "phi") {
      const std::string_view incoming = instruction.operands[0];
      const Pointer* first = find(split_list(incoming.substr(incoming.find('[') + 1))[0]);
      if (first) pointers_[instruction.result] = *first;
      return true;
    }
    if (instruction.opcode != "icmp") return false;
    const std::string_view next = value_of(instruction.operands[0]);
    const Instruction* stepping = definition_of(next, "getelementptr");
    const Pointer* end = find(instruction.operands[1]);
    if (stepping && end)
      if (Use* use =
              add(Use::Repeat, value_of(stepping->operands[1]), layouts_.of(stepping->operands[0]).bytes))
        use->until = end->offset;
    return true;
  }

  void add_store(std::string_view target, size_t bytes) {
    if (!add(Use::Store, target, bytes)) return;
    const Pointer& pointer = *find(target);
    if (pointer.index.empty() || pointer.length * bytes != pointer.span) return;
    if (const std::optional<size_t> exit = exit_of_loop_over(pointer))
      insert(pointer.root, {Use::Store, starts_[*exit], *exit, pointer.offset, pointer.span});
  }

  // The variable whose value this is, perhaps widened.
  std::string_view loaded_variable(std::string_view value) const {
    for (const char* widening : {"sext", "zext"})
      if (const Instruction* cast = definition_of(value, widening))
        value = value_of(cast->operands[0].substr(0, cast->operands[0].find(" to ")));
    const Instruction* load = definition_of(value, "load");
    return load ? value_of(load->operands[1]) : "";
  }

  // If the running store is in `for (i = 0; i < length; ++i) array[i] = ...;` and every round makes it, the
  // block that follows the loop.
  std::optional<size_t> exit_of_loop_over(const Pointer& element) {
    const std::string_view counter = loaded_variable(element.index);
    if (!is_stored(counter, 2) || mentions_[counter].first_value != "0") return std::nullopt;
    const auto is = [&](size_t block, std::string_view kind) {
      return block + 1 < starts_.size() && module_.lines()[starts_[block]].starts_with(kind);
    };
    // Checks of subscripts are the only branches that the body may have.
    const auto is_check = [&](size_t block) {
      return is(block, "cont") || is(block, "handler.out_of_bounds");
    };
    size_t body = block_, increment = block_ + 1;
    while (is_check(body)) --body;
    while (is_check(increment)) ++increment;
    const size_t head = body - (is(body - 1, "for.cond.cleanup") ? 2 : 1);
    if (!is(body, "for.body") || !is(increment, "for.inc") || !is(head, "for.cond")) return std::nullopt;
    if (!contains(module_.lines()[starts_[increment] - 2], "br label %for.inc")) return std::nullopt;

    const Instruction& branch = at(starts_[head + 1] - 2);
    const Instruction* test = definition_of(value_of(branch.operands[0]), "icmp");
    const Instruction &sum = at(starts_[increment] + 2), &store = at(starts_[increment] + 3);
    const bool counts = test && starts_with_any(test->operands[0], {"slt ", "ult "}) &&
                        loaded_variable(value_of(test->operands[0])) == counter &&
                        test->operands[1] == std::to_string(element.length) && sum.opcode == "add" &&
                        sum.operands[1] == "1" && store.opcode == "store" &&
                        value_of(store.operands[1]) == counter;
    return counts ? std::optional(found_.successors[head].back()) : std::nullopt;
  }

  const Module& module_;
  Layouts& layouts_;
  size_t first_line_;
  FunctionUses& found_;
  std::vector<Instruction> code_;  // for each line
  std::vector<size_t> starts_;     // the line of each block's label, and then the function's last line
  std::unordered_map<std::string_view, size_t> blocks_, definitions_;
  std::unordered_map<std::string_view, Mentions> mentions_;
  std::unordered_map<std::string_view, Pointer> pointers_;
  size_t block_ = 0, line_ = 0;
};

}  // namespace

FunctionUses::FunctionUses(const Module& module, Layouts& layouts, const Function& function) {
  Reader(module, layouts, function, *this).run();
}

}  // namespace jumar::driver::ir
