#include "api/debug/format.h"

#include <fmt/printf.h>

#include <optional>
#include <string_view>

namespace jumar::api {
namespace {

using Kind = abi::PrintArgument::Kind;

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// `flags` is the conversion up to its length, such as "%-8.3".
std::optional<std::string> convert(const std::string& flags, char letter, const abi::PrintArgument& value) {
  if (value.kind == Kind::Real) {
    if (!is_one_of(letter, "fFeEgGaA")) return {};
    return fmt::sprintf(flags + letter, value.real);
  }
  if (letter == 's') {
    if (value.kind != Kind::Text) return {};
    const auto* text = reinterpret_cast<const char*>(value.integer);
    return fmt::sprintf(flags + letter, text ? text : "(null)");
  }
  if (letter == 'p') return fmt::sprintf(flags + 's', fmt::format("{:#x}", value.integer));
  if (letter == 'c') return fmt::sprintf(flags + letter, static_cast<char>(value.integer));
  if (is_one_of(letter, "di")) return fmt::sprintf(flags + "lld", static_cast<long long>(value.integer));
  if (!is_one_of(letter, "uxXo")) return {};
  return fmt::sprintf(flags + "ll" + letter, static_cast<unsigned long long>(value.integer));
}

class Formatter {
 public:
  explicit Formatter(const abi::Message& message) : message_(message), rest_(message.format) {}

  Formatted run() {
    while (true) {
      result_.text += take(rest_.find('%'));
      if (rest_.empty()) break;
      conversion();
    }
    if (used_ < message_.count && result_.fault.empty())
      result_.fault = fmt::format("argument {} has no conversion", used_ + 1);
    if (std::string_view(message_.format).find_first_of("\a\b\t\v\f\r") != std::string_view::npos)
      result_.unlisted = "an escape other than \\n";
    return std::move(result_);
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  const abi::PrintArgument* next_argument() {
    return used_ < message_.count ? &message_.arguments[used_++] : nullptr;
  }

  void conversion() {
    const std::string_view start = rest_;
    std::string flags(take(rest_.find_first_not_of("-+ #.*0123456789", 1)));
    take(rest_.find_first_not_of("hljztL"));
    const char letter = rest_.empty() ? '\0' : take(1).front();
    if (letter == '%') return result_.text.push_back('%');

    for (size_t star = flags.find('*'); star != std::string::npos; star = flags.find('*')) {
      const abi::PrintArgument* width = next_argument();
      flags.replace(star, 1, std::to_string(width ? static_cast<int16_t>(width->integer) : 0));
    }
    const abi::PrintArgument* value = next_argument();
    std::optional<std::string> text;
    try {
      if (value) text = convert(flags, letter, *value);
    } catch (const fmt::format_error&) {
      text.reset();
    }
    const std::string_view written = start.substr(0, start.size() - rest_.size());
    result_.text += text.value_or(std::string(written));
    if (text && !is_one_of(letter, "diuxfFsp")) result_.unlisted = fmt::format("`{}`", written);
    if (text && letter == 'u' && value->kind == Kind::Signed && static_cast<int64_t>(value->integer) < 0)
      result_.unlisted = fmt::format("a negative number under `{}`", written);
    if (text && letter == 's') result_.string_bytes += text->size();
    if (text || !result_.fault.empty()) return;
    result_.fault = value ? fmt::format("`{}` cannot print argument {}", written, used_)
                          : fmt::format("`{}` has no argument", written);
  }

  const abi::Message& message_;
  std::string_view rest_;
  size_t used_ = 0;
  Formatted result_;
};

}  // namespace

Formatted format_message(const abi::Message& message) { return Formatter(message).run(); }

}  // namespace jumar::api
