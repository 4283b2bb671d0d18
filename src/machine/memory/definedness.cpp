#include "machine/memory/definedness.h"

#include <bit>

#include "machine/core.h"
#include "machine/memory/global_memory.h"

namespace jumar::machine {
namespace {

struct Definedness {
  std::array<DefinedBytes, kSpaceCount> memories;
  std::vector<uint8_t> known_bits;
  LoadWatcher* watcher = nullptr;
  std::array<Allocation*, 4> recent{};  // that threads have touched
  size_t misses = 0;

  DefinedBytes& of_global(uintptr_t address) {
    for (Allocation* known : recent)
      if (known && address - known->begin < known->end - known->begin) return known->defined;
    return (recent[misses++ % recent.size()] = GlobalMemory::instance().find(address))->defined;
  }
};

// Calls visit(address, known bits) for each undefined byte.
template <class Visit>
void for_each_undefined(const Core& core, const UndefinedLoad& load, Visit visit) {
  const DefinedBytes& defined = defined_bytes(core, load.space, load.begin);
  const uint8_t* known = load.space == Space::UB ? known_bits(core, load.begin) : nullptr;
  for (uintptr_t at = load.begin; (at = defined.first_undefined(at, load.end)) < load.end; ++at)
    visit(at, known ? known[at - load.begin] : uint8_t{0});
}

}  // namespace

DefinedBytes& defined_bytes(const Core& core, Space space, uintptr_t address) {
  if (space == Space::GM) return GlobalMemory::instance().find(address)->defined;
  const Core& owner = core.owner_of(address);
  DefinedBytes& defined = owner.shadow<Definedness>().memories[index_of(space)];
  if (!defined.has_memory()) [[unlikely]]
    defined = {owner.base_of(space), owner.base_of(space) + core.architecture().extent(space)};
  return defined;
}

uint8_t* known_bits(const Core& core, uintptr_t address, bool made) {
  const Core& owner = core.owner_of(address);
  std::vector<uint8_t>& bits = owner.shadow<Definedness>().known_bits;
  if (made) bits.resize(core.architecture().extent(Space::UB));
  return bits.empty() ? nullptr : &bits[address - owner.base_of(Space::UB)];
}

LoadWatcher*& load_watcher(const Core& core) { return core.shadow<Definedness>().watcher; }

void announce_undefined_load(const Core& core, UndefinedLoad load, isa::AccessKind kind) {
  size_t unknown = 0;
  for_each_undefined(core, load, [&](uintptr_t, uint8_t known) { unknown += known != UINT8_MAX; });
  if (unknown == 0) return;
  // An atomic may only exchange the value, and what is wider than a number may be a struct.
  const size_t bytes = load.end - load.begin;
  load.may_be_innocent |= kind != isa::AccessKind::Read || (unknown < bytes && bytes > sizeof(uint64_t));
  const LoadWatcher::Filler filler = load_watcher(core)->on_undefined_load(core, load);
  if (!filler) return;
  for_each_undefined(core, load, [&](uintptr_t at, uint8_t known) {
    uint8_t& byte = *reinterpret_cast<uint8_t*>(at);
    byte = (byte & known) | (filler(at) & ~known);
  });
  defined_bytes(core, load.space, load.begin).define(load.begin, load.end);
}

std::optional<uint64_t> undefined_result(const Core& core, diag::Site site, Pipe pipe, const char* reason,
                                         uint64_t place) {
  LoadWatcher* watcher = load_watcher(core);
  if (!watcher) return std::nullopt;
  const LoadWatcher::Filler filler = watcher->on_undefined_load(
      core, {.begin = 0, .end = 0, .site = site, .pipe = pipe, .may_be_innocent = true, .reason = reason});
  if (!filler) return std::nullopt;
  std::array<uint8_t, sizeof(uint64_t)> bytes{};
  for (size_t index = 0; index < bytes.size(); ++index) bytes[index] = filler(place * bytes.size() + index);
  return std::bit_cast<uint64_t>(bytes);
}

void watch_thread_access(const Core& core, Space space, uintptr_t address, size_t bytes,
                         isa::AccessKind kind) {
  Definedness& state = core.shadow<Definedness>();
  if (!state.watcher) return;
  const auto tell_watcher = [&] {
    state.watcher->on_thread_access(core, {"a thread's access", kind, {.space = space}, {address, bytes}});
  };
  if (state.watcher->follows_threads) [[unlikely]]
    tell_watcher();
  DefinedBytes& on_chip = state.memories[index_of(space)];
  DefinedBytes& defined = space == Space::GM     ? state.of_global(address)
                          : on_chip.has_memory() ? on_chip
                                                 : defined_bytes(core, space, address);
  const uintptr_t end = address + bytes;
  if (defined.is_defined_up_to(end)) return;
  if (kind != isa::AccessKind::Write && defined.first_undefined(address, end) < end) [[unlikely]] {
    announce_undefined_load(core, {address, end, core.site(), space, Pipe::V}, kind);
    // This may have started a trial, which has then missed the access.
    if (state.watcher->follows_threads) tell_watcher();
  }
  if (kind != isa::AccessKind::Read) defined.define(address, end);
}

}  // namespace jumar::machine
