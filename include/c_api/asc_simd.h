// The C API of Ascend C: calls on raw pointers and registers.
#pragma once

#include "jumar/debug/debug.h"

#if JUMAR_HAS(c_api)
#include "jumar/c_api/cube.h"
#include "jumar/c_api/system.h"
#include "jumar/c_api/vector.h"
#include "jumar/c_api/vector_moves.h"
#endif

#if JUMAR_HAS(vector_registers)
#include "jumar/c_api/nddma.h"
#include "jumar/c_api/register_casts.h"
#include "jumar/c_api/register_moves.h"
#include "jumar/c_api/registers.h"
#endif
