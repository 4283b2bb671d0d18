#include "runtime/acl/host_call.h"

#include <utility>

#include "isa/per_thread.h"
#include "runtime/device/commands.h"
#include "runtime/device/pinned_memory.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

thread_local aclError last_error = ACL_SUCCESS;

struct Messages {
  std::string last, given;
};

Messages& messages() {
  static const isa::PerThread<Messages> of_thread;
  return *of_thread;
}

}  // namespace

const char* HostCall::title() const {
  static auto& titles = *new std::map<const char*, std::string>;
  std::string& title = titles[name_];
  if (title.empty()) title = fmt::format("`{}`", name_);
  return title.c_str();
}

diag::Site HostCall::site() {
  if (!site_) site_ = working_stream() ? diag::script_site() : diag::capture_host_site();
  return site_;
}

aclError HostCall::fail(aclError code, std::string_view reason) {
  messages().last = fmt::format("{} {}", name_, reason);
  return set_status(code);
}

aclError HostCall::set_status(aclError code) { return last_error = status_ = code; }

diag::FindingDraft HostCall::add(FindingKind kind, Severity severity, std::string_view rule,
                                 const std::string& text) {
  if (severity == Severity::Error) fail(ACL_ERROR_INVALID_PARAM, text);
  return Session::instance().host_findings().add(kind, severity, {rule, site(), {}}, "", "`{}` {}", name_,
                                                 text);
}

bool HostCall::require(const void* pointer, const char* parameter) {
  if (!pointer) error(FindingKind::BadParameter, "was given a null `{}`", parameter);
  return pointer != nullptr;
}

Device* HostCall::device(int64_t id) {
  Devices& devices = Devices::instance();
  Device* const found = devices.find(id);
  if (found) return found;
  const std::string reason = fmt::format("asks for device {}, but {} are visible", id, devices.count());
  fmt::print(stderr, "jumar: {} {}\n", name_, reason);
  fail(ACL_ERROR_RT_INVALID_DEVICEID, reason);
  return nullptr;
}

std::shared_ptr<Context> HostCall::context() {
  Devices& devices = Devices::instance();
  if (std::shared_ptr<Context> current = devices.current_context()) return current;
  Device* const chosen = device(devices.default_device.value_or(0));
  if (!chosen) return nullptr;
  if (!devices.default_device)
    report(FindingKind::BadParameter, Severity::Warning, "is called on a thread that has chosen no device")
        .note("on a chip it fails with 107002; Jumar goes on with device 0")
        .fix("first call `aclrtSetDevice` or `aclrtSetCurrentContext`, on each thread and after each reset");
  return devices.choose(*chosen);
}

Stream* HostCall::stream(aclrtStream handle) {
  Devices& devices = Devices::instance();
  if (!handle && working_stream()) return working_stream();
  if (!handle) {
    const std::shared_ptr<Context> current = context();
    if (!current) return nullptr;
    handle = current->default_stream;
  }
  if (const auto found = devices.streams.find(handle); found != devices.streams.end())
    return found->second.get();
  if (const auto gone = devices.released.find(handle); gone != devices.released.end()) {
    error(FindingKind::BadParameter, "was given a stream that `{}` has released", gone->second.call)
        .label({gone->second.site, "its context ends here"});
  } else {
    error(FindingKind::BadParameter, "was given a stream that was never created, or has been destroyed");
  }
  return nullptr;
}

Stream* HostCall::stream_for_work(aclrtStream handle) {
  Stream* const found = stream(handle);
  if (found == working_stream()) return found;
  const std::shared_ptr<Context> current = found ? context() : nullptr;
  if (!current) return nullptr;
  if (found->context->device != current->device) {
    error(FindingKind::BadParameter, "was given a stream of device {}, but the thread's device is {}",
          found->context->device->id, current->device->id)
        .fix("call `aclrtSetDevice` first, or use a stream of this device");
    set_status(ACL_ERROR_RT_STREAM_CONTEXT);
    return nullptr;
  }
  // The manual's list of error codes speaks of contexts, but its other pages only of devices.
  if (found->context != current)
    report(FindingKind::BadParameter, Severity::Warning, "was given a stream of another context")
        .note("on a chip it may fail with 107003")
        .fix("first call `aclrtSetCurrentContext` with the context in which the stream was created");
  if (found->context->failure == 0) return found;
  fail(found->context->failure, "is refused, since a kernel has failed and the context stops on failure");
  return nullptr;
}

Event* HostCall::event(aclrtEvent handle) {
  std::map<Handle, Event>& events = Devices::instance().events;
  if (const auto found = events.find(handle); found != events.end()) return &found->second;
  error(FindingKind::BadParameter, "was given an event that was never created, or has been destroyed");
  return nullptr;
}

bool HostCall::require_no_capture(const Stream& stream, const Graph* graph) {
  if (!stream.capture || (graph && stream.capture.get() != graph)) return true;
  error(FindingKind::BadParameter, "cannot be used while the stream is capturing a graph")
      .fix("move the call out of the capture");
  set_status(ACL_ERROR_RT_STREAM_CAPTURED);
  return false;
}

bool HostCall::block_until(const std::function<bool()>& holds, int milliseconds, aclError on_timeout) {
  const Waited waited = run_until(holds, milliseconds);
  if (waited == Waited::TimedOut) fail(on_timeout, fmt::format("has waited for {} ms", milliseconds));
  if (waited != Waited::Stuck) return waited == Waited::Done;
  diag::FindingDraft draft = error(FindingKind::Deadlock, "waits for a stream that cannot go on");
  for (const auto& stream : Devices::instance().streams_if([](const Context&) { return true; })) {
    if (stream->in_callback) {
      draft.note("a callback is pending, but no thread calls `aclrtProcessReport` for it");
    } else if (!stream->queue.empty()) {
      draft.label({stream->queue.front().site, "this waits for an event that nothing records"});
    }
    discard_commands(*stream);
  }
  set_status(ACL_ERROR_RT_WAIT_TIMEOUT);
  return false;
}

bool HostCall::drain(Stream& stream, int milliseconds) {
  const std::shared_ptr<Stream> kept = stream.shared_from_this();
  return block_until([&] { return kept->is_idle(); }, milliseconds);
}

bool HostCall::wait_for(Stream& stream, int milliseconds) {
  const std::shared_ptr<Stream> kept = stream.shared_from_this();
  if (stream.capture) return working_stream() == &stream || require_no_capture(stream);
  if (!drain(stream, milliseconds)) return false;
  learn(stream.agent.clock, PinnedMemory::instance().is_watching() ? site() : diag::Site{});
  return true;
}

void HostCall::wait_for_streams(const std::function<bool(const Context&)>& wanted) {
  for (const auto& stream : Devices::instance().streams_if(wanted)) wait_for(*stream);
}

}  // namespace jumar::runtime

const char* aclGetRecentErrMsg() {
  auto& [last, given] = jumar::runtime::messages();
  return (given = std::exchange(last, {})).c_str();
}
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return jumar::runtime::last_error; }
aclError aclrtGetLastError(aclrtLastErrLevel) {
  return std::exchange(jumar::runtime::last_error, ACL_SUCCESS);
}
