// Runs a kernel from a unit test, on memory that the host shares with it.
#include <algorithm>
#include <cstring>
#include <optional>

#include "jumar/abi/operator.h"
#include "runtime/acl/host_call.h"
#include "runtime/launch.h"

namespace jumar::abi {
namespace {

std::optional<Cores> chosen_cores;

// The kernel keeps its own type if that has the chosen cores, since only a MIX type may synchronise them.
KernelType type_for(Cores cores, KernelType own) {
  switch (cores) {
    case Cores::Vector: return own == KernelType::Mix01 ? own : KernelType::VectorOnly;
    case Cores::Cube: return own == KernelType::Mix10 ? own : KernelType::CubeOnly;
    case Cores::Both: break;
  }
  return own == KernelType::Mix11 ? own : KernelType::Mix12;
}

}  // namespace

void* allocate_shared(size_t bytes) {
  runtime::HostCall call("GmAlloc");
  machine::GlobalMemory& memory = machine::GlobalMemory::instance();
  void* start = memory.allocate(std::max<size_t>(bytes, 1), diag::capture_host_site());
  if (start == nullptr) {
    call.error(FindingKind::Capacity, "found no room for {} bytes", bytes);
    return nullptr;
  }
  // The vendor's is a fresh file mapping, and tests rely on its zeros.
  std::memset(start, 0, bytes);
  machine::Allocation& allocation = *memory.find(reinterpret_cast<uintptr_t>(start));
  allocation.defined.define(allocation.begin, allocation.end);
  return start;
}

void release_shared(void* memory) {
  runtime::HostCall call("GmFree");
  if (!machine::GlobalMemory::instance().release(memory))
    call.error(FindingKind::BadParameter, "was given a pointer that is not a live result of `GmAlloc`");
}

void choose_cores(Cores cores) { chosen_cores = cores; }

void run_kernel(const LaunchRequest& request) {
  const KernelInfo* kernel = runtime::describe(request);
  const bool split_cores = kernel != nullptr && static_cast<Arch>(kernel->arch) != Arch::Dav2002;
  runtime::launch(request, chosen_cores && split_cores ? std::optional(type_for(*chosen_cores, kernel->type))
                                                       : std::nullopt);
  // There is no stream to fail, and the findings tell what happened.
  runtime::take_launch_error();
}

}  // namespace jumar::abi
