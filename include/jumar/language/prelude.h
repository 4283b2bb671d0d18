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

#ifndef JUMAR_DEVICE_PASS
#include "jumar/language/dispatch.h"
#endif
