#include "api/rules.h"

namespace jumar::api {

void report_type(machine::Core& core, const char* api, const arch::Operation& operation, DataType type,
                 bool counted) {
  const arch::TypeSet offered = operation.types | (counted ? operation.count_types : 0);
  if ((operation.count_types & arch::set_of(type)) != 0)
    core.not_on_this_chip(fmt::format("`{}` on {} with a mask", api, type), "the form that takes a count");
  if (offered == 0) core.not_on_this_chip(fmt::format("`{}` in this form", api));
  core.not_on_this_chip(fmt::format("`{}` on {}", api, type),
                        fmt::format("one of {}", arch::names_of(offered)));
}

}  // namespace jumar::api
