#include "jumar/abi/scalar.h"
#include "machine/core.h"

void jumar::abi::report_negative_division(int32_t dividend, int32_t divisor) {
  if (machine::Core* core = machine::Core::current_or_null())
    core->warning(FindingKind::BadParameter, "`CeilDivision` takes no negative numbers, but gets {} and {}",
                  dividend, divisor);
}
