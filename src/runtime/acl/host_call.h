// One call of the host API: it holds the device while it lasts, and reports what goes wrong in it.
#pragma once

#include <mutex>
#include <string>

#include "acl/acl.h"
#include "diag/finding.h"
#include "machine/memory/global_memory.h"
#include "runtime/session.h"

namespace jumar::runtime {

class HostCall {
 public:
  explicit HostCall(const char* name)
      : name_(name), device_(machine::GlobalMemory::instance().device_lock()) {}
  ~HostCall() { Session::instance().save_host_findings(); }

  const char* name() const { return name_; }

  // Makes `code` the thread's last error and returns it. For failures that a correct program may meet.
  aclError fail(aclError code, std::string_view reason) const;

  // A finding at the user's call, whose message goes on from the function's name.
  template <class... Args>
  diag::FindingDraft report(FindingKind kind, Severity severity, fmt::format_string<const Args&...> message,
                            const Args&... args) {
    const fmt::string_view rule = message;
    return add(kind, severity, {rule.data(), rule.size()},
               fmt::vformat(rule, fmt::make_format_args(args...)));
  }
  template <class... Args>
  diag::FindingDraft error(FindingKind kind, fmt::format_string<const Args&...> message,
                           const Args&... args) {
    return report(kind, Severity::Error, message, args...);
  }

  // Reports a null argument; returns whether there is none.
  bool require(const void* pointer, const char* parameter);

  // What the call returns: an error finding fails it.
  aclError status() const { return status_; }

 private:
  diag::FindingDraft add(FindingKind kind, Severity severity, std::string_view rule, const std::string& text);

  const char* name_;
  std::lock_guard<std::recursive_mutex> device_;
  aclError status_ = ACL_SUCCESS;
};

// Reports a stream that was never created or has been destroyed. Null is the default stream.
bool check_stream(HostCall& call, aclrtStream stream);

// Advises on the device memory that is still allocated.
void report_leaks();

}  // namespace jumar::runtime
