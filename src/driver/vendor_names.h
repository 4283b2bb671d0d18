// What the vendor's API has, whether or not Jumar does: toolkit/vendor_names.txt.
#pragma once

#include <map>
#include <set>

#include "driver/system/text.h"

namespace jumar::driver {

class VendorNames {
 public:
  static const VendorNames& instance();

  // `name` is as an #include spells it.
  bool has_header(const std::string& name) const;
  bool has_global(const std::string& name) const { return has_member("::", name); }
  // In the class or in one of its bases.
  bool has_member(const std::string& scope, const std::string& name) const;
  bool has_in_any_scope(const std::string& name) const { return forms_.contains(name); }

  bool takes(const std::string& function, size_t arguments) const;
  // Whether its forms with so many arguments differ in their template parameters.
  bool varies(const std::string& function, size_t arguments) const;

 private:
  VendorNames();

  Strings headers_;
  std::map<std::string, std::set<std::string>> scopes_;
  std::map<std::string, std::set<std::string>> forms_;  // such as `4` and `6*`, for every name
};

}  // namespace jumar::driver
