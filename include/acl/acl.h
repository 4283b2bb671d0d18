// The host API: what a program needs to launch kernels.
#pragma once

#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

// Of the configuration file, only the default device counts.
ACL_FUNC_VISIBILITY aclError aclInit(const char* configuration_path);
ACL_FUNC_VISIBILITY aclError aclFinalize(void);

// Why the calling thread's last call failed. It is given once, and is then empty.
ACL_FUNC_VISIBILITY const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif
