// The host API: what a program needs to launch kernels.
#pragma once

#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

// The configuration file selects the vendor's dump and profiling tools, and is not read.
ACL_FUNC_VISIBILITY aclError aclInit(const char* configuration_path);
ACL_FUNC_VISIBILITY aclError aclFinalize(void);

// Why the calling thread's last call failed; empty if none has.
ACL_FUNC_VISIBILITY const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif
