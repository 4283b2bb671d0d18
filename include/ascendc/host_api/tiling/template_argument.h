#pragma once
#include "jumar/operator/template_arguments.h"
