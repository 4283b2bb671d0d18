// The entry points of SIMT code.
#include <bit>
#include <cstring>

#include "api/simt/function.h"
#include "jumar/abi/sync.h"
#include "machine/memory/definedness.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"

namespace jumar::api::simt {
namespace {

using machine::Core;

// The closure of the block's latest function, where its threads may load it.
struct Closure {
  void* place = nullptr;
  size_t room = 0;
};

uint64_t undefined_result(Core& core, uint32_t thread, uint64_t value) {
  constexpr const char* kReason =
      "a shuffle's result is undefined if the source lane takes no part in the call";
  return machine::undefined_result(core, core.site(), Pipe::V, kReason, thread).value_or(value);
}

[[noreturn, gnu::noinline]] void report_no_function(Core& core) {
  core.error(FindingKind::BadParameter, "this SIMT call is outside any SIMT function")
      .fix("start the function with `asc_vf_call<f>(dim3(threads), ...)`, or build with --enable-simt");
  core.abort_launch();
}

Function& running(Core& core) {
  Function* function = Function::running(core);
  if (!function) report_no_function(core);
  return *function;
}

uint32_t along(abi::Dim3 size, uint32_t axis) { return axis == 0 ? size.x : axis == 1 ? size.y : size.z; }

uint32_t position(uint32_t index, abi::Dim3 size, uint32_t axis) {
  if (size.y == 1 && size.z == 1) return axis == 0 ? index : 0;
  return (axis == 0 ? index : axis == 1 ? index / size.x : index / size.x / size.y) % along(size, axis);
}

}  // namespace
}  // namespace jumar::api::simt

void jumar::abi::invalidate_data_cache(const volatile void* address, bool entire) {
  machine::Core& core = machine::Core::current();
  if (api::simt::Function::running(core) &&
      !machine::GlobalMemory::instance().find(reinterpret_cast<uintptr_t>(address))) {
    core.warning(FindingKind::BadParameter, "this flush may do nothing, as its address is not in GM")
        .fix("pass the address of the data that is to be loaded");
  } else {
    flush_data_cache(entire ? nullptr : address);
  }
}

