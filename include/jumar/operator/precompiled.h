// What the driver reads ahead of each of an operator's host files.
#include <cinttypes>
#include <mutex>

#include "jumar/language/standard.h"
#include "jumar/operator/definition.h"
#include "jumar/operator/tiling_data.h"
