// The rule for subscripts. The compiler's check of bounds allows an index one past the end wherever it binds
// a reference to the element, as in `++a[n]`, `a[n].x` and `f(a[n])`. This adds the missing test; see
// JUMAR_INDEX in include/jumar/language/locals.h.
#include <fmt/core.h>

#include <algorithm>

#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

bool selects(Token token) { return is_any_of(token.text, {".", "->", "::"}); }

// The first token of a path such as `this->a[i].b` that ends at `name`, or kNone if it has a call in it.
size_t start_of_path(const Tokens& tokens, size_t name) {
  while (selects(tokens[name - 1])) {
    name -= 2;
    while (tokens[name] == "]" && tokens.partner(name) != kNone) name = tokens.partner(name) - 1;
    if (!tokens[name].is_identifier() || precedes_expression(tokens[name])) return kNone;
  }
  return name;
}

// Only its type matters, so its indices are left out.
std::string text_of_path(const Tokens& tokens, size_t first, size_t end) {
  std::string text;
  for (size_t at = first; at < end; ++at) {
    text.append(tokens[at].text);
    if (tokens[at] != "[") continue;
    text += "0";
    at = tokens.partner(at) - 1;
  }
  return text;
}

bool steps(const Tokens& tokens, size_t at) {
  return is_any_of(tokens[at].text, {"+", "-"}) && tokens[at + 1] == tokens[at].text &&
         tokens[at].end() == tokens[at + 1].begin();
}

bool is_passed(const Tokens& tokens, size_t first, size_t last) {
  const size_t open = tokens.enclosing(first);
  const Token callee = tokens[open - 1];
  return is_argument(tokens, first, last) && tokens[open] == "(" &&
         (callee == ">" || (callee.is_identifier() && !is_any_of(callee.text, {"if", "while", "switch"})));
}

// An object is copied through a reference to it.
bool is_copied(const Tokens& tokens, size_t first, size_t last) {
  const Token before = tokens[first - 1], after = tokens[last + 1];
  if (after == ";") return before == "=" || before == "return";
  const bool starts_statement = is_any_of(before.text, {";", "{", "}", ")", "else"});
  return starts_statement && after == "=" && tokens[last + 2] != "{" && !tokens[last + 2].text.ends_with('"');
}

void check_subscript(const Context& context, size_t name, bool is_array) {
  const Tokens& tokens = context.tokens;
  const size_t first = start_of_path(tokens, name), last = end_of_subscripts(tokens, name);
  if (first == kNone || last == name) return;
  const size_t open = tokens.partner(last);
  if (open + 1 == last || tokens[open + 1] == "{") return;

  bool is_touched = tokens[last + 1] == "." || steps(tokens, first - 2) || steps(tokens, last + 1);
  // The array of a member may be declared in another file. What has methods is more often a tensor.
  const bool may_be_array = first != name && is_touched && !is_any_of(tokens[last + 3].text, {"(", "<"});
  if (!is_array && !may_be_array) return;
  // A program may take the address of the end, but not for an atomic.
  if (tokens[first - 1] == "&" && tokens[first - 2] != "&")
    is_touched = tokens[first - 2] == "(" && contains(tokens[first - 3].text, "tomic");
  const bool even_of_scalars = is_touched || is_passed(tokens, first, last);
  if ((!even_of_scalars && !is_copied(tokens, first, last)) || is_in_macro_call(tokens, first)) return;

  context.watches_locals = true;
  context.edits.after(
      tokens[open], fmt::format("JUMAR_INDEX({}, {})((", text_of_path(tokens, first, open), even_of_scalars));
  context.edits.before(tokens[last], "))");
}

}  // namespace

std::set<std::string_view> names_of_arrays(const Tokens& tokens) {
  std::set<std::string_view> names;
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at + 1] != "[" || !tokens[at].is_identifier() || precedes_expression(tokens[at]) ||
        is_any_of(tokens[at].text, {"auto", "operator"}))
      continue;
    const Token before = tokens[at - 1], after = tokens[end_of_subscripts(tokens, at) + 1];
    const bool follows_type = (before.is_identifier() && !precedes_expression(before)) ||
                              is_any_of(before.text, {">", "*"}) ||
                              (before == "," && tokens[tokens.enclosing(at)] != "(");
    if (follows_type && (is_any_of(after.text, {";", ",", "=", "{"}) || after.is_identifier()))
      names.insert(tokens[at].text);
  }
  return names;
}

void rewrite_subscripts(const Context& context, const std::set<std::string_view>& arrays, size_t open) {
  const Tokens& tokens = context.tokens;
  for (size_t at = open; at < tokens.partner(open); ++at)
    if (tokens[at].is_identifier() && tokens[at + 1] == "[")
      check_subscript(context, at, arrays.contains(tokens[at].text));
}

size_t end_of_subscripts(const Tokens& tokens, size_t name) {
  while (tokens[name + 1] == "[" && tokens.partner(name + 1) != kNone) name = tokens.partner(name + 1);
  return name;
}

bool is_argument(const Tokens& tokens, size_t first, size_t last) {
  return is_any_of(tokens[first - 1].text, {"(", ","}) && is_any_of(tokens[last + 1].text, {")", ","});
}

bool is_in_macro_call(const Tokens& tokens, size_t at) {
  for (; (at = tokens.enclosing(at)) != kNone && tokens[at] != "{";) {
    const std::string_view callee = tokens[at - 1].is_identifier() ? tokens[at - 1].text : "";
    if (callee.ends_with("assert") ||
        (callee.size() > 1 && std::ranges::none_of(callee, [](char letter) { return letter >= 'a'; })))
      return true;
  }
  return false;
}

}  // namespace jumar::driver::rewrite
