#pragma once

#include "jumar/debug/assert.h"
#include "jumar/debug/dump.h"
#include "jumar/debug/print.h"
#include "jumar/debug/time.h"
#include "jumar/debug/watch.h"
