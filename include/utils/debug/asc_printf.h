#pragma once
#include "jumar/debug/print.h"
