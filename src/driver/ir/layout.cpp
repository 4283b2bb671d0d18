#include "driver/ir/layout.h"

#include <bit>

#include "driver/system/text.h"

namespace jumar::driver::ir {
namespace {

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

size_t bytes_of_scalar(std::string_view type) {
  if (type.starts_with('i')) return std::bit_ceil((number_after(type, "i") + 7) / 8);
  if (type == "half" || type == "bfloat") return 2;
  if (type == "float") return 4;
  return type == "x86_fp80" || type == "fp128" ? 16 : 8;
}

}  // namespace

std::string Layout::data_bytes() const {
  std::string data;
  if (element) {
    for (const std::string one = element->data_bytes(); data.size() < bytes;) data += one;
    return data;
  }
  data.assign(bytes, fields.empty() ? 1 : 0);
  for (const Field& field : fields)
    if (!field.is_padding) data.replace(field.offset, field.layout->bytes, field.layout->data_bytes());
  return data;
}

Layouts::Layouts(const Module& module) : module_(module) {
  for (const std::string_view line : module.lines()) {
    if (!contains(line, ", i32 0, i32 ")) continue;
    const Instruction field(line);
    if (field.opcode == "getelementptr" && field.operands.size() == 4)
      used_fields_.emplace(field.operands[0], number_after(field.operands[3], " "));
  }
}

const Layout& Layouts::of(std::string_view type) {
  if (const auto found = known_.find(type); found != known_.end()) return found->second;
  Layout layout;
  if (type.starts_with('%')) {
    layout = of_struct(type, module_.definition_of(type));
  } else if (starts_with_any(type, {"{", "<{"})) {
    layout = of_struct(type, type);
  } else if (type.starts_with('[') || type.starts_with('<')) {
    const Layout& element = of(split_list(type.substr(type.find(" x ") + 3))[0]);
    const size_t bytes = number_after(type.substr(1), "") * element.bytes;
    layout = type[0] == '[' ? Layout{bytes, element.alignment, &element}
                            : Layout{std::bit_ceil(bytes), std::bit_ceil(bytes), nullptr, {}, true};
  } else {
    layout = {bytes_of_scalar(type), bytes_of_scalar(type), nullptr, {}, true};
  }
  return known_[type] = std::move(layout);
}

// clang spells out some padding as fields of bytes, and an empty class as one byte. No code selects those.
Layout Layouts::of_struct(std::string_view name, std::string_view definition) {
  Layout layout{.is_number = name.starts_with("%\"struct.jumar::numbers::")};
  const Names types = split_list(definition.substr(definition.find('{') + 1));
  for (const std::string_view type : types) {
    const Layout& field = of(type);
    const size_t alignment = definition.starts_with('<') ? 1 : field.alignment, index = layout.fields.size();
    const bool looks_like_padding =
        index == 0 ? type == "i8" && types.size() == 1 : type == "i8" || type.ends_with(" x i8]");
    const size_t offset = round_up(layout.bytes, alignment);
    layout.fields.push_back({offset, &field, looks_like_padding && !used_fields_.contains({name, index})});
    layout.bytes = offset + field.bytes;
    layout.alignment = std::max(layout.alignment, alignment);
  }
  layout.bytes = round_up(layout.bytes, layout.alignment);
  return layout;
}

}  // namespace jumar::driver::ir
