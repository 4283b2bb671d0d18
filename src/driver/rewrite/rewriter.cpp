#include "driver/rewrite/rewriter.h"

#include <utility>

#include "driver/rewrite/rules.h"
#include "driver/system/text.h"

namespace jumar::driver::rewrite {
namespace {

void apply_rules(const Context& context) {
  for (size_t at = 0; at < context.tokens.size(); ++at) {
    const Token token = context.tokens[at];
    if (token == "<") {
      rewrite_launch(context, at);
    } else if (token == "[" || token == "__attribute__") {
      rewrite_function_qualifier(context, at);
    } else if (token == "__global__" || context.options.kernel_macros.contains(token.text)) {
      rewrite_kernel(context, at);
    } else if (token == "__simd_vf__") {
      rewrite_vector_function(context, at);
    } else if (token == "__aicore__") {
      rewrite_device_function(context, at);
    } else if (token == "__gm__") {
      rewrite_global_table(context, at);
    } else if (token == "static") {
      rewrite_static_setting(context, at);
    } else if (token == "?") {
      rewrite_mixed_choice(context, at);
    } else if (token == "ICPU_RUN_KF") {
      rewrite_test_launch(context, at);
    } else if (token == "main") {
      rewrite_main(context, at);
    } else if (token == "__bf16") {
      context.edits.replace(token,
                            "bfloat16_t");  // to clang they are two types, to the vendor's compiler one
    } else if (token == "__BLOCK_LOCAL__") {
      rewrite_block_local(context, at);
    } else if (token.text.starts_with("asc_update_addr_reg_b") ||
               token.text.starts_with("asc_create_iter_reg_b")) {
      rewrite_address_register(context, at);
    } else if (is_on_chip_qualifier(token)) {
      rewrite_on_chip(context, at);
    }
  }
}

}  // namespace

// An edit that adds lines ends with a #line. In a branch that is not compiled, the lines count and that does
// not.
void Edits::renumber_after_branches() {
  const auto adds_lines = [&](const char* begin, const char* end) {
    return std::any_of(edits_.lower_bound({begin, begin}), edits_.lower_bound({end, end}),
                       [](const auto& edit) { return contains(edit.second, "\n"); });
  };
  // A mark adds a line too, and may call for further marks.
  std::set<const char*> done;
  for (size_t before_pass = SIZE_MAX; std::exchange(before_pass, done.size()) != done.size();) {
    for (const auto& [name, text] : lines_.marks())
      if (done.insert(name.begin()).second) before(name, text);
    for (const auto& [start, last] : lines_.branch_ends())
      if (adds_lines(start, last.begin()) && done.insert(last.begin()).second)
        after(last, "\n" + resume_at(last));
  }
}

void Edits::keep_columns(const Tokens& code) {
  std::set<size_t> moved, joined;
  size_t next = 0;
  for (const auto& [range, text] : edits_) {
    while (next < code.size() && code[next].begin() < range.second) ++next;
    const bool ends_in_word =
        !text.empty() && (std::isalnum(static_cast<unsigned char>(text.back())) || text.back() == '_');
    if (ends_in_word && code[next].begin() == range.second && code[next].is_identifier()) joined.insert(next);
    if (next < code.size() && lines_.lines_before(code[next].begin()) == lines_.lines_before(range.second))
      moved.insert(next);
  }
  // No directive may part a name, or a macro from its arguments.
  for (const size_t index : moved) {
    const Token token = code[index];
    if (token == "(" || joined.contains(index))
      moved.insert(index + 1);
    else if (token.kind != TokenKind::End && token.kind != TokenKind::Conditional)
      before(token, "\n" + resume_at(token) + std::string(lines_.bytes_before(token), ' '));
  }
}

std::optional<std::string> Edits::apply() {
  if (edits_.empty()) return std::nullopt;
  renumber_after_branches();
  std::string result;
  const char* copied = text_.data();
  for (const auto& [range, text] : edits_) {
    if (range.first < copied) continue;  // rules overlap only in text that is not a program
    result.append(copied, range.first).append(text);
    copied = range.second;
  }
  return result.append(copied, text_.data() + text_.size());
}

bool precedes_expression(Token token) {
  return is_any_of(token.text, {"return", "else", "do", "case", "throw", "ASCEND_IS_AIC", "ASCEND_IS_AIV"});
}

bool learn_kernel_macros(const LexedFile& file, Options& options) {
  bool learned = false;
  for (const auto& [name, tokens] : file.directives) {
    if (name != "define" || tokens[1] == "(") continue;
    bool qualifies = false, defines = false;
    for (size_t at = 1; at < tokens.size(); ++at) {
      qualifies |= tokens[at] == "__global__";
      defines |= tokens[at] == "{" || tokens[at] == ";";
    }
    if (qualifies && !defines) learned |= options.kernel_macros.emplace(tokens[0].text).second;
  }
  return learned;
}

Result rewrite(std::string_view text, const LexedFile& file, const Options& options) {
  Edits edits(text, file.directives);
  CoreGuess cores;
  apply_rules({file.code, false, options, edits, cores});
  if (options.keeps_columns) edits.keep_columns(file.code);
  for (const Directive& directive : file.directives)
    if (directive.name == "define") apply_rules({directive.tokens, true, options, edits, cores});
  for (const char* byte : file.false_backslashes_in_literals) edits.replace(byte, byte, "\\");
  for (const char* byte : file.false_backslashes_in_comments) edits.replace(byte, byte + 1, "?");
  return {edits.apply(), cores};
}

}  // namespace jumar::driver::rewrite
