// The logs and small helpers that operators' host code shares. Warnings and errors go to stderr, since they
// say why a tiling refused its input; debug and information messages are dropped, as by default on a device,
// unless ASCEND_GLOBAL_LOG_LEVEL asks for them.
// Kernels include this too, and there the names of the types are macros: so it must not include graph.h.
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sstream>

#include "securec.h"

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_EVENT = 16 };
enum { DLOG_TYPE_DEBUG };
#ifndef OP
enum { OP = 63 };
#endif
#define MSG_LENGTH 1024

namespace jumar::operators {

inline void log_list(const char* format, va_list values) {
  std::vfprintf(stderr, format, values);
  std::fputc('\n', stderr);
}

inline void log(const char* format, ...) {
  va_list values;
  va_start(values, format);
  log_list(format, values);
  va_end(values);
}

inline bool logs(int32_t level) {
  const char* least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  return level <= DLOG_ERROR && level >= (least != nullptr && *least != 0 ? std::atoi(least) : DLOG_WARN);
}

inline void start_log_line(const char* level, const char* file, int line, const char* function) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  char time[32] = "";
  std::strftime(time, sizeof time, "%F %T", localtime_r(&now, &parts));
  std::fprintf(stderr, "[%s] %s %s:%d %s: ", level, time, file, line, function);
}

template <class... Details>
void log_invalid(const char* what, const Details&... details) {
  std::ostringstream text;
  ((text << "; " << details), ...);
  log("invalid %s%s", what, text.str().c_str());
}

}  // namespace jumar::operators

// opbase declares these two itself, so they must be in libjumar.
extern "C" __attribute__((visibility("default"))) int32_t CheckLogLevel(int32_t module, int32_t level);
extern "C" __attribute__((visibility("default"))) void DlogRecord(int32_t module, int32_t level,
                                                                  const char* format, ...);
extern "C" __attribute__((visibility("default"))) void DlogFlush();
inline int32_t AlogCheckDebugLevel(int32_t module, int32_t level) { return CheckLogLevel(module, level); }
#define AlogRecord(module, type, level, ...) ::jumar::operators::log(__VA_ARGS__)
#define OpLogSub(module, level, name, ...) ::jumar::operators::log(__VA_ARGS__)
#define JUMAR_CPU_LOG(name, level, ...)                                                                      \
  (::jumar::operators::logs(level) ? ::jumar::operators::start_log_line(name, __FILE__, __LINE__, __func__), \
   ::jumar::operators::log(__VA_ARGS__) : void())
#define ASC_CPU_LOG_DEBUG(...) JUMAR_CPU_LOG("DEBUG", DLOG_DEBUG, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) JUMAR_CPU_LOG("INFO", DLOG_INFO, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) JUMAR_CPU_LOG("WARNING", DLOG_WARN, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) JUMAR_CPU_LOG("ERROR", DLOG_ERROR, __VA_ARGS__)
// Every such message has also gone to the log.
#define REPORT_INNER_ERR_MSG(code, ...) static_cast<void>(code)
#define REPORT_PREDEFINED_ERR_MSG(code, ...) static_cast<void>(code)
#define REG_FORMAT_ERROR_MSG(...) static_assert(true)

// A project's build names its own module in these.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME "OP_TILING"
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif
