// Runs a kernel from a unit test, on memory that the host shares with it.
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "arch/soc.h"
#include "jumar/abi/operator.h"
#include "machine/memory/shared_memory.h"
#include "runtime/acl/host_call.h"
#include "runtime/acl/received_bytes.h"
#include "runtime/launch.h"
#include "runtime/session.h"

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

void judge_reads(const machine::Allocation& allocation, const machine::SharedMemory::Ranges& ranges) {
  runtime::ReceivedBytes received(allocation);
  for (const auto& [begin, end] : ranges) received.add(begin, end);
  received.report("from this `GmAlloc` the host reads", [&] { return allocation.site; });
}

void report_unwatched(const machine::Allocation& allocation) {
  runtime::Session::instance()
      .host_findings()
      .add(FindingKind::Unchecked, Severity::Warning, {"unwatched", allocation.site, {}}, "",
           "undefined values in this `GmAlloc` memory are not followed")
      .note("Jumar needs /proc/self/pagemap and memfd_create to see which pages the host uses");
}

void watch_host(machine::Allocation& allocation) {
  if (!runtime::Session::instance().options().check)
    return allocation.defined.define(allocation.begin, allocation.end);
  // For memory that is never freed. This runs before the session's own handler, which writes the report.
  [[maybe_unused]] static const int registered = std::atexit([] {
    const std::unique_lock lock(machine::GlobalMemory::instance().device_lock(), std::try_to_lock);
    if (lock) machine::SharedMemory::instance().take_back();
  });
  machine::SharedMemory::instance().add(allocation, {judge_reads, report_unwatched});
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
  watch_host(*memory.find(reinterpret_cast<uintptr_t>(start)));
  return start;
}

void release_shared(void* memory) {
  runtime::HostCall call("GmFree");
  if (!machine::GlobalMemory::instance().release(memory))
    call.error(FindingKind::BadParameter, "was given a pointer that is not a live result of `GmAlloc`");
}

void choose_cores(Cores cores) { chosen_cores = cores; }

void run_kernel(const LaunchRequest& request) {
  const std::optional<KernelInfo> kernel = runtime::describe(request);
  const bool split_cores = kernel && !arch::architecture(static_cast<Arch>(kernel->arch)).coupled;
  runtime::Runner runner;
  if (chosen_cores && split_cores) runner.type = type_for(*chosen_cores, runtime::own_type(*kernel));
  runtime::launch_and_wait(request, runner);
}

}  // namespace jumar::abi
