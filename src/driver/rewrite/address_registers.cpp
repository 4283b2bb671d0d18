// The rule for the C API's address registers. A call gives only a stride for each of the loops around it, and
// the hardware multiplies it by that loop's counter. So the counters are passed too, outermost first.
#include "driver/rewrite/rules.h"

namespace jumar::driver::rewrite {
namespace {

// The name that `for (` at `open` assigns to first, or nothing.
std::string_view counter_of(const Tokens& tokens, size_t open) {
  for (size_t at = open + 1; at < tokens.partner(open) && tokens[at] != ";"; ++at)
    if (tokens[at].is_identifier() && (tokens[at + 1] == "=" || tokens[at + 1] == "{"))
      return tokens[at].text;
  return {};
}

bool ends_for_header(const Tokens& tokens, size_t at) {
  return tokens[at] == ")" && tokens[tokens.partner(at) - 1] == "for";
}

// Other brackets, such as a cast's or the condition of an `if`, belong to the statement.
size_t start_of_statement(const Tokens& tokens, size_t at) {
  while (at > 0 && tokens[at - 1] != ";" && tokens[at - 1] != "{" && tokens[at - 1] != "}" &&
         !ends_for_header(tokens, at - 1))
    --at;
  return at;
}

// The rule, if any, that the body of the loop around the call breaks. `open` starts that body.
const char* breach_in(const Tokens& tokens, size_t open) {
  if (tokens[open] != "{" || tokens.partner(open) == Tokens::kNone) return nullptr;
  for (size_t at = open; at < tokens.partner(open); ++at) {
    if (tokens[at].kind == TokenKind::Conditional) return nullptr;
    if (tokens[at] == "for") return "must be set in the innermost loop";
    if (tokens[at] == "if" && tokens[at + 1] != "constexpr")
      return "cannot be used in a loop that has an `if`";
  }
  return nullptr;
}

std::string loops_around(const Tokens& tokens, size_t at) {
  std::string counters;
  const char* breach = nullptr;
  const auto argument = [&] {
    return "jumar::reg::loops(" + counters + ")" +
           (breach ? std::string(".breaking(\"") + breach + "\")" : "");
  };
  for (size_t body = start_of_statement(tokens, at); body != Tokens::kNone; body = tokens.enclosing(body))
    while (ends_for_header(tokens, body - 1)) {
      const size_t open = tokens.partner(body - 1);
      // Loops outside one whose counter is unknown are left out too, and the call says so if it needs them.
      const std::string_view counter = counter_of(tokens, open);
      if (counter.empty()) return argument();
      if (counters.empty()) breach = breach_in(tokens, body);
      counters.insert(0, std::string(counter) + (counters.empty() ? "" : ", "));
      body = open - 1;
    }
  return argument();
}

}  // namespace

void rewrite_address_register(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  if (tokens[at + 1] == "(") context.edits.after(tokens[at + 1], loops_around(tokens, at) + ", ");
}

}  // namespace jumar::driver::rewrite
