// Rules for expressions whose meaning depends on what their names are.
#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

// The body of the function or the lambda that the name at `at` starts to define, or kNone.
size_t body_defined_at(const Tokens& tokens, size_t at) {
  const bool is_lambda = tokens[at + 1] == "=" && tokens[at + 2] == "[";
  const size_t parameters = is_lambda ? tokens.partner(at + 2) + 1 : at + 1;
  const size_t open = tokens.partner(parameters) + 1;
  return tokens[parameters] == "(" && tokens[open] == "{" && tokens.partner(open) != kNone ? open : kNone;
}

// Whether the name at `use` is defined earlier in the file, as no kernel but with a kernel's work in it.
bool is_plain_kernel(const Tokens& tokens, size_t use, int calls_to_follow) {
  if (!tokens[use].is_identifier() ||
      is_any_of(tokens[use].text, {"if", "for", "while", "switch", "constexpr"}))
    return false;
  // The nearest definition holds, as tests give their lambdas the same name.
  size_t at = use - 1;
  while (at < use && (tokens[at] != tokens[use].text || body_defined_at(tokens, at) == kNone)) --at;
  if (at > use) return false;
  const size_t open = body_defined_at(tokens, at);
  while (tokens[at - 1].is_identifier()) --at;
  bool does_work = false;
  for (; at < tokens.partner(open); ++at) {
    if (tokens[at] == "__global__") return false;
    does_work |= is_any_of(tokens[at].text, {"__aicore__", "TPipe", "GetBlockIdx", "Process"}) ||
                 tokens[at].text.starts_with("GET_TILING_DATA") ||
                 (at > open && calls_to_follow > 0 && is_plain_kernel(tokens, at, calls_to_follow - 1));
  }
  return does_work;
}

}  // namespace

// c ? h : f   becomes   c ? JUMAR_LESSER h : f
void rewrite_mixed_choice(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const auto found = context.options.mixed_choices.find(context.edits.offset_of(tokens[at]));
  if (found == context.options.mixed_choices.end()) return;
  for (int open = found->second ? 0 : 1; open > 0 && ++at < tokens.size();) {
    if (tokens.partner(at) != kNone && tokens.partner(at) > at) at = tokens.partner(at);
    open += (tokens[at] == "?") - (tokens[at] == ":");
  }
  if (at < tokens.size()) context.edits.after(tokens[at], " JUMAR_LESSER ");
}

// The vendor's ICPU_RUN_KF runs any function. One that neither is a kernel nor hands its work on to a kernel
// gets a kernel around it.
void rewrite_test_launch(const Context& context, size_t at) {
  if (context.tokens[at + 1] == "(" && is_plain_kernel(context.tokens, at + 2, 1))
    context.edits.replace(context.tokens[at], "JUMAR_RUN_PLAIN");
}

}  // namespace jumar::driver::rewrite
