// The rule for the local variables of device functions. include/jumar/language/locals.h says what they
// become. A declaration that this cannot read for certain stays as it is.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

constexpr size_t kNone = Tokens::kNone;

bool is_builtin_type(Token token) {
  return is_any_of(token.text,
                   {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"});
}

bool is_qualifier(Token token) {
  return is_any_of(token.text, {"const", "volatile", "__gm__", "__restrict", "__restrict__"}) ||
         is_on_chip_qualifier(token);
}

// The words that can start a statement, or end one, and are neither a type nor a name.
bool is_keyword(Token token) {
  return precedes_expression(token) ||
         is_any_of(token.text,
                   {"goto",    "delete", "new",    "break",     "continue", "using",        "namespace",
                    "typedef", "static", "extern", "constexpr", "register", "thread_local", "struct",
                    "class",   "union",  "enum",   "if",        "for",      "while",        "switch",
                    "sizeof",  "auto",   "asm",    "void",      "template"});
}

bool is_name(Token token) {
  return token.is_identifier() && !is_keyword(token) && !is_builtin_type(token) && !is_qualifier(token);
}

// The API's views and queues initialise all that they hold, and kernels make them in their inner loops.
bool is_handle(Token type) {
  return is_any_of(type.text, {"LocalTensor", "GlobalTensor", "TPipe", "TQue", "TQueBind", "TBuf"});
}

struct Declarator {
  size_t name;
  bool is_pointer = false, is_array = false, is_initialised = false;
  bool has_arguments = false;  // for a constructor: `(a, b)` or `{}`
};

struct Declaration {
  size_t type_begin = 0, type_end = 0;
  Token type_name;  // the last part, if the type is no builtin one
  bool is_qualified = false, is_on_chip = false;
  std::vector<Declarator> declarators;
  size_t semicolon = kNone;
};

class DeclarationReader {
 public:
  DeclarationReader(const Tokens& tokens, size_t at) : tokens_(tokens), at_(at) {}

  std::optional<Declaration> read() {
    skip_qualifiers();
    if (!read_type()) return std::nullopt;
    skip_qualifiers();
    do {
      if (!read_declarator()) return std::nullopt;
    } while (accept(","));
    found_.semicolon = at_;
    return tokens_[at_] == ";" ? std::optional(found_) : std::nullopt;
  }

 private:
  bool accept(std::string_view text) {
    if (tokens_[at_] != text) return false;
    ++at_;
    return true;
  }

  // After a bracket with no partner the position is past the end, where nothing is accepted.
  bool skip_group(std::string_view open) {
    if (tokens_[at_] != open) return false;
    at_ = tokens_.partner(at_) == kNone ? tokens_.size() : tokens_.partner(at_) + 1;
    return true;
  }

  void skip_qualifiers() {
    for (;;) {
      const Token token = tokens_[at_];
      if (!is_qualifier(token) && !is_any_of(token.text, {"alignas", "__align__", "__attribute__"})) return;
      found_.is_qualified = true;
      found_.is_on_chip |= is_on_chip_qualifier(token);
      ++at_;
      if (!is_qualifier(token)) skip_group("(");
    }
  }

  bool skip_template_arguments() {
    for (int angles = 0; angles > 0 || tokens_[at_] == "<";) {
      const Token token = tokens_[at_];
      if (token.kind == TokenKind::End || token.kind == TokenKind::Conditional || token == ";") return false;
      angles += (token == "<") - (token == ">");
      if (!skip_group("(") && !skip_group("{")) ++at_;
    }
    return true;
  }

  bool read_type() {
    found_.type_begin = at_;
    while (is_builtin_type(tokens_[at_])) ++at_;
    if (at_ == found_.type_begin) {
      accept("typename");
      accept("::");
      do {
        if (at_ > found_.type_begin) accept("template");
        if (!is_name(tokens_[at_])) return false;
        found_.type_name = tokens_[at_++];
        if (!skip_template_arguments()) return false;
      } while (accept("::"));
    }
    found_.type_end = at_;
    return true;
  }

  // They will be repeated in a `decltype`. Braces with contents may keep a temporary alive, unlike `new`.
  bool skip_arguments() {
    if (tokens_[at_] == "{") return tokens_[at_ + 1] == "}" && skip_group("{");
    if (tokens_[at_] != "(" || tokens_.partner(at_) == kNone) return false;
    for (size_t at = at_; at < tokens_.partner(at_); ++at)
      if (tokens_[at] == "{" || tokens_[at].kind == TokenKind::Conditional) return false;
    return skip_group("(");
  }

  bool read_declarator() {
    Declarator declarator{};
    for (; accept("*"); declarator.is_pointer = true)
      while (is_qualifier(tokens_[at_])) ++at_;
    if (!is_name(tokens_[at_])) return false;
    declarator.name = at_++;
    while (skip_group("[")) declarator.is_array = true;
    skip_qualifiers();
    declarator.has_arguments = at_ == declarator.name + 1 && !declarator.is_pointer && skip_arguments();
    declarator.is_initialised = accept("=") || tokens_[at_] == "{";
    if (declarator.is_initialised && declarator.is_array && tokens_[at_] != "{") return false;
    while (declarator.is_initialised && tokens_[at_] != "," && tokens_[at_] != ";") {
      // A comma after this might lie between template arguments.
      if (tokens_[at_] == "<" || tokens_[at_].kind == TokenKind::End) return false;
      if (!skip_group("(") && !skip_group("{") && !skip_group("[")) ++at_;
    }
    found_.declarators.push_back(declarator);
    return true;
  }

  const Tokens& tokens_;
  size_t at_;
  Declaration found_;
};

// How the rest of its scope uses a name.
struct Uses {
  bool only_subscripts = true;  // of the sort that the compiler's own check of bounds covers
  bool calls_method = false;
  bool needs_true_array = false;  // a reference to it would not do
  bool in_declaration = false;
  std::vector<size_t> of_members, copies, arguments;
};

// Where an element's address may be kept, the subscript's own check is not enough.
bool is_plain_subscript(const Tokens& tokens, size_t name) {
  const size_t last = end_of_subscripts(tokens, name);
  return last != name && tokens[name - 1] != "&" && tokens[last + 1] != "." &&
         !is_argument(tokens, name, last);
}

Uses uses_of(const Tokens& tokens, size_t name, size_t semicolon, size_t end) {
  Uses uses;
  for (size_t at = name + 1; at < end; ++at) {
    const Token before = tokens[at - 1], after = tokens[at + 1];
    if (tokens[at] != tokens[name].text || is_any_of(before.text, {".", "->", "::", "#", "##"})) continue;
    const bool asks_type = before == "(" && is_any_of(tokens[at - 2].text, {"decltype", "size"});
    uses.only_subscripts &= is_plain_subscript(tokens, at);
    uses.calls_method |=
        after == "." && (tokens[at + 2] == "template" || is_any_of(tokens[at + 3].text, {"(", "<"}));
    uses.needs_true_array |= asks_type;
    uses.in_declaration |= at < semicolon;
    if (asks_type || is_in_macro_call(tokens, at)) continue;
    if (after == ".") uses.of_members.push_back(at);
    // `decltype(auto)` would make a reference of what the macro yields.
    const bool deduces = tokens[at - 3] == ")" && tokens[at - 4] == "auto";
    if (!deduces && is_any_of(before.text, {"=", "?", ":"}) && is_any_of(after.text, {";", ":", ")", ","}))
      uses.copies.push_back(at);
    if (is_argument(tokens, at, at) && tokens[tokens.enclosing(at)] == "(") uses.arguments.push_back(at);
  }
  return uses;
}

std::string text_of(const Tokens& tokens, size_t begin, size_t end) {
  std::string text;
  for (size_t at = begin; at < end; ++at)
    text.append(at > begin && tokens[at - 1].end() != tokens[at].begin() ? " " : "").append(tokens[at].text);
  return text;
}

void watch_variable(const Context& context, const Declaration& declaration, const Declarator& declarator,
                    const Uses& uses) {
  const Tokens& tokens = context.tokens;
  const Token name = tokens[declarator.name];
  // In `Kernel<T> Kernel;` the variable hides its type, which can then not be named again.
  const bool is_object = uses.calls_method && !declaration.is_qualified &&
                         declaration.declarators.size() == 1 && declaration.type_name != name.text;
  // A macro may serve the host and constants too, so only its objects are worth the risk.
  if ((context.in_macro || declarator.has_arguments) && !is_object) return;
  if (is_object)
    context.edits.after(name, fmt::format(" JUMAR_OBJECT({}, {}{})", name.text,
                                          text_of(tokens, declaration.type_begin, declaration.type_end),
                                          declarator.has_arguments
                                              ? text_of(tokens, declarator.name + 1, declaration.semicolon)
                                              : "()"));
  else
    context.edits.after(tokens[declaration.semicolon], fmt::format(" JUMAR_VARIABLE({})", name.text));
  const auto expose = [&](const std::vector<size_t>& places) {
    for (const size_t at : places)
      context.edits.replace(tokens[at], fmt::format("JUMAR_EXPOSED({}, {})", name.text, is_object));
  };
  expose(uses.copies);
  expose(uses.of_members);
  if (!uses.of_members.empty()) expose(uses.arguments);
}

void watch(const Context& context, const Declaration& declaration, size_t scope_end, bool is_entry) {
  const Tokens& tokens = context.tokens;
  if (is_handle(declaration.type_name)) return;
  for (const Declarator& declarator : declaration.declarators) {
    const auto& [at, is_pointer, is_array, is_initialised, has_arguments] = declarator;
    // Other functions make small objects with arguments in their inner loops.
    if (has_arguments && !is_entry) continue;
    if ((declaration.is_on_chip && !is_pointer) || (is_initialised && !is_array)) continue;
    const Uses uses = uses_of(tokens, at, declaration.semicolon, scope_end);
    if (uses.in_declaration) continue;
    context.watches_locals = true;
    if (!is_array) {
      watch_variable(context, declaration, declarator, uses);
    } else if (!context.in_macro && !uses.needs_true_array && !(is_initialised && uses.only_subscripts)) {
      context.edits.replace(tokens[at], fmt::format("JUMAR_ARRAY_STORAGE({})", tokens[at].text));
      context.edits.after(tokens[declaration.semicolon],
                          fmt::format(" JUMAR_ARRAY({}, {})", tokens[at].text, is_initialised));
    }
  }
}

// The end of the statement at `at`, if it defines a class or a constant, or else `at`.
size_t skip_definition(const Tokens& tokens, size_t at, size_t end) {
  const Token word = tokens[at];
  const bool constant = word == "constexpr" && tokens[at - 1] != "if";
  if (!constant && !is_any_of(word.text, {"struct", "class", "union", "enum"})) return at;
  const size_t scope = tokens.enclosing(at);
  while (at < end && !(tokens[at] == ";" && tokens.enclosing(at) == scope) && at != tokens.partner(scope))
    ++at;
  return at;
}

// No jump may pass a declaration that has a destructor.
void rewrite_body(const Context& context, size_t open, size_t close, bool is_entry) {
  const Tokens& tokens = context.tokens;
  for (size_t at = open; at < close; ++at)
    if (tokens[at] == "goto") return;
  for (size_t at = open + 1; at < close; at = skip_definition(tokens, at, close) + 1) {
    const size_t scope = tokens.enclosing(at);
    const bool starts =
        tokens[at - 1].kind == TokenKind::Conditional || is_any_of(tokens[at - 1].text, {";", "{", "}"});
    if (!starts || tokens[scope] != "{" || tokens.partner(scope) == kNone ||
        (tokens[scope - 1] == ")" && tokens[tokens.partner(scope - 1) - 1] == "switch"))
      continue;
    if (const std::optional<Declaration> declaration = DeclarationReader(tokens, at).read())
      watch(context, *declaration, tokens.partner(scope), is_entry);
  }
}

// The `{` of the function whose head holds `at`, unless it is constexpr.
size_t body_after(const Tokens& tokens, size_t at) {
  while (tokens[at - 1].is_identifier()) --at;
  bool has_parameters = false;
  for (; at < tokens.size() && !is_any_of(tokens[at].text, {";", "constexpr", "}"}); ++at) {
    // Among a constructor's members, a brace follows a name.
    const Token before = tokens[at - 1];
    if (tokens[at] == "{" &&
        (!before.is_identifier() || is_any_of(before.text, {"const", "noexcept", "override"})))
      return has_parameters ? at : kNone;
    has_parameters |= tokens[at] == "(";
    if (tokens[at] == "(" || tokens[at] == "{") at = std::min(tokens.partner(at), tokens.size());
  }
  return kNone;
}

}  // namespace

bool is_device_qualifier(Token token) {
  return is_any_of(token.text, {"__aicore__", "aicore", "__global__", "__simt_vf__", "__simt_callee__",
                                "__simd_vf__", "__simd_callee__"});
}

void rewrite_locals(const Context& context) {
  const Tokens& tokens = context.tokens;
  const std::set<std::string_view> arrays = names_of_arrays(tokens);
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token token = tokens[at];
    size_t open = kNone;
    if (context.in_macro) {
      // Operators make their objects in macros of this form.
      if (token == "do" && tokens[at + 1] == "{") open = at + 1;
    } else if (is_device_qualifier(token) || context.options.device_macros.contains(token.text)) {
      open = body_after(tokens, at);
    }
    if (tokens.partner(open) == kNone) continue;
    bool is_entry = context.in_macro;
    for (size_t word = at; word < open; ++word)
      is_entry |= tokens[word] == "__global__" || context.options.kernel_macros.contains(tokens[word].text);
    rewrite_body(context, open, tokens.partner(open), is_entry);
    if (!context.in_macro) rewrite_subscripts(context, arrays, open);
    at = tokens.partner(open);
  }
}

}  // namespace jumar::driver::rewrite
