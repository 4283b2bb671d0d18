// The sizes and offsets of a module's types, on a 64-bit host.
#pragma once

#include <set>

#include "driver/ir/module.h"

namespace jumar::driver::ir {

struct Layout {
  struct Field {
    size_t offset;
    const Layout* layout;
    bool is_padding;
  };

  size_t bytes = 0, alignment = 1;
  const Layout* element = nullptr;  // of an array
  std::vector<Field> fields;        // of a struct
  bool is_number = false;           // a scalar, or one of Ascend C's number types

  // A letter for each byte: 1 if it holds data, and 0 if it is padding.
  std::string data_bytes() const;
};

class Layouts {
 public:
  explicit Layouts(const Module& module);

  const Layout& of(std::string_view type);

 private:
  Layout of_struct(std::string_view name, std::string_view definition);

  const Module& module_;
  std::unordered_map<std::string_view, Layout> known_;
  std::set<std::pair<std::string_view, size_t>> used_fields_;
};

}  // namespace jumar::driver::ir
