// Included through a macro, so only the compiler can tell that it is read.
#pragma once

__global__ [aicore] void from_computed_header(__gm__ int32_t* out) { out[0] = 7; }
