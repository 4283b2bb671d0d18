// Rules for variables and pointers whose storage belongs to a core. The address-space qualifiers are macros
// for nothing, so whatever they mean has to be spelled out first.
#include <fmt/core.h>

#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

// The enumerator of jumar::Space; empty if the token names no on-chip buffer.
std::string_view space_named(Token token) {
  constexpr std::pair<std::string_view, std::string_view> kSpaces[] = {
      {"__ubuf__", "UB"}, {"__local_mem__", "UB"}, {"__cbuf__", "L1"},
      {"__ca__", "L0A"},  {"__cb__", "L0B"},       {"__cc__", "L0C"},
      {"__fbuf__", "FB"}, {"__biasbuf__", "BT"},   {"__ssbuf__", "SSBuf"}};
  if (!token.text.starts_with("__")) return {};
  for (const auto& [qualifier, space] : kSpaces)
    if (token == qualifier) return space;
  return {};
}

// Skips a type's name and template arguments, and gives the first token after them.
size_t skip_type(const Tokens& tokens, size_t at) {
  for (int angles = 0; at < tokens.size() && tokens[at] != ";"; ++at) {
    const Token token = tokens[at];
    if (token == "(" && (angles > 0 || tokens[at - 1] == "decltype")) {
      at = tokens.partner(at);
      if (at == kNone) break;
    } else if (token == "<" || (token == ">" && angles > 0)) {
      angles += token == "<" ? 1 : -1;
    } else if (angles == 0 && !token.is_identifier() && token != "::") {
      break;
    }
  }
  return at;
}

// (__ubuf__ T*)x and reinterpret_cast<__ubuf__ T*>(x), where x may be an offset into the buffer.
void rewrite_cast(const Context& context, size_t first, size_t at) {
  const Tokens& tokens = context.tokens;
  const size_t star = skip_type(tokens, at + 1);
  if (star == kNone || tokens[star] != "*") return;
  const std::string_view space = space_named(tokens[at]);
  const Token before = tokens[first - 2], after = tokens[star + 2];
  if (before == "reinterpret_cast" && tokens[first - 1] == "<" && tokens[star + 1] == ">") {
    context.edits.replace(before, "::jumar::language::on_chip_cast");
    context.edits.after(tokens[first - 1], fmt::format("::jumar::Space::{}, ", space));
    return;
  }
  if (tokens[first - 1] != "(" || tokens[star + 1] != ")") return;
  const bool starts_macro = context.in_macro && first == 2;
  const bool is_parameter_list = (before.is_identifier() && !precedes_expression(before) && !starts_macro) ||
                                 is_any_of(after.text, {"const", "noexcept", "override", "__attribute__"});
  const bool has_operand = after.is_identifier() || after.kind == TokenKind::Literal ||
                           is_any_of(after.text, {"(", "&", "*", "::"});
  if (has_operand && !is_parameter_list)
    context.edits.after(tokens[star + 1], fmt::format("JUMAR_ON_CHIP({})", space));
}

bool is_at_namespace_scope(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  size_t head = tokens.enclosing(at);
  if (head == kNone) return !context.in_macro;
  if (tokens[head - 1].kind == TokenKind::Literal) return tokens[head - 2] == "extern";
  while (tokens[head - 1].is_identifier() || tokens[head - 1] == "::")
    if (tokens[--head] == "namespace") return true;
  return false;
}

struct Declaration {
  std::vector<size_t> names;
  size_t semicolon = kNone;
};

bool is_attribute(Token token) { return is_any_of(token.text, {"__attribute__", "alignas", "__align__"}); }

