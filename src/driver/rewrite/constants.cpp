// Rules for constants that are declared with an initialiser.
#include <fmt/core.h>

#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

// In `Type name = ...`, `Type name{...}` or `Type name[...]`, the name. kNone for a pointer or a function.
size_t declared_name(const Tokens& tokens, size_t at) {
  while (tokens[at].is_identifier() || is_any_of(tokens[at].text, {"::", "<", ">"})) ++at;
  return is_any_of(tokens[at].text, {"=", "{", "["}) && tokens[at - 1].is_identifier() ? at - 1 : kNone;
}

bool is_template_argument_of_a_call(const Tokens& tokens, size_t at) {
  if (!is_any_of(tokens[at - 1].text, {"<", ","})) return false;
  while (tokens[at + 1] == "," && tokens[at + 2].kind != TokenKind::Punctuation) at += 2;
  return tokens[at + 1] == ">" && tokens[at + 2] == "(";
}

}  // namespace

// const __gm__ T table[] = ...;   gets a mark, by which the instrumenter finds it.
void rewrite_global_table(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const size_t name = declared_name(tokens, at);
  if (name == kNone || tokens[tokens.enclosing(at)] == "(") return;
  size_t first = at;
  while (tokens[first - 1].is_identifier()) --first;
  for (; first < name; ++first)
    if (is_any_of(tokens[first].text, {"const", "constexpr"}))
      return context.edits.replace(tokens[at], "JUMAR_IN_GM");
}

// In a template, clang resolves `Sqrt<float, kConfig>(...)` at once if nothing in it depends on the template.
// It then refers to the `kConfig` of no instantiation, and fails. So the constant's type is made to depend:
// static constexpr SqrtConfig kConfig   becomes
// struct jumar_7; static constexpr std::conditional_t<true, SqrtConfig, jumar_7> kConfig
void rewrite_static_setting(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const auto is_specifier = [&](size_t index) {
    return is_any_of(tokens[index].text, {"static", "inline", "constexpr", "const"});
  };
  size_t first = at, type = at;
  while (is_specifier(first - 1)) --first;
  while (is_specifier(type)) ++type;
  const size_t name = declared_name(tokens, type), end = tokens.partner(tokens.enclosing(at));
  const bool starts_statement = tokens[first - 1].kind == TokenKind::Conditional ||
                                is_any_of(tokens[first - 1].text, {";", "{", "}", ":"});
  if (context.in_macro || name == kNone || end == kNone || !starts_statement) return;
  // The API takes these by reference.
  if (!tokens[name - 1].text.ends_with("Config") && !tokens[name - 1].text.ends_with("Trait")) return;
  bool is_needed = false;
  // A class may use its member before it declares it.
  for (size_t use = tokens.enclosing(at); use < tokens.size(); ++use)
    is_needed |= tokens[use] == tokens[name].text && is_template_argument_of_a_call(tokens, use);
  if (!is_needed) return;
  const std::string tag = fmt::format("jumar_{}_{}", tokens[name].text, context.edits.offset_of(tokens[at]));
  context.edits.before(tokens[first], fmt::format("struct {}; ", tag));
  context.edits.before(tokens[type], "::std::conditional_t<true, ");
  context.edits.after(tokens[name - 1], fmt::format(", {}>", tag));
}

}  // namespace jumar::driver::rewrite
