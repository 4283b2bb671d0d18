#pragma once
#include "jumar/operator/context_builder.h"
