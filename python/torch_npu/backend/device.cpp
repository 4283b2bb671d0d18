// Devices, streams and events, as torch sees them.
#include <ATen/detail/PrivateUse1HooksInterface.h>

#include <array>
#include <mutex>

#include "backend.h"

namespace jumar::npu {
namespace {

constexpr c10::DeviceIndex kMostDevices = 8;

thread_local c10::DeviceIndex device_of_thread = 0;
thread_local std::array<c10::StreamId, kMostDevices> stream_of_thread{};  // 0 is the default stream

c10::DeviceIndex index_of(c10::DeviceIndex device) {
  TORCH_CHECK(device < c10_npu::device_count(), "there is no npu:", +device, "; ", +c10_npu::device_count(),
              " devices are visible");
  return device < 0 ? device_of_thread : device;
}

c10::Stream stream_of(c10::DeviceIndex device, c10::StreamId id) {
  return c10::Stream(c10::Stream::UNSAFE, {kNpu, device}, id);
}

// The id of any other stream is its handle.
aclrtStream handle_of(const c10::Stream& stream) {
  static std::array<std::atomic<aclrtStream>, kMostDevices> defaults{};
  if (stream.id() != 0) return reinterpret_cast<aclrtStream>(stream.id());
  std::atomic<aclrtStream>& known = defaults[stream.device_index()];
  if (!known) {
    const c10::DeviceGuard guard(stream.device());
    aclrtStream handle = nullptr;
    check(aclrtCtxGetCurrentDefaultStream(&handle));
    known = handle;
  }
  return known;
}

struct Event {
  aclrtEvent handle = nullptr;
  bool is_timed = false;
};

struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return kNpu; }
  c10::DeviceIndex deviceCount() const noexcept override { return c10_npu::device_count(); }
  c10::Device getDevice() const override { return {kNpu, device_of_thread}; }
  void setDevice(c10::Device device) const override { c10_npu::set_device(device.index()); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { setDevice(device); }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device before = getDevice();
    setDevice(device);
    return before;
  }

  c10::Stream getStream(c10::Device device) const override {
    const c10::DeviceIndex index = index_of(device.index());
    return stream_of(index, stream_of_thread[index]);
  }
  c10::Stream getDefaultStream(c10::Device device) const override {
    return stream_of(index_of(device.index()), 0);
  }
  c10::Stream getNewStream(c10::Device device, int) const override {
    const c10::DeviceGuard guard(device);
    aclrtStream handle = nullptr;
    check(aclrtCreateStream(&handle));
    return stream_of(device_of_thread, reinterpret_cast<c10::StreamId>(handle));
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool) const override {
    return getNewStream(device, 0);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    return stream_of(stream.device_index(),
                     std::exchange(stream_of_thread[stream.device_index()], stream.id()));
  }
  bool queryStream(const c10::Stream& stream) const override {
    aclrtStreamStatus status{};
    check(aclrtStreamQuery(handle_of(stream), &status));
    return status == ACL_STREAM_STATUS_COMPLETE;
  }
  void synchronizeStream(const c10::Stream& stream) const override { synchronize(handle_of(stream)); }
  void synchronizeDevice(c10::DeviceIndex device) const override {
    const c10::DeviceGuard guard({kNpu, device});
    framework::note_script_line();
    check(aclrtSynchronizeDevice());
  }
  void recordDataPtrOnStream(const c10::DataPtr& memory, const c10::Stream& stream) const override {
    framework::record_stream(memory.get(), handle_of(stream));
  }

  void record(void** opaque, const c10::Stream& stream, c10::DeviceIndex,
              c10::EventFlag flag) const override {
    const c10::DeviceGuard guard(stream.device());
    framework::note_script_line();
    if (!*opaque) {
      auto event = std::make_unique<Event>(Event{nullptr, flag == c10::EventFlag::BACKEND_DEFAULT});
      check(aclrtCreateEventExWithFlag(&event->handle, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE));
      if (event->is_timed) framework::time_launches(true);
      *opaque = event.release();
    }
    check(aclrtRecordEvent(event_of(*opaque), handle_of(stream)));
  }
  void block(void* event, const c10::Stream& stream) const override {
    const c10::DeviceGuard guard(stream.device());
    framework::note_script_line();
    if (event) check(aclrtStreamWaitEvent(handle_of(stream), event_of(event)));
  }
  bool queryEvent(void* event) const override {
    aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
    if (event) check(aclrtQueryEventStatus(event_of(event), &status));
    return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
  }
  void synchronizeEvent(void* event) const override {
    framework::note_script_line();
    if (event) check(aclrtSynchronizeEvent(event_of(event)));
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex) const override {
    return framework::modelled_milliseconds(event_of(end)) -
           framework::modelled_milliseconds(event_of(start));
  }
  void destroyEvent(void* opaque, c10::DeviceIndex) const noexcept override {
    const std::unique_ptr<Event> event(static_cast<Event*>(opaque));
    if (event && event->is_timed) framework::time_launches(false);
    if (event) aclrtDestroyEvent(event->handle);
  }

