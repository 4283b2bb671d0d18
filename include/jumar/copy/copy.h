// Every copy that is not the cube's own.
#pragma once

#include "jumar/copy/data_copy.h"
#include "jumar/copy/global_stores.h"
