// `jumar explain`. The examples are the programs in examples/faults, which the tests run in both forms.
#include <unistd.h>

#include "cli/arguments.h"
#include "driver/system/error.h"
#include "report/kinds.h"
#include "report/terminal.h"

namespace jumar::cli {
namespace {

using report::Color;
using report::Style;

struct Example {
  std::string_view file, text;
};

constexpr Example kExamples[] = {
#include "examples.inc"
};

std::string wrapped(std::string_view text) {
  constexpr size_t kWidth = 96;
  std::string lines;
  while (!text.empty()) {
    const size_t length =
        text.size() <= kWidth ? text.size() : std::min(text.rfind(' ', kWidth), text.size());
    lines += fmt::format("  {}\n", text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return lines;
}

void print_section(std::string_view title, const std::string& body, Style style) {
  if (!body.empty()) fmt::print("\n{}\n{}", style.paint(Color::Bold, title), body);
}

// One form of the program, with the lines that are its own marked. main() is shown only if it differs.
std::string form_of(std::string_view program, bool faulty, Style style) {
  program.remove_prefix(program.find("\n\n") + 2);
  const size_t host = program.rfind("\nint main(");
  if (program.find("FAULT", host) == program.npos) program = program.substr(0, host);
  std::string shown;
  std::optional<bool> branch;  // inside an #if: whether these lines are the faulty form's
  for (; !program.empty(); program.remove_prefix(program.find('\n') + 1)) {
    const std::string_view line = program.substr(0, program.find('\n'));
    if (line == "#if FAULT" || line == "#if !FAULT")
      branch = line == "#if FAULT";
    else if (line == "#else")
      branch = !*branch;
    else if (line == "#endif")
      branch.reset();
    else if (!branch)
      shown += line.empty() ? "\n" : fmt::format("    {}\n", line);
    else if (*branch == faulty)
      shown +=
          style.paint(faulty ? Color::Red : Color::Green, fmt::format("  {} {}", faulty ? '-' : '+', line)) +
          '\n';
  }
  return shown;
}

void explain_kind(FindingKind kind, Style style) {
  const report::KindDescription& about = report::describe(kind);
  fmt::print("{}: {}\n", style.paint(Color::Cyan, diag::name_of(kind)), about.summary);
  print_section("The rule", wrapped(about.rule), style);
  if (!about.on_chip.empty())
    print_section("The symptom", wrapped(fmt::format("On a chip, {}.", about.on_chip)), style);
  print_section("What to do", wrapped(about.remedy), style);
  for (const auto& [file, text] : kExamples) {
    if (file != fmt::format("{}.asc", diag::name_of(kind))) continue;
    const std::string_view caption = text.substr(3, text.find('\n') - 3);
    print_section("A faulty example", wrapped(caption) + '\n' + form_of(text, true, style), style);
    print_section("The fixed example", form_of(text, false, style), style);
    fmt::print("\nThe whole program is examples/faults/{}, with its helpers in example.h.\n", file);
  }
}

void list_kinds(std::span<const FindingKind> kinds, Style style) {
  for (const FindingKind kind : kinds)
    fmt::print("  {} {}\n", style.paint(Color::Cyan, fmt::format("{:<16}", diag::name_of(kind))),
               report::describe(kind).summary);
  fmt::print("\n`jumar explain KIND` gives the rule and an example.\n");
}

}  // namespace

int explain_command(const Strings& words) {
  std::string topic;
  parse({"explain",
         "Explains a kind of finding, or lists the kinds behind a chip's error code. With neither, lists all "
         "kinds.",
         {{"TOPIC", "A kind, such as race, or an error code, such as 507015", &topic}}},
        words);
  const Style style = report::style_for(STDOUT_FILENO, "auto");
  if (topic.empty()) {
    list_kinds(diag::all_kinds(), style);
    return 0;
  }
  if (const std::optional<FindingKind> kind = diag::kind_named(base::lower_case(topic))) {
    explain_kind(*kind, style);
    return 0;
  }
  Strings codes;
  for (const report::DeviceError& error : report::device_errors()) {
    codes.push_back(std::to_string(error.code));
    if (topic != codes.back()) continue;
    fmt::print("Error {}: {}. These faults can cause it, and `jumar run` finds them:\n\n", error.code,
               error.meaning);
    list_kinds(error.causes, style);
    return 0;
  }
  if (topic.find_first_not_of("0123456789") == topic.npos)
    driver::fail("error {} is not one that Jumar knows kernels to cause; those are {}", topic,
                 driver::join(codes, ", "));
  driver::fail("unknown kind `{}`{}", topic, report::suggest_kind(topic));
}

}  // namespace jumar::cli
