#include "machine/memory/locals.h"

#include <algorithm>
#include <cstring>

#include "machine/core.h"
#include "machine/memory/definedness.h"
#include "machine/memory/on_chip_memory.h"

namespace jumar::machine {
namespace {

// What an unwritten variable holds: huge and negative in every type. The library and libc write to variables
// with no hook, so a byte that no longer holds this has been written.
constexpr uint8_t kUnwritten = 0xFA;

// The part of a core's private memory where watched arrays lie far apart, with their flags. Whatever else
// kernel code touches there is out of bounds.
class Arena {
 public:
  Arena() {
    const OnChipMemory& memory = OnChipMemory::instance();
    const uintptr_t slot = memory.slot_of(Core::current().stack_top());
    end_ = slot + memory.private_bytes();
    // A negative index must land in the arena too.
    next_ = slot + memory.heap_end() + (memory.private_bytes() - memory.heap_end()) / 4;
  }

  // Returns 0 if there is no room.
  uintptr_t take(size_t bytes, bool apart) {
    if (std::vector<uintptr_t>& spare = spare_of(bytes, apart); !spare.empty()) {
      const uintptr_t place = spare.back();
      spare.pop_back();
      return place;
    }
    // Thousands of SIMT threads cannot each have a wide gap.
    constexpr size_t kWideGaps = 16, kWideGap = 64 << 10, kNarrowGap = 256;
    const size_t gap = !apart ? 0 : arrays_++ < kWideGaps ? kWideGap : kNarrowGap;
    const size_t taken = (bytes + kArenaAlignment - 1) / kArenaAlignment * kArenaAlignment + 2 * gap;
    return taken > end_ - next_ ? 0 : std::exchange(next_, next_ + taken) + gap;
  }
  void give_back(uintptr_t place, size_t bytes, bool apart) { spare_of(bytes, apart).push_back(place); }

 private:
  struct Spare {
    size_t bytes;
    bool apart;
    std::vector<uintptr_t> places;
  };

  std::vector<uintptr_t>& spare_of(size_t bytes, bool apart) {
    for (Spare& spare : spares_)
      if (spare.bytes == bytes && spare.apart == apart) return spare.places;
    return spares_.emplace_back(bytes, apart).places;
  }

