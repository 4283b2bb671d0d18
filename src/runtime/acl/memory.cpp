// Allocation, copies and fills. They keep the record of which device bytes are defined.
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <set>

#include "runtime/acl/host_call.h"
#include "runtime/acl/received_bytes.h"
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

struct HostBlock {
  uintptr_t begin;
  diag::Site site;
};

// What aclrtMallocHost gave out, by its end. Never destroyed: a user's globals may outlive it.
std::map<uintptr_t, HostBlock>& host_blocks() {
  static auto& blocks = *new std::map<uintptr_t, HostBlock>;
  return blocks;
}

std::set<uintptr_t>& freed_host_blocks() {
  static auto& addresses = *new std::set<uintptr_t>;
  return addresses;
}

auto host_block_at(uintptr_t address) {
  const auto found = host_blocks().upper_bound(address);
  return found != host_blocks().end() && found->second.begin <= address ? found : host_blocks().end();
}

// One side of a copy. `device` is null for host memory.
struct Range {
  uintptr_t begin, end;
  Allocation* device;
};

bool check_inside(HostCall& call, const char* parameter, const Range& range, uintptr_t begin, uintptr_t end,
                  diag::Site site) {
  if (range.begin >= begin && range.end <= end && range.begin <= range.end) return true;
  call.error(FindingKind::OutOfBounds,
             "reaches outside `{}`: {} bytes at offset {} of an allocation of {} bytes", parameter,
             range.end - range.begin, static_cast<int64_t>(range.begin - begin), end - begin)
      .label({site, "allocated here"});
  return false;
}

// Reports memory that the call may not touch. The size of ordinary host memory is unknown.
std::optional<Range> locate(HostCall& call, const char* parameter, const void* pointer, size_t bytes) {
  if (!call.require(pointer, parameter)) return {};
  GlobalMemory& memory = GlobalMemory::instance();
  const Range range{address_of(pointer), address_of(pointer) + bytes, memory.find(address_of(pointer))};
  bool valid = true;
  if (range.device) {
    valid = check_inside(call, parameter, range, range.device->begin, range.device->end, range.device->site);
  } else if (const auto block = host_block_at(range.begin); block != host_blocks().end()) {
    valid = check_inside(call, parameter, range, block->second.begin, block->first, block->second.site);
  } else if (const diag::Site made = memory.find_released(range.begin)) {
    call.error(FindingKind::OutOfBounds, "uses `{}` after it was freed", parameter)
        .label({made, "allocated here"});
    valid = false;
  }
  return valid ? std::optional(range) : std::nullopt;
}

bool check_capacity(HostCall& call, size_t capacity, size_t bytes) {
  if (bytes > capacity)
    call.error(FindingKind::BadParameter, "is to write {} bytes to a destination said to hold {}", bytes,
               capacity);
  return bytes <= capacity;
}

// Recent runtimes go by the addresses, so a wrong direction is only a warning.
bool check_direction(HostCall& call, aclrtMemcpyKind kind, const Range& to, const Range& from) {
  static constexpr const char* kNames[] = {"ACL_MEMCPY_HOST_TO_HOST", "ACL_MEMCPY_HOST_TO_DEVICE",
                                           "ACL_MEMCPY_DEVICE_TO_HOST", "ACL_MEMCPY_DEVICE_TO_DEVICE"};
  const unsigned actual = (from.device ? 2 : 0) + (to.device ? 1 : 0), named = kind;
  if (named > ACL_MEMCPY_DEFAULT) {
    call.error(FindingKind::BadParameter, "was given {}, which is no direction", named);
    return false;
  }
  if (named != ACL_MEMCPY_DEFAULT && named != actual)
    call.report(FindingKind::BadParameter, Severity::Warning, "says {}, but its addresses mean {}",
                kNames[named], kNames[actual])
        .fix("correct the direction, or swap the two pointers");
  return true;
}

