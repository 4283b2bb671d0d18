// The one place where a call's types are held against its entry in the chip file.
#pragma once

#include "arch/operations.h"
#include "machine/core.h"

namespace jumar::api {

void report_type(machine::Core& core, const char* api, const arch::Operation& operation, DataType type,
                 bool counted);

// Ends the launch unless the chip has the call `api` for this type, or warns if it is known to tolerate the
// type. `counted` says that the call takes a count.
inline void require_type(machine::Core& core, const char* api, const arch::Operation& operation,
                         DataType type, bool counted = false) {
  const arch::TypeSet offered = operation.types | (counted ? operation.count_types : 0);
  if ((offered & arch::set_of(type)) == 0) [[unlikely]]
    report_type(core, api, operation, type, counted);
}

// Ends the launch unless the chip has the call for this pair of types.
void require_types(machine::Core& core, const char* api, const arch::Operation& operation, DataType result,
                   DataType source);

}  // namespace jumar::api
