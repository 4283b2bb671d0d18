// One call of the host API: it holds the devices while it lasts, and reports what goes wrong in it.
#pragma once

#include <string>

#include "acl/acl.h"
#include "diag/finding.h"
#include "runtime/device/device.h"
#include "runtime/device/host_threads.h"
#include "runtime/session.h"

namespace jumar::runtime {

class HostCall {
 public:
  // A command that runs after its call has returned gives the call's site.
  explicit HostCall(const char* name, diag::Site site = {}) : name_(name), site_(site) {}
  ~HostCall() {
    if (Session::has_begun()) Session::instance().save_host_findings();
  }

  const char* name() const { return name_; }
  // The name in quotes, for Actor::title.
  const char* title() const;
  diag::Site site();

  // Makes `code` the thread's last error and returns it. For failures that a correct program may meet.
  aclError fail(aclError code, std::string_view reason);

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
  // Replaces the code with which an error finding has failed the call.
  aclError set_status(aclError code);

  // Reports a null argument; returns whether there is none.
  bool require(const void* pointer, const char* parameter);
  template <class T>
  aclError answer(T* result, T value) {
    if (require(result, "result")) *result = value;
    return status_;
  }

  // Each of these gives null after it has failed the call.
  Device* device(int64_t id);
  // A thread that has none draws a warning, and gets the default context of device 0.
  std::shared_ptr<Context> context();
  // Null is the default stream.
  Stream* stream(aclrtStream handle);
  // The same, for a call that issues a command to it.
  Stream* stream_for_work(aclrtStream handle);
  Event* event(aclrtEvent handle);

  // With a graph, only the capture of that one counts.
  bool require_no_capture(const Stream& stream, const Graph* graph = nullptr);

  // Blocks until the condition holds, or fails the call. A negative time has no limit.
  bool block_until(const std::function<bool()>& holds, int milliseconds = -1,
                   aclError on_timeout = ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  // Blocks until the stream's commands have run, which orders nothing.
  bool drain(Stream& stream, int milliseconds = -1);
  // The same, and the thread then knows them to be complete.
  bool wait_for(Stream& stream, int milliseconds = -1);
  void wait_for_streams(const std::function<bool(const Context&)>& wanted);

  // What the call returns: an error finding fails it.
  aclError status() const { return status_; }

 private:
  diag::FindingDraft add(FindingKind kind, Severity severity, std::string_view rule, const std::string& text);

  DeviceLock lock_;
  const char* name_;
  diag::Site site_;
  aclError status_ = ACL_SUCCESS;
};

// Where the device or pinned memory that held this address was allocated, if it has been freed since.
diag::Site find_freed(uintptr_t address);

// Advises on the device memory that is still allocated.
void report_leaks();

}  // namespace jumar::runtime
