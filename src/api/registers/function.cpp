#include "api/registers/function.h"

#include <algorithm>

#include "isa/native.h"
#include "machine/bounds.h"
#include "machine/global_memory.h"

namespace jumar::abi::vector::reg {
namespace {

using isa::Port;
using machine::Core;

std::string_view name_of(Port port) {
  constexpr std::array<std::string_view, 4> kNames = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};
  return kNames[index_of(port)];
}

// A whole register is the usual size, and needs no call.
void copy(uint8_t* to, const uint8_t* from, size_t bytes) {
  bytes == kBytes ? std::memcpy(to, from, kBytes) : std::memcpy(to, from, bytes);
}

Function& current_function() { return Core::current().block_state<Function>(); }

}  // namespace

const Bytes kPoisoned = filled(machine::kPoison, 1);

// A load may start inside UB and run past its end, which matters only if those lanes are used.
Function::Function()
    : NativeWork(Core::current()),
      memory_(reinterpret_cast<uint8_t*>(core_.base_of(Space::UB))),
      capacity_(core_.architecture().extent(Space::UB)),
      flow_(capacity_ + 2 * kBytes) {}

void Function::begin() {
  if (depth_++) return;
  if (core_.arch() != Arch::Dav3510)
    core_.not_on_this_chip("register-vector programming", "the vector API on `LocalTensor`");
  if (core_.kind() == CoreKind::Cube) {
    core_.error(FindingKind::BadParameter, "a cube core cannot run a vector function")
        .fix("call it under `if ASCEND_IS_AIV`");
    core_.abort_launch();
  }
  work_ = {.kind = isa::WorkKind::VectorFunction};
  start();
  control_ = api::Control(core_);
}

void Function::end() {
  if (--depth_ == 0) retire();
}

bool Function::claim(uintptr_t address, size_t bytes, isa::AccessKind kind, machine::ScalarPath,
                     uintptr_t caller) {
  const uintptr_t offset = address - reinterpret_cast<uintptr_t>(memory_);
  if (offset >= capacity_ || bytes > capacity_ - offset) return false;
  const bool loads = kind == isa::AccessKind::Read;
  ++(loads ? work_.loads : work_.stores);
  flow_.add(isa::Touch{.offset = static_cast<uint32_t>(offset),
                       .bytes = static_cast<uint32_t>(bytes),
                       .port = loads ? Port::ScalarLoad : Port::ScalarStore,
                       .value = flow_.add(isa::Value{}),
                       .caller = caller});
  return true;
}

void Function::retire() {
  const isa::RegisterFlow::Summary& summary = flow_.summarize();
  for (const isa::Hazard& hazard : summary.hazards) report(hazard);
  for (const Unwritten& use : unwritten_) {
    if (flow_.matters(use.value))
      warn(FindingKind::Uninitialized, "a register is used before anything is written to it", use.caller);
  }
  for (const Carried& store : carried_) {
    warn(FindingKind::StateLeak, "the last bytes of an unaligned store never reach UB", store.caller)
        .fix("call `StoreUnAlignPost` after the last `StoreUnAlign`");
  }

  isa::NativeInstruction instruction("vector function", work_);
  const isa::Place memory{.address = reinterpret_cast<uintptr_t>(memory_), .space = Space::UB};
  instruction.add_runs("a load", isa::AccessKind::Read, memory, summary.reads);
  instruction.add_runs("a store", isa::AccessKind::Write, memory, summary.writes);

  first_tag_ += flow_.value_count();
  flow_.clear();
  unwritten_.clear();
  carried_.clear();
  finish(instruction);
}

diag::FindingDraft Function::warn(FindingKind kind, std::string_view message, uintptr_t caller,
                                  uintptr_t other) {
  const diag::Cause cause{message, diag::intern_site({&caller, 1}),
                          other ? diag::intern_site({&other, 1}) : diag::Site{}};
  return core_.findings().add(kind, Severity::Warning, cause, core_.name(), "{}", message);
}

