// bfloat16 for host code.
#pragma once

#include "jumar/host/host_float.h"

namespace op {
using bfloat16 = jumar::HostFloat<jumar::DataType::BFloat16>;
}
