// The `main` of the program that a package's build links with the host code:
//
//   interface NAME FOLDER          writes the aclnn functions
//   kernels NAME FILE WORD...      finds and compiles the kernels, and writes the package's contents
//   contents NAME FILE RECORD      writes the contents that a JSON file gives, which leave the kernels where
//   they are
#include <fmt/ranges.h>

#include "base/files.h"
#include "jumar/abi/aclnn.h"
#include "report/finish.h"
#include "runtime/aclnn/generate.h"
#include "runtime/session.h"

namespace jumar::aclnn {
namespace {

using operators::Refusal;

void run_step(const std::vector<std::string>& words) {
  operators::Package package;
  const std::string &step = words.at(1), &name = words.at(2), &path = words.at(3);
  if (step == "interface") return write_interface(package, name, path);
  if (step == "kernels") {
    package.contents = find_kernels(package, std::span(words).subspan(4));
    // A finding of a kernel's build then names the project's chip.
    if (runtime::Session& session = runtime::Session::instance(); !session.options().names_chip())
      session.adopt_architecture(arch::find_soc(package.contents.chips[0])->arch);
    compile_and_keep_kernels(package);
  } else {
    package.contents = nlohmann::json::parse(base::read_text(words.at(4)));
  }
  write_contents(package, name, path);
}

}  // namespace
}  // namespace jumar::aclnn

int jumar_package_tool(int count, char** words) {
  using namespace jumar;
  int status = 0;
  try {
    aclnn::run_step({words, words + count});
  } catch (const operators::Refusal& refusal) {
    const bool is_gap = refusal.cause == operators::Refusal::Cause::Gap;
    status = is_gap ? report::kStatusUnsupported : report::kStatusBadInput;
    const std::string_view text = refusal.what();
    fmt::print(stderr, "jumar: {}\n", is_gap ? text.substr(0, text.find('\n')) : text);
  } catch (const std::exception& error) {
    status = report::kStatusBadInput;
    fmt::print(stderr, "jumar: {}\n", error.what());
  }
  const int judged = runtime::Session::instance().take_judged_report().second;
  return status != 0 ? status : judged;
}
