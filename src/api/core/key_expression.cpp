#include "api/core/key_expression.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <string>

namespace jumar::api {
namespace {

template <class Function>
uint64_t apply(uint64_t left, uint64_t right) {
  return Function{}(left, right);
}

struct Operator {
  std::string_view spelling;
  int precedence;
  uint64_t (*apply)(uint64_t, uint64_t);
};

// Each comes before the operators that its spelling starts with.
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1, apply<std::logical_or<>>},
    {"&&", 2, apply<std::logical_and<>>},
    {"|", 3, apply<std::bit_or<>>},
    {"^", 4, apply<std::bit_xor<>>},
    {"&", 5, apply<std::bit_and<>>},
    {"==", 6, apply<std::equal_to<>>},
    {"!=", 6, apply<std::not_equal_to<>>},
    {"<<", 8, [](uint64_t value, uint64_t by) -> uint64_t { return by < 64 ? value << by : 0; }},
    {">>", 8, [](uint64_t value, uint64_t by) -> uint64_t { return by < 64 ? value >> by : 0; }},
    {"<=", 7, apply<std::less_equal<>>},
    {">=", 7, apply<std::greater_equal<>>},
    {"<", 7, apply<std::less<>>},
    {">", 7, apply<std::greater<>>},
    {"+", 9, apply<std::plus<>>},
    {"-", 9, apply<std::minus<>>},
    {"*", 10, apply<std::multiplies<>>},
    {"/", 10, [](uint64_t value, uint64_t by) -> uint64_t { return by != 0 ? value / by : 0; }},
    {"%", 10, [](uint64_t value, uint64_t by) -> uint64_t { return by != 0 ? value % by : 0; }},
});

class Parser {
 public:
  Parser(std::string_view text, uint64_t key) : rest_(text), key_(key) {}

  std::optional<uint64_t> whole() {
    const uint64_t value = binary(0);
    return is_valid_ && rest_.empty() ? std::optional(value) : std::nullopt;
  }

 private:
  void skip(std::string_view letters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(letters), rest_.size()));
  }

  bool is_next(std::string_view word) {
    skip(" \t\n");
    return rest_.starts_with(word);
  }

  bool take(std::string_view word) {
    if (!is_next(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  // Takes the operators that bind more tightly than `outer`.
  uint64_t binary(int outer) {
    uint64_t value = operand();
    while (true) {
      const auto* found =
          std::ranges::find_if(kOperators, [&](const auto& one) { return is_next(one.spelling); });
      if (found == kOperators.end() || found->precedence <= outer) return value;
      take(found->spelling);
      value = found->apply(value, binary(found->precedence));
    }
  }

  uint64_t operand() {
    if (take("~")) return ~operand();
    if (take("-")) return -operand();
    if (take("TILING_KEY_VAR")) return key_;
    if (take("(")) {
      const uint64_t value = binary(0);
      is_valid_ &= take(")");
      return value;
    }
    const std::string digits(rest_);
    char* end = nullptr;
    const uint64_t value = std::strtoull(digits.c_str(), &end, 0);
    is_valid_ &= end != digits.c_str();
    rest_.remove_prefix(end - digits.c_str());
    skip("uUlL");
    return value;
  }

  std::string_view rest_;
  uint64_t key_;
  bool is_valid_ = true;
};

}  // namespace

std::optional<uint64_t> evaluate_for_key(std::string_view expression, uint64_t key) {
  return Parser(expression, key).whole();
}

}  // namespace jumar::api
