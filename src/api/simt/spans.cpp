#include "api/simt/spans.h"

#include <algorithm>

#include "jumar/abi/simt.h"
#include "machine/memory/global_memory.h"

namespace jumar::api::simt {

Spans::Spans(machine::Core& core, const Turn& turn) : turn_(turn) {
  const uintptr_t ub = core.base_of(Space::UB);
  recent_.fill(&memories_.emplace_back(Memory{ub, ub + core.architecture().extent(Space::UB), Space::UB}));
}

Memory* Spans::search(uintptr_t address, size_t bytes) {
  const auto known =
      std::ranges::find_if(memories_, [&](const Memory& memory) { return holds(memory, address, bytes); });
  Memory* found = known != memories_.end() ? &*known : nullptr;
  if (!found) {
    const machine::Allocation* allocation = machine::GlobalMemory::instance().find(address);
    if (!allocation || !holds({allocation->begin, allocation->end}, address, bytes)) return nullptr;
    found = &memories_.emplace_back(Memory{allocation->begin, allocation->end, Space::GM});
    found->written = turn_.held() && turn_.shared().written.contains(found->begin);
  }
  return recent_[searches_++ % recent_.size()] = found;
}

Span& Spans::begin(uint32_t& open, Memory& memory, uintptr_t address, Manner manner, uintptr_t caller,
                   uint16_t thread) {
  using abi::vector::simt::kWarpSize;
  Span span{caller,     manner, address, address, &memory, thread, static_cast<uint16_t>(thread + 1),
            Span::kNone};
  if (open < spans_.size()) {
    const Span& before = spans_[open];
    if (before.caller == span.caller && before.manner.kind() == span.manner.kind() &&
        before.end_thread <= span.first_thread &&
        (before.end_thread - 1) / kWarpSize == span.first_thread / kWarpSize)
      span.joins = open;
  }
  open = spans_.size();
  if (span.manner.kind() != isa::AccessKind::Read) span.memory->last_store = cleared_ + open;
  return spans_.emplace_back(span);
}

void Spans::clear() {
  cleared_ += spans_.size();
  spans_.clear();
}

}  // namespace jumar::api::simt