  uintptr_t next_, end_;
  size_t arrays_ = 0;
  std::vector<Spare> spares_;
};

void (*interceptor)(uintptr_t, size_t) = nullptr;
// The hooks look no further unless some local is watched, so this ends the chain of an intercepted fiber.
Local stand_in{.name = ""};

diag::Site declaration_of(const Local& local) {
  const auto caller = reinterpret_cast<uintptr_t>(local.declaration);
  return diag::intern_site({&caller, 1});
}

[[gnu::always_inline]] inline void make_unwritten(Local& local) {
  std::memset(reinterpret_cast<void*>(local.begin), kUnwritten, local.bytes);
  std::memset(local.few_flags, 1, sizeof local.few_flags);
  if (local.unwritten != local.few_flags) std::memset(local.unwritten, 1, local.bytes);
}

// Where the chain has this variable, or else its end.
Local** link_to(const Local* local) {
  Local** link = &innermost_local();
  while (*link && *link != local) link = &(*link)->outer;
  return link;
}

[[gnu::always_inline]] inline void* enter(Local& local, void* declared, size_t bytes, Contents contents,
                                          const char* name, bool moves) {
  Core* core = Core::current_or_null();
  local.begin = reinterpret_cast<uintptr_t>(declared);
  if (!core || bytes == 0 || core->stack_top() - local.begin > OnChipMemory::kStackTop) return declared;

  const bool initialised = contents == Contents::Initialised;
  if (moves) local.begin = core->block_state<Arena>().take(bytes, true);
  local.unwritten = initialised ? nullptr
                    : bytes <= sizeof local.few_flags
                        ? local.few_flags
                        : reinterpret_cast<uint8_t*>(core->block_state<Arena>().take(bytes, false));
  if (local.begin == 0 || (!initialised && !local.unwritten)) {
    core->warning(FindingKind::Unchecked,
                  "`{}` is not checked: the core's local variables are too many or too large", name);
    return declared;
  }
  void* const place = reinterpret_cast<void*>(local.begin);
  local.bytes = bytes;
  if (!initialised) make_unwritten(local);
  local.outer = std::exchange(innermost_local(), &local);
  local.name = name;
  local.declaration = __builtin_return_address(0);
  local.contents = contents;
  local.has_moved = moves;
  return place;
}

[[gnu::noinline]] void report_overrun(uintptr_t begin, uintptr_t end, isa::AccessKind kind) {
  const auto distance = [&](const Local& local) {
    return begin < local.begin ? local.begin - begin : end - (local.begin + local.bytes);
  };
  const Local* nearest = innermost_local();
  for (const Local* local = nearest; local; local = local->outer)
    if (distance(*local) < distance(*nearest)) nearest = local;
  Core::current()
      .error(FindingKind::OutOfBounds, "the kernel {} {} bytes {} of `{}`, a local array of {} bytes",
             kind == isa::AccessKind::Read ? "reads" : "writes", distance(*nearest),
             begin < nearest->begin ? "before the start" : "past the end", nearest->name, nearest->bytes)
      .label({declaration_of(*nearest), "declared here"});
}

[[gnu::noinline]] void load_unwritten(const Local& local, uintptr_t address, size_t bytes) {
  uint8_t *flags = local.unwritten + (address - local.begin), *values = reinterpret_cast<uint8_t*>(address);
  size_t unwritten = 0;
  for (size_t index = 0; index < bytes; ++index) {
    if (flags[index] && values[index] != kUnwritten) return void(std::memset(flags, 0, bytes));
    unwritten += flags[index];
  }
  Core& core = Core::current();
  const bool partly = unwritten < bytes;
  if (!load_watcher(core) || (partly && local.contents == Contents::Padded)) return;
  const LoadWatcher::Filler filler = load_watcher(core)->on_undefined_load(
      core, {.begin = address,
             .end = address + bytes,
             .site = core.site(),
             .variable = local.name,
             .declaration = declaration_of(local),
             .may_be_innocent = local.contents != Contents::Numbers || (partly && bytes > sizeof(uint64_t))});
  for (size_t index = 0; filler && index < bytes; ++index)
    if (std::exchange(flags[index], 0)) values[index] = filler(address + index);
}

template <class Word>
[[gnu::always_inline]] inline bool touch_flags(uint8_t* flags, bool writes) {
  Word word = 0;
  writes ? std::memcpy(flags, &word, sizeof word) : std::memcpy(&word, flags, sizeof word);
  return word != 0;
}

// Clears the flags for a store. Returns whether any is set for a load.
[[gnu::always_inline]] inline bool touch_flags(uint8_t* flags, size_t bytes, bool writes) {
  if (bytes == sizeof(uint32_t)) return touch_flags<uint32_t>(flags, writes);
  if (bytes == sizeof(uint64_t)) return touch_flags<uint64_t>(flags, writes);
  if (writes) std::memset(flags, 0, bytes);
  return !writes && std::memchr(flags, 1, bytes);
}

}  // namespace

bool watch_locals(uintptr_t address, size_t bytes, isa::AccessKind kind) {
  if (interceptor) [[unlikely]] {
    interceptor(address, bytes);
    if (innermost_local() == &stand_in) return false;
  }
  // Every local lies in the private slot, and the innermost one's record on its stack.
  const OnChipMemory& memory = OnChipMemory::instance();
  const uintptr_t offset = address - memory.slot_of(reinterpret_cast<uintptr_t>(innermost_local()));
  if (offset >= memory.private_bytes() || bytes == 0) return false;
  for (const Local* local = innermost_local(); local; local = local->outer) {
    const uintptr_t into = address - local->begin;
    if (into >= local->bytes || bytes > local->bytes - into) continue;
    if (local->unwritten && touch_flags(local->unwritten + into, bytes, kind == isa::AccessKind::Write))
      load_unwritten(*local, address, bytes);
    return true;
  }
  if (offset >= memory.heap_end()) report_overrun(address, address + bytes, kind);
  return true;
}

void intercept_accesses(void (*hook)(uintptr_t, size_t)) {
  interceptor = hook;
  *link_to(&stand_in) = &stand_in;
}

extern "C" {

// Returns where the variable is from now on. Unless it is initialised, that is filled with a pattern.
JUMAR_ENTRY void* jumar_hook_enter_local(Local* local, void* declared, size_t bytes, Contents contents,
                                         int moves, const char* name) {
  return enter(*local, declared, bytes, contents, name, moves != 0);
}

// A loop starts another round, in which the variable is a new one: see src/driver/ir/jumps.h.
JUMAR_ENTRY void jumar_hook_renew_local(Local* local, int is_certain) {
  if (!*link_to(local)) return;
  if (is_certain != 0) return make_unwritten(*local);
  Core::current()
      .warning(FindingKind::Unchecked, "Jumar cannot tell whether `{}` keeps its value for the next round",
               local->name)
      .label({declaration_of(*local),
              "a jump passes its declaration, which may be inside the loop or before it"})
      .fix("put braces around the variable's scope, so that no jump enters it");
}

// The variable may never have been entered, and a temporary may outlive one that was made after it.
JUMAR_ENTRY void jumar_hook_leave_local(Local* local) {
  Local** link = link_to(local);
  if (!*link) return;
  *link = local->outer;
  const auto give_back = [&](uintptr_t place, bool apart) {
    Core::current().block_state<Arena>().give_back(place, local->bytes, apart);
  };
  if (local->has_moved) give_back(local->begin, true);
  if (local->unwritten && local->unwritten != local->few_flags)
    give_back(reinterpret_cast<uintptr_t>(local->unwritten), false);
}
}

}  // namespace jumar::machine