// Reads the variables that a statement declares, from inside its type. `objects_only` refuses pointers,
// references and initialisers.
std::optional<Declaration> read_declaration(const Tokens& tokens, size_t at, bool objects_only) {
  Declaration declaration;
  bool in_initialiser = false;
  for (int angles = 0; at < tokens.size(); ++at) {
    const Token token = tokens[at], next = tokens[at + 1];
    if (token == ";") {
      declaration.semicolon = at;
      return declaration.names.empty() ? std::nullopt : std::optional(declaration);
    }
    const bool opens = is_any_of(token.text, {"(", "[", "{"});
    if (in_initialiser) {
      in_initialiser = token != ",";
    } else if (token == "<" || token == ">") {
      angles += token == "<" ? 1 : -1;
    } else if (angles == 0 && token.is_identifier()) {
      if (is_any_of(next.text, {"[", ",", ";", "=", "{"}) ||
          (is_attribute(next) && tokens[at - 1] != "]" && tokens[tokens.partner(at + 2) + 1] == ";"))
        declaration.names.push_back(at);
    } else if (angles == 0 && is_any_of(token.text, {"*", "&", "=", "{"})) {
      if (objects_only) return std::nullopt;
      in_initialiser = token == "=";
    } else if (angles == 0 && !is_any_of(token.text, {"[", ",", "::"}) && !is_attribute(tokens[at - 1]) &&
               tokens[at - 1] != "decltype") {
      return std::nullopt;
    }
    if (opens) at = tokens.partner(at);
    if (angles < 0 || at == kNone) break;
  }
  return std::nullopt;
}

// __ubuf__ T x[N];   becomes   typedef T jumar_type_x[N]; JUMAR_ON_CHIP_LOCAL(UB, x);
void rewrite_variables(const Context& context, size_t first, size_t at) {
  const Tokens& tokens = context.tokens;
  if (tokens[tokens.enclosing(at)] == "(") return;
  const std::optional<Declaration> declaration = read_declaration(tokens, at + 1, true);
  if (!declaration) return;
  bool dynamic = false;
  for (size_t i = first; i < declaration->semicolon; ++i) {
    const bool has_storage_class = tokens[i] == "extern" || tokens[i] == "static";
    dynamic |= tokens[i] == "extern";
    if (has_storage_class || tokens[i] == "alignas")
      context.edits.replace(tokens[i], has_storage_class ? "" : "__align__");
  }
  context.edits.replace(tokens[at], "typedef");
  for (const size_t name : declaration->names) {
    context.edits.before(tokens[name], "jumar_type_");
    context.edits.after(tokens[declaration->semicolon],
                        fmt::format(" JUMAR_{}_{}({}, {});", dynamic ? "DYNAMIC" : "ON_CHIP",
                                    is_at_namespace_scope(context, at) ? "GLOBAL" : "LOCAL",
                                    space_named(tokens[at]), tokens[name].text));
  }
}

}  // namespace

bool is_on_chip_qualifier(Token token) { return !space_named(token).empty(); }

void rewrite_on_chip(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  size_t first = at;
  for (;;) {
    const size_t open = tokens[first - 1] == ")" ? tokens.partner(first - 1) : kNone;
    if (is_any_of(tokens[first - 1].text, {"const", "volatile", "static", "extern"})) {
      --first;
    } else if (open != kNone && is_attribute(tokens[open - 1])) {
      first = open - 1;
    } else {
      break;
    }
  }
  const Token before = tokens[first - 1];
  if (before == "(" || before == "<") return rewrite_cast(context, first, at);
  const bool starts_macro =
      context.in_macro && (first == 1 || (before == ")" && tokens.partner(1) == first - 1));
  if (starts_macro || before.kind == TokenKind::Conditional ||
      is_any_of(before.text, {"", ";", "{", "}", ":"}))
    rewrite_variables(context, first, at);
}

// From its declaration on, the variable's name is a macro for the running core's own copy.
void rewrite_block_local(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  if (context.in_macro || !is_at_namespace_scope(context, at)) return;
  const std::optional<Declaration> declaration = read_declaration(tokens, at + 1, false);
  if (!declaration) return;
  const Token semicolon = tokens[declaration->semicolon];
  context.edits.replace(tokens[at], "");
  for (const size_t index : declaration->names) {
    const Token name = tokens[index];
    context.edits.before(name, fmt::format("\n#undef {}\n{}", name.text, context.edits.resume_at(name)));
    // A variable may be declared more than once, so its place is part of its accessor's name.
    context.edits.after(
        semicolon,
        fmt::format(" JUMAR_BLOCK_LOCAL({0}, jumar_{0}_{1})\n#define {0} jumar_{0}_{1}()\n{2}", name.text,
                    context.edits.offset_of(semicolon), context.edits.resume_at(semicolon)));
  }
}

}  // namespace jumar::driver::rewrite
