// The cube's basic API.
#pragma once

#include "jumar/cube/builtins.h"
#include "jumar/cube/fixpipe.h"
#include "jumar/cube/image.h"
#include "jumar/cube/load_data.h"
#include "jumar/cube/mmad.h"
#include "jumar/cube/whole_products.h"