namespace jumar::abi::vector::simt {

using namespace api::simt;

void run(Dim3 threads, void (*body)(void*), void* closure, size_t closure_bytes) {
  Core& core = Core::current();
  if (!core.has("simt")) core.not_on_this_chip("SIMT");
  if (Function::running(core) || core.kind() == CoreKind::Cube) {
    core.error(FindingKind::BadParameter, "only a vector core's scalar unit can start a SIMT function");
    core.abort_launch();
  }
  const double count = 1.0 * threads.x * threads.y * threads.z;
  if (!core.check_range("a SIMT function", "the number of threads",
                        static_cast<int64_t>(std::min(count, 1e18)), 1, kMostThreads))
    core.abort_launch();
  core.engine().drain(Pipe::V);
  if (closure_bytes != 0) {
    auto& [place, room] = core.block_state<Closure>();
    if (room < closure_bytes) place = core.private_memory(room = closure_bytes);
    closure = std::memcpy(place, closure, closure_bytes);
  }
  Function::call(core, threads, body, closure);
}

void check_argument(const volatile void* address) {
  Core& core = Core::current();
  if (core.engine().scalar().is_private(reinterpret_cast<uintptr_t>(address)))
    core.warning(FindingKind::BadParameter,
                 "a SIMT function gets the address of a local variable, which its threads cannot reach on "
                 "the chip")
        .fix("pass the variable by value, or keep it in UB or GM");
}

// See src/driver/ir/loops.cpp.
extern "C" JUMAR_ENTRY void jumar_hook_end_of_round() {
  if (Function* function = Function::running(Core::current())) function->threads.reconverge();
}

extern "C" JUMAR_ENTRY void jumar_hook_bare_round() {
  if (Function* function = Function::running(Core::current())) function->note_bare_round();
}

// A kernel's own qualifiers mean nothing, unless it is all SIMT.
extern "C" JUMAR_ENTRY void jumar_hook_launch_bounds(int64_t threads) {
  Core& core = Core::current();
  if (Function* function = Function::running(core)) function->bound.set_threads(core, threads);
}

extern "C" JUMAR_ENTRY void jumar_hook_max_registers(int64_t registers) {
  Core& core = Core::current();
  if (Function* function = Function::running(core)) function->bound.set_registers(core, registers);
}

void run_block(const LaunchRequest& request) {
  Core::current().block_state<Grid>() = request.grid;
  run(request.threads, request.call, request.arguments, 0);
}

uint32_t coordinate(Variable variable, uint32_t axis) {
  Core& core = Core::current();
  const Function* function = Function::running(core);
  if (variable == Variable::BlockSize || variable == Variable::ThreadIndex) {
    if (!function) report_no_function(core);
    return variable == Variable::BlockSize ? along(function->size, axis)
                                           : position(function->threads.index(), function->size, axis);
  }
  const CoreIdentity& identity = core.identity();
  const Dim3 grid = function ? function->grid : grid_of(core);
  return variable == Variable::GridSize
             ? along(grid, axis)
             : position(identity.block * identity.sub_blocks + identity.sub_block, grid, axis);
}

uint32_t lane() { return running(Core::current()).threads.index() % kWarpSize; }
void barrier(uint32_t line) { running(Core::current()).threads.barrier(line); }
void fence(Scope scope, uint32_t line) { running(Core::current()).fence(scope == Scope::Device, line); }

void store(volatile void* address, const void* value, size_t bytes, Caching caching) {
  check_is_global(Core::current(), address);
  running(Core::current())
      .claim_store(reinterpret_cast<uintptr_t>(address), bytes, caching,
                   reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
  std::memcpy(const_cast<void*>(address), value, bytes);
}

void load_uncached(void* value, const volatile void* address, size_t bytes) {
  Core& core = Core::current();
  check_is_global(core, address);
  core.engine().scalar().access_once(reinterpret_cast<uintptr_t>(address), bytes, isa::AccessKind::Read,
                                     machine::ScalarPath::Bypass,
                                     reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
  std::memcpy(value, const_cast<const void*>(address), bytes);
}

Reach reach_of(const void* pointer) {
  Core& core = Core::current();
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address - core.base_of(Space::UB) < core.architecture().extent(Space::UB)) return Reach::Unified;
  if (core.engine().scalar().is_private(address)) return Reach::Local;
  // Only a forged pointer lies in the chip's own windows, or just before UB.
  if (address < kUbWindow || core.base_of(Space::UB) - address <= kUbWindow) return Reach::Nothing;
  if (address < kStackWindow) return Reach::Unified;
  return address < 2 * kStackWindow ? Reach::Local : Reach::Global;
}

uintptr_t ub_base() { return Core::current().base_of(Space::UB); }

uint32_t tile_size(uint32_t asked, uint32_t parent) {
  const bool exists = asked <= kWarpSize && std::has_single_bit(asked);
  if (exists && parent % asked == 0) return asked;
  Core& core = Core::current();
  if (exists) {
    core.error(FindingKind::BadParameter, "a group of {} threads does not divide into tiles of {}", parent,
               asked);
  } else {
    core.error(FindingKind::BadParameter, "a tile of {} threads is not a power of two up to 32", asked);
  }
  core.abort_launch();
}

uint32_t lane_mask(uint32_t mask, uint32_t tile) {
  Core::current().check_range("shfl_xor", "lane_mask", mask, 0, tile - 1);
  return mask;
}

uint64_t exchange(Exchange kind, DataType type, uint64_t value, int32_t distance, int32_t width,
                  uint32_t line) {
  Core& core = Core::current();
  if (width < 1 || width > kWarpSize || !std::has_single_bit<uint32_t>(width)) {
    core.error(FindingKind::BadParameter, "a shuffle's width is {}, not a power of two up to 32", width);
    width = kWarpSize;
  }
  if (kind == Exchange::Butterfly &&
      core.check_range("asc_shfl_xor", "lane_mask", distance, 0, kWarpSize - 1) && distance >= width)
    core.warning(FindingKind::BadParameter, "`asc_shfl_xor` needs a lane_mask below its width of {}", width);
  if (kind != Exchange::Ballot) check_exchange(core, kind >= Exchange::Sum, type);
  Threads& threads = running(core).threads;
  threads.exchange({kind, type, distance, width, value}, line);
  const Threads::Thread& thread = threads.current();
  return thread.source_absent ? undefined_result(core, threads.index(), thread.result) : thread.result;
}

}  // namespace jumar::abi::vector::simt
