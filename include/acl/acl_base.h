// The host API's error codes, handles and element types.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
// Every call keeps its own line, for findings.
#define ACL_FUNC_VISIBILITY __attribute__((visibility("default"), not_tail_called, nomerge))
#else
#define ACL_FUNC_VISIBILITY __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int aclError;
typedef uint16_t aclFloat16;
typedef void* aclmdlRI;
typedef void* aclrtContext;
typedef void* aclrtEvent;
typedef void* aclrtStream;

static const int ACL_SUCCESS = 0;
static const int ACL_RT_SUCCESS = ACL_SUCCESS;
static const int ACL_ERROR_NONE = ACL_SUCCESS;
static const int ACL_ERROR_INVALID_PARAM = 100000;
static const int ACL_ERROR_UNINITIALIZE = 100001;
static const int ACL_ERROR_REPEAT_INITIALIZE = 100002;
static const int ACL_ERROR_REPEAT_FINALIZE = 100037;
static const int ACL_ERROR_RT_PARAM_INVALID = 107000;
static const int ACL_ERROR_RT_INVALID_DEVICEID = 107001;
static const int ACL_ERROR_RT_CONTEXT_NULL = 107002;
static const int ACL_ERROR_RT_STREAM_CONTEXT = 107003;
static const int ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID = 107006;
static const int ACL_ERROR_RT_STREAM_SUBSCRIBE = 107011;
static const int ACL_ERROR_RT_THREAD_SUBSCRIBE = 107012;
static const int ACL_ERROR_RT_STREAM_NO_CB_REG = 107015;
static const int ACL_ERROR_RT_WAIT_TIMEOUT = 107019;
static const int ACL_ERROR_RT_STREAM_UNJOINED = 107025;
static const int ACL_ERROR_RT_STREAM_CAPTURED = 107027;
static const int ACL_ERROR_RT_EVENT_CAPTURED = 107028;
static const int ACL_ERROR_RT_STREAM_NOT_CAPTURED = 107029;
static const int ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT = 107031;
static const int ACL_ERROR_BAD_ALLOC = 200000;
static const int ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000;
static const int ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
static const int ACL_ERROR_INTERNAL_ERROR = 500000;
static const int ACL_ERROR_FAILURE = 500001;
static const int ACL_ERROR_RT_REPORT_TIMEOUT = 507012;
static const int ACL_ERROR_RT_AICORE_TIMEOUT = 507014;
static const int ACL_ERROR_RT_AICORE_EXCEPTION = 507015;
static const int ACL_ERROR_RT_STREAM_SYNC_TIMEOUT = 507046;
static const int ACL_ERROR_RT_EVENT_SYNC_TIMEOUT = 507047;

typedef enum aclDataType {
  ACL_DT_UNDEFINED = -1,
  ACL_FLOAT,
  ACL_FLOAT16,
  ACL_INT8,
  ACL_INT32,
  ACL_UINT8,
  ACL_INT16 = 6,
  ACL_UINT16,
  ACL_UINT32,
  ACL_INT64,
  ACL_UINT64,
  ACL_DOUBLE,
  ACL_BOOL,
  ACL_STRING,
  ACL_COMPLEX64 = 16,
  ACL_COMPLEX128,
  ACL_BF16 = 27,
  ACL_INT4 = 29,
  ACL_UINT1,
  ACL_COMPLEX32 = 33,
  ACL_HIFLOAT8,
  ACL_FLOAT8_E5M2,
  ACL_FLOAT8_E4M3FN,
  ACL_FLOAT8_E8M0,
  ACL_FLOAT6_E3M2,
  ACL_FLOAT6_E2M3,
  ACL_FLOAT4_E2M1,
  ACL_FLOAT4_E1M2,
} aclDataType;

typedef enum aclFormat {
  ACL_FORMAT_UNDEFINED = -1,
  ACL_FORMAT_NCHW,
  ACL_FORMAT_NHWC,
  ACL_FORMAT_ND,
  ACL_FORMAT_NC1HWC0,
  ACL_FORMAT_FRACTAL_Z,
  ACL_FORMAT_NC1HWC0_C04 = 12,
  ACL_FORMAT_HWCN = 16,
  ACL_FORMAT_NDHWC = 27,
  ACL_FORMAT_FRACTAL_NZ = 29,
  ACL_FORMAT_NCDHW,
  ACL_FORMAT_NDC1HWC0 = 32,
  ACL_FRACTAL_Z_3D,
  ACL_FORMAT_NC = 35,
  ACL_FORMAT_NCL = 47,
  ACL_FORMAT_FRACTAL_NZ_C0_16 = 50,
  ACL_FORMAT_FRACTAL_NZ_C0_32,
  ACL_FORMAT_FRACTAL_NZ_C0_2,
  ACL_FORMAT_FRACTAL_NZ_C0_4,
  ACL_FORMAT_FRACTAL_NZ_C0_8,
} aclFormat;

ACL_FUNC_VISIBILITY float aclFloat16ToFloat(aclFloat16 value);
ACL_FUNC_VISIBILITY aclFloat16 aclFloatToFloat16(float value);
ACL_FUNC_VISIBILITY size_t aclDataTypeSize(aclDataType type);
ACL_FUNC_VISIBILITY const char* aclrtGetSocName(void);
// Major * 10,000,000 + minor * 100,000. Every package has the version whose API Jumar follows.
ACL_FUNC_VISIBILITY aclError aclsysGetVersionNum(char* package, int32_t* version);

#ifdef __cplusplus
}
#endif
