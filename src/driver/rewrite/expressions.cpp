// Rules for expressions whose meaning depends on what their names are.
#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

// Whether the function or the lambda that is defined by the name at `at` does a kernel's work itself.
bool defines_plain_kernel(const Tokens& tokens, size_t at) {
  const bool is_lambda = tokens[at + 1] == "=" && tokens[at + 2] == "[";
  const size_t parameters = is_lambda ? tokens.partner(at + 2) + 1 : at + 1;
  const size_t open = tokens.partner(parameters) + 1, close = tokens.partner(open);
  if (tokens[parameters] != "(" || tokens[open] != "{" || close == kNone) return false;
  while (tokens[at - 1].is_identifier()) --at;
  bool uses_api = false;
  for (; at < close; ++at) {
    if (tokens[at] == "__global__") return false;
    uses_api |= is_any_of(tokens[at].text, {"__aicore__", "TPipe", "GetBlockIdx", "Process"}) ||
                tokens[at].text.starts_with("GET_TILING_DATA");
  }
  return uses_api;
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
  const Tokens& tokens = context.tokens;
  const Token name = tokens[at + 2];
  if (tokens[at + 1] != "(" || !name.is_identifier()) return;
  // The nearest definition holds, as tests give their lambdas the same name.
  for (size_t earlier = at; earlier-- > 0;) {
    if (tokens[earlier] != name.text) continue;
    if (defines_plain_kernel(tokens, earlier)) return context.edits.replace(tokens[at], "JUMAR_RUN_PLAIN");
    if (tokens[earlier + 1] == "=") return;
  }
}

}  // namespace jumar::driver::rewrite
