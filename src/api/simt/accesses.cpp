#include "api/simt/accesses.h"

namespace jumar::api::simt {

using isa::AccessKind;
using Kind = machine::ThreadEvent::Kind;

Accesses::Accesses(machine::Core& core, Threads& threads, EventLog& log, Turn& turn, bool mixed)
    : threads_(threads),
      log_(log),
      turn_(turn),
      sites_(core.registers<Sites>()),
      spans_(core, turn),
      bounds_(core),
      mixed_(mixed) {}

diag::Site Accesses::site_of(uintptr_t caller) {
  auto& [known, site] = sites_.by_caller[(caller ^ caller >> 8) % sites_.by_caller.size()];
  if (known != caller) [[unlikely]] {
    known = caller;
    site = diag::intern_site({&caller, 1});
  }
  return site;
}

// Returns whether the access polls a word that the machine may see written.
bool Accesses::tell(Memory& memory, uintptr_t address, Manner manner, bool is_volatile, uintptr_t caller) {
  if (changed_word_.bytes != 0) [[unlikely]]
    std::memcpy(changed_word_.place, &changed_word_.true_value, std::exchange(changed_word_.bytes, 0));
  const AccessKind kind = manner.kind();
  if (kind != AccessKind::Read && !memory.written) begin_writing(memory);
  const diag::Site site = site_of(caller);
  log_.append() = {.kind = kind == AccessKind::Read    ? Kind::Load
                           : kind == AccessKind::Write ? Kind::Store
                                                       : Kind::Update,
                   .global = memory.space == Space::GM,
                   .is_volatile = is_volatile,
                   .caching = caching,
                   .thread = static_cast<uint16_t>(threads_.index()),
                   .bytes = static_cast<uint32_t>(manner.bytes),
                   .epoch = static_cast<uint32_t>(manner.epoch),
                   .site = site,
                   .address = address};
  if (kind != AccessKind::Read) log_.await_value();
  const bool global = memory.space == Space::GM;
  if (kind != AccessKind::Read || !(is_volatile || (flushes && global))) return false;
  machine::PausedRead paused = next_read;
  paused.steps = threads_.steps_of_current();
  log_.flush(&paused);
  if (paused.true_value) changed_word_ = {reinterpret_cast<void*>(address), manner.bytes, *paused.true_value};
  if (!is_volatile) plain_polls_[caller] = paused.waits;
  if (paused.waits && mixed_ && !global) flags_.insert(address);
  return paused.waits && (global || mixed_);
}

bool Accesses::polls(uintptr_t caller) const {
  const auto known = plain_polls_.find(caller);
  return known != plain_polls_.end() && known->second;
}

bool Accesses::may_poll(const Memory& memory, uintptr_t caller) const {
  const auto known = plain_polls_.find(caller);
  return memory.space == Space::GM &&
         (known == plain_polls_.end() || known->second || machine::current_trial() == machine::Trial::OfCore);
}

void Accesses::begin_writing(Memory& memory) {
  tell_quiet_loads(&memory);
  memory.written = true;
  const bool global = memory.space == Space::GM;
  if (global && turn_.held()) turn_.shared().written.insert(memory.begin);
  log_.add({.kind = Kind::FirstWrite, .global = global, .before = memory.end});
}

void Accesses::tell_quiet_loads(const Memory* only) {
  for (Span& span : spans_.all()) {
    if (!span.manner.quiet || span.told || (only && span.memory != only)) continue;
    span.told = true;
    log_.add({.kind = Kind::QuietLoads,
              .global = span.memory->space == Space::GM,
              .thread = span.first_thread,
              .threads = static_cast<uint16_t>(span.end_thread - span.first_thread),
              .bytes = static_cast<uint32_t>(span.manner.bytes),
              .epoch = static_cast<uint32_t>(span.manner.epoch),
              .site = site_of(span.caller),
              .address = span.address,
              .value = span.last_address == span.address ? 0 : uint64_t{span.manner.bytes},
              .before = span.memory->end});
  }
}

// A poll is left out of the footprint, as the machine would take it for a race with the flag's store.
void Accesses::close_spans() {
  if (log_.enabled()) tell_quiet_loads();
  for (const Span& span : spans_.all()) {
    const diag::Site site = site_of(span.caller);
    if (span.memory->space == Space::UB && !bounds_.holds(span)) bounds_.report(span, site);
    // The first load of a wait may have come before the proof.
    const bool loads_flag = !flags_.empty() && span.manner.kind() == AccessKind::Read && !span.manner.quiet &&
                            flags_.contains(span.address);
    if (!span.manner.polls && !loads_flag) footprint_.add(span, site);
  }
  tally_.add(spans_.all());
  spans_.clear();
}

void Accesses::barrier() {
  close_spans();
  spans_.memories().front().written = false;
}

void Accesses::begin_turn() {
  std::set<uintptr_t>& written = turn_.shared().written;
  for (Memory& memory : spans_.memories()) {
    if (memory.space != Space::GM) continue;
    if (memory.written) written.insert(memory.begin);
    memory.written = written.contains(memory.begin);
  }
}

}  // namespace jumar::api::simt