void carry_definedness(const Range& to, const Range& from) {
  if (from.device) from.device->touched = true;
  if (!to.device) return;
  to.device->touched = true;
  if (!from.device) {
    to.device->skipped.undefine(to.begin, to.end);
    return to.device->defined.define(to.begin, to.end);
  }
  if (from.device->skipped.has_memory()) to.device->begin_skipping();
  to.device->skipped.copy_from(to.begin, from.device->skipped, from.begin, from.end - from.begin);
  to.device->defined.copy_from(to.begin, from.device->defined, from.begin, from.end - from.begin);
  to.device->junk.copy_from(to.begin, from.device->junk, from.begin, from.end - from.begin);
  if (from.device->undefined_store) {
    to.device->undefined_store = from.device->undefined_store;
    to.device->undefined_origin = from.device->undefined_origin;
  }
}

struct Rows {
  size_t count = 1, src_pitch = 0;  // the destination's pitch is its capacity
};

aclError copy(HostCall& call, void* dst, size_t capacity, const void* src, size_t bytes, aclrtMemcpyKind kind,
              Rows rows = {}) {
  if (bytes == 0 || rows.count == 0 || !check_capacity(call, capacity, bytes)) return call.status();
  std::optional<ReceivedBytes> received;
  for (size_t row = 0; row < rows.count; ++row) {
    void* target = static_cast<char*>(dst) + row * capacity;
    const void* source = static_cast<const char*>(src) + row * rows.src_pitch;
    const auto to = locate(call, "dst", target, bytes), from = locate(call, "src", source, bytes);
    if (!to || !from || !check_direction(call, kind, *to, *from)) return call.status();
    if (from->device && !to->device)
      (received ? *received : received.emplace(*from->device)).add(from->begin, from->end);
    carry_definedness(*to, *from);
    std::memmove(target, source, bytes);
  }
  if (received)
    received->report(fmt::format("`{}` receives", call.name()),
                     [](const Allocation&) { return diag::capture_host_site(); });
  return ACL_SUCCESS;
}

aclError fill(HostCall& call, void* dst, size_t capacity, int32_t value, size_t bytes) {
  if (bytes == 0 || !check_capacity(call, capacity, bytes)) return call.status();
  if (const auto to = locate(call, "dst", dst, bytes)) {
    carry_definedness(*to, {});
    std::memset(dst, value, bytes);
  }
  return call.status();
}

void report_bad_free(HostCall& call, uintptr_t address, const char* allocator) {
  GlobalMemory& memory = GlobalMemory::instance();
  const auto block = host_block_at(address);
  const Allocation* device = memory.find(address);
  const diag::Site live = device                         ? device->site
                          : block != host_blocks().end() ? block->second.site
                                                         : diag::Site{};
  if (const diag::Site released = live ? diag::Site{} : memory.find_released(address))
    call.error(FindingKind::BadParameter, "frees memory that was already freed")
        .label({released, "allocated here"});
  else
    call.error(FindingKind::BadParameter, "was given a pointer that is not a live result of `{}`", allocator)
        .label({live, "it points into this allocation"});
}

}  // namespace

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
  HostCall call(__func__);
  if (!call.require(pointer, "devPtr")) return call.status();
  *pointer = nullptr;
  if (bytes == 0) return call.fail(ACL_ERROR_INVALID_PARAM, "cannot allocate 0 bytes");
  GlobalMemory& memory = GlobalMemory::instance();
  *pointer = memory.allocate(bytes, jumar::diag::capture_host_site());
  if (*pointer) return ACL_SUCCESS;
  // A program may be ready for this, so it is only advice. One that is not will fail further on.
  const size_t room = GlobalMemory::kCapacity - memory.bytes_in_use();
  const std::string cause = bytes > room ? fmt::format("{} bytes of the device's {} GiB are free", room,
                                                       GlobalMemory::kCapacity >> 30)
                                         : "the host refused the memory";
  call.report(jumar::FindingKind::Capacity, jumar::Severity::Advice, "found no room for {} bytes: {}", bytes,
              cause);
  return call.fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
                   fmt::format("found no room for {} bytes: {}", bytes, cause));
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, bytes + (bytes > GlobalMemory::kCapacity ? 0 : -bytes % 32), policy);
}

