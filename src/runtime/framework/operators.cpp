// Operators that a framework runs on the CPU, as commands of a stream.
#include <span>
#include <utility>

#include "arch/speeds.h"
#include "jumar/abi/framework.h"
#include "machine/memory/global_memory.h"
#include "runtime/acl/host_call.h"
#include "runtime/acl/received_bytes.h"
#include "runtime/device/commands.h"
#include "runtime/device/pinned_memory.h"

namespace jumar::abi::framework {
namespace {

using namespace runtime;
using machine::Allocation;

uintptr_t start_of(const View& view) { return reinterpret_cast<uintptr_t>(view.data); }

Allocation* allocation_of(const View& view) { return machine::GlobalMemory::instance().find(start_of(view)); }

const char* title_of(const char* operation) {
  static auto& titles = *new std::map<std::string, std::string, std::less<>>;
  auto known = titles.find(operation);
  if (known == titles.end()) known = titles.emplace(operation, fmt::format("`{}`", operation)).first;
  return known->second.c_str();
}

// Calls visit(address) for each combination of the steps.
template <class Visit>
void for_each_start(uintptr_t start, std::span<const isa::Stride> outermost_first, const Visit& visit) {
  if (outermost_first.empty()) return visit(start);
  for (uint64_t index = 0; index < outermost_first[0].count; ++index)
    for_each_start(start + index * outermost_first[0].step, outermost_first.subspan(1), visit);
}

std::vector<isa::Stride> strides_of(const View& view) {
  std::vector<isa::Stride> strides;
  for (size_t axis = 0; axis < view.rank; ++axis)
    if (view.sizes[axis] != 1)
      strides.push_back({static_cast<uint64_t>(view.sizes[axis]),
                         view.strides[axis] * static_cast<int64_t>(view.element_bytes)});
  return strides;
}

// In row-major order, with adjacent elements joined.
template <class Visit>
void for_each_run(const View& view, const Visit& visit) {
  std::vector<isa::Stride> strides = strides_of(view);
  uint64_t bytes = view.element_bytes;
  for (; !strides.empty() && std::cmp_equal(strides.back().step, bytes); strides.pop_back())
    bytes *= strides.back().count;
  for_each_start(start_of(view), strides, [&](uintptr_t begin) { visit(begin, begin + bytes); });
}

// In any order, which leaves few regions however the tensor is transposed.
template <class Visit>
void for_each_region(const View& view, const Visit& visit) {
  std::vector<isa::Stride> strides = strides_of(view);
  std::erase_if(strides, [](const isa::Stride& stride) { return stride.step == 0; });
  std::ranges::sort(strides, std::greater(), &isa::Stride::step);
  uint64_t bytes = view.element_bytes;
  for (; !strides.empty() && std::cmp_equal(strides.back().step, bytes); strides.pop_back())
    bytes *= strides.back().count;
  const size_t outer = strides.size() - std::min(strides.size(), isa::Region::kMaxStrides);
  for_each_start(start_of(view), std::span(strides).first(outer), [&](uintptr_t begin) {
    visit(isa::Region(begin, bytes, std::span<const isa::Stride>(strides).subspan(outer)));
  });
}

bool is_defined(const Allocation& allocation, const isa::Region& region) {
  bool defined = true;
  if (allocation.defined.first_undefined(region.low(), region.high()) == region.high()) return true;
  region.for_each_run([&](uintptr_t begin, uintptr_t end) {
    defined = defined && allocation.defined.first_undefined(begin, end) == end;
  });
  return defined;
}

}  // namespace

void jumar_begin_work(aclrtStream handle) {
  if (!working_stream()) note_script_line();
  HostCall call("an operator", diag::script_site());
  Stream* const stream = working_stream() ? working_stream() : call.stream(handle);
  if (stream && !working_stream() && !stream->capture) call.drain(*stream);
  begin_work(stream);
}

void jumar_end_work() {
  const DeviceLock lock;
  end_work();
}

bool access(const char* operation, const View& view, bool writes) {
  HostCall call(operation, diag::script_site());
  Allocation* const allocation = allocation_of(view);
  const PinnedMemory::Pinned* pinned = allocation ? nullptr : PinnedMemory::instance().find(start_of(view));
  if (!allocation && !pinned) return true;
  if (allocation) allocation->touched = true;
  const Actor actor = act_on_host(title_of(operation), call.site());
  const Block block = allocation ? Block{allocation->begin, allocation->site} : pinned->block();
  const arch::Speeds& speeds = arch::speeds(Session::instance().soc().arch);
  bool defined = true;
  for_each_region(view, [&](const isa::Region& region) {
    if (pinned) PinnedMemory::instance().end_watches_in(region.low(), region.high());
    record_access(actor, block, writes ? isa::AccessKind::Write : isa::AccessKind::Read, region);
    defined = defined && (pinned || is_defined(*allocation, region));
    // An operator is modelled as a launch that only moves its tensors.
    working_stream()->time_us += static_cast<double>(region.bytes()) / speeds.hbm_gbps / 1000;
  });
  if (writes) working_stream()->time_us += speeds.launch_us;
  return defined || !Session::instance().options().check;
}

void find_undefined(const View& view, bool* undefined) {
  const DeviceLock lock;
  const machine::DefinedBytes& defined = allocation_of(view)->defined;
  for_each_run(view, [&](uintptr_t begin, uintptr_t end) {
    std::fill_n(undefined, (end - begin) / view.element_bytes, false);
    for (uintptr_t gap = begin; (gap = defined.first_undefined(gap, end)) < end;) {
      const uintptr_t gap_end = defined.first_defined(gap, end);
      std::fill(undefined + (gap - begin) / view.element_bytes,
                undefined + (gap_end - begin - 1) / view.element_bytes + 1, true);
      gap = gap_end;
    }
    undefined += (end - begin) / view.element_bytes;
  });
}

void set_undefined(const View& view, const bool* undefined, bool was_computed) {
  const DeviceLock lock;
  Allocation* const allocation = allocation_of(view);
  if (!allocation) return;
  if (!undefined)
    return for_each_region(view, [&](const isa::Region& region) {
      region.for_each_run([&](uintptr_t begin, uintptr_t end) { allocation->defined.define(begin, end); });
    });
  for_each_run(view, [&](uintptr_t begin, uintptr_t end) {
    const bool* const last = undefined + (end - begin) / view.element_bytes;
    while (undefined != last) {
      const bool* const change = std::find(undefined, last, !*undefined);
      const uintptr_t stretch_end = begin + (change - undefined) * view.element_bytes;
      *undefined ? allocation->defined.undefine(begin, stretch_end)
                 : allocation->defined.define(begin, stretch_end);
      if (*undefined && was_computed) {
        allocation->junk.define(begin, stretch_end);
        allocation->undefined_store = diag::script_site();
        allocation->undefined_origin = {};
      }
      undefined = change;
      begin = stretch_end;
    }
  });
}

void receive(const char* operation, const View& view) {
  HostCall call(operation, diag::script_site());
  const Allocation* allocation = allocation_of(view);
  if (!allocation) return;
  ReceivedBytes received(*allocation);
  for_each_region(view, [&](const isa::Region& region) {
    region.for_each_run([&](uintptr_t begin, uintptr_t end) { received.add(begin, end); });
  });
  received.report(fmt::format("`{}` gives the host", operation), [&] { return call.site(); });
}

void leave_pending(const char* operation, const View& view, bool written) {
  HostCall call(operation, diag::script_site());
  const Actor actor = act_on_host(title_of(operation), call.site());
  for_each_region(view, [&](const isa::Region& region) {
    if (region.contiguous()) PinnedMemory::instance().watch(actor, region.low(), region.high(), written);
  });
}

void capture(aclrtStream handle, void (*run)(void*), void (*drop)(void*), void* data) {
  const std::shared_ptr<void> kept(data, drop);
  HostCall call("an operator", diag::script_site());
  const auto replay = [run, kept](const Actor& actor, Stream& stream) {
    const diag::Site outer = diag::script_site();
    diag::set_script_site(actor.site);
    begin_work(&stream);
    run(kept.get());
    end_work();
    diag::set_script_site(outer);
  };
  if (Stream* stream = call.stream(handle)) submit(*stream, {call.title(), call.site(), replay});
}

void time_launches(bool on) {
  const DeviceLock lock;
  Session::instance().timed_events += on ? 1 : -1;
}

double modelled_milliseconds(aclrtEvent handle) {
  HostCall call("elapsed_time");
  const Event* event = call.event(handle);
  return event ? event->mark->time_us / 1000 : 0;
}

}  // namespace jumar::abi::framework
