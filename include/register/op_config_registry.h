#pragma once
#include "jumar/operator/definition.h"
