// The operator library's own log macros. Projects that do not include log/log.h define the same names.
#pragma once

#include "jumar/operator/definition.h"

#define OP_LOGD(name, ...) static_cast<void>(0)
#define OP_LOGI(name, ...) static_cast<void>(0)
#define OP_LOGW(name, ...) ::jumar::operators::log(__VA_ARGS__)
#define OP_LOGE(name, ...) ::jumar::operators::log(__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(name, ...) ::jumar::operators::log(__VA_ARGS__)

#define OP_CHECK_IF(condition, log, then) \
  do {                                    \
    if (condition) {                      \
      log;                                \
      then;                               \
    }                                     \
  } while (false)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ::ge::GRAPH_FAILED)

#define OP_LOGE_WITH_INVALID_INPUT(name, ...) ::jumar::operators::log_invalid("input", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(name, ...) ::jumar::operators::log_invalid("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(name, ...) ::jumar::operators::log_invalid("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(name, ...) ::jumar::operators::log_invalid("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(name, ...) ::jumar::operators::log_invalid("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(name, ...) ::jumar::operators::log_invalid("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(name, ...) ::jumar::operators::log_invalid("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(name, ...) ::jumar::operators::log_invalid("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(name, ...) ::jumar::operators::log_invalid("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(name, ...) ::jumar::operators::log_invalid("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(name, ...) ::jumar::operators::log_invalid("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(name, ...) \
  ::jumar::operators::log_invalid("value", __VA_ARGS__)

namespace Ops::Base {

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
  std::string text;
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis)
    text += (axis == 0 ? "" : ", ") + std::to_string(shape[axis]);
  return "[" + text + "]";
}

}  // namespace Ops::Base
