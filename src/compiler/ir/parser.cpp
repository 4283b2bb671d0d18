#include <algorithm>
#include <cctype>
#include <charconv>

#include "compiler/ir/text.h"
#include "compiler/ir/word.h"

namespace jumar::compiler {
namespace {

class Parser {
 public:
  Parser(std::string_view text, std::string origin) : text_(text), origin_(std::move(origin)) {}

  Kernel run() {
    expect("kernel");
    kernel_.name = word();
    expect("(");
    list(")", [&] { parameter(); });
    kernel_.grid_fixed = accept("fixed");
    if (kernel_.grid_fixed || accept("given")) {
      const Shape grid = extents(INT32_MAX);
      if (grid.size() != 3) fail("a grid has three extents");
      kernel_.grid = {grid[0], grid[1], grid[2]};
    }
    kernel_.location = location();
    expect("{");
    ops(kernel_.body, 0);
    if (peek() != '\0' || position_ < text_.size()) fail("expected the end of the text");
    return std::move(kernel_);
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    throw CompileError(FindingKind::BadParameter, {origin_, line_}, "malformed tile IR: " + message);
  }

  static bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_.+-").find(letter) != std::string_view::npos;
  }

  // Skips spaces and comments.
  char peek() {
    for (bool in_comment = false; position_ < text_.size(); ++position_) {
      const char letter = text_[position_];
      in_comment = letter == '#' || (in_comment && letter != '\n');
      if (!in_comment && std::isspace(static_cast<unsigned char>(letter)) == 0) return letter;
      line_ += letter == '\n';
    }
    return '\0';
  }

  bool accept(std::string_view token) {
    peek();
    if (!text_.substr(position_).starts_with(token)) return false;
    const size_t end = position_ + token.size();
    if (is_word_letter(token.back()) && end < text_.size() && is_word_letter(text_[end])) return false;
    position_ = end;
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected `{}`", token));
  }

  void list(std::string_view close, const std::function<void()>& item) {
    if (accept(close)) return;
    do item();
    while (accept(","));
    expect(close);
  }

  std::string word() {
    peek();
    const size_t start = position_;
    while (position_ < text_.size() && is_word_letter(text_[position_])) ++position_;
    if (position_ == start) fail("expected a name or a number");
    return std::string(text_.substr(start, position_ - start));
  }

  template <class Number>
  Number number() {
    const std::string digits = word();
    Number value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size())
      fail(fmt::format("`{}` is not a number in range", digits));
    return value;
  }

  // The only escape is a backslash and three octal digits.
  std::string literal() {
    expect("\"");
    std::string value;
    for (; position_ < text_.size() && text_[position_] != '"'; ++position_) {
      unsigned code = static_cast<unsigned char>(text_[position_]);
      if (code == '\\') {
        const std::string_view digits = text_.substr(position_ + 1, 3);
        if (digits.size() < 3 || std::from_chars(digits.begin(), digits.end(), code, 8).ptr != digits.end())
          fail("a backslash needs three octal digits");
        position_ += 3;
      }
      value += static_cast<char>(code);
    }
    expect("\"");
    return value;
  }

  Shape extents(int64_t most_in_all) {
    Shape shape;
    int64_t product = 1;
    expect("[");
    list("]", [&] {
      const auto extent = number<int64_t>();
      if (extent < 1 || extent > most_in_all / product)
        fail(fmt::format("extents must be positive, with a product of at most {}", most_in_all));
      product *= shape.emplace_back(extent);
    });
    if (shape.size() > kMaxRank) fail(fmt::format("a tile has at most {} axes", kMaxRank));
    return shape;
  }

  Type type() {
    const bool pointer = accept("*");
    for (size_t index = 0; index < kElementCount; ++index)
      if (const auto element = static_cast<Element>(index); accept(name_of(element)))
        return {element, peek() == '[' ? extents(kMaxLanes) : Shape{}, pointer};
    fail(fmt::format("`{}` is not a type", word()));
  }

  // An operation that gives no line has the last one given.
  Location location() {
    if (accept("at")) {
      if (peek() == '"') {
        last_.file = literal();
        expect(":");
      }
      last_.line = number<int>();
    }
    return last_.file.empty() ? Location{origin_, line_} : last_;
  }

  Value* declaration(Op* op, bool is_argument) {
    expect("%");
    const std::string name = word();
    expect(":");
    Value* value = kernel_.new_value(type(), op, is_argument, name.substr(0, name.find('.')));
    if (!values_.emplace(name, value).second) fail(fmt::format("%{} is defined twice", name));
    return value;
  }

  Value* reference() {
    expect("%");
    const std::string name = word();
    if (!values_.contains(name)) fail(fmt::format("%{} is not defined", name));
    return values_[name];
  }

  void parameter() {
    Parameter& parameter = kernel_.parameters.emplace_back(Parameter{declaration(nullptr, true)});
    if (accept("array")) parameter.array = number<uint16_t>();
    parameter.fixed = accept("fixed");
    if (parameter.fixed || accept("given")) parameter.given = number<int64_t>();
  }

  void ops(Block& block, int depth) {
    if (depth > kMaxNesting) fail(fmt::format("regions nest more than {} deep", kMaxNesting));
    while (!accept("}")) block.ops.push_back(operation(depth));
  }

  Op* operation(int depth) {
    Op* op = kernel_.new_op(Opcode::Yield, {}, {}, {});
    if (peek() == '%') list("=", [&] { op->results.push_back(declaration(op, false)); });
    const std::string name = word();
    const std::optional<Opcode> opcode = opcode_named(name);
    if (!opcode) fail(fmt::format("`{}` is not an operation", name));
    op->opcode = *opcode;
    if (peek() == '"') op->text = literal();
    const bool is_real = op->opcode == Opcode::Constant && !op->results.empty() && op->type().is_float();
    if (accept("["))
      list("]", [&] {
        op->numbers.push_back(is_real ? word_of(static_cast<float>(number<double>()), op->type().element)
                                      : number<int64_t>());
      });
    expect("(");
    list(")", [&] { op->operands.push_back(reference()); });
    op->location = location();
    while (accept("{")) {
      Block& region = op->regions.emplace_back();
      if (accept("(")) list(")", [&] { region.arguments.push_back(declaration(op, true)); });
      ops(region, depth + 1);
    }
    return op;
  }

  std::string_view text_;
  std::string origin_;
  size_t position_ = 0;
  int line_ = 1;
  Location last_;
  Kernel kernel_;
  std::map<std::string, Value*> values_;
};

}  // namespace

Kernel parse(std::string_view text, const std::string& origin) {
  Kernel kernel = Parser(text, origin).run();
  verify(kernel);
  return kernel;
}

}  // namespace jumar::compiler
