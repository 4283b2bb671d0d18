// What each kind of finding means, for the report and for `jumar explain`.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "jumar/abi/types.h"

namespace jumar::report {

struct KindDescription {
  FindingKind kind;
  std::string_view summary;
  std::string_view rule;
  std::string_view on_chip;  // follows "on a chip, "
  std::string_view remedy;
};

const KindDescription& describe(FindingKind kind);

// What to add to a message about a word that names no kind.
std::string suggest_kind(std::string_view word);

// What a stream synchronisation returns on a chip after a kernel has failed.
struct DeviceError {
  int code;
  std::string_view meaning;
  std::span<const FindingKind> causes;
};

std::span<const DeviceError> device_errors();

}  // namespace jumar::report
