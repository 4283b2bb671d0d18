#pragma once
#include "jumar/debug/dump.h"
