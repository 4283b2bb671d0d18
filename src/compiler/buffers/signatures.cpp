// The verifier's rules for the buffer level.
#include <algorithm>

#include "compiler/buffers/regions.h"

namespace jumar::compiler {
namespace {

using Fault = std::optional<std::string>;

Fault unless(bool holds, std::string_view what) { return holds ? std::nullopt : Fault(what); }

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_number(const Value* value) { return value->type.is_scalar() && !value->type.pointer; }
bool is_whole_number(const Value* value) { return is_number(value) && value->type.is_integer(); }

bool is_region_type(const Type& type) {
  return type.pointer && !type.is_scalar() && type.element != Element::Bool;
}

// The operands of a vector operation after its target, as has_operands spells them. Null for another name.
const char* vector_signature(std::string_view name) {
  // clang-format off
  static const std::map<std::string_view, const char*> kSignatures = {
      {"add", "rx"}, {"sub", "rx"}, {"mul", "rx"}, {"div", "rx"}, {"max", "rx"}, {"min", "rx"},
      {"and", "rr"}, {"or", "rr"}, {"shl", "rs"}, {"shr", "rs"},
      {"exp", "r"}, {"ln", "r"}, {"abs", "r"}, {"sqrt", "r"}, {"rsqrt", "r"}, {"reciprocal", "r"},
      {"relu", "r"}, {"not", "r"}, {"cast", "r"},
      {"fill", "s"}, {"iota", "s"}, {"axpy", "rs"}, {"leaky_relu", "rs"}, {"mul_add", "rr"},
      {"broadcast", "r"}, {"sum", "r"}, {"amax", "r"}, {"amin", "r"},
      {"compare", "rx"}, {"select", "rrx"}, {"gather", "rrs"}, {"gather_mask", "r?r"},
      {"sort", "rs"}, {"merge", "rr?rr"}};
  // clang-format on
  const auto found = kSignatures.find(name);
  return found != kSignatures.end() ? found->second : nullptr;
}

// `r` is a region, `s` a scalar and `x` either. Those after a `?` may be left out.
bool has_operands(const Op& op, std::string signature) {
  const size_t least = std::min(signature.find('?'), signature.size());
  std::erase(signature, '?');
  if (op.operands.size() < least || op.operands.size() > signature.size()) return false;
  return std::equal(op.operands.begin(), op.operands.end(), signature.begin(), [](Value* value, char kind) {
    return (kind != 's' && is_region(value)) || (kind != 'r' && is_number(value));
  });
}

Shape long_shape(const Type& type) {
  Shape shape = type.shape;
  std::erase(shape, 1);
  return shape;
}

Fault region_fault(const Op& op) {
  const Type& type = op.type();
  if (!is_region_type(type) || std::ssize(op.operands) != 2 + 2 * type.rank() ||
      !std::all_of(op.operands.begin() + 1, op.operands.end(), is_whole_number))
    return "takes a base, an offset, and a stride and a count for each axis";
  const Value* base = op.operands[0];
  if (!base->made_by(Opcode::Alloc) && !(base->type.pointer && base->type.is_scalar()))
    return "must be part of a buffer or of global memory";
  const Scope scope = scope_of(op.result());
  if (scope != Scope::UB && !is_global(scope) && width_of(type.element) != width_of(base->type.element))
    return "may change the width of elements only in UB and global memory";
  return unless(op.text.empty() || (op.text == "unsigned" && Type{type.element}.is_integer()) ||
                    (type.element == Element::I8 && is_any_of(op.text, {"e4m3", "e5m2", "e8m0", "e2m1"})),
                "has no such format");
}

Fault element_fault(Value* region, const Type& value) {
  if (!is_region(region) || value.pointer || value.element != region->type.element)
    return "takes a region, and a value of its element type";
  if (value.is_scalar()) return unless(!holds_matrices(scope_of(region)), "cannot reach L1 or L0");
  return unless(scope_of(region) == Scope::UB && long_shape(value) == long_shape(region->type),
                "takes a region of UB with the long axes of the tile");
}

Fault sync_fault(const Op& op) {
  const std::vector<std::string> words = words_of(op);
  if (words.empty()) return "needs a kind";
  const bool is_flag = is_any_of(words[0], {"set", "wait"}),
             is_cross = is_any_of(words[0], {"cross_set", "cross_wait"});
  const size_t pipes = is_flag ? 2 : words[0] == "all" ? 0 : 1;
  const auto is_pipe = [&](const std::string& word) {
    return pipe_named(word) || (!is_flag && word == "ALL");
  };
  if ((!is_flag && !is_cross && !is_any_of(words[0], {"barrier", "all"})) || words.size() != 1 + pipes ||
      !std::all_of(words.begin() + 1, words.end(), is_pipe))
    return fmt::format("has no form `{}`", op.text);
  if (is_cross && (op.numbers.empty() || op.numbers[0] < 0 || op.numbers[0] > 4)) return "needs a mode";
  return unless(op.operands.size() == (is_flag || is_cross ? 1 : 0) &&
                    std::ranges::all_of(op.operands, is_whole_number),
                "takes an id if it is a flag, and nothing otherwise");
}

Fault effect_fault(const Op& op) {
  switch (op.opcode) {
    case Opcode::Write:
      if (op.operands.size() != 2) return "takes 2 operands";
      return element_fault(op.operands[kTarget], op.operands[kSource]->type);
    case Opcode::Copy:
      for (const std::string& word : words_of(op))
        if (!is_any_of(word, {"transpose", "scales", "relu", "add", "max", "min"}))
          return fmt::format("has no flag `{}`", word);
      return unless(has_operands(op, "rr?s"), "takes two regions, and perhaps a scalar");
    case Opcode::Gemm:
      return unless((has_operands(op, "rrrs") || has_operands(op, "rrrsrr")) &&
                        op.operands[kClear]->type.is(Element::Bool) && op.numbers.size() == 2,
                    "takes two numbers, three regions, a condition and perhaps two regions of scales");
    case Opcode::Vector: {
      const char* signature = vector_signature(op.text);
      if (signature == nullptr) return fmt::format("has no operation named `{}`", op.text);
      return unless(has_operands(op, std::string("r") + signature),
                    fmt::format("has the wrong operands for `{}`", op.text));
    }
    case Opcode::Sync: return sync_fault(op);
    case Opcode::Mode:
      if (is_any_of(op.text, {"atomic_add", "atomic_max", "atomic_min", "pad_set", "pad_use"}))
        return unless(has_operands(op, "s"), "takes a scalar");
      return unless(op.operands.empty() && is_any_of(op.text, {"atomic_none", "hf32_off", "hf32_nearest_zero",
                                                               "hf32_nearest_even", "mmad_m", "mmad_n",
                                                               "random_set", "random_use"}),
                    fmt::format("has no form `{}`", op.text));
    default:
      return unless(op.operands.empty() && is_any_of(op.text, {"manual_fences", "manual_core_sync"}),
                    fmt::format("has no form `{}`", op.text));
  }
}

}  // namespace

Fault buffer_fault(const Op& op) {
  if (!is_buffer_level(op.opcode))
    return unless(std::ranges::none_of(op.operands, is_region), "takes no region");
  if (op.results.size() != (has_effect(op.opcode) ? 0 : 1)) return "has the wrong number of results";
  switch (op.opcode) {
    case Opcode::Alloc:
      return unless(scope_named(op.text) && op.operands.empty() && is_region_type(op.type()) &&
                        op.numbers.size() <= 2 &&
                        std::ranges::all_of(op.numbers, [](int64_t n) { return n >= 0 && n <= INT32_MAX; }),
                    "takes a scope, and perhaps a number of versions and an address");
    case Opcode::Region: return region_fault(op);
    case Opcode::Core:
      return unless(op.operands.empty() && is_any_of(op.text, {"cube", "vector", "sub"}) &&
                        op.type() == Type{op.text == "sub" ? Element::I32 : Element::Bool},
                    "gives an i1 for `cube` or `vector`, or an i32 for `sub`");
    case Opcode::Read:
      if (op.operands.size() != 1) return "takes 1 operand";
      return element_fault(op.operands[0], op.type());
    default: return effect_fault(op);
  }
}

}  // namespace jumar::compiler
