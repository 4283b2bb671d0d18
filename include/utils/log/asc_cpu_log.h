#pragma once
#include "jumar/operator/logging.h"
