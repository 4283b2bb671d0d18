// The Tensor API, AscendC::Te. Atoms that programs define call the C API, so it comes along.
#pragma once

#include "c_api/asc_simd.h"
#include "jumar/tensor/copy.h"
#include "jumar/tensor/frames.h"
#include "jumar/tensor/layout.h"
#include "jumar/tensor/mmad.h"
#include "jumar/tensor/tensor.h"
#include "kernel_operator.h"
