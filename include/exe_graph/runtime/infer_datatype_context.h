#pragma once
#include "jumar/operator/contexts.h"
