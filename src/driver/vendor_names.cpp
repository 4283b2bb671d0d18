#include "driver/vendor_names.h"

#include "driver/installation.h"
#include "driver/system/files.h"

namespace jumar::driver {

const VendorNames& VendorNames::instance() {
  static const VendorNames names;
  return names;
}

VendorNames::VendorNames() {
  for (const std::string& line : split(read_file(installation().toolkit_home + "/vendor_names.txt"), '\n')) {
    if (line.starts_with("# ")) continue;
    const Strings words = split(line, ' ');
    for (size_t index = 1; index < words.size(); ++index) {
      if (words[0] == "#include") {
        headers_.push_back(words[index]);
        continue;
      }
      const Strings parts = split(words[index], '/');
      scopes_[words[0]].insert(parts[0]);
      forms_[parts[0]].insert(parts.begin() + 1, parts.end());
    }
  }
}

bool VendorNames::has_header(const std::string& name) const {
  // The vendor's toolkit puts many folders on the search path. But a bare `tiling.h` may be anyone's.
  const bool is_telling = contains(name, "/") || name.starts_with("kernel_");
  const std::string tail =
      "/" + name.substr(starts_with_any(name, {"lib/", "tiling/"}) ? name.find('/') + 1 : 0);
  return std::ranges::any_of(headers_, [&](const std::string& header) {
    return header == name || (is_telling && header.ends_with(tail));
  });
}

bool VendorNames::has_member(const std::string& scope, const std::string& name) const {
  const auto found = scopes_.find(scope);
  return found != scopes_.end() && std::ranges::any_of(found->second, [&](const std::string& member) {
           // A specialisation may derive from its own template.
           return member == name ||
                  (member[0] == '+' && member.substr(1) != scope && has_member(member.substr(1), name));
         });
}

bool VendorNames::takes(const std::string& function, size_t arguments) const {
  return varies(function, arguments) ||
         (has_in_any_scope(function) && forms_.at(function).contains(std::to_string(arguments)));
}

bool VendorNames::varies(const std::string& function, size_t arguments) const {
  return has_in_any_scope(function) && forms_.at(function).contains(std::to_string(arguments) + "*");
}

}  // namespace jumar::driver
