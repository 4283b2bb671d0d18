// The language that the vendor's compiler knows without any include. The driver puts this before every file.
#pragma once

#include "jumar/language/builtins.h"
#include "jumar/language/kernel.h"
#include "jumar/language/launch.h"
#include "jumar/language/qualifiers.h"
#include "jumar/language/storage.h"
#include "jumar/language/vector_function.h"
#include "jumar/numbers/numbers.h"

#ifdef JUMAR_SIMT
#include "jumar/simt/simt.h"
#endif

// The compiler's own spellings.
using float16_t = half;
using float32_t = float;
using __fp8e4m3 = fp8_e4m3fn_t;
using __fp8e5m2 = fp8_e5m2_t;
using __fp4e2m1x2 = fp4x2_e2m1_t;
using __fp4e1m2x2 = fp4x2_e1m2_t;

#ifndef JUMAR_DEVICE_PASS
#include "jumar/language/dispatch.h"
#endif
