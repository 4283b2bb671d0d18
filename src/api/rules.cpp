#include "api/rules.h"

#include "diag/leniencies.h"

namespace jumar::api {

void report_type(machine::Core& core, const char* api, const arch::Operation& operation, DataType type,
                 bool counted) {
  if (operation.name.empty()) core.not_on_this_chip(fmt::format("`{}` in this form", api));
  if ((operation.count_types & arch::set_of(type)) != 0)
    core.not_on_this_chip(fmt::format("`{}` on {} with a mask", api, type), "the form that takes a count");
  const auto choices = [&] {
    return "one of " + arch::names_of(operation.types | (counted ? operation.count_types : 0));
  };
  if ((operation.tolerated_types & arch::set_of(type)) == 0)
    core.not_on_this_chip(fmt::format("`{}` on {}", api, type), choices());
  constexpr auto kLeniency = diag::Leniency::MoveOfUnlistedType;
  if (auto draft = core.report(FindingKind::BadParameter, diag::severity_of(kLeniency),
                               "the manual does not list {} for `{}` on {}", type, api, core.arch()))
    draft.note(diag::note_on(kLeniency)).fix("reinterpret the operands as " + choices());
}

void require_types(machine::Core& core, const char* api, const arch::Operation& operation, DataType result,
                   DataType source) {
  if (operation.gives(result, source)) [[likely]]
    return;
  if (operation.name.empty()) core.not_on_this_chip(fmt::format("`{}` in this form", api));
  arch::TypeSet results = 0;
  for (const arch::Signature& signature : operation.signatures)
    if ((signature.first & arch::set_of(source)) != 0) results |= signature.result;
  core.not_on_this_chip(fmt::format("`{}` from {} to {}", api, source, result),
                        results != 0 ? "a result in one of " + arch::names_of(results) : "");
}

}  // namespace jumar::api
