// Streams and events, and the calls that wait for them.
#include <utility>

#include "runtime/acl/host_call.h"
#include "runtime/device/commands.h"

namespace jumar::runtime {
namespace {

aclError create_stream(const char* api, aclrtStream* handle, uint32_t flags) {
  constexpr uint32_t kForModels = 0x34;  // persistent, or run by the device itself
  HostCall call(api);
  if (!call.require(handle, "stream")) return call.status();
  if ((flags & kForModels) != 0) {
    call.error(FindingKind::Unsupported, "has flags {:#x}, for a stream of a model, which Jumar lacks",
               flags);
  } else if (const std::shared_ptr<Context> context = call.context()) {
    Stream& stream = Devices::instance().add_stream(context);
    stream.flags = flags;
    *handle = stream.handle;
  }
  return call.status();
}

aclError destroy_stream(const char* api, aclrtStream handle, bool waits) {
  HostCall call(api);
  Devices& devices = Devices::instance();
  if (!handle) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null handle");
  // Nothing comes of this, and a destructor that runs after the reset does it easily.
  if (const auto gone = devices.released.extract(handle)) {
    call.report(FindingKind::BadParameter, Severity::Warning, "was given a stream that `{}` has released",
                gone.mapped().call)
        .label({gone.mapped().site, "its context ends here"})
        .fix("destroy the stream first");
    return call.status();
  }
  Stream* const stream = call.stream(handle);
  if (!stream) return call.status();
  if (handle == stream->context->default_stream) {
    call.error(FindingKind::BadParameter, "was given a default stream, which ends only with its context");
    return call.status();
  }
  if (waits) call.wait_for(*stream);
  devices.streams.erase(handle);
  return call.status();
}

aclError give_error(HostCall& call, int error) {
  return error != 0 ? call.fail(error, "found that a kernel did not finish; Jumar's report says why")
                    : call.status();
}

aclError synchronize(HostCall& call, const std::vector<std::shared_ptr<Stream>>& streams, int milliseconds) {
  int error = 0;
  for (const auto& stream : streams) {
    if (!call.wait_for(*stream, milliseconds)) return call.status();
    for (const int failure : {std::exchange(stream->error, 0), stream->context->failure})
      if (failure != 0) error = failure;
  }
  return give_error(call, error);
}

aclError synchronize_stream(const char* api, aclrtStream handle, int milliseconds) {
  HostCall call(api);
  Stream* const stream = call.stream(handle);
  return stream ? synchronize(call, {stream->shared_from_this()}, milliseconds) : call.status();
}

aclError synchronize_device(const char* api, int milliseconds) {
  HostCall call(api);
  const std::shared_ptr<Context> current = call.context();
  if (!current) return call.status();
  const auto is_there = [&](const Context& context) { return context.device == current->device; };
  return synchronize(call, Devices::instance().streams_if(is_there), milliseconds);
}

aclError synchronize_event(const char* api, aclrtEvent handle, int milliseconds) {
  HostCall call(api);
  const Event* event = call.event(handle);
  if (!event || !event->mark->recorded) return call.status();
  const std::shared_ptr<Mark> mark = event->mark;
  if (!mark->graph.expired()) {
    call.error(FindingKind::BadParameter, "was given an event that was recorded in a capture");
    return call.set_status(ACL_ERROR_RT_EVENT_CAPTURED);
  }
  if (!call.block_until([&] { return mark->reached; }, milliseconds, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT))
    return call.status();
  learn(mark->clock, call.site());
  return give_error(call, mark->error);
}

aclError create_event(const char* api, aclrtEvent* handle, Event::Sort sort, uint32_t flags) {
  HostCall call(api);
  if (!call.require(handle, "event")) return call.status();
  if ((flags & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)) != 0) {
    call.error(FindingKind::Unsupported, "has flags {:#x}, for graphs or other processes, which Jumar lacks",
               flags);
  } else if (const std::shared_ptr<Context> context = call.context()) {
    Devices& devices = Devices::instance();
    devices.events[*handle = devices.new_handle()] = {context->device, sort, flags};
  }
  return call.status();
}

bool can_be_awaited(HostCall& call, const Event& event) {
  if ((event.flags & ACL_EVENT_SYNC) != 0) return true;
  call.error(FindingKind::BadParameter, "was given an event that was created without `ACL_EVENT_SYNC`")
      .fix("add that flag where the event is created");
  return false;
}

aclError wait_for_event(const char* api, aclrtStream stream_handle, aclrtEvent event_handle) {
  HostCall call(api);
  Stream* const stream = call.stream_for_work(stream_handle);
  const Event* event = call.event(event_handle);
  if (!stream || !event || !can_be_awaited(call, *event)) return call.status();
  const std::shared_ptr<Graph> graph = event->mark->graph.lock();
  if (graph && graph->streams[0]->capture == graph && !stream->capture) {
    graph->streams.push_back(stream->shared_from_this());
    stream->capture = graph;
  }
  if (graph != stream->capture) {
    call.error(FindingKind::BadParameter, "waits for an event across the edge of a capture");
    return call.set_status(ACL_ERROR_RT_EVENT_CAPTURED);
  }
  // Only this sort has its place in the hardware before it is recorded, so that a wait for it blocks.
  if (event->mark->recorded || event->sort == Event::Sort::WithFlag)
    submit(*stream, {call.title(), call.site(), nullptr, event->mark, false});
  return call.status();
}

// If the first answer were "complete", a program that asks once and goes on regardless would seem ordered.
bool poll(HostCall& call, bool& polled, const std::function<bool()>& is_done, const Epoch& last,
          const machine::Clock& clock) {
  if (is_done() && last.is_known_to(this_host_thread().clock)) return true;
  if (!std::exchange(polled, true) || run_until(is_done, 0) != Waited::Done) return false;
  learn(clock, call.site());
  return true;
}

}  // namespace
}  // namespace jumar::runtime

using namespace jumar::runtime;
using jumar::FindingKind;
using jumar::Severity;

aclError aclrtCreateStream(aclrtStream* stream) { return create_stream(__func__, stream, 0); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t flags) {
  return create_stream(__func__, stream, flags);
}
aclError aclrtDestroyStream(aclrtStream stream) { return destroy_stream(__func__, stream, true); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return destroy_stream(__func__, stream, false); }

aclError aclrtSetStreamFailureMode(aclrtStream handle, uint64_t mode) {
  HostCall call(__func__);
  if (mode > ACL_STOP_ON_FAILURE)
    call.error(FindingKind::BadParameter, "was given {}, which is no mode", mode);
  if (const Stream* stream = call.stream(handle))
    stream->context->stops_on_failure |= mode == ACL_STOP_ON_FAILURE;
  return call.status();
}

aclError aclrtStreamGetId(aclrtStream handle, int32_t* id) {
  HostCall call(__func__);
  const Stream* stream = call.stream(handle);
  return stream ? call.answer<int32_t>(id, stream->agent.latest().agent) : call.status();
}

aclError aclrtStreamGetFlags(aclrtStream handle, uint32_t* flags) {
  HostCall call(__func__);
  const Stream* stream = call.stream(handle);
  return stream ? call.answer(flags, stream->flags) : call.status();
}

aclError aclrtStreamQuery(aclrtStream handle, aclrtStreamStatus* status) {
  HostCall call(__func__);
  Stream* const stream = call.stream(handle);
  if (!stream) return call.status();
  const bool done = poll(
      call, stream->polled, [&] { return stream->is_idle(); }, stream->agent.latest(), stream->agent.clock);
  return call.answer(status, done ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY);
}

aclError aclrtQueryEventStatus(aclrtEvent handle, aclrtEventRecordedStatus* status) {
  HostCall call(__func__);
  const Event* event = call.event(handle);
  if (!event) return call.status();
  const std::shared_ptr<Mark> mark = event->mark;
  const bool done = mark->recorded
                        ? poll(
                              call, mark->polled, [&] { return mark->reached; }, mark->epoch, mark->clock)
                        : event->sort == Event::Sort::Extended;
  return call.answer(status, done ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY);
}

aclError aclrtSynchronizeDevice() { return synchronize_device(__func__, -1); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t milliseconds) {
  return synchronize_device(__func__, milliseconds);
}
aclError aclrtSynchronizeStream(aclrtStream stream) { return synchronize_stream(__func__, stream, -1); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds) {
  return synchronize_stream(__func__, stream, milliseconds);
}
aclError aclrtSynchronizeEvent(aclrtEvent event) { return synchronize_event(__func__, event, -1); }
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t milliseconds) {
  return synchronize_event(__func__, event, milliseconds);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return create_event(__func__, event, Event::Sort::Plain, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE);
}
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) {
  return create_event(__func__, event, Event::Sort::WithFlag, flags);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) {
  return create_event(__func__, event, Event::Sort::Extended, flags);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  HostCall call(__func__);
  if (!event) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null handle");
  if (call.event(event)) Devices::instance().events.erase(event);
  return call.status();
}

aclError aclrtRecordEvent(aclrtEvent event_handle, aclrtStream stream_handle) {
  HostCall call(__func__);
  Stream* const stream = call.stream_for_work(stream_handle);
  Event* const event = call.event(event_handle);
  if (!stream || !event) return call.status();
  if (event->device != stream->context->device) {
    call.error(FindingKind::BadParameter, "was given an event of device {}, and a stream of device {}",
               event->device->id, stream->context->device->id);
    return call.status();
  }
  // Waits that were issued before keep the earlier record.
  if (event->mark->recorded) event->mark = std::make_shared<Mark>();
  event->mark->recorded = true;
  submit(*stream, {call.title(), {}, nullptr, nullptr, false, event->mark});
  return call.status();
}

aclError aclrtResetEvent(aclrtEvent event_handle, aclrtStream stream_handle) {
  HostCall call(__func__);
  Event* const event = call.event(event_handle);
  if (!call.stream_for_work(stream_handle) || !event || !can_be_awaited(call, *event)) return call.status();
  // For one sort the call fails, and for the other it is undefined.
  if (event->sort != Event::Sort::WithFlag)
    call.report(FindingKind::BadParameter,
                event->sort == Event::Sort::Extended ? Severity::Error : Severity::Warning,
                "takes only an event from `aclrtCreateEventWithFlag`")
        .fix("leave the call out: this event can be recorded again without it");
  if (call.status() == ACL_SUCCESS) event->mark = std::make_shared<Mark>();
  return call.status();
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return wait_for_event(__func__, stream, event);
}
aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t) {
  return wait_for_event(__func__, stream, event);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  HostCall call(__func__);
  const Event *first = call.event(start), *last = call.event(end);
  if (!first || !last) return call.status();
  for (const Event* event : {first, last}) {
    const Mark& mark = *event->mark;
    if (!mark.recorded) return call.fail(ACL_ERROR_INVALID_PARAM, "needs two recorded events");
    if (!mark.reached || !mark.epoch.is_known_to(this_host_thread().clock))
      call.report(FindingKind::Race, Severity::Warning, "may read an event before its stream has reached it")
          .note("on a chip the call then fails")
          .fix("first call `aclrtSynchronizeEvent` or `aclrtSynchronizeStream`");
    if (!mark.reached) return call.fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "needs two complete events");
  }
  return call.answer(milliseconds,
                     std::chrono::duration<float, std::milli>(last->mark->time - first->mark->time).count());
}
