// `jumar msopgen`, which stands in for the vendor's tool of that name.
#include "arch/soc.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "driver/new_project.h"
#include "driver/system/error.h"
#include "report/finish.h"

namespace jumar::cli {
namespace {

using namespace driver;

int refuse(const std::string& what) {
  fmt::print(stderr, "jumar: {} is not supported by Jumar\n", base::printable(what));
  return report::kStatusUnsupported;
}

}  // namespace

int msopgen_command(const Strings& given) {
  // Its long options have one dash.
  Strings words = given;
  for (std::string& word : words)
    if (is_any_of(word, {"-lan", "-out", "-op"})) word.insert(0, "-");
  NewProject project{.folder = "."};
  std::string action, units, language = "cpp", framework, mode = "0";
  parse({"msopgen",
         "Writes a custom operator project, as the vendor's msopgen does:\n"
         "  msopgen gen -i add_custom.json -c ai_core-ascend910b -lan cpp -out AddCustom",
         {{"ACTION", "gen", &action},
          {"-i,--input", "The prototype", &project.prototype, "FILE"},
          {"-c,--compute_unit", "The chips, with commas between them", &units, "ai_core-CHIP"},
          {"--lan,--language", "cpp", &language, "LANGUAGE"},
          {"--out,--output", "The project's folder", &project.folder, "FOLDER"},
          {"--op,--operator", "One of the file's operators; all by default", &project.only, "TYPE"},
          {"-m,--mode", "1 adds the operator to an existing project", &mode, "0|1"},
          {"-f,--framework", "Ignored: no plug-in for a graph is written", &framework, "NAME"}}},
        words);
  if (is_any_of(action, {"compile", "mi", "sim"})) return refuse("`msopgen " + action + "`");
  if (action != "gen" || project.prototype.empty() || units.empty())
    fail("msopgen needs `gen`, a prototype after -i and a chip after -c; `msopgen -h` has an example");
  if (base::lower_case(language) != "cpp") return refuse("an operator in the language `" + language + "`");
  if (!is_any_of(mode, {"0", "1"})) fail("-m must be 0 or 1, not `{}`", mode);
  project.adds = mode == "1";
  for (const std::string& unit : split(base::lower_case(units), ',')) {
    if (!contains(unit, "-") && unit != "aicpu")
      fail("-c needs a value such as ai_core-ascend910b, not `{}`", unit);
    const arch::Soc* soc =
        unit.starts_with("ai_core-") ? arch::find_soc(unit.substr(unit.find('-') + 1)) : nullptr;
    if (!soc) return refuse("the compute unit `" + unit + "`");
    if (std::ranges::count(project.chips, base::lower_case(soc->family)) == 0)
      project.chips.push_back(base::lower_case(soc->family));
  }
  write_project(project);
  fmt::print("Wrote the project in {}; build it with its build.sh\n", base::printable(project.folder));
  return 0;
}

}  // namespace jumar::cli
