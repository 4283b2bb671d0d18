// Entry points for a core's identity and memory.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "api/c_api/placement.h"
#include "api/core/allocation.h"
#include "api/cube/load_registers.h"
#include "api/simt/function.h"
#include "jumar/abi/core.h"
#include "jumar/abi/sync.h"
#include "jumar/abi/vector.h"
#include "machine/core.h"
#include "machine/launch.h"
#include "machine/loop_modes.h"
#include "machine/memory/on_chip_memory.h"
#include "machine/modes.h"
#include "machine/pipes/engine.h"

namespace jumar::abi {
namespace {

using arch::kCacheLineBytes;
using machine::Core;

struct KeyedMemory {
  std::map<std::pair<const void*, size_t>, void*> places;
};

}  // namespace

CoreIdentity identity() { return Core::current().identity(); }

uint32_t physical_core() { return Core::current().hardware_id(); }
uintptr_t stack_base() { return Core::current().stack_top(); }

uint32_t runtime_ub_bytes() {
  const Core& core = Core::current();
  const arch::Architecture& chip = core.architecture();
  return chip.capacity(Space::UB) - (core.launch().spec().calls_simt ? chip.number("simt_cache_bytes") : 0);
}

void* on_chip_address(Space space, uint64_t address) {
  return Core::current().resolve({.address = address, .space = space}).data<void>();
}

Space space_of(const volatile void* pointer, Space fallback) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address <= UINT32_MAX) return fallback;
  const auto location = machine::OnChipMemory::instance().locate(address);
  return location ? location->space : Space::GM;
}

void* on_chip_array(Space space, const void* key, size_t bytes, size_t alignment) {
  Core& core = Core::current();
  void*& place = core.block_state<KeyedMemory>().places[{key, bytes}];
  if (!place) {
    api::note_placed_array(core);
    const uint32_t offset =
        api::place_static_array(core, space, bytes, std::max<size_t>(alignment, arch::alignment_of(space)));
    place = on_chip_address(space, offset);
  }
  return place;
}

void* dynamic_ub() { return on_chip_address(Space::UB, api::dynamic_ub_offset(Core::current())); }

void* block_local(const void* key, size_t bytes, const void* initial) {
  Core& core = Core::current();
  void*& place = core.block_state<KeyedMemory>().places[{key, bytes}];
  if (!place) {
    place = core.private_memory(bytes);
    if (initial) std::memcpy(place, initial, bytes);
  }
  return place;
}

void report(FindingKind kind, Severity severity, const char* format, ...) {
  Core& core = Core::current();
  diag::FindingDraft draft = core.findings().count(kind, severity, {format, core.site(), {}}, core.name());
  if (!draft) return;
  std::array<char, 1024> message{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  draft->message = message.data();
}

void unsupported(const char* what) { Core::current().unsupported(what); }

void not_on_this_chip(const char* what, const char* instead) {
  Core::current().not_on_this_chip(what, instead ? instead : "");
}

void vector::mark() {}
void cube::mark() {}

void flush_data_cache(const volatile void* line) {
  const auto address = reinterpret_cast<uintptr_t>(line);
  const uintptr_t end = line ? (address / kCacheLineBytes + 1) * kCacheLineBytes : UINTPTR_MAX;
  Core& core = Core::current();
  if (api::simt::Function* function = api::simt::Function::running(core))
    return function->flush_data_cache(address, end);
  core.flush_data_cache(address, end);
}

void load_past_cache(void* value, const volatile void* address, size_t bytes) {
  // A SIMT thread's access is known by its caller.
  Core::current().engine().scalar().access_once(reinterpret_cast<uintptr_t>(address), bytes,
                                                isa::AccessKind::Read, machine::ScalarPath::Bypass,
                                                reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
  std::memcpy(value, const_cast<const void*>(address), bytes);
}

void store_past_cache(volatile void* address, const void* value, size_t bytes) {
  Core::current().scalar_access(reinterpret_cast<uintptr_t>(address), bytes, isa::AccessKind::Write,
                                machine::ScalarPath::Bypass);
  std::memcpy(const_cast<void*>(address), value, bytes);
}

void reset_modes() {
  Core& core = Core::current();
  auto& modes = core.registers<machine::Modes>();
  const machine::Modes fresh;
  modes.atomic = fresh.atomic;
  modes.atomic_type = fresh.atomic_type;
  if (!core.has("init_resets_mask")) return;
  modes.mask = fresh.mask;
  modes.mask_counts = fresh.mask_counts;
  auto& loads = core.block_state<api::LoadRegisters>();
  loads.pad_value = loads.boundary = 0;
  if (!core.has("ctrl_v2")) return;
  constexpr uint64_t kKept = machine::Modes::kKeepsInfinity;
  modes.control = (modes.control & kKept) | (fresh.control & ~kKept);
  modes.store_atomic_config = fresh.store_atomic_config;
  core.registers<machine::LoopModes>() = {};
  constexpr uint64_t kHalfOne = 0x3C00;
  vector::set_deq_scale(kHalfOne, DataType::Half);
}

}  // namespace jumar::abi
