// What a program that calls operators through aclnn starts and ends with.
#pragma once

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

// The configuration file is for the vendor's debugging tools, and is not read.
ACL_FUNC_VISIBILITY aclnnStatus aclnnInit(const char* configuration_path);
ACL_FUNC_VISIBILITY aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif
