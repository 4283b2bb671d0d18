#include "runtime/acl/host_call.h"

#include <utility>

#include "isa/per_thread.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

thread_local aclError last_error = ACL_SUCCESS;

std::string& last_message() {
  static const isa::PerThread<std::string> message;
  return *message;
}

}  // namespace

aclError HostCall::fail(aclError code, std::string_view reason) const {
  last_message() = fmt::format("{} {}", name_, reason);
  return last_error = code;
}

diag::FindingDraft HostCall::add(FindingKind kind, Severity severity, std::string_view rule,
                                 const std::string& text) {
  if (severity == Severity::Error) status_ = fail(ACL_ERROR_INVALID_PARAM, text);
  return Session::instance().host_findings().add(kind, severity, {rule, diag::capture_host_site(), {}}, "",
                                                 "`{}` {}", name_, text);
}

bool HostCall::require(const void* pointer, const char* parameter) {
  if (!pointer) error(FindingKind::BadParameter, "was given a null `{}`", parameter);
  return pointer != nullptr;
}

}  // namespace jumar::runtime

const char* aclGetRecentErrMsg() { return jumar::runtime::last_message().c_str(); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return jumar::runtime::last_error; }
aclError aclrtGetLastError(aclrtLastErrLevel) {
  return std::exchange(jumar::runtime::last_error, ACL_SUCCESS);
}
