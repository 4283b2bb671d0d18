// Allocation on the devices, and of pinned memory on the host.
#include "machine/memory/global_memory.h"
#include "runtime/acl/host_call.h"
#include "runtime/device/commands.h"
#include "runtime/device/pinned_memory.h"
#include "runtime/rt_ffts.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

using machine::Allocation;
using machine::GlobalMemory;

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

constexpr uint32_t kSyncPageBytes = 4096;

// Cross-core flags live in the machine, so nothing is ever stored here.
void* sync_page() {
  static void* const page = GlobalMemory::instance().allocate(kSyncPageBytes, {});
  return page;
}

void report_bad_free(HostCall& call, uintptr_t address, const char* allocator) {
  const Allocation* device = GlobalMemory::instance().find(address);
  const PinnedMemory::Pinned* pinned = PinnedMemory::instance().find(address);
  const diag::Site live = device ? device->site : pinned ? pinned->site : diag::Site{};
  if (const diag::Site released = live ? diag::Site{} : find_freed(address))
    call.error(FindingKind::BadParameter, "frees memory that was already freed")
        .label({released, "allocated here"});
  else
    call.error(FindingKind::BadParameter, "was given a pointer that is not a live result of `{}`", allocator)
        .label({live, "it points into this allocation"});
}

aclError allocate(const char* api, void** pointer, size_t bytes, bool has_spare_block) {
  HostCall call(api);
  if (!call.require(pointer, "devPtr")) return call.status();
  *pointer = nullptr;
  const std::shared_ptr<Context> context = working_stream() ? working_stream()->context : call.context();
  if (!context) return call.status();
  if (bytes == 0) return call.fail(ACL_ERROR_INVALID_PARAM, "cannot allocate 0 bytes");
  GlobalMemory& memory = GlobalMemory::instance();
  *pointer = memory.allocate(bytes, call.site(), context->device->id);
  if (*pointer) {
    memory.find(address_of(*pointer))->has_spare_block = has_spare_block;
    return ACL_SUCCESS;
  }
  // A program may be ready for this, so it is only advice. One that is not will fail further on.
  const size_t room = GlobalMemory::kCapacity - memory.bytes_in_use(context->device->id);
  const std::string cause = bytes > room ? fmt::format("{} bytes of the device's {} GiB are free", room,
                                                       GlobalMemory::kCapacity >> 30)
                                         : "the host refused the memory";
  call.report(FindingKind::Capacity, Severity::Advice, "found no room for {} bytes: {}", bytes, cause);
  return call.fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
                   fmt::format("found no room for {} bytes: {}", bytes, cause));
}

void wait_for_device(HostCall& call) {
  const std::shared_ptr<Context> current = Devices::instance().current_context();
  call.wait_for_streams(
      [&](const Context& context) { return !current || context.device == current->device; });
}

// A free waits for no stream.
void judge_free(HostCall& call, const Block& block, uint64_t bytes) {
  if (host_may_race(block)) record_free(act_on_host(call.title(), call.site()), block, bytes);
}

aclError free_on_device(HostCall& call, void* pointer) {
  if (!pointer) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null pointer");
  // The launcher of a tile kernel frees its workspace, which the replays still need.
  if (const Stream* stream = working_stream(); stream && stream->capture)
    return stream->capture->kept.emplace_back(pointer, aclrtFreeWithDevSync), call.status();
  GlobalMemory& memory = GlobalMemory::instance();
  if (const Allocation* found = memory.find(address_of(pointer));
      found && found->begin == address_of(pointer))
    judge_free(call, {found->begin, found->site}, found->end - found->begin);
  if (!memory.release(pointer)) report_bad_free(call, address_of(pointer), "aclrtMalloc");
  return call.status();
}

aclError free_on_host(HostCall& call, void* pointer) {
  if (!pointer) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null pointer");
  const uintptr_t address = address_of(pointer);
  const PinnedMemory::Pinned* pinned = PinnedMemory::instance().find(address);
  if (pinned && pinned->begin == address) {
    judge_free(call, pinned->block(), pinned->end - pinned->begin);
    PinnedMemory::instance().release(*pinned, call.site());
  } else if (pinned || GlobalMemory::instance().find(address) || find_freed(address)) {
    report_bad_free(call, address, "aclrtMallocHost");
  } else {
    // Working programs pass the address of their own variable. The call is refused, and nothing comes of it.
    call.report(FindingKind::BadParameter, Severity::Warning,
                "was given a pointer that `aclrtMallocHost` never gave out");
    call.fail(ACL_ERROR_INVALID_PARAM, "was given an unknown pointer");
  }
  return call.status();
}

}  // namespace

diag::Site find_freed(uintptr_t address) {
  const diag::Site on_device = GlobalMemory::instance().find_released(address);
  return on_device ? on_device : PinnedMemory::instance().find_released(address);
}

void report_leaks() {
  for (const Allocation* allocation : GlobalMemory::instance().allocations()) {
    if (!allocation->site) continue;  // the runtime's own
    Session::instance()
        .host_findings()
        .add(FindingKind::Leak, Severity::Advice, {"leak", allocation->site, {}}, "",
             "{} bytes of device memory are still allocated at `aclFinalize`",
             allocation->end - allocation->begin)
        .here("allocated here")
        .fix("release them with `aclrtFree`");
  }
}

}  // namespace jumar::runtime

using namespace jumar::runtime;

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy) {
  return allocate(__func__, pointer, bytes, true);
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy) {
  return allocate(__func__, pointer, bytes + (bytes > GlobalMemory::kCapacity ? 0 : -bytes % 32), false);
}

aclError aclrtFree(void* pointer) {
  HostCall call(__func__);
  return free_on_device(call, pointer);
}

aclError aclrtFreeWithDevSync(void* pointer) {
  HostCall call(__func__);
  wait_for_device(call);
  return free_on_device(call, pointer);
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
  HostCall call(__func__);
  if (!call.require(pointer, "hostPtr")) return call.status();
  *pointer = nullptr;
  if (bytes == 0) return call.fail(ACL_ERROR_INVALID_PARAM, "cannot allocate 0 bytes");
  *pointer = PinnedMemory::instance().allocate(bytes, call.site());
  if (*pointer) return ACL_SUCCESS;
  return call.fail(ACL_ERROR_RT_MEMORY_ALLOCATION, fmt::format("found no room for {} bytes", bytes));
}

aclError aclrtFreeHost(void* pointer) {
  HostCall call(__func__);
  return free_on_host(call, pointer);
}

aclError aclrtFreeHostWithDevSync(void* pointer) {
  HostCall call(__func__);
  wait_for_device(call);
  return free_on_host(call, pointer);
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free_bytes, size_t* total_bytes) {
  HostCall call(__func__);
  const std::shared_ptr<Context> context = call.context();
  if (!context || !call.require(free_bytes, "free") || !call.require(total_bytes, "total"))
    return call.status();
  *total_bytes = GlobalMemory::kCapacity;
  *free_bytes = GlobalMemory::kCapacity - GlobalMemory::instance().bytes_in_use(context->device->id);
  return ACL_SUCCESS;
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  HostCall call(__func__);
  if (call.require(address, "addr")) *address = sync_page();
  return call.status();
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  HostCall call(__func__);
  if (!call.require(address, "addr") || !call.require(bytes, "len")) return call.status();
  *address = address_of(sync_page());
  *bytes = kSyncPageBytes;
  return RT_ERROR_NONE;
}
