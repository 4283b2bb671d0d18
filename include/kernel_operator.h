// The basic API of Ascend C.
#pragma once

#include "jumar/copy/copy.h"
#include "jumar/core/core.h"
#include "jumar/cube/cube.h"
#include "jumar/debug/debug.h"
#include "jumar/library/library.h"
#include "jumar/operator/internal_names.h"
#include "jumar/operator/kernel_tiling.h"
#include "jumar/operator/list_tensor.h"
#include "jumar/registers/registers.h"
#include "jumar/scalar/scalar.h"
#include "jumar/simt/functions.h"
#include "jumar/std/std.h"
#include "jumar/std/tensor_trait.h"
#include "jumar/vector/vector.h"
// It must follow the functions that it names.
#include "jumar/language/addresses.h"
