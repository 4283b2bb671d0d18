// What the generated sources of an operator package call. Users' compilers build them, some as C++11.
#pragma once

#include "aclnn/acl_meta.h"

extern "C" {

struct JumarPackage;

// Call it after the host code's own initialisers. `contents` is what the package's build recorded.
ACL_FUNC_VISIBILITY JumarPackage* jumar_add_package(const char* contents, size_t bytes);

// src/runtime/aclnn/package_tool.cpp has the words. Returns the exit status.
ACL_FUNC_VISIBILITY int jumar_package_tool(int count, char** words);

// Which of an operator's first-phase functions is called.
struct JumarFunction {
  const char *name, *type;
  uint32_t version;
  bool takes_values_as_tensors;
};

// `arguments` has the address of each of the function's own.
ACL_FUNC_VISIBILITY aclnnStatus jumar_aclnn_prepare(JumarPackage* package, const JumarFunction* function,
                                                    const void* const* arguments, uint64_t* workspace_bytes,
                                                    aclOpExecutor** executor);
ACL_FUNC_VISIBILITY aclnnStatus jumar_aclnn_launch(const char* name, const char* type, void* workspace,
                                                   uint64_t workspace_bytes, aclOpExecutor* executor,
                                                   aclrtStream stream);
}
