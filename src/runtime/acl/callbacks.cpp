// Host functions as commands. Each runs on another thread, as on a chip, so it may wait for the thread that
// issued it.
#include <pthread.h>

#include <thread>

#include "runtime/acl/host_call.h"
#include "runtime/device/commands.h"

namespace jumar::runtime {
namespace {

struct Callback {
  aclrtCallback function;
  void* data;
  std::shared_ptr<Stream> stream;
  diag::Site site;
  bool blocks;  // the stream's later commands
  machine::Clock known;

  // Call it without the lock.
  void run() const {
    {
      const HostCall call("callback");
      learn(known, site);
    }
    function(data);
    const HostCall call("callback");
    if (blocks) end_callback(*stream);
  }
};

// Never destroyed: the subscribed threads may outlive it.
std::map<uint64_t, std::deque<Callback>>& pending() {
  static auto& by_thread = *new std::map<uint64_t, std::deque<Callback>>;
  return by_thread;
}

void issue(HostCall& call, Stream& stream, aclrtCallback function, void* data, bool blocks) {
  submit(stream, {call.title(), call.site(), [=](const Actor& actor, Stream& on) {
                    const Callback callback{function,   data,   on.shared_from_this(),
                                            actor.site, blocks, actor.clock};
                    if (blocks) begin_callback(on);
                    if (on.subscriber) return pending()[*on.subscriber].push_back(callback);
                    std::thread([callback] { callback.run(); }).detach();
                  }});
}

}  // namespace
}  // namespace jumar::runtime

using namespace jumar::runtime;
using jumar::FindingKind;

aclError aclrtLaunchHostFunc(aclrtStream handle, aclrtHostFunc function, void* data) {
  HostCall call(__func__);
  Stream* const stream = call.stream_for_work(handle);
  if (!stream || !call.require(reinterpret_cast<void*>(function), "fn")) return call.status();
  if (stream->subscriber) {
    call.error(FindingKind::BadParameter,
               "was given a stream that `aclrtSubscribeReport` has given a thread");
  } else {
    issue(call, *stream, function, data, true);
  }
  return call.status();
}

aclError aclrtLaunchCallback(aclrtCallback function, void* data, aclrtCallbackBlockType blocking,
                             aclrtStream handle) {
  HostCall call(__func__);
  Stream* const stream = call.stream_for_work(handle);
  if (!stream || !call.require(reinterpret_cast<void*>(function), "fn")) return call.status();
  if (!stream->subscriber) {
    call.error(FindingKind::BadParameter, "was given a stream that has no thread for its callbacks")
        .fix("first call `aclrtSubscribeReport`, or use `aclrtLaunchHostFunc`");
    return call.set_status(ACL_ERROR_RT_STREAM_NO_CB_REG);
  }
  issue(call, *stream, function, data, blocking == ACL_CALLBACK_BLOCK);
  return call.status();
}

aclError aclrtSubscribeReport(uint64_t thread, aclrtStream handle) {
  HostCall call(__func__);
  Stream* const stream = call.stream(handle);
  if (!stream || !call.drain(*stream)) return call.status();
  if (stream->subscriber)
    return call.fail(ACL_ERROR_RT_STREAM_SUBSCRIBE, "was given a stream that has a thread");
  stream->subscriber = thread;
  return call.status();
}

aclError aclrtUnSubscribeReport(uint64_t thread, aclrtStream handle) {
  HostCall call(__func__);
  Stream* const stream = call.stream(handle);
  if (!stream || !call.drain(*stream)) return call.status();
  if (stream->subscriber != thread)
    return call.fail(ACL_ERROR_RT_STREAM_SUBSCRIBE, "was given a thread that the stream does not have");
  stream->subscriber.reset();
  return call.status();
}

aclError aclrtProcessReport(int32_t milliseconds) {
  std::optional<Callback> next;
  {
    HostCall call(__func__);
    std::deque<Callback>& own = pending()[pthread_self()];
    if (run_until([&] { return !own.empty(); }, milliseconds < 0 ? INT32_MAX : milliseconds) != Waited::Done)
      return call.fail(ACL_ERROR_RT_REPORT_TIMEOUT, "found no callback to run");
    next = std::move(own.front());
    own.pop_front();
  }
  next->run();
  return ACL_SUCCESS;
}
