// Half precision for host code.
#pragma once

#include "jumar/host/host_float.h"

namespace op {
using fp16_t = jumar::HostFloat<jumar::DataType::Half>;
}
