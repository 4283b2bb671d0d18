#include "acl/acl_base.h"
#include "opdev/fp16_t.h"

float aclFloat16ToFloat(aclFloat16 value) {
  op::fp16_t number;
  number.val = value;
  return number;
}

aclFloat16 aclFloatToFloat16(float value) { return op::fp16_t(value).val; }

size_t aclDataTypeSize(aclDataType type) {
  switch (type) {
    case ACL_BOOL:
    case ACL_INT8:
    case ACL_UINT8: return 1;
    case ACL_BF16:
    case ACL_FLOAT16:
    case ACL_INT16:
    case ACL_UINT16: return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32: return 4;
    case ACL_DOUBLE:
    case ACL_INT64:
    case ACL_UINT64: return 8;
    default: return 0;
  }
}
