// What the headers know of the chip. The driver defines the macros behind these from the chip's file.
#pragma once

// 1 if the chip has this feature and 0 if not, in C++ and in #if alike. The macro of a feature that is there
// stands for 1, which turns into an extra argument; that of any other is undefined, and stays as it is.
#define JUMAR_HAS(feature) JUMAR_IS_ONE(JUMAR_HAS_##feature)
#define JUMAR_IS_ONE(value) JUMAR_IS_ONE_EXPANDED(value)
#define JUMAR_IS_ONE_EXPANDED(value) JUMAR_SECOND_OF(JUMAR_EXTRA_IF_##value 1, 0, 0)
#define JUMAR_EXTRA_IF_1 0,
#define JUMAR_SECOND_OF(...) JUMAR_SECOND(__VA_ARGS__)
#define JUMAR_SECOND(first, second, ...) second

// An entry of [numbers], or the bytes in a buffer such as UB.
#define JUMAR_CHIP(name) JUMAR_CHIP_##name
