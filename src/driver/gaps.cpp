#include "driver/gaps.h"

#include <fmt/core.h>

#include "driver/installation.h"
#include "driver/system/files.h"

namespace jumar::driver {
namespace {

constexpr const char* kJumarsGap =
    "the name is the vendor's, so unless this chip lacks it too, the gap is Jumar's and not the program's";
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
  const bool is_vendors = starts_with_any(
      header, {"acl/", "aclnn/", "aclnnop/", "adv_api/", "aicpu_api", "basic_api/", "c_api/", "exe_graph/",
               "graph/", "opdev/", "register/", "simt_api/", "tensor_api/", "torch_npu/", "utils/debug/"});
  if (!is_vendors && !needs_other_devices(header)) return std::nullopt;
  return Gap{"the header `" + header + "`", needs_other_devices(header) ? kOneDevice : kJumarsGap, error};
}

bool is_in_headers(const std::string& name, const std::string& folder) {
  const Strings paths = files_in(folder);
  return std::any_of(paths.begin(), paths.end(), [&](const std::string& path) {
    if (is_folder(path)) return is_in_headers(name, path);
    const std::string text = read_file(path);
    if (!contains(text, name)) return false;
    const rewrite::LexedFile file = rewrite::lex(text);
    for (size_t i = 0; i < file.code.size(); ++i)
      if (file.code[i] == name) return true;
    return contains(text, "#define " + name);
  });
}

struct MissingName {
  std::string name;
  bool sought_in_api = false;  // rather than wherever the program happened to be
};

// Nothing, if it was sought in one of the user's own scopes.
MissingName missing_name(const std::string& text) {
  for (const char* lead : {"undeclared identifier '", "unknown type name '", "no template named '",
                           "no member named '", "no type named '"}) {
    const std::string name = between(text, lead, "'");
    if (name.empty()) continue;
    const std::string scope = between(text, "' in '", "'") + between(text, "' in namespace '", "'");
    if (scope.empty()) return {name};
    const bool is_api =
        starts_with_any(scope, {"AscendC", "matmul", "platform_ascendc", "optiling", "ge::", "jumar"});
    return is_api ? MissingName{name, !contains(text, "::" + name + "'?")} : MissingName{};
  }
  const std::string symbol =
      between(text, "undefined symbol: ", "(<") + between(text, "undefined reference to `", "(<'");
  return {symbol.substr(contains(symbol, "::") ? symbol.rfind("::") + 2 : 0), symbol.starts_with("acl")};
}

std::optional<Gap> gap_in(const Diagnostic& error) {
  if (!starts_with_any(error.text, {"error", "fatal"})) return std::nullopt;
  if (std::optional<Gap> gap = missing_header(error)) return gap;
  const auto [name, sought_in_api] = missing_name(error.text);
  if (needs_other_devices(name)) return Gap{"`" + name + "`", kOneDevice, error};
  // The vendor's host API has too many names to list, and a misspelt one is suggested.
  const bool is_host_api =
      starts_with_any(name, {"aclrt", "aclnn", "aclprof", "aclmdl"}) && !contains(error.text, "did you mean");
  if (!is_vendors_name(name) && !is_host_api) return std::nullopt;
  // If Jumar has the name, the program has left out a header or a namespace.
  if (!sought_in_api && is_in_headers(name, installation().include_folder)) return std::nullopt;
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
