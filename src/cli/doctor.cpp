// `jumar doctor`: what will be used and why, and what in a real CANN installation disagrees.
#include <nlohmann/json.hpp>

#include "cli/arguments.h"
#include "cli/environment.h"
#include "driver/cache.h"
#include "driver/installation.h"
#include "driver/system/error.h"
#include "driver/system/process.h"
#include "report/chip.h"
#include "report/finish.h"
#include "report/run_options.h"

namespace jumar::cli {
namespace {

using namespace driver;
using Json = nlohmann::ordered_json;

// The vendor's toolkit, as one of the ways of naming it leads to it.
struct Toolkit {
  std::string named_by, path, root, version;
  std::optional<std::string> compiler;
};

bool is_jumars(const std::string& root) {
  return is_file(root + "/cmake/language/CMakeASCInformation.cmake");
}

std::string version_in(const std::string& root) {
  for (const char* file : {"/version.info", "/compiler/version.info", "/toolkit/version.info"})
    for (const std::string& line : split(try_read_file(root + file).value_or(""), '\n'))
      if (line.starts_with("Version=")) return replace_all(line.substr(line.find('=') + 1), "\r", "");
  return "";
}

std::optional<std::string> compiler_in(const std::string& folder) {
  for (const char* place : {"", "/bin", "/compiler/ccec_compiler/bin", "/tools/bisheng_compiler/bin",
                            "/x86_64-linux/ccec_compiler/bin", "/aarch64-linux/ccec_compiler/bin"})
    if (std::optional<std::string> path = find_program(folder + place + "/bisheng")) return path;
  return std::nullopt;
}

// BISHENG_HOME and PATH lead somewhere inside the toolkit.
Toolkit describe(const std::string& named_by, const std::string& path) {
  Toolkit toolkit{named_by, path, real_path(path), "", compiler_in(path)};
  for (std::string root = toolkit.root; root != "/" && toolkit.version.empty(); root = folder_of(root)) {
    toolkit.version = version_in(root);
    if (!toolkit.version.empty() || is_jumars(root))
      toolkit.root = file_name_of(root) == "compiler" ? folder_of(root) : root;
  }
  return toolkit;
}

std::vector<Toolkit> find_toolkits() {
  std::vector<Toolkit> toolkits;
  for (const char* name : {"BISHENG_HOME", "ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"})
    if (const std::string path = users_own(name); !path.empty()) toolkits.push_back(describe(name, path));
  for (const std::string& folder : split(environment("PATH"), ':'))
    if (!folder.empty() && find_program(folder + "/bisheng")) toolkits.push_back(describe("PATH", folder));
  std::erase_if(toolkits, [](const Toolkit& toolkit) { return is_jumars(toolkit.root); });
  return toolkits;
}

Strings disagreements(const std::vector<Toolkit>& toolkits) {
  Strings notes;
  const auto label = [](const Toolkit& toolkit) {
    return toolkit.root + (toolkit.version.empty() ? "" : " (version " + toolkit.version + ")");
  };
  for (const Toolkit& toolkit : toolkits) {
    if (!toolkit.compiler) {
      notes.push_back(fmt::format("{} is {}, which {}", toolkit.named_by, toolkit.path,
                                  is_folder(toolkit.path) ? "holds no bisheng" : "does not exist"));
    } else if (!find_program(folder_of(real_path(*toolkit.compiler)) + "/ld.lld")) {
      notes.push_back(fmt::format("the bisheng of {} has no ld.lld beside it, so it would link with {}",
                                  toolkit.named_by, find_program("ld.lld").value_or("nothing")));
    }
    if (toolkit.root != toolkits[0].root)
      notes.push_back(fmt::format("{} leads to {}, but {} to {}", toolkits[0].named_by, label(toolkits[0]),
                                  toolkit.named_by, label(toolkit)));
  }
  return notes;
}

Json examine(const base::Options& options) {
  const report::ChosenChip chip = report::choose_chip(options);
  Json facts = {{"version", version()},
                {"prefix", installation().prefix},
                {"arch", name_of(chip.soc->arch)},
                {"arch_source", chip.source},
                {"soc", chip.soc->name},
                {"cube_cores", chip.soc->cube_cores},
                {"vector_cores", chip.soc->vector_cores},
                {"clang", nullptr},
                {"python", find_python().value_or("")},
                {"cache", cache_folder()},
                {"opbase", options.opbase},
                {"auto_sync", options.auto_sync ? Json(*options.auto_sync) : Json()},
                {"active", environment("ASCEND_HOME_PATH") == installation().toolkit_home},
                {"cann", Json::array()},
                {"problems", Json::array()}};
  try {
    facts["clang"] = {
        {"path", clang().path}, {"version", clang().version}, {"linker", clang().linker.value_or("ld")}};
    const TemporaryFolder probe = draft_folder();
  } catch (const UserError& error) {
    facts["problems"].push_back(error.what());
  }
  const std::vector<Toolkit> toolkits = find_toolkits();
  for (const Toolkit& toolkit : toolkits)
    facts["cann"].push_back({{"named_by", toolkit.named_by},
                             {"root", toolkit.root},
                             {"version", toolkit.version},
                             {"bisheng", toolkit.compiler.value_or("")}});
  facts["cann_disagreements"] = disagreements(toolkits);
  return facts;
}

void print(const Json& facts) {
  const auto row = [](std::string_view label, const std::string& text) {
    fmt::print("{:<14}{}\n", label, text);
  };
  const auto text = [](const Json& value) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    return text.empty() ? std::string("none found") : text;
  };
  row("jumar", fmt::format("{} in {}", text(facts["version"]), text(facts["prefix"])));
  row("architecture", fmt::format("{}, from {}", text(facts["arch"]), text(facts["arch_source"])));
  row("chip", fmt::format("{}: {} cube and {} vector cores", text(facts["soc"]), text(facts["cube_cores"]),
                          text(facts["vector_cores"])));
  if (const Json& compiler = facts["clang"]; !compiler.is_null()) {
    row("compiler", fmt::format("clang {} at {}", text(compiler["version"]), text(compiler["path"])));
    row("linker", text(compiler["linker"]));
  }
  row("python", text(facts["python"]));
  row("cache", text(facts["cache"]));
  row("this shell", facts["active"] ? "leads CMake and bisheng to Jumar"
                                    : "is not set up for CMake; use: eval \"$(jumar env)\"");
  if (facts["cann"].empty()) row("CANN", "none found; Jumar needs none");
  for (const Json& toolkit : facts["cann"])
    row("CANN", fmt::format("{} by {}; version: {}; bisheng: {}", text(toolkit["root"]),
                            text(toolkit["named_by"]), text(toolkit["version"]), text(toolkit["bisheng"])));
  for (const Json& note : facts["cann_disagreements"]) row("warning", text(note));
  for (const Json& problem : facts["problems"]) row("error", text(problem));
}

}  // namespace

int doctor_command(const Strings& words) {
  bool json = false;
  base::Options options = report::default_options();
  parse({"doctor",
         "Says what `jumar run` will use with these options, and why.",
         {{"--json", "Print JSON", &json}},
         &options},
        words);
  const Json facts = examine(options);
  if (json) {
    fmt::print("{}\n", facts.dump(2, ' ', false, Json::error_handler_t::replace));
  } else {
    print(facts);
  }
  return facts["problems"].empty() ? 0 : report::kStatusBadInput;
}

}  // namespace jumar::cli
