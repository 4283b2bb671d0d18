// The routines that take an optional scratch buffer. library.h includes this twice.
#include "jumar/library/function_forms.h"
#include "jumar/library/layout_forms.h"
#include "jumar/library/normalization_forms.h"
#include "jumar/library/quantization_forms.h"
#include "jumar/library/softmax_forms.h"
