#include "jumar/operator/logging.h"

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
int32_t CheckLogLevel(int32_t /*module*/, int32_t level) { return jumar::operators::logs(level) ? 1 : 0; }

void DlogRecord(int32_t /*module*/, int32_t /*level*/, const char* format, ...) {
  va_list values;
  va_start(values, format);
  jumar::operators::log_list(format, values);
  va_end(values);
}
// NOLINTEND(readability-identifier-naming)

void DlogFlush() { std::fflush(stderr); }
