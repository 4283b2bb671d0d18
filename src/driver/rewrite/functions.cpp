// Rules for function qualifiers, kernel definitions and main().
#include <algorithm>

#include "driver/rewrite/rules.h"
#include "driver/rewrite/signatures.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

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

// Names the first of each kind of statement that a vector function cannot run as a hardware loop.
std::string statement_notes(const Tokens& tokens, size_t open, size_t close) {
  constexpr size_t kDeepest = 4;
  std::string notes;
  std::vector<size_t> loop_ends;
  for (size_t at = open; at < close; ++at) {
    const Token token = tokens[at];
    if (token.kind == TokenKind::Conditional) return "";
    std::erase_if(loop_ends, [&](size_t end) { return end < at; });
    const bool is_too_deep = token == "for" && loop_ends.size() >= kDeepest;
    if (token == "for")
      if (const size_t head = tokens.partner(at + 1); head != kNone && tokens[head + 1] == "{")
        loop_ends.push_back(tokens.partner(head + 1));
    const std::string start = "JUMAR_VECTOR_STATEMENT(" + std::string(token.text) + ",";
    if ((is_too_deep || is_any_of(token.text, {"while", "do", "switch", "break", "goto"})) &&
        !contains(notes, start))
      notes += start + std::to_string(std::count(tokens[open].begin(), token.begin(), '\n')) + ") ";
  }
  return notes;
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

bool tests_architecture(const Tokens& tokens, size_t open, size_t close) {
  for (size_t at = open; at < close; ++at) {
    if (tokens[at].kind != TokenKind::Conditional) continue;
    const std::string_view rest(tokens[at].begin(), tokens[close].begin() - tokens[at].begin());
    const std::string_view line = rest.substr(0, rest.find('\n'));
    for (const char* macro : {"__NPU_ARCH__", "__CCE_AICORE__", "__DAV_"})
      if (line.find(macro) != std::string_view::npos) return true;
  }
  return false;
}

// A body that chooses its lines by architecture may not parse where there is none, so the host pass skips it.
void hide_from_host(const Context& context, size_t open) {
  const Tokens& tokens = context.tokens;
  const size_t close = tokens.partner(open);
  if (close == kNone || !tests_architecture(tokens, open, close) || !is_unconditional(tokens, open, close))
    return;
  const auto resume = [&](size_t brace) { return context.edits.resume_at(tokens[brace]); };
  context.edits.after(tokens[open], "\n#ifdef JUMAR_DEVICE_PASS\n" + resume(open));
  context.edits.before(tokens[close], "\n#else\n__builtin_trap();\n#endif\n" + resume(close));
}

// `list` opens the parameters. An alias or a macro may stand for `void`, so only built-in types count.
bool returns_a_value(const Tokens& tokens, size_t list) {
  return list != kNone && list >= 2 &&
         is_any_of(tokens[list - 2].text,
                   {"*", "bool", "char", "short", "int", "long", "unsigned", "float", "double", "half",
                    "size_t", "int32_t", "uint32_t", "int64_t", "uint64_t"});
}

// Signatures in the branches of an #if may share the body after #endif. The last of them sets up the
// workspace, if all of them have one.
void rewrite_shared_body(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const auto is_directive = [&](size_t index, std::string_view start) {
    return tokens[index].kind == TokenKind::Conditional && tokens[index].text.starts_with(start);
  };
  size_t end = at;
  while (end < tokens.size() && tokens[end].kind != TokenKind::Conditional && tokens[end] != ";") ++end;
  if (end + 1 >= tokens.size() || !is_directive(end, "endif") || tokens[end - 1] != ")" ||
      tokens[end + 1] != "{")
    return;
  int unmarked = 0;
  for (size_t index = end - 1; index > 0 && !is_directive(index, "if"); --index)
    unmarked += (tokens[index] == "__global__") - (tokens[index] == "__kfc_workspace__");
  if (unmarked != 0 || tokens.partner(end - 1) == kNone) return;
  for (const Parameter& parameter : parameters_of(tokens, tokens.partner(end - 1)))
    if (parameter.is_workspace)
      context.edits.after(tokens[end + 1], " JUMAR_KERNEL_WORKSPACE(" + parameter.name + ");");
}

}  // namespace