  static aclrtEvent event_of(void* opaque) { return static_cast<Event*>(opaque)->handle; }
};
C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return c10_npu::device_count() > 0; }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  c10::DeviceIndex deviceCount() const override { return c10_npu::device_count(); }
  c10::DeviceIndex getCurrentDevice() const override { return device_of_thread; }
  void setCurrentDevice(c10::DeviceIndex device) const override { c10_npu::set_device(device); }
  const at::Generator& getDefaultGenerator(c10::DeviceIndex device) const override {
    return default_generator(index_of(device));
  }
  at::Generator getNewGenerator(c10::DeviceIndex device) const override {
    return new_generator(index_of(device));
  }
  bool isPinnedPtr(const void* memory) const override { return framework::is_pinned(memory); }
  c10::Allocator* getPinnedMemoryAllocator() const override { return pinned_allocator(); }
  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    resize_storage(storage, bytes);
  }
};

// For torch_npu/npu.py.
TORCH_LIBRARY_FRAGMENT(jumar, library) {
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  library.def("device_count", [] { return int64_t{c10_npu::device_count()}; });
  library.def("default_generator", [](int64_t device) { return default_generator(index_of(device)); });
  library.def("stream_handle", [](int64_t device, int64_t id) {
    return reinterpret_cast<int64_t>(handle_of(stream_of(index_of(device), id)));
  });
}

}  // namespace

void check(aclError status) {
  TORCH_CHECK(status == ACL_SUCCESS, aclGetRecentErrMsg(), " (error ", status, ")");
}

bool is_capturing(aclrtStream stream) {
  aclmdlRICaptureStatus status{};
  check(aclmdlRICaptureGetInfo(stream, &status, nullptr));
  return status == ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE;
}

void synchronize(aclrtStream stream) {
  framework::note_script_line();
  check(aclrtSynchronizeStream(stream));
}

void capture(aclrtStream stream, std::function<void()> work) {
  using Function = std::function<void()>;
  const auto run = [](void* function) { (*static_cast<Function*>(function))(); };
  framework::note_script_line();
  framework::capture(
      stream, run, [](void* function) { delete static_cast<Function*>(function); },
      new Function(std::move(work)));
}

}  // namespace jumar::npu

// For Python's launches, through ctypes.
extern "C" JUMAR_ENTRY aclrtStream jumar_current_stream() { return jumar::npu::current_stream(); }

namespace c10_npu {

using namespace jumar::npu;

aclrtStream NPUStream::stream(bool) const {
  framework::note_script_line();
  return handle_of(stream_);
}

NPUStream getCurrentNPUStream(c10::DeviceIndex device) {
  return NPUStream(Guard().getStream({kNpu, device}));
}
NPUStream getDefaultNPUStream(c10::DeviceIndex device) {
  return NPUStream(Guard().getDefaultStream({kNpu, device}));
}
NPUStream getNPUStreamFromPool(c10::DeviceIndex device) {
  return NPUStream(Guard().getNewStream({kNpu, device}, 0));
}
void setCurrentNPUStream(NPUStream stream) { Guard().exchangeStream(stream); }

c10::DeviceIndex device_count() {
  static const uint32_t count = [] {
    uint32_t visible = 0;
    aclrtGetDeviceCount(&visible);
    return visible;
  }();
  return static_cast<c10::DeviceIndex>(count);
}

c10::DeviceIndex current_device() { return device_of_thread; }

// A thread that has chosen none is on device 0 for acl too.
void set_device(c10::DeviceIndex device) {
  if (index_of(device) == device_of_thread) return;
  check(aclrtSetDevice(device));
  device_of_thread = device;
}

void NPUCachingAllocator::recordStream(const c10::DataPtr& memory, NPUStream stream) {
  Guard().recordDataPtrOnStream(memory, stream);
}

}  // namespace c10_npu

void at_npu::native::OpCommand::RunOpApi(const std::string& name, const Function& function,
                                         bool synchronize) {
  TORCH_CHECK_NOT_IMPLEMENTED(function, "Jumar's OpCommand runs only a custom handler, and `", name,
                              "` has none");
  const int status = function();
  TORCH_CHECK(status == 0, "`", name, "` failed with error ", status, ": ", aclGetRecentErrMsg());
  if (synchronize) c10_npu::getCurrentNPUStream().synchronize();
}
