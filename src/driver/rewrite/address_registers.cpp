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

size_t start_of_statement(const Tokens& tokens, size_t at) {
  while (at > 0 && tokens[at - 1] != ";" && tokens[at - 1] != "{" && tokens[at - 1] != "}" &&
         tokens[at - 1] != ")")
    --at;
  return at;
}

}  // namespace

void rewrite_address_register(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  if (tokens[at + 1] != "(") return;
  std::string counters;
  for (size_t body = start_of_statement(tokens, at); body != Tokens::kNone; body = tokens.enclosing(body))
    while (tokens[body - 1] == ")" && tokens[tokens.partner(body - 1) - 1] == "for") {
      const size_t open = tokens.partner(body - 1);
      // Loops outside one whose counter is unknown are left out too, and the call says so if it needs them.
      const std::string_view counter = counter_of(tokens, open);
      if (counter.empty())
        return context.edits.after(tokens[at + 1], "jumar::reg::loops(" + counters + "), ");
      counters.insert(0, std::string(counter) + (counters.empty() ? "" : ", "));
      body = open - 1;
    }
  context.edits.after(tokens[at + 1], "jumar::reg::loops(" + counters + "), ");
}

}  // namespace jumar::driver::rewrite
