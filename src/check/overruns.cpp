// Finds the overruns of on-chip buffers that do harm. The hardware knows nothing of buffers, so an overrun by
// itself is only a warning (machine/memory/bounds.cpp). Here the bytes that it stores outside its buffer are
// marked, and it becomes an error when a read meets the wrong buffer's data:
//
//   Duplicate(a, 1, 70)   `a` has 64 elements, so the first 6 of `b` are marked
//   Add(c, b, b, 64)      an error if `b` had data there; and if `b` is written anew, for a read of a[64]
//
// A raw pointer has no buffer, and is taken to belong to the one in which its access starts, unless the
// program has no pointer into that one. A program may span two buffers on purpose that way, or with a tensor
// that it has placed by hand. Such a store counts only if it destroys data that nothing has read, or if a
// read then mixes its bytes with the neighbour's own.
#include <cstring>

#include "check/factories.h"
#include "check/per_core.h"
#include "machine/memory/bounds.h"
#include "machine/memory/buffer_table.h"
#include "machine/memory/definedness.h"
#include "machine/memory/shadow_map.h"
#include "machine/pipes/engine.h"

namespace jumar::check {
namespace {

using isa::Access;
using machine::BufferInfo;
using machine::Core;

enum class Effect : uint8_t {
  Harmless,    // no one's data was there
  Replaced,    // a neighbour's was
  Destroyed,   // the same, and certainly by accident
  Overwritten  // the neighbour has since written over the overrun's data
};

struct Mark {
  diag::Site site;
  const char* name;
  abi::BufferId buffer;
  bool allocated;    // the buffer is known, and was not placed by hand
  bool keeps_value;  // what was replaced is in Memory::replaced
  Effect effect;

  auto operator<=>(const Mark&) const = default;
};

struct Memory {
  uintptr_t base = 0;
  uintptr_t low = UINTPTR_MAX, high = 0;  // around all marks
  machine::ShadowMap marks;               // indices into Marks::all; 0 is none
  std::vector<std::byte> replaced;
};

struct Marks {
  std::array<Memory, kSpaceCount> memories;
  std::vector<Mark> all{1};
  std::map<Mark, uint32_t> indices;

