// The bounds-checked C functions that host code uses, after Annex K of C11.
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

// Programs count on this header for these.
#ifdef __cplusplus
#include <cstdlib>
#include <cstring>
#endif

#ifndef EOK
#define EOK 0
#endif

typedef int errno_t;

enum { JUMAR_NULL_ARGUMENT = 22, JUMAR_NO_ROOM = 34 };  // EINVAL and ERANGE

static inline errno_t memmove_s(void* dst, size_t capacity, const void* src, size_t bytes) {
  if (!dst || !src) return JUMAR_NULL_ARGUMENT;
  if (bytes > capacity) return JUMAR_NO_ROOM;
  memmove(dst, src, bytes);
  return EOK;
}

static inline errno_t memcpy_s(void* dst, size_t capacity, const void* src, size_t bytes) {
  return memmove_s(dst, capacity, src, bytes);
}

static inline errno_t memset_s(void* dst, size_t capacity, int value, size_t bytes) {
  if (!dst) return JUMAR_NULL_ARGUMENT;
  memset(dst, value, bytes < capacity ? bytes : capacity);
  return bytes > capacity ? JUMAR_NO_ROOM : EOK;
}

static inline errno_t strncpy_s(char* dst, size_t capacity, const char* src, size_t limit) {
  if (!dst || !src) return JUMAR_NULL_ARGUMENT;
  size_t length = 0;
  while (length < limit && src[length]) ++length;
  if (length >= capacity) return JUMAR_NO_ROOM;
  memmove(dst, src, length);
  dst[length] = '\0';
  return EOK;
}

static inline errno_t strcpy_s(char* dst, size_t capacity, const char* src) {
  return strncpy_s(dst, capacity, src, capacity);
}

static inline errno_t strncat_s(char* dst, size_t capacity, const char* src, size_t limit) {
  const char* end = dst ? (const char*)memchr(dst, 0, capacity) : NULL;
  if (!end) return dst ? JUMAR_NO_ROOM : JUMAR_NULL_ARGUMENT;
  return strncpy_s(dst + (end - dst), capacity - (size_t)(end - dst), src, limit);
}

static inline errno_t strcat_s(char* dst, size_t capacity, const char* src) {
  return strncat_s(dst, capacity, src, capacity);
}

// These three return the length written, or -1 if the text was cut short.
static inline int vsnprintf_s(char* dst, size_t capacity, size_t limit, const char* format, va_list values) {
  if (!dst || !format || capacity == 0) return -1;
  const size_t room = limit < capacity ? limit + 1 : capacity;
  const int length = vsnprintf(dst, room, format, values);
  return length >= 0 && (size_t)length < room ? length : -1;
}

static inline int snprintf_s(char* dst, size_t capacity, size_t limit, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(dst, capacity, limit, format, values);
  va_end(values);
  return length;
}

#define sprintf_s(dst, capacity, ...) snprintf_s(dst, capacity, (size_t)-1, __VA_ARGS__)
