#include "api/simt/rules.h"

#include <bit>

#include "api/rules.h"
#include "api/simt/threads.h"
#include "machine/pipes/engine.h"

namespace jumar::api::simt {
namespace {

using machine::Core;

// All the threads of a block share this many registers.
constexpr int64_t kRegisters = 32 * 1024, kLeastRegisters = 16, kMostRegisters = 128;

struct AtomicRule {
  const char* name;
  arch::Key for_threads, for_scalar_unit;
};

// In the order of abi::Update.
constexpr std::array<AtomicRule, 11> kAtomicRules{{
    {"asc_atomic_add", "simt.AtomicAddMaxMin", "scalar.AtomicOfNumbers"},
    {"asc_atomic_sub", "simt.AtomicOfNumbers", "scalar.AtomicOfNumbers"},
    {"asc_atomic_max", "simt.AtomicAddMaxMin", "scalar.AtomicOfNumbers"},
    {"asc_atomic_min", "simt.AtomicAddMaxMin", "scalar.AtomicOfNumbers"},
    {"asc_atomic_exch", "simt.AtomicOfNumbers", "scalar.AtomicOfNumbers"},
    {"asc_atomic_cas", "simt.AtomicOfNumbers", "scalar.AtomicOfNumbers"},
    {"asc_atomic_and", "simt.AtomicOfBits", "scalar.AtomicOfBits"},
    {"asc_atomic_or", "simt.AtomicOfBits", "scalar.AtomicOfBits"},
    {"asc_atomic_xor", "simt.AtomicOfBits", "scalar.AtomicOfBits"},
    {"asc_atomic_inc", "simt.AtomicCounter", "scalar.AtomicCounter"},
    {"asc_atomic_dec", "simt.AtomicCounter", "scalar.AtomicCounter"},
}};

}  // namespace

void check_atomic(Core& core, const AtomicCall& atomic, bool by_thread) {
  const AtomicRule& rule = kAtomicRules[index_of(atomic.update)];
  const arch::Key key = !by_thread       ? rule.for_scalar_unit
                        : atomic.is_pair ? arch::Key("simt.AtomicOfPairs")
                                         : rule.for_threads;
  require_type(core, rule.name, core.architecture().operation(key), atomic.type);
  const bool in_ub = atomic.address - core.base_of(Space::UB) < core.architecture().extent(Space::UB);
  if (in_ub && !by_thread)
    core.not_on_this_chip("a scalar atomic on UB", "an address in GM, or a SIMT function");
  if (in_ub && atomic.bytes() == sizeof(uint64_t))
    core.not_on_this_chip(fmt::format("`{}` on 64 bits of UB", rule.name),
                          "an address in GM, or a 32-bit type");
  if (core.engine().scalar().is_private(atomic.address))
    core.not_on_this_chip("an atomic on a local variable", "an address in GM");
}

void check_atomic_result(Core& core, const AtomicCall& atomic) {
  if (atomic.bytes() != sizeof(uint16_t)) return;
  core.warning(FindingKind::BadParameter, "the chip's atomic on {} does not return the exact old value",
               atomic.type)
      .note("Jumar returns the exact value")
      .fix("drop the result, or update a `float` or a pair");
}

void check_exchange(Core& core, bool reduces, DataType type) {
  const arch::Key key = reduces ? arch::Key("simt.Reduce") : arch::Key("simt.Shuffle");
  require_type(core, reduces ? "asc_reduce" : "asc_shfl", core.architecture().operation(key), type);
}

void check_is_global(Core& core, const volatile void* address) {
  const auto at = reinterpret_cast<uintptr_t>(address);
  if (core.engine().scalar().is_private(at) || core.find_owner(at))
    core.not_on_this_chip("a cache policy outside GM", "a plain load or store");
}

// A function may call another that has qualifiers of its own.
void ThreadBound::set_threads(Core& core, int64_t threads) {
  if (by_threads_ != 0) return;
  by_threads_ = core.check_range("__launch_bounds__", "N", threads, 1, kMostThreads) ? threads : kMostThreads;
}

void ThreadBound::set_registers(Core& core, int64_t registers) {
  if (by_registers_ != 0) return;
  if (!core.check_range("__maxnreg__", "N", registers, 1, kMostRegisters)) registers = 1;
  by_registers_ = kRegisters / std::max<int64_t>(kLeastRegisters, std::bit_ceil<uint64_t>(registers));
}

void ThreadBound::check(Core& core, uint32_t threads) const {
  if (by_threads_ != 0 && by_registers_ != 0)
    core.error(FindingKind::BadParameter,
               "a function cannot have both `__launch_bounds__` and `__maxnreg__`");
  const int64_t most = by_threads_ != 0 ? by_threads_ : by_registers_ != 0 ? by_registers_ : kDefault;
  if (threads <= most) return;
  core.error(FindingKind::BadParameter, "{} threads are started, but {} allows only {}", threads,
             by_threads_ != 0     ? "`__launch_bounds__`"
             : by_registers_ != 0 ? "`__maxnreg__`"
                                  : "a function without `__launch_bounds__`",
             most)
      .note("the compiler shares the core's registers among that many threads")
      .fix(fmt::format("declare the function `__launch_bounds__({})`, or start fewer threads", threads));
}

void check_room_for_cache(Core& core, uint64_t allotted) {
  const arch::Architecture& chip = core.architecture();
  const uint64_t least = chip.number("simt_cache_bytes");
  if (allotted + least <= chip.capacity(Space::UB)) return;
  const bool fits_without_reserve = allotted + least <= chip.extent(Space::UB);
  core.report(FindingKind::BadParameter, fits_without_reserve ? Severity::Warning : Severity::Error,
              "the kernel has {} bytes of UB, which leaves its SIMT threads less than {} KiB of data cache",
              allotted, least >> 10)
      .fix(fmt::format("use at most {} bytes{}", chip.capacity(Space::UB) - least,
                       fits_without_reserve ? ", or build with --cce-disable-vf-stack-reserved-ubuf" : ""));
}

}  // namespace jumar::api::simt
