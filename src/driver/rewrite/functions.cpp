// Rules for function qualifiers, kernel definitions and main().
#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

struct Parameter {
  std::string name;  // empty if it has none, or none that can be told from its type
  bool is_pack = false;
  bool is_workspace = false;
};

bool is_type_modifier(Token token) {
  return is_on_chip_qualifier(token) || is_any_of(token.text, {"const", "volatile", "struct", "class", "enum",
                                                               "typename", "__gm__", "__kfc_workspace__"});
}

// Describes the declaration in [begin, end).
Parameter describe_parameter(const Tokens& tokens, size_t begin, size_t end) {
  Parameter parameter;
  bool typed = false;
  size_t last = begin;
  for (size_t at = begin; at < end && tokens[at] != "="; last = at++) {
    parameter.is_workspace |= tokens[at] == "__kfc_workspace__";
    typed |= at > begin && !is_type_modifier(tokens[at - 1]);
  }
  const Token name = tokens[last];
  const bool is_keyword = is_type_modifier(name) || name.text.starts_with("__") ||
                          is_any_of(name.text, {"int", "long", "short", "char", "double", "unsigned"});
  if (typed && name.is_identifier() && !is_keyword && tokens[last - 1] != "::" && tokens[last - 1] != "##")
    parameter.name = name.text;
  parameter.is_pack = tokens[last - 1] == "...";
  return parameter;
}

std::vector<Parameter> parameters_of(const Tokens& tokens, size_t open) {
  std::vector<Parameter> parameters;
  const size_t close = tokens.partner(open);
  if (close == open + 1 || (close == open + 2 && tokens[open + 1] == "void")) return parameters;
  int angles = 0;
  for (size_t begin = open + 1, at = begin; at <= close; ++at) {
    if (tokens[at].kind == TokenKind::Conditional) parameters.emplace_back();
    if (at != close && tokens.enclosing(at) != open) continue;
    angles += (tokens[at] == "<") - (tokens[at] == ">");
    if (at != close && (tokens[at] != "," || angles > 0)) continue;
    parameters.push_back(describe_parameter(tokens, begin, at));
    begin = at + 1;
  }
  return parameters;
}

// The `{` of the definition whose head holds `at`, or kNone for a mere declaration.
size_t body_of(const Tokens& tokens, size_t at) {
  for (; at < tokens.size() && tokens[at] != ";" && tokens[at].kind != TokenKind::Conditional; ++at) {
    if (tokens[at] == "{") return tokens[at - 1] == ")" ? at : kNone;
    if (tokens[at] == "(") at = tokens.partner(at);
    if (at == kNone) break;
  }
  return kNone;
}

// Whether both braces are compiled or neither is.
bool is_unconditional(const Tokens& tokens, size_t open, size_t close) {
  int depth = 0;
  for (size_t at = open; at < close; ++at) {
    if (tokens[at].kind != TokenKind::Conditional) continue;
    if (!tokens[at].text.starts_with("if") && depth == 0) return false;
    depth += tokens[at].text.starts_with("if") - (tokens[at].text == "endif");
  }
  return depth == 0;
}

void guess_cores(const Context& context, size_t at, size_t end) {
  const Tokens& tokens = context.tokens;
  while (tokens[at - 1].is_identifier()) --at;
  bool cube_only = false, vector_only = false;
  for (; at < end; ++at) {
    const std::string_view word = tokens[at].text;
    cube_only |= is_any_of(word, {"__cube__", "KERNEL_TYPE_AIC_ONLY", "KERNEL_TYPE_MIX_AIC_1_0"});
    vector_only |= is_any_of(word, {"__vector__", "KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0"});
  }
  context.cores.cube |= cube_only || !vector_only;
  context.cores.vector |= vector_only || !cube_only;
}

}  // namespace

// void kernel(T x, U y) { body }   becomes   void kernel(T x, U y) { JUMAR_KERNEL_BODY(x, y) { body }}
// which spares the host pass the body. A kernel that this rule cannot read works too, but builds slower.
void rewrite_kernel(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const size_t open = body_of(tokens, at);
  if (open == kNone || tokens.partner(open - 1) == kNone) return;
  const size_t close = tokens.partner(open);
  guess_cores(context, at, close == kNone ? open : close);

  const std::vector<Parameter> parameters = parameters_of(tokens, tokens.partner(open - 1));
  Strings names;
  std::string workspace;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (parameter.name.empty()) continue;
    names.push_back(parameter.name + (parameter.is_pack ? "..." : ""));
    if (parameter.is_workspace || i + context.options.workspace_from_end == parameters.size())
      workspace = " JUMAR_KERNEL_WORKSPACE(" + parameter.name + ");";
  }
  if (names.size() == parameters.size() && close != kNone && is_unconditional(tokens, open, close)) {
    context.edits.after(tokens[open], " JUMAR_KERNEL_BODY(" + join(names, ", ") + ") {");
    context.edits.after(tokens[close], "}");
  }
  if (!workspace.empty()) context.edits.after(tokens[open], workspace);
}

// [aicore], [host, aicore], __attribute__((aic)) and __attribute__((aiv))
void rewrite_function_qualifier(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const auto replace_through = [&](size_t last, const char* text) {
    context.edits.replace(tokens[at], text);
    for (size_t i = at + 1; i <= last; ++i) context.edits.replace(tokens[i], "");
  };
  if (tokens[at] == "__attribute__") {
    const Token name = tokens[at + 3];
    if (tokens.partner(at + 1) == at + 5 && (name == "aic" || name == "aiv"))
      replace_through(at + 5, name == "aic" ? "__cube__" : "__vector__");
    return;
  }
  const size_t close = tokens.partner(at);
  if (close != at + 2 && close != at + 4) return;
  bool names_core = false;
  for (size_t i = at + 1; i < close; ++i) {
    if (!is_any_of(tokens[i].text, {"aicore", "host", ","})) return;
    names_core |= tokens[i] == "aicore";
  }
  // A subscript or a capture list is followed by punctuation.
  const Token next = tokens[close + 1];
  if (names_core && (next.kind != TokenKind::Punctuation || is_any_of(next.text, {"~", "::", "{"})))
    replace_through(close, " __aicore__ ");
}

// Device passes need main() only for the kernel templates that it launches, so they emit no code for it.
void rewrite_main(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  if (!context.in_macro && tokens.enclosing(at) == kNone && tokens[at + 1] == "(" &&
      is_any_of(tokens[at - 1].text, {"int", "int32_t"}))
    context.edits.replace(tokens[at], "JUMAR_MAIN");
}

}  // namespace jumar::driver::rewrite
