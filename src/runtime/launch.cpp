#include "runtime/launch.h"

#include <cxxabi.h>

#include <atomic>

#include "arch/reach.h"
#include "jumar/abi/operator.h"
#include "jumar/abi/simt.h"
#include "machine/core.h"
#include "machine/host/interrupt.h"
#include "machine/memory/global_memory.h"
#include "runtime/session.h"

namespace jumar {
namespace {

constexpr uint32_t kMaxBlocks = 65535;
constexpr int kAiCoreException = 507015;
constexpr int kAiCoreTimeout = 507014;
constexpr int kInvalidParameter = 107000;

std::atomic<int> launch_error = 0;
thread_local bool describing = false;

// "void ns::add<float>(float*)" gives "ns::add<float>".
std::string readable_name(const char* symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      __cxxabiv1::__cxa_demangle(symbol, nullptr, nullptr, nullptr), &std::free);
  if (!demangled) return symbol;
  std::string name = demangled.get();
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at = name.find(kAnonymous); at != std::string::npos; at = name.find(kAnonymous))
    name.erase(at, kAnonymous.size());
  if (name.starts_with("void ")) name.erase(0, 5);
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    depth += (name[at] == '<') - (name[at] == '>');
    if (name[at] == '(' && depth == 0) return name.substr(0, at);
  }
  return name;
}

void fail_launch(int error) {
  launch_error = error;
  for (machine::Allocation* allocation : machine::GlobalMemory::instance().allocations())
    allocation->cut_short = true;
}

template <class... Args>
void refuse(FindingKind kind, std::string_view rule, fmt::format_string<const Args&...> message,
            const Args&... args) {
  runtime::Session& session = runtime::Session::instance();
  session.host_findings().add(kind, Severity::Error, {rule, diag::capture_host_site(), {}}, "", message,
                              args...);
  session.save_host_findings();
  fail_launch(kInvalidParameter);
}

}  // namespace

std::optional<abi::KernelInfo> runtime::describe(const abi::LaunchRequest& request) {
  jumar_selector = {abi::Pass::Describe, nullptr};
  describing = true;
  request.call(request.arguments);
  describing = false;
  if (jumar_selector.described == nullptr) return std::nullopt;
  abi::KernelInfo kernel = *jumar_selector.described;
  if (kernel.cube_calls == nullptr && kernel.vector_calls == nullptr) return kernel;
  const arch::Reach reach = arch::follow_calls(kernel.cube_calls, kernel.vector_calls);
  if (kernel.type_is_open != 0) kernel.type = reach.type(static_cast<Arch>(kernel.arch));
  if (reach.default_type()) kernel.only_keyed = 0;
  kernel.flushes = reach.flushes();
  kernel.calls_simt = reach.calls_simt();
  return kernel;
}

abi::KernelType runtime::own_type(const abi::KernelInfo& kernel) {
  const uint64_t key = abi::tiling_key();
  for (const abi::KeyedType& keyed : std::span(kernel.keyed_types, kernel.keyed_count))
    if (keyed.key == key) return keyed.type;
  if (kernel.only_keyed != 0)
    Session::instance()
        .host_findings()
        .add(FindingKind::BadParameter, Severity::Warning, {"no type", diag::capture_host_site(), {}}, "",
             "other tiling keys of this kernel have a `KERNEL_TASK_TYPE`, but key {} has none", key)
        .fix("add `KERNEL_TASK_TYPE_DEFAULT`; the vendor's build refuses the kernel without it");
  return kernel.type;
}

void runtime::launch(const abi::LaunchRequest& request, std::optional<abi::KernelType> type, bool is_direct) {
  if (machine::Core* core = machine::Core::current_or_null())
    core->unsupported("launching a kernel from a kernel");
  Session& session = Session::instance();
  const std::scoped_lock lock(machine::GlobalMemory::instance().device_lock());
  const std::optional<abi::KernelInfo> kernel = describe(request);
  if (!kernel)
    return refuse(FindingKind::BadParameter, "not a kernel",
                  "the launched function is not declared `__global__`");
  session.adopt_architecture(static_cast<Arch>(kernel->arch));
  const double blocks = static_cast<double>(request.grid.x) * request.grid.y * request.grid.z;  // cannot wrap
  if (blocks < 1 || blocks > kMaxBlocks)
    return refuse(FindingKind::BadParameter, "blocks", "a launch needs 1 to {} blocks, not {:.0f}",
                  kMaxBlocks, blocks);

  if (!type) type = runtime::own_type(*kernel);
  const arch::Architecture& chip = arch::architecture(session.soc().arch);
  if (type == abi::KernelType::Mix12 && chip.vector_cores_per_cube < 2 && !chip.coupled)
    return refuse(FindingKind::BadParameter, "ratio",
                  "{} has one vector core for each cube core, and the kernel needs two", chip.id);

  const machine::LaunchSpec spec{.name = readable_name(kernel->symbol),
                                 .soc = &session.soc(),
                                 .type = *type,
                                 .blocks = static_cast<uint32_t>(blocks),
                                 .auto_sync = kernel->auto_sync != 0,
                                 .flushes = kernel->flushes != 0,
                                 .calls_simt = kernel->calls_simt != 0,
                                 .is_direct = is_direct,
                                 .dynamic_ub_bytes = request.dynamic_ub_bytes,
                                 .body = [&](machine::Core&) {
                                   kernel->simt ? abi::vector::simt::run_block(request)
                                                : request.call(request.arguments);
                                 }};
  const std::vector<std::unique_ptr<machine::Observer>> owned = session.make_observers();
  std::vector<machine::Observer*> observers;
  observers.reserve(owned.size());
  for (const auto& observer : owned) observers.push_back(observer.get());

  machine::Launch launch(spec, session.machine_options(), std::move(observers));
  const machine::InterruptHandler interrupts(launch);
  session.begin_launch(spec);
  const machine::LaunchResult result = launch.run();
  jumar_selector = {abi::Pass::Describe, nullptr};
  session.end_launch(result);
  if (result.completed) return;
  const std::vector<diag::Finding> findings = result.findings.findings();
  const bool hung = std::any_of(findings.begin(), findings.end(), [](const diag::Finding& found) {
    return found.kind == FindingKind::Deadlock;
  });
  fail_launch(hung ? kAiCoreTimeout : kAiCoreException);
}

int runtime::take_launch_error() { return launch_error.exchange(0); }

void abi::launch(const LaunchRequest& request) { runtime::launch(request, {}, true); }

void abi::register_architecture(uint32_t arch) {
  runtime::Session::instance().adopt_architecture(static_cast<Arch>(arch));
}

}  // namespace jumar

// Where jumar_dispatch goes when no core is running: after describe(), or after a call that lacks <<<>>>.
extern "C" JUMAR_ENTRY void jumar_no_core() {
  using namespace jumar;
  if (describing) return;
  const std::scoped_lock lock(machine::GlobalMemory::instance().device_lock());
  refuse(FindingKind::BadParameter, "not launched",
         "the kernel `{}` is called with no `<<<>>>`, so it does not run",
         readable_name(jumar_selector.described->symbol));
}
