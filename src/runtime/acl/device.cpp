// Devices and their contexts.
#include <fstream>
#include <utility>

#include "base/json_value.h"
#include "machine/memory/global_memory.h"
#include "runtime/acl/host_call.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

bool is_initialised = false;

// The rest of the file is for the vendor's tools.
void read_default_device(const char* path) {
  const base::Json settings = base::Json::parse(std::ifstream(path), nullptr, false);
  const base::Json::json_pointer key("/defaultDevice/default_device");
  if (settings.contains(key) && settings[key].is_string())
    Devices::instance().default_device = std::atoi(settings[key].get<std::string>().c_str());
}

// It waits for the context's work first.
void end_context(HostCall& call, const std::shared_ptr<Context>& context) {
  call.wait_for_streams([&](const Context& owner) { return &owner == context.get(); });
  Devices::instance().remove(*context, {call.name(), call.site()});
}

aclError reset_device(const char* api, int32_t id, bool at_once) {
  HostCall call(api);
  Device* const device = call.device(id);
  if (!device) return call.status();
  device->uses = at_once || device->uses == 0 ? 0 : device->uses - 1;
  if (device->uses == 0 && device->primary)
    end_context(call, std::shared_ptr(Devices::instance().contexts.at(device->primary)));
  return call.status();
}

std::shared_ptr<Context> find_context(HostCall& call, aclrtContext handle) {
  const auto& contexts = Devices::instance().contexts;
  if (const auto found = contexts.find(handle); found != contexts.end()) return found->second;
  call.error(FindingKind::BadParameter, "was given a context that was never created, or has been destroyed");
  return nullptr;
}

// A program may ask this to learn whether it must choose a device, so it draws no finding.
std::shared_ptr<Context> context_if_chosen(HostCall& call) {
  if (Devices::instance().current_context() || Devices::instance().default_device) return call.context();
  call.fail(ACL_ERROR_RT_CONTEXT_NULL, "is called on a thread that has chosen no device");
  return nullptr;
}

aclError describe_device(const char* api, uint32_t id, int attribute, int64_t* value) {
  HostCall call(api);
  if (!call.device(id)) return call.status();
  const arch::Soc& soc = Session::instance().soc();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM: return call.answer<int64_t>(value, soc.cube_cores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return call.answer<int64_t>(value, soc.vector_cores);
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
      return call.answer<int64_t>(value, machine::GlobalMemory::kCapacity);
    case ACL_DEV_ATTR_L2_CACHE_SIZE: return call.answer<int64_t>(value, int64_t{soc.l2_mebibytes} << 20);
    case ACL_DEV_ATTR_NPU_ARCH: return call.answer(value, static_cast<int64_t>(soc.arch));
    default: call.error(FindingKind::Unsupported, "asks for attribute {}, which Jumar lacks", attribute);
  }
  return call.status();
}

aclError set_peer_access(const char* api, int32_t peer, bool allowed) {
  HostCall call(api);
  const std::shared_ptr<Context> context = call.context();
  if (!context || !call.device(peer)) return call.status();
  if (peer == context->device->id) {
    call.error(FindingKind::BadParameter, "was given the thread's own device, {}", peer);
  } else if (allowed) {
    context->device->peers.insert(peer);
  } else {
    context->device->peers.erase(peer);
  }
  return call.status();
}

}  // namespace
}  // namespace jumar::runtime

using namespace jumar::runtime;

aclError aclInit(const char* configuration_path) {
  Session::instance();
  HostCall call(__func__);
  if (std::exchange(is_initialised, true)) return call.fail(ACL_ERROR_REPEAT_INITIALIZE, "was called before");
  if (configuration_path) read_default_device(configuration_path);
  return ACL_SUCCESS;
}

aclError aclFinalize() {
  const HostCall call(__func__);
  is_initialised = false;
  report_leaks();
  return call.status();
}

const char* aclrtGetSocName() { return Session::instance().soc().name.data(); }

aclError aclsysGetVersionNum(char* package, int32_t* version) {
  if (!package || !version) return ACL_ERROR_INVALID_PARAM;
  *version = 90000000;
  return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t id) {
  HostCall call(__func__);
  if (Device* device = call.device(id)) {
    Devices::instance().choose(*device);
    ++device->uses;
  }
  return call.status();
}

aclError aclrtResetDevice(int32_t device) { return reset_device(__func__, device, false); }
aclError aclrtResetDeviceForce(int32_t device) { return reset_device(__func__, device, true); }

aclError aclrtGetDevice(int32_t* device) {
  HostCall call(__func__);
  const std::shared_ptr<Context> context = context_if_chosen(call);
  return call.answer(device, context ? context->device->id : 0);
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return HostCall(__func__).answer<uint32_t>(count, Devices::instance().count());
}

aclError aclrtGetRunMode(aclrtRunMode* mode) { return HostCall(__func__).answer(mode, ACL_HOST); }

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  return describe_device(__func__, device, attribute, value);
}

aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo what, int64_t* value) {
  const int attribute = what == ACL_DEVICE_INFO_AI_CORE_NUM       ? ACL_DEV_ATTR_AICORE_CORE_NUM
                        : what == ACL_DEVICE_INFO_VECTOR_CORE_NUM ? ACL_DEV_ATTR_VECTOR_CORE_NUM
                        : what == ACL_DEVICE_INFO_L2_SIZE         ? ACL_DEV_ATTR_L2_CACHE_SIZE
                                                                  : static_cast<int>(what);
  return describe_device(__func__, device, attribute, value);
}

aclError aclrtDeviceCanAccessPeer(int32_t* can, int32_t device, int32_t peer) {
  HostCall call(__func__);
  if (!call.device(device) || !call.device(peer)) return call.status();
  if (device == peer) return call.fail(ACL_ERROR_INVALID_PARAM, "needs two different devices");
  return call.answer(can, 1);
}

aclError aclrtDeviceEnablePeerAccess(int32_t peer, uint32_t) { return set_peer_access(__func__, peer, true); }
aclError aclrtDeviceDisablePeerAccess(int32_t peer) { return set_peer_access(__func__, peer, false); }

aclError aclrtCreateContext(aclrtContext* handle, int32_t id) {
  HostCall call(__func__);
  Device* const device = call.device(id);
  if (!device || !call.require(handle, "context")) return call.status();
  const std::shared_ptr<Context> context = Devices::instance().add_context(*device);
  Devices::instance().make_current(*context);
  return call.answer(handle, context->handle);
}

aclError aclrtDestroyContext(aclrtContext handle) {
  HostCall call(__func__);
  if (!handle) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null handle");
  const std::shared_ptr<Context> context = find_context(call, handle);
  if (context && context->device->primary == handle) {
    call.error(jumar::FindingKind::BadParameter, "was given a default context, which only a reset ends");
  } else if (context) {
    end_context(call, context);
  }
  return call.status();
}

aclError aclrtSetCurrentContext(aclrtContext handle) {
  HostCall call(__func__);
  if (const std::shared_ptr<Context> context = find_context(call, handle))
    Devices::instance().make_current(*context);
  return call.status();
}

aclError aclrtGetCurrentContext(aclrtContext* handle) {
  HostCall call(__func__);
  const std::shared_ptr<Context> context = context_if_chosen(call);
  return call.answer(handle, context ? context->handle : nullptr);
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* handle) {
  HostCall call(__func__);
  const Stream* stream = call.stream(nullptr);
  return stream ? call.answer(handle, stream->handle) : call.status();
}