aclError aclrtFree(void* pointer) {
  HostCall call(__func__);
  if (!pointer) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null pointer");
  if (!GlobalMemory::instance().release(pointer)) report_bad_free(call, address_of(pointer), "aclrtMalloc");
  return call.status();
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
  constexpr size_t kAlignment = 64;
  HostCall call(__func__);
  if (!call.require(pointer, "hostPtr")) return call.status();
  *pointer = nullptr;
  if (bytes == 0) return call.fail(ACL_ERROR_INVALID_PARAM, "cannot allocate 0 bytes");
  if (posix_memalign(pointer, kAlignment, bytes) != 0)
    return call.fail(ACL_ERROR_RT_MEMORY_ALLOCATION, fmt::format("found no room for {} bytes", bytes));
  std::memset(*pointer, 0, bytes);  // pinned memory comes as fresh pages
  host_blocks()[address_of(*pointer) + bytes] = {address_of(*pointer), jumar::diag::capture_host_site()};
  return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* pointer) {
  HostCall call(__func__);
  if (!pointer) return call.fail(ACL_ERROR_INVALID_PARAM, "was given a null pointer");
  const auto block = host_block_at(address_of(pointer));
  // Working programs pass the address of their own variable. The call is refused, and nothing comes of it.
  if (block == host_blocks().end() && !freed_host_blocks().contains(address_of(pointer)) &&
      !GlobalMemory::instance().find(address_of(pointer)) &&
      !GlobalMemory::instance().find_released(address_of(pointer))) {
    call.report(jumar::FindingKind::BadParameter, jumar::Severity::Warning,
                "was given a pointer that `aclrtMallocHost` never gave out");
    return call.fail(ACL_ERROR_INVALID_PARAM, "was given an unknown pointer");
  }
  if (block == host_blocks().end() || block->second.begin != address_of(pointer)) {
    report_bad_free(call, address_of(pointer), "aclrtMallocHost");
    return call.status();
  }
  host_blocks().erase(block);
  freed_host_blocks().insert(address_of(pointer));
  std::free(pointer);
  return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free_bytes, size_t* total_bytes) {
  HostCall call(__func__);
  if (!call.require(free_bytes, "free") || !call.require(total_bytes, "total")) return call.status();
  *total_bytes = GlobalMemory::kCapacity;
  *free_bytes = GlobalMemory::kCapacity - GlobalMemory::instance().bytes_in_use();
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

aclError aclrtMemcpy(void* dst, size_t dst_capacity, const void* src, size_t bytes, aclrtMemcpyKind kind) {
  HostCall call(__func__);
  return copy(call, dst, dst_capacity, src, bytes, kind);
}

aclError aclrtMemcpyAsync(void* dst, size_t dst_capacity, const void* src, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  HostCall call(__func__);
  return check_stream(call, stream) ? copy(call, dst, dst_capacity, src, bytes, kind) : call.status();
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t row_bytes,
                       size_t rows, aclrtMemcpyKind kind) {
  HostCall call(__func__);
  return copy(call, dst, dst_pitch, src, row_bytes, kind, {rows, src_pitch});
}

aclError aclrtMemset(void* dst, size_t dst_capacity, int32_t value, size_t bytes) {
  HostCall call(__func__);
  return fill(call, dst, dst_capacity, value, bytes);
}

aclError aclrtMemsetAsync(void* dst, size_t dst_capacity, int32_t value, size_t bytes, aclrtStream stream) {
  HostCall call(__func__);
  return check_stream(call, stream) ? fill(call, dst, dst_capacity, value, bytes) : call.status();
}