// __global__ void k(T x) { body }   becomes
// __global__ void k(T x) { JUMAR_KERNEL_BODY(__global__, x) { body }}
// which spares the host pass the body. A kernel that this rule cannot read works too, but builds slower.
void rewrite_kernel(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const size_t open = body_of(tokens, at);
  if (context.in_macro && at == 0) return;
  // An entry that is called `floor` then overloads the C library's function.
  if (context.options.cores_only && tokens[at - 1] == "\"C\"")
    context.edits.replace(tokens[at - 1], "\"C++\"");
  if (open == kNone) return rewrite_shared_body(context, at);
  const size_t close = tokens.partner(open);
  guess_cores(context, at, close == kNone ? open : close);
  // A macro may stand for `__global__` in one branch of an #if only.
  if (tokens[at] == "__global__" && tokens[at + 1] != "__aicpu__" &&
      returns_a_value(tokens, tokens.partner(open - 1)))
    context.edits.after(tokens[open], R"( static_assert(false, "a kernel must return void");)");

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
    context.edits.after(tokens[open], " JUMAR_KERNEL_BODY(" + std::string(tokens[at].text) + ", " +
                                          join(names, ", ") + ") {");
    context.edits.after(tokens[close], "}");
  }
  if (!workspace.empty()) context.edits.after(tokens[open], workspace);
  if (tokens[at] == "__global__") hide_from_host(context, open);
}

// A direct call starts a vector function too, so the body itself must say where it begins and ends. The
// vendor's host pass skips the body, and programs use names in it that only device passes declare.
void rewrite_vector_function(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  const size_t open = body_of(tokens, at);
  if (open == kNone) return;
  const size_t close = tokens.partner(open), list = tokens.partner(open - 1);
  if (context.in_macro || close == kNone || list == kNone || !is_unconditional(tokens, open, close))
    return context.edits.after(tokens[open], " JUMAR_VECTOR_FUNCTION ");

  std::string uses;
  for (const Parameter& parameter : parameters_of(tokens, list))
    if (!parameter.name.empty() && !parameter.is_pack) uses += "(void)" + parameter.name + ";";
  const auto resume = [&](size_t brace) { return "\n" + context.edits.resume_at(tokens[brace]); };
  context.edits.after(tokens[open], "\n#ifdef JUMAR_DEVICE_PASS" + resume(open) + "JUMAR_VECTOR_FUNCTION " +
                                        statement_notes(tokens, open, close));
  context.edits.before(tokens[close], "\n#else\n" + uses + "\n#endif" + resume(close));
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
    replace_through(close,
                    context.in_macro && tokens[0] == "__aicore__" ? " JUMAR_ON_CORE " : " __aicore__ ");
}

void rewrite_device_function(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  while (tokens[at - 1].is_identifier()) --at;
  const size_t first = at;
  for (; tokens[at] != "{"; ++at) {
    if (tokens[at] == "(" && tokens.partner(at) != kNone &&
        context.options.twins.contains(tokens[at - 1].text)) {
      if (tokens[first - 1] != ">") context.edits.before(tokens[first], "JUMAR_LOSES_ON_HOST ");
      context.edits.after(tokens[tokens.partner(at)], " JUMAR_WINS_ON_CORES");
    }
    if (tokens[at] == "(") at = tokens.partner(at);
    if (at >= tokens.size() ||
        is_any_of(tokens[at].text, {";", "constexpr", "auto", "decltype", "__global__", "__host__"}))
      return;
  }
  hide_from_host(context, at);
}

// Device passes need main() only for the kernel templates that it launches, so they emit no code for it.
void rewrite_main(const Context& context, size_t at) {
  const Tokens& tokens = context.tokens;
  if (!context.in_macro && tokens.enclosing(at) == kNone && tokens[at + 1] == "(" &&
      is_any_of(tokens[at - 1].text, {"int", "int32_t"}))
    context.edits.replace(tokens[at], "JUMAR_MAIN");
}

}  // namespace jumar::driver::rewrite
