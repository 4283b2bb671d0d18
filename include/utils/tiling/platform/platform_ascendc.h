#pragma once

#include "jumar/host/platform.h"
