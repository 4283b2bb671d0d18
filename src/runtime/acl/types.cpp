#include "acl/acl_base.h"
#include "opdev/fp16_t.h"
#include "runtime/operator/element_types.h"

float aclFloat16ToFloat(aclFloat16 value) {
  op::fp16_t number;
  number.val = value;
  return number;
}

aclFloat16 aclFloatToFloat16(float value) { return op::fp16_t(value).val; }

// The graph engine numbers the types in the same way.
size_t aclDataTypeSize(aclDataType type) {
  return type == ACL_DT_UNDEFINED ? 0 : jumar::operators::bits_of(static_cast<ge::DataType>(type)) / 8;
}