void Function::report(const isa::Hazard& hazard) {
  const auto& [earlier, later, begin, end] = hazard;
  const std::string_view message =
      !stores(later.port)    ? "a load in a vector function may overtake a store to the same bytes"
      : stores(earlier.port) ? "two stores to the same bytes in a vector function may land in either order"
                             : "a store in a vector function may overtake a load of the same bytes";
  diag::FindingDraft finding = warn(FindingKind::Race, message, later.caller, earlier.caller);
  if (!finding) return;
  const auto verb = [](Port port) { return stores(port) ? "writes" : "reads"; };
  const std::string fence =
      fmt::format("AscendC::Reg::LocalMemBar<AscendC::Reg::MemType::{}, AscendC::Reg::MemType::{}>();",
                  name_of(earlier.port), name_of(later.port));
  finding.here(fmt::format("this {} the same bytes", verb(later.port)), Pipe::V)
      .label({diag::intern_site({&earlier.caller, 1}),
              fmt::format("this {} UB {:#06x}..{:#06x}", verb(earlier.port), begin, end), Pipe::V,
              core_.name()})
      .note("no register links the two, so the hardware does not keep their order")
      .fix(fmt::format("put `LocalMemBar<MemType::{}, MemType::{}>()` between them", name_of(earlier.port),
                       name_of(later.port)))
      .edit({diag::Edit::Action::InsertBefore, finding->labels.front().site, {fence}});
}

Step::Step(const void* caller)
    : function_(current_function()), caller_(reinterpret_cast<uintptr_t>(caller)), alone_(!function_.depth_) {
  if (alone_) function_.begin();
}

ValueId Step::unwritten() { return function_.unwritten_.emplace_back(add({}), caller_).value; }

void Step::write(Register& dst, const Bytes& bytes, isa::Value value, const MaskSource& active,
                 bool merging) {
  value.in_place[0] = active.value;
  if (active.bits.all()) return write(dst, bytes, add(value));
  if (!value.map.bias) value.map.reach = active.bits.reach();
  Bytes result{};
  if (merging) {
    // Filling a fresh register piece by piece is normal, so this is no use of an unwritten one.
    const Source kept = dst.tag == kUnwritten ? Source{kPoisoned.data()} : read(dst);
    std::memcpy(result.data(), kept.bytes, kBytes);
    value.in_place[1] = kept.value;
  }
  active.bits.for_each_run(
      [&](uint32_t begin, uint32_t end) { std::memcpy(&result[begin], &bytes[begin], end - begin); });
  write(dst, result, add(value));
}

int64_t Step::locate(Address address, uint32_t alignment, const char* access) {
  const auto pointer = reinterpret_cast<uintptr_t>(address);
  const uintptr_t offset = pointer >> 32 ? pointer - reinterpret_cast<uintptr_t>(function_.memory_) : pointer;
  // Nearer addresses are left to the check of the bytes that are really touched.
  if (offset >> 31) {
    core()
        .error(FindingKind::OutOfBounds, "the address of a register {} is not in UB", access)
        .note("a vector function reaches no other memory");
    return INT64_MIN / 2;
  }
  if (offset & (alignment - 1)) {
    core()
        .error(FindingKind::Misaligned, "a register {} at UB {:#06x} is not aligned to {} bytes", access,
               offset, alignment)
        .fix("align the address, or use the unaligned forms: `Load`, `Store`, `LoadUnAlign`, `StoreUnAlign`");
  }
  return static_cast<int64_t>(offset);
}

void Step::report_outside(int64_t offset, uint32_t bytes, const char* access) const {
  if (offset < 0) return;
  core().error(FindingKind::OutOfBounds,
               "a register {} of {} bytes at {:#06x} passes the end of UB at {:#06x}", access, bytes, offset,
               function_.capacity_);
}

void Step::load(uint8_t* to, int64_t offset, isa::Touch touch) {
  const int64_t room = offset < 0 ? 0 : std::max<int64_t>(function_.capacity_ - offset, 0);
  if (room < touch.bytes) std::memset(to, machine::kPoison, touch.bytes);
  if (!room) return report_outside(offset, touch.bytes, "load");
  copy(to, function_.memory_ + offset, std::min<int64_t>(room, touch.bytes));
  touch.offset = offset;
  touch.port = Port::VectorLoad;
  touch.caller = caller_;
  function_.flow_.add(touch);
}

void Step::store(int64_t offset, const uint8_t* from, isa::Touch touch) {
  if (offset < 0 || offset + touch.bytes > function_.capacity_)
    return report_outside(offset, touch.bytes, "store");
  copy(function_.memory_ + offset, from, touch.bytes);
  touch.offset = offset;
  touch.port = Port::VectorStore;
  touch.caller = caller_;
  function_.flow_.add(touch);
}

void Step::note_carry(const Unaligned& carry) {
  std::erase_if(function_.carried_, [&](const Function::Carried& known) { return known.carry == &carry; });
  if (carry.held_bytes) function_.carried_.push_back({&carry, caller_});
}

void begin_function() { current_function().begin(); }
void end_function() { current_function().end(); }
void barrier(uint8_t from, uint8_t to) { Step().barrier(from, to); }

}  // namespace jumar::abi::vector::reg
