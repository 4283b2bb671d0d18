// The Tensor API, AscendC::Te.
#pragma once

#include "jumar/tensor/copy.h"
#include "jumar/tensor/frames.h"
#include "jumar/tensor/layout.h"
#include "jumar/tensor/mmad.h"
#include "jumar/tensor/tensor.h"
#include "kernel_operator.h"
