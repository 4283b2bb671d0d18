#pragma once
#include "jumar/operator/graph.h"