  uint32_t index_of(const Mark& mark) {
    const auto [entry, added] = indices.try_emplace(mark, all.size());
    if (added) all.push_back(mark);
    return entry->second;
  }
};

struct State {
  bool is_suspect = false;         // some core of the group has marks
  Marks marks;                     // for this block
  std::set<diag::Site> explained;  // the lines whose overrun an error tells of
};

// An access, and what it is part of.
struct Subject {
  const Core& core;
  diag::Site site;
  const char* name;
  Pipe pipe;
  const Access& access;
  bool has_run;  // natively
  std::span<const Access> footprint;
};

constexpr uint64_t kNear = 64;

bool is_judged(const Access& access) {
  return access.place.space != Space::GM && access.in_bounds && !access.region.empty();
}

// The buffer that the access should stay in, or 0.
abi::BufferId buffer_of(const Core& core, const Access& access) {
  const Space space = access.place.space;
  if (!arch::has_space(core.kind(), space)) return 0;
  if (access.place.buffer != 0)
    return core.buffers()[access.place.buffer].space == space ? access.place.buffer : 0;
  // Two runs may be two buffers that take turns.
  if (access.region.run_count() == 2) return 0;
  const machine::BufferTable& buffers = core.buffers();
  const uint64_t low = access.region.low() - core.base_of(space);
  const abi::BufferId start = buffers.longest_at(space, low);
  const BufferInfo& first = buffers[start];
  if (start == 0 || first.has_pointer || first.hand_placed) return start;
  // No pointer into that buffer exists, so the access has strayed from a neighbour, if one is near.
  const uint64_t end = first.offset + first.bytes, high = low + (access.region.high() - access.region.low());
  abi::BufferId neighbour = 0;
  for (const BufferInfo& other : buffers.all()) {
    if (other.space != space || !other.has_pointer) continue;
    const uint64_t other_end = other.offset + other.bytes;
    if (other.offset <= low && low < other_end) return start;
    const bool from_above = other.offset >= end && other.offset - low <= kNear,
               from_below = other_end <= first.offset && high - other_end <= kNear;
    if (from_above || from_below) neighbour = &other - buffers.all().data();
  }
  return neighbour != 0 ? neighbour : start;
}

// A quick test, which may say no for an access that does.
bool stays_inside(const Core& core, const Access& access) {
  if (!access.writes() || access.place.space == Space::GM) return true;
  const BufferInfo& buffer = core.buffers()[access.place.buffer];
  const uintptr_t begin = core.base_of(buffer.space) + buffer.offset;
  return access.region.low() >= begin && access.region.high() <= begin + buffer.bytes;
}

class OverrunCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Execute}; }

  void on_block_begin(const Core& core) override {
    if (state(core).marks.all.size() > 1) state(core).marks = {};
  }

  void on_execute(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (!state(core).is_suspect && std::ranges::all_of(instruction.footprint, [&](const Access& access) {
          return stays_inside(core, access);
        })) [[likely]]
      return;
    for (const bool writes : {false, true})
      for (const Access& access : instruction.footprint)
        if (is_judged(access) && (writes ? access.writes() : access.reads()))
          judge({core, access.site ? access.site : op.site, instruction.name, instruction.pipe, access,
                 !instruction.rerunnable, instruction.footprint},
                writes);
  }

  void on_scalar(const Core& core, const machine::Op& op, const Access& access,
                 machine::ScalarPath) override {
    if (is_judged(access)) judge({core, op.site, nullptr, Pipe::S, access, true}, access.writes());
  }

  // The error says all that the warning at its line does.
  void on_launch_end(const machine::Launch& launch) override {
    std::set<diag::Site> harmful;
    for (const auto& core : launch.cores()) harmful.merge(state(*core).explained);
    for (const auto& core : launch.cores())
      core->findings().erase_if([&](const diag::Cause& cause) {
        return cause.rule == machine::kOverrun && harmful.contains(cause.site);
      });
  }

 private:
  [[gnu::noinline]] void judge(const Subject& subject, bool writes) {
    const Access& access = subject.access;
    Marks& owner = state(subject.core.owner_of(access.region.low())).marks;
    const Memory& memory = owner.memories[index_of(access.place.space)];
    const bool meets_marks = access.region.low() < memory.high && memory.low < access.region.high();
    if (!writes) return meets_marks ? read(subject, owner) : void();
    const abi::BufferId id = buffer_of(subject.core, access);
    uintptr_t begin = 0, end = UINTPTR_MAX;
    if (const BufferInfo& buffer = subject.core.buffers()[id]; buffer.bytes != 0) {
      begin = subject.core.base_of(buffer.space) + buffer.offset;
      end = begin + buffer.bytes;
    }
    if (meets_marks) write_inside(owner, access, id, begin, end);
    if (access.region.low() < begin || access.region.high() > end) write_outside(subject, id, begin, end);
  }

  // Calls change(index, begin, end) for the marks of the access's bytes within [low, high).
  template <class Change>
  static void update(Memory& memory, const Access& access, uintptr_t low, uintptr_t high, Change change) {
    auto by_address = [&](uint32_t index, uint64_t begin, uint64_t end) {
      return change(index, memory.base + begin, memory.base + end);
    };
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      if (begin < high && low < end)
        memory.marks.update(std::max(begin, low) - memory.base, std::min(end, high) - memory.base,
                            by_address);
    });
  }

  [[gnu::noinline]] static void write_inside(Marks& owner, const Access& access, abi::BufferId id,
                                             uintptr_t low, uintptr_t high) {
    Memory& memory = owner.memories[index_of(access.place.space)];
    update(memory, access, std::max(low, memory.low), std::min(high, memory.high),
           [&](uint32_t index, uintptr_t, uintptr_t) -> uint32_t {
             Mark mark = owner.all[index];
             if (index == 0 || !mark.allocated || mark.buffer == id) return 0;
             mark.effect = Effect::Overwritten;
             return owner.index_of(mark);
           });
  }

  [[gnu::noinline]] void write_outside(const Subject& subject, abi::BufferId id, uintptr_t first,
                                       uintptr_t last) {
    const Core& core = subject.core;
    const Space space = subject.access.place.space;
    Marks& own = state(core).marks;
    Memory& memory = own.memories[index_of(space)];
    for (const auto& member : core.launch().cores_of(core.group())) state(*member).is_suspect = true;
    memory.base = core.base_of(space);
    memory.replaced.resize(core.architecture().extent(space));
    const machine::DefinedBytes& defined = machine::defined_bytes(core, space, memory.base);
    const bool allocated = subject.access.place.buffer != 0 && !core.buffers()[id].hand_placed;
    const auto mark_span = [&](uint32_t index, uintptr_t begin, uintptr_t end) {
      memory.low = std::min(memory.low, begin);
      memory.high = std::max(memory.high, end);
      const Mark before = own.all[index];
      if (index != 0 && before.effect != Effect::Overwritten) return index;
      Effect effect = Effect::Harmless;
      if (const uintptr_t data = defined.first_defined(begin, end); data < end) {
        const bool unread = subject.pipe != Pipe::S && !reads_too(subject, data) &&
                            core.engine().ordering().is_unread(space, data);
        effect = allocated || unread ? Effect::Destroyed : Effect::Replaced;
        std::memcpy(&memory.replaced[begin - memory.base], reinterpret_cast<void*>(begin), end - begin);
      }
      return own.index_of({subject.site, subject.name, id, allocated, !subject.has_run, effect});
    };
    update(memory, subject.access, memory.base, first, mark_span);
    update(memory, subject.access, last, UINTPTR_MAX, mark_span);
  }

  static bool reads_too(const Subject& subject, uintptr_t address) {
    return std::ranges::any_of(subject.footprint, [&](const Access& access) {
      return access.reads() && access.region.touches(address, address + 1);
    });
  }

  [[gnu::noinline]] void read(const Subject& subject, Marks& owner) {
    const Access& access = subject.access;
    const Core& core = subject.core;
    const Space space = access.place.space;
    if (!arch::has_space(core.kind(), space)) return;
    Memory& memory = owner.memories[index_of(space)];
    const abi::BufferId id = access.place.buffer != 0
                                 ? access.place.buffer
                                 : core.buffers().longest_at(space, access.region.low() - memory.base);
    const BufferInfo& buffer = core.buffers()[id];
    const machine::DefinedBytes& defined = machine::defined_bytes(core, space, memory.base);
    std::optional<std::tuple<Mark, uintptr_t, uintptr_t>> harm;
    bool has_own_data = false;
    update(memory, access, memory.base, UINTPTR_MAX, [&](uint32_t index, uintptr_t begin, uintptr_t end) {
      const Mark& mark = owner.all[index];
      const bool inside =
          end - memory.base > buffer.offset && begin - memory.base < buffer.offset + buffer.bytes;
      const auto differs = [&] {
        return !mark.keeps_value || std::memcmp(&memory.replaced[begin - memory.base],
                                                reinterpret_cast<void*>(begin), end - begin) != 0;
      };
      if (index == 0 || (mark.effect == Effect::Overwritten && mark.buffer != id)) {
        has_own_data = has_own_data || defined.first_defined(begin, end) < end;
      } else if (mark.buffer == id ? mark.effect == Effect::Overwritten
                                   : inside && mark.effect != Effect::Harmless && differs()) {
        if (!harm) harm = {mark, begin, begin};
        if (auto& harmed_end = std::get<2>(*harm); harmed_end == begin) harmed_end = end;
      }
      return index;
    });
    if (!harm) return;
    const auto& [mark, begin, end] = *harm;
    if (mark.effect != Effect::Replaced || has_own_data) report_harm(subject, id, mark, begin, end);
  }

  static std::string actor(const char* name) { return name ? fmt::format("`{}`", name) : "the scalar unit"; }

  [[gnu::cold]] void report_harm(const Subject& reader, abi::BufferId read_through, const Mark& mark,
                                 uintptr_t begin, uintptr_t end) {
    const Core& core = reader.core;
    const Space space = reader.access.place.space;
    const BufferInfo& own = core.buffers()[mark.buffer];
    const bool lost = mark.effect == Effect::Overwritten;
    state(core).explained.insert({mark.site, lost ? reader.site : mark.site});
    diag::FindingDraft draft = core.findings().count(FindingKind::OutOfBounds, Severity::Error,
                                                     {"past an allocation", mark.site, {}}, core.name());
    if (!draft) return;
    draft->message =
        fmt::format("{} writes {} of its buffer in {}, {}", actor(mark.name),
                    begin < core.base_of(space) + own.offset ? "before the start" : "past the end", space,
                    lost ? "and its data there is overwritten before it is used"
                         : "over another buffer's data that is then used");
    draft.here(fmt::format("writes {}", machine::describe_bytes(space, begin, end)))
        .label({reader.site, fmt::format("{} reads those bytes here", actor(reader.name)), reader.pipe,
                core.name()})
        .label({own.site,
                fmt::format("its buffer is {:#06x}..{:#06x}", own.offset, own.offset + own.bytes),
                {},
                core.name()})
        .buffer(own.site)
        .culprit(own.site, (begin < core.base_of(space) + own.offset ? "before " : "past ") + own.name())
        .buffer(lost ? diag::Site{} : core.buffers()[read_through].site)
        .fix("make the buffer large enough, or write only the elements that it has");
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_overrun_check() { return std::make_unique<OverrunCheck>(); }

}  // namespace jumar::check
