#include "runtime/operator/prototype.h"

#include <fmt/ranges.h>

#include <ranges>

#include "diag/names.h"

namespace jumar::operators {
namespace {

using Parameters = std::deque<ops::OpParamDef>;

// Each input that it follows comes earlier.
void follow(Parameter& parameter, const std::vector<Parameter>& inputs, const Definition& definition) {
  using enum ops::FollowType;
  const auto followed = std::ranges::find(inputs, parameter.follows, &Parameter::name);
  if (followed != inputs.end()) {
    if (parameter.follows_in == ALL || parameter.follows_in == DTYPE)
      parameter.types = followed->types, parameter.any_type = followed->any_type;
    if (parameter.follows_in == ALL || parameter.follows_in == FORMAT)
      parameter.formats = followed->formats, parameter.any_format = followed->any_format;
  }
  // From here on `follows` is about the shape, where the operator's own inference wins.
  if (parameter.follows_in == DTYPE || parameter.follows_in == FORMAT || definition.infer_shape)
    parameter.follows.clear();
}

std::vector<Parameter> with_changes(const Parameters& common, const Parameters& changes) {
  std::vector<Parameter> all;
  for (const Parameter& one : common) {
    const auto changed = std::ranges::find(changes, one.name, &Parameter::name);
    Parameter& merged = all.emplace_back(changed == changes.end() ? one : *changed);
    // The aclnn interface is the same for every chip.
    merged.presence = one.presence, merged.version = one.version, merged.is_scalar = one.is_scalar;
    merged.is_scalar_list = one.is_scalar_list, merged.values_needed |= one.values_needed;
  }
  // Some prototypes declare their parameters only for each chip.
  if (common.empty()) all.assign(changes.begin(), changes.end());
  return all;
}

template <class T>
std::vector<T> allowed(const std::vector<T>& listed, bool any_of_them, size_t combination, size_t count) {
  return listed.size() == count && !any_of_them ? std::vector{listed[combination]} : listed;
}

}  // namespace

std::string snake_case(std::string_view type) {
  std::string name;
  for (size_t at = 0; at < type.size(); ++at) {
    const auto is = [&](int (*test)(int), size_t place) {
      return place < type.size() && test(static_cast<unsigned char>(type[place])) != 0;
    };
    if (is(isupper, at) &&
        (is(islower, at - 1) || is(isdigit, at - 1) || (is(isupper, at - 1) && is(islower, at + 1))))
      name += '_';
    name += static_cast<char>(std::tolower(static_cast<unsigned char>(type[at])));
  }
  return name;
}

bool names_chip_of(std::string_view name, Arch arch) {
  const auto is_named = [&](const std::string& known) {
    return std::ranges::equal(known, name, {}, tolower, tolower);
  };
  return std::ranges::any_of(arch::architecture(arch).socs, [&](const arch::Soc& soc) {
    return is_named(soc.family) || is_named(soc.name) || std::ranges::any_of(soc.aliases, is_named);
  });
}

Prototype::Prototype(std::string type, const Definition& definition, const Signature& chip)
    : type(std::move(type)),
      definition(definition),
      inputs(with_changes(definition.common.inputs, chip.inputs)),
      outputs(with_changes(definition.common.outputs, chip.outputs)),
      settings(chip.settings),
      keeps_formats(definition.is_strict_on_formats) {
  for (std::vector<Parameter>* side : {&inputs, &outputs})
    for (Parameter& one : *side) {
      follow(one, inputs, definition);
      if (!one.any_type) combinations = std::max(combinations, one.types.size());
    }
}

Prototype Prototype::on(const arch::Soc& soc, const std::string& type, const Definition& definition) {
  const Signature* found = nullptr;
  for (const auto& [name, changes] : definition.chips)
    if (names_chip_of(name, soc.arch) && (!found || std::ranges::equal(name, soc.family, {}, {}, tolower)))
      found = &changes;
  if (!found)
    throw Refusal(Refusal::Cause::Project, fmt::format("{} does not list a {} chip, only {}", type, soc.arch,
                                                       fmt::join(std::views::keys(definition.chips), ", ")));
  return {type, definition, *found};
}

std::vector<ge::DataType> Prototype::types_in(const Parameter& parameter, size_t combination) const {
  return allowed(parameter.types, parameter.any_type, combination, combinations);
}

std::vector<ge::Format> Prototype::formats_in(const Parameter& parameter, size_t combination) const {
  return allowed(parameter.formats, parameter.any_format, combination, combinations);
}

std::optional<size_t> Prototype::input_named(std::string_view name) const {
  const auto found = std::ranges::find(inputs, name, &Parameter::name);
  return found == inputs.end() ? std::nullopt : std::optional(found - inputs.begin());
}

size_t Prototype::kernel_parameters() const {
  return inputs.size() + outputs.size() +
         (std::ranges::any_of(outputs, &Parameter::shape_from_kernel) ? 3 : 2);
}

std::string Prototype::setting(const char* key, const std::string& otherwise) const {
  const auto found = settings.find(key);
  return found == settings.end() ? otherwise : found->second;
}

}  // namespace jumar::operators
