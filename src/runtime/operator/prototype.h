// An operator's prototype as one chip sees it.
#pragma once

#include "arch/soc.h"
#include "jumar/operator/definition.h"

namespace jumar::operators {

// Why an operator did not run.
struct Refusal : std::runtime_error {
  // A Gap is a build that needs what Jumar lacks; a finding has named that.
  enum class Cause : uint8_t { Arguments, HostCode, Project, Build, Gap };

  Refusal(Cause cause, const std::string& message) : runtime_error(message), cause(cause) {}

  Cause cause;
};

// AddCustom gives add_custom, the name of its kernel and of its files.
std::string snake_case(std::string_view type);

// Whether this name, such as "ascend910b", is that of a chip of the architecture.
bool names_chip_of(std::string_view name, Arch arch);

struct Prototype {
  // With no chip, it is what all chips share.
  Prototype(std::string type, const Definition& definition, const Signature& chip = {});
  // Throws Refusal if the operator lists no chip of this one's architecture.
  static Prototype on(const arch::Soc& soc, const std::string& type, const Definition& definition);

  // Entry i of each parameter's lists makes combination i. An empty result allows anything.
  std::vector<ge::DataType> types_in(const Parameter& parameter, size_t combination) const;
  std::vector<ge::Format> formats_in(const Parameter& parameter, size_t combination) const;
  // The position of the input with this name.
  std::optional<size_t> input_named(std::string_view name) const;
  // With the shapes that it decides, the workspace and the tiling.
  size_t kernel_parameters() const;
  std::string setting(const char* key, const std::string& otherwise) const;

  std::string type;
  const Definition& definition;
  std::vector<Parameter> inputs, outputs;  // with what each takes from the inputs that it follows
  std::map<std::string, std::string> settings;
  size_t combinations = 1;
  bool keeps_formats;  // otherwise a plain format, such as NCHW, counts as ND
};

}  // namespace jumar::operators
