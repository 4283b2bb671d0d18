#include "driver/gaps.h"

#include <fmt/core.h>

#include "driver/installation.h"
#include "driver/system/files.h"

namespace jumar::driver {
namespace {

constexpr const char* kJumarsGap =
    "it belongs to the vendor's API; this is a gap in Jumar, not a fault in the program";
constexpr const char* kOneDevice = "Jumar models one device, so it has neither HCCL nor shmem";

std::string between(const std::string& text, std::string_view before, std::string_view ends) {
  if (!contains(text, before)) return "";
  const size_t start = text.find(before) + before.size();
  return text.substr(start, text.find_first_of(ends, start) - start);
}

// A misspelt name is the user's fault, so only names that the vendor has count.
bool is_vendors_name(const std::string& name) {
  static const std::set<std::string> names = [] {
    std::set<std::string> all;
    for (const std::string& line :
         split(try_read_file(installation().toolkit_home + "/vendor_names.txt").value_or(""), '\n'))
      if (!line.starts_with("#"))
        for (const std::string& word : split(line, ' ')) all.insert(word);
    return all;
  }();
  return names.contains(name);
}

bool needs_other_devices(const std::string& name) {
  return starts_with_any(name, {"Hccl", "HCCL_", "hccl", "hcom", "Hcom", "shmem", "aclshmem", "ACLSHMEM"}) ||
         contains(name, "/hccl");
}

std::optional<Gap> missing_header(const Diagnostic& error) {
  if (!contains(error.text, "' file not found")) return std::nullopt;
  const std::string header = between(error.text, "'", "'");
  const bool is_vendors =
      is_vendors_name(header) ||
      starts_with_any(header, {"acl/", "aclnn/", "aclnnop/", "adv_api/", "aicpu_api", "basic_api/", "c_api/",
                               "exe_graph/", "graph/", "opdev/", "register/", "simt_api/", "tensor_api/",
                               "torch_npu/", "utils/debug/"});
  if (!is_vendors && !needs_other_devices(header)) return std::nullopt;
  return Gap{"the header `" + header + "`", needs_other_devices(header) ? kOneDevice : kJumarsGap, error};
}

// The name that clang or the linker could not find, unless it was sought in one of the user's own scopes.
std::string missing_name(const std::string& text) {
  for (const char* lead : {"undeclared identifier '", "unknown type name '", "no template named '",
                           "no member named '", "no type named '"}) {
    const std::string name = between(text, lead, "'");
    if (name.empty()) continue;
    const std::string scope = between(text, "' in '", "'") + between(text, "' in namespace '", "'");
    const bool is_vendors_scope =
        starts_with_any(scope, {"AscendC", "matmul", "platform_ascendc", "optiling", "ge", "jumar"});
    return scope.empty() || is_vendors_scope ? name : "";
  }
  const std::string symbol =
      between(text, "undefined symbol: ", "(<") + between(text, "undefined reference to `", "(<'");
  return symbol.substr(contains(symbol, "::") ? symbol.rfind("::") + 2 : 0);
}

std::optional<Gap> gap_in(const Diagnostic& error) {
  if (!starts_with_any(error.text, {"error", "fatal"})) return std::nullopt;
  if (std::optional<Gap> gap = missing_header(error)) return gap;
  const std::string name = missing_name(error.text);
  if (needs_other_devices(name)) return Gap{"`" + name + "`", kOneDevice, error};
  if (name.empty() || !is_vendors_name(name)) return std::nullopt;
  return Gap{"`" + name + "`", kJumarsGap, error};
}

}  // namespace

// Errors after the first gap mostly follow from it, so only further gaps are kept from there on.
SortedErrors sort_errors(const std::string& messages) {
  SortedErrors sorted;
  std::set<std::string> named;
  for (const std::string& report : split_into_reports(split(messages, '\n'))) {
    std::optional<Gap> gap;
    for (const std::string& line : split(report, '\n'))
      if (const std::optional<Diagnostic> diagnostic = parse_diagnostic(line); diagnostic && !gap)
        gap = gap_in(*diagnostic);
    if (gap && named.insert(gap->what).second) sorted.gaps.push_back(*gap);
    if (sorted.gaps.empty()) sorted.others += report;
  }
  return sorted;
}

}  // namespace jumar::driver
