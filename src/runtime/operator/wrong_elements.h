// Names the lines and the blocks that wrote an output's wrong elements, for `jumar test`.
#pragma once

#include "base/json_value.h"
#include "machine/order/allocation_use.h"

namespace jumar::operators {

// `wrong` is {message, is_error, runs: [[begin, end], ...]}, with sorted runs of the allocation's bytes.
void report_writers(const machine::AllocationUse& use, const base::Json& wrong);

}  // namespace jumar::operators
