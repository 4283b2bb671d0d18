// Which entry of the chip file describes a vector operation.
#pragma once

#include "arch/key.h"
#include "jumar/abi/vector.h"

namespace jumar::api::vector {

// `scalar` says whether a source is one, and `converts` whether the result has another type.
arch::Key entry_of(abi::vector::Operation operation, bool scalar, bool converts);

}  // namespace jumar::api::vector
