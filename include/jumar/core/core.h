// Tensors, queues, synchronisation and the core's own variables: what every other API family builds on.
#pragma once

#include "jumar/core/pipe.h"
#include "jumar/core/sync.h"
#include "jumar/core/system.h"
