// The device, its contexts, streams and events. Launches and copies finish before they return, so streams
// and events order nothing; their handles are still checked.
#include <chrono>
#include <map>
#include <optional>

#include "runtime/acl/host_call.h"
#include "runtime/launch.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

enum class HandleKind : uint8_t { Context, Stream, Event };

struct Handle {
  HandleKind kind;
  std::optional<std::chrono::steady_clock::time_point> recorded;
};

// Never destroyed: the destructors of a user's globals may call the API.
std::map<void*, Handle>& handles() {
  static auto& live = *new std::map<void*, Handle>;
  return live;
}

thread_local aclrtContext current_context = nullptr;

const char* noun(HandleKind kind) {
  return kind == HandleKind::Context ? "context" : kind == HandleKind::Stream ? "stream" : "event";
}

aclError create(const char* api, HandleKind kind, void** result) {
  static uintptr_t last = 0;  // never reused, so a stale handle is always recognised
  HostCall call(api);
  if (call.require(result, noun(kind))) {
    *result = reinterpret_cast<void*>(last += 0x100);
    handles()[*result] = {kind};
  }
  return call.status();
}

Handle* find(HostCall& call, HandleKind kind, void* value) {
  const auto found = handles().find(value);
  if (found != handles().end() && found->second.kind == kind) return &found->second;
  call.error(FindingKind::BadParameter, "was given a {} that was never created, or has been destroyed",
             noun(kind));
  return nullptr;
}

aclError destroy(const char* api, HandleKind kind, void* value) {
  HostCall call(api);
  if (!value) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null handle");
  if (find(call, kind, value)) handles().erase(value);
  return call.status();
}

aclError check_device(const char* api, int64_t device) {
  if (device == 0) return ACL_SUCCESS;
  const std::string reason = fmt::format("asks for device {}, but Jumar models only device 0", device);
  fmt::print(stderr, "jumar: {} {}\n", api, reason);
  return HostCall(api).fail(ACL_ERROR_RT_INVALID_DEVICEID, reason);
}

aclError launch_status(const HostCall& call) {
  const int code = take_launch_error();
  return code ? call.fail(code, "found that a kernel did not finish; Jumar's report says why")
              : call.status();
}

template <class T>
aclError answer(const char* api, T* result, T value) {
  HostCall call(api);
  if (call.require(result, "result")) *result = value;
  return call.status();
}

aclError mark_event(const char* api, aclrtEvent event, aclrtStream stream, decltype(Handle::recorded) time) {
  HostCall call(api);
  if (Handle* handle = find(call, HandleKind::Event, event); handle && check_stream(call, stream))
    handle->recorded = time;
  return call.status();
}

}  // namespace

bool check_stream(HostCall& call, aclrtStream stream) {
  return !stream || find(call, HandleKind::Stream, stream);
}

}  // namespace jumar::runtime

using namespace jumar::runtime;

aclError aclInit(const char*) {
  Session::instance();
  return ACL_SUCCESS;
}

aclError aclFinalize() {
  const HostCall call(__func__);
  report_leaks();
  return call.status();
}

const char* aclrtGetSocName() { return Session::instance().soc().name.data(); }

aclError aclrtSetDevice(int32_t device) { return check_device(__func__, device); }
aclError aclrtResetDevice(int32_t device) { return check_device(__func__, device); }
aclError aclrtResetDeviceForce(int32_t device) { return check_device(__func__, device); }
aclError aclrtGetDevice(int32_t* device) { return answer(__func__, device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return answer(__func__, count, 1U); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return answer(__func__, mode, ACL_HOST); }

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  if (const aclError error = check_device(__func__, device)) return error;
  const jumar::arch::Soc& soc = Session::instance().soc();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM: return answer<int64_t>(__func__, value, soc.cube_cores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return answer<int64_t>(__func__, value, soc.vector_cores);
  }
  HostCall call(__func__);
  call.error(jumar::FindingKind::Unsupported, "asks for attribute {}, which Jumar lacks",
             static_cast<int>(attribute));
  return call.status();
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  if (const aclError error = check_device(__func__, device)) return error;
  if (const aclError error = create(__func__, HandleKind::Context, context)) return error;
  return aclrtSetCurrentContext(*context);
}

aclError aclrtDestroyContext(aclrtContext context) {
  if (context == current_context) current_context = nullptr;
  return destroy(__func__, HandleKind::Context, context);
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  HostCall call(__func__);
  if (find(call, HandleKind::Context, context)) current_context = context;
  return call.status();
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  if (!current_context) create(__func__, HandleKind::Context, &current_context);
  return answer(__func__, context, current_context);
}

aclError aclrtCreateStream(aclrtStream* stream) { return create(__func__, HandleKind::Stream, stream); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) {
  return aclrtCreateStream(stream);
}
aclError aclrtDestroyStream(aclrtStream stream) { return destroy(__func__, HandleKind::Stream, stream); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeDevice() { return launch_status(HostCall(__func__)); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  HostCall call(__func__);
  return check_stream(call, stream) ? launch_status(call) : call.status();
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  HostCall call(__func__);
  return find(call, HandleKind::Event, event) ? launch_status(call) : call.status();
}

aclError aclrtCreateEvent(aclrtEvent* event) { return create(__func__, HandleKind::Event, event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtDestroyEvent(aclrtEvent event) { return destroy(__func__, HandleKind::Event, event); }

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return mark_event(__func__, event, stream, std::chrono::steady_clock::now());
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return mark_event(__func__, event, stream, {});
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  HostCall call(__func__);
  if (check_stream(call, stream)) find(call, HandleKind::Event, event);
  return call.status();
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  HostCall call(__func__);
  const Handle* first = find(call, HandleKind::Event, start);
  const Handle* last = find(call, HandleKind::Event, end);
  if (!first || !last) return call.status();
  if (!first->recorded || !last->recorded)
    return call.fail(ACL_ERROR_INVALID_PARAM, "needs two recorded events");
  return answer(__func__, milliseconds,
                std::chrono::duration<float, std::milli>(*last->recorded - *first->recorded).count());
}
