#include "api/registers/memory_shadow.h"

#include <algorithm>
#include <functional>

#include "machine/memory/definedness.h"
#include "machine/pipes/engine.h"

namespace jumar::abi::vector::reg {

MemoryShadow::MemoryShadow(machine::Core& core)
    : core_(core), base_(core.base_of(Space::UB)), skipped_(core.engine().skipped_work() != nullptr) {
  if (core.kind() == CoreKind::Cube) return;
  if (skipped_) {
    marks_ = core.engine().skipped_work()->marks_of({.place = {.space = Space::UB}, .region = {base_, 1}});
  } else if (machine::load_watcher(core)) {
    marks_ = &machine::defined_bytes(core, Space::UB, base_);
  }
}

template <class Visit>
void MemoryShadow::for_each_unknown(uintptr_t begin, uintptr_t end, Visit visit) const {
  while ((begin = first_unknown(begin, end)) < end) {
    const uintptr_t next = skipped_ ? marks_->first_undefined(begin, end) : marks_->first_defined(begin, end);
    visit(std::exchange(begin, next), next);
  }
}

diag::Site MemoryShadow::load_unknown(uint32_t offset, uint32_t bytes, uint8_t* undefined,
                                      diag::Site load) const {
  const uintptr_t start = base_ + offset;
  const uint8_t* known = skipped_ ? nullptr : machine::known_bits(core_, start);
  diag::Site origin;
  std::memset(undefined, 0, bytes);
  for_each_unknown(start, start + bytes, [&](uintptr_t begin, uintptr_t end) {
    if (known) {
      std::transform(known + (begin - start), known + (end - start), undefined + (begin - start),
                     std::bit_not{});
    } else {
      std::memset(undefined + (begin - start), UINT8_MAX, end - begin);
    }
    if (!origin) origin = {origins_.at(begin - base_)};
    if (!origin) origin = load;
  });
  return origin;
}

void MemoryShadow::store_unknown(uint32_t offset, uint32_t bytes, const Data& data, diag::Site store) {
  const uint8_t *first = data.undefined, *last = first + bytes;
  const uintptr_t start = base_ + offset;
  bool any = false;
  for (const uint8_t* at = first; at < last;) {
    const uint8_t* begin = std::find_if(at, last, std::identity{});
    mark(start + (at - first), start + (begin - first), true);
    at = std::find(begin, last, 0);
    mark(start + (begin - first), start + (at - first), false);
    any |= begin < at;
  }
  if (!any || skipped_) return;

  auto set_origin = [&](uint32_t, uint64_t, uint64_t) { return data.origin.id; };
  origins_.update(offset, offset + bytes, set_origin);
  if (std::ranges::count(spoilers_, store, &Spoiler::store) == 0) spoilers_.push_back({store, data.origin});
  const bool partly = std::any_of(first, last, [](uint8_t bits) { return bits != 0 && bits != UINT8_MAX; });
  if (uint8_t* known = machine::known_bits(core_, start, partly))
    std::transform(first, last, known, std::bit_not{});
}

void MemoryShadow::access(uintptr_t address, size_t bytes, isa::AccessKind kind) {
  if (!skipped_) return machine::watch_thread_access(core_, Space::UB, address, bytes, kind);
  if (kind != isa::AccessKind::Write && first_unknown(address, address + bytes) < address + bytes)
    core_.engine().skipped_work()->stop(core_.site(), "scalar code in a vector function loads a value");
  if (kind != isa::AccessKind::Read) mark(address, address + bytes, true);
}

void MemoryShadow::report_steering(std::string_view what, diag::Site origin) const {
  if (skipped_) core_.engine().skipped_work()->stop(core_.site(), fmt::format("{} depends on values", what));
  core_.error(FindingKind::Uninitialized, "{} depends on undefined values", what)
      .label({origin, "they enter a register here", Pipe::V, core_.name()})
      .fix("write these values first, or leave their lanes out with a mask");
}

void MemoryShadow::describe(isa::VectorFunction& function) {
  std::vector<isa::Run> runs;
  const size_t stores = function.footprint.size();
  for (const auto [store, origin] : spoilers_) {
    runs.clear();
    for (const isa::Access& access : std::span(function.footprint).first(stores)) {
      if (access.site != store || !access.writes()) continue;
      access.region.for_each_run([&](uintptr_t low, uintptr_t high) {
        for_each_unknown(
            low, high, [&](uintptr_t begin, uintptr_t end) { runs.push_back({begin - base_, end - base_}); });
      });
    }
    if (runs.empty()) continue;
    const isa::Place place = std::ranges::find(function.footprint, store, &isa::Access::site)->place;
    for (isa::Access& access :
         function.add_runs("a store", isa::AccessKind::Write, {.address = base_, .space = Space::UB}, runs)) {
      access.place = place;
      access.junk = true;
      access.site = store;
      access.origin = origin;
    }
  }
  spoilers_.clear();
}

}  // namespace jumar::abi::vector::reg
