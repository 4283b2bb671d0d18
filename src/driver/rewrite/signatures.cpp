#include "driver/rewrite/signatures.h"

#include "driver/rewrite/rules.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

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
  for (size_t at = begin; at < last + parameter.name.empty(); ++at)
    parameter.type.emplace_back(tokens[at].text);
  parameter.is_pack = tokens[last - 1] == "...";
  return parameter;
}

}  // namespace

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

size_t body_of(const Tokens& tokens, size_t at) {
  for (; at < tokens.size() && tokens[at] != ";" && tokens[at].kind != TokenKind::Conditional; ++at) {
    if (tokens[at] == "{") return tokens[at - 1] == ")" && tokens.partner(at - 1) != kNone ? at : kNone;
    if (tokens[at] == "(") at = tokens.partner(at);
    if (at == kNone) break;
  }
  return kNone;
}

std::vector<Signature> plain_kernels(const Tokens& tokens) {
  std::vector<Signature> kernels;
  bool is_template = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (is_any_of(tokens[at].text, {"template", ";", "}"})) is_template = tokens[at] == "template";
    if (tokens[at] != "__global__" || is_template) continue;
    const size_t scope = tokens.enclosing(at), body = body_of(tokens, at);
    if (body == kNone || (scope != kNone && tokens[scope - 2] != "extern")) continue;
    const size_t open = tokens.partner(body - 1);
    kernels.push_back({std::string(tokens[open - 1].text), parameters_of(tokens, open)});
  }
  return kernels;
}

}  // namespace jumar::driver::rewrite
