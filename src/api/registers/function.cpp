#include "api/registers/function.h"

#include <algorithm>

#include "diag/leniencies.h"
#include "machine/memory/bounds.h"
#include "machine/memory/global_memory.h"

namespace jumar::abi::vector::reg {
namespace {

using isa::Port;
using machine::Core;

const Bytes kPoisoned = filled(machine::kPoison, 1), kAllBits = filled(UINT8_MAX, 1);

// A whole register is the usual size, and needs no call.
void copy(uint8_t* to, const uint8_t* from, size_t bytes) {
  bytes == kBytes ? std::memcpy(to, from, kBytes) : std::memcpy(to, from, bytes);
}

}  // namespace

// A load may start inside UB and run past its end, which matters only if those lanes are used.
Function::Function()
    : NativeWork(Core::current()),
      memory_(reinterpret_cast<uint8_t*>(core_.base_of(Space::UB))),
      capacity_(core_.architecture().extent(Space::UB)),
      footprint_(capacity_ + 2 * kBytes),
      shadow_(core_) {}

void Function::begin(const void* frame) {
  is_marked_ = depth_++ > 0;
  if (is_marked_) return;
  if (!core_.has("vector_registers"))
    core_.not_on_this_chip("register-vector programming", "the vector API on `LocalTensor`");
  if (core_.kind() == CoreKind::Cube) {
    core_.error(FindingKind::BadParameter, "a cube core cannot run a vector function")
        .fix("call it under `if ASCEND_IS_AIV`");
    core_.abort_launch();
  }
  outer_frame_ = *static_cast<const uintptr_t*>(frame);
  debug_bytes = 0;
  start();
  control_ = api::Control(core_);
}

void Function::end() {
  if (--depth_ == 0) retire();
}

bool Function::claim(uintptr_t address, size_t bytes, isa::AccessKind kind, machine::ScalarPath, uintptr_t) {
  const uintptr_t offset = address - reinterpret_cast<uintptr_t>(memory_);
  if (offset >= capacity_ || bytes > capacity_ - offset) return false;
  shadow_.access(address, bytes, kind);
  const bool loads = kind == isa::AccessKind::Read;
  flow_.begin_operation(loads ? Opcode::ScalarLoad : Opcode::ScalarStore, DataType::Opaque, 1);
  const ValueId value = flow_.add(isa::Value{.sources = {last_scalar_load_}});
  if (loads) last_scalar_load_ = value;
  flow_.add(
      isa::Touch{.offset = static_cast<uint32_t>(offset),
                 .bytes = static_cast<uint32_t>(bytes),
                 .value = value,
                 .line = line_of(__builtin_frame_address(0), loads ? Port::ScalarLoad : Port::ScalarStore)});
  return true;
}

// A helper that is called from two places has two lines, since each call may be for another buffer.
uint32_t Function::line_of(const void* frame, Port port) {
  const uint64_t stack = diag::hash_stack(frame, outer_frame_);
  // A loop comes back to the same line or goes on to the next.
  for (const uint32_t likely : {last_line_, last_line_ + 1})
    if (likely < line_stacks_.size() && line_stacks_[likely] == stack) return last_line_ = likely;
  for (last_line_ = line_stacks_.size(); last_line_-- > 0;)
    if (line_stacks_[last_line_] == stack) return last_line_;
  line_stacks_.push_back(stack);
  return last_line_ = flow_.add_line(core_.site(), port);
}

// Every block runs the same code, so the first call in the first block stands for the rest.
void Function::check_limits() {
  unaligned_loads.check(core_, "UnalignRegForLoad");
  unaligned_stores.check(core_, "UnalignRegForStore");
  if (core_.identity().block != 0 || line_stacks_.empty() ||
      std::ranges::find(judged_, line_stacks_[0]) != judged_.end())
    return;
  judged_.push_back(line_stacks_[0]);
  check_spills(core_, flow_);
}

void Function::retire() {
  check_limits();
  if (api::Control(core_) != control_)
    warn(FindingKind::BadParameter, "CTRL is changed inside a vector function, where it has no effect yet",
         core_.registers<machine::Modes>().control_site)
        .fix("call `SetCtrlSpr` before the function");
  flow_.trim();
  for (const Unwritten& use : unwritten_) {
    if (flow_.values()[use.value].demand)
      warn(FindingKind::Uninitialized, "a register is used before anything is written to it", use.site);
  }
  for (const Carried& store : carried_) {
    warn(FindingKind::StateLeak, "the last bytes of an unaligned store never reach UB", store.site)
        .fix("call `StoreUnAlignPost` after the last `StoreUnAlign`");
  }

  isa::VectorFunction instruction(flow_);
  footprint_.describe(instruction, {.address = reinterpret_cast<uintptr_t>(memory_), .space = Space::UB});
  shadow_.describe(instruction);
  finish(instruction);

  first_tag_ += flow_.values().size();
  flow_.clear();
  line_stacks_.clear();
  last_scalar_load_ = 0;
  unwritten_.clear();
  carried_.clear();
}

diag::FindingDraft Function::warn(FindingKind kind, std::string_view message, diag::Site site) {
  return core_.findings().add(kind, Severity::Warning, {message, site, {}}, core_.name(), "{}", message);
}

Step::Step(const void* frame) : function_(Function::current()), frame_(frame), alone_(!function_.depth_) {
  if (alone_) function_.begin(frame);
}

ValueId Step::unwritten() { return function_.unwritten_.emplace_back(add({}), core().site()).value; }

Data Step::unwritten_data() const {
  if (!function_.shadow_.follows_undefined()) return {kPoisoned.data()};
  return {kPoisoned.data(), kAllBits.data(), core().site()};
}

MaskSource Step::unwritten_mask() {
  const diag::Site origin = unwritten_data().origin;
  return {~Bits{}, origin ? ~Bits{} : Bits{}, origin, unwritten()};
}

void Step::write(Register& dst, const Bytes& bytes, isa::Value value, const UndefinedBytes& undefined,
                 const MaskSource& active, bool merging) {
  value.in_place[0] = active.value;
  if (active.bits.all() && !active.origin) return write(dst, bytes, add(value), undefined);
  if (!value.map.bias) value.map = within(active.bits, value.map);
  Bytes result{};
  Source kept;
  if (merging) {
    // Filling a fresh register piece by piece is normal, so this is no use of an unwritten one.
    kept = dst.tag == kUnwritten ? Source{unwritten_data()} : read(dst);
    result = bytes_at(kept.bytes);
    value.in_place[1] = kept.value;
    value.map.kept_start = (~active.bits).start();
  }
  active.bits.for_each_run(
      [&](uint32_t begin, uint32_t end) { std::memcpy(&result[begin], &bytes[begin], end - begin); });
  UndefinedBytes left;
  if (undefined.origin) left.add(undefined.bits & to_bytes(active.bits), undefined.origin);
  if (kept.origin) left.add(bytes_at(kept.undefined) & ~to_bytes(active.bits), kept.origin);
  if (active.origin) left.add(to_bytes(active.undefined), active.origin);
  write(dst, result, add(value), left);
}

int64_t Transfer::locate(Address address, uint32_t alignment, const char* access) {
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

void Transfer::report_outside(int64_t offset, uint32_t bytes, const char* access) const {
  if (offset < 0) return;
  core().error(FindingKind::OutOfBounds,
               "a register {} of {} bytes at {:#06x} passes the end of UB at {:#06x}", access, bytes, offset,
               function_.capacity_);
}

inline void Transfer::record(int64_t offset, isa::Touch touch) {
  touch.offset = offset;
  touch.line = line_;
  function_.flow_.add(touch);
}

diag::Site Transfer::load(uint8_t* to, uint8_t* undefined, int64_t offset, isa::Touch touch) {
  const int64_t room = offset < 0 ? 0 : std::max<int64_t>(function_.capacity_ - offset, 0);
  if (room < touch.bytes) std::memset(to, machine::kPoison, touch.bytes);
  if (!room) {
    report_outside(offset, touch.bytes, "load");
    return {};
  }
  copy(to, function_.memory_ + offset, std::min<int64_t>(room, touch.bytes));
  record(offset, touch);
  return function_.shadow_.load(offset, touch.bytes, undefined, site());
}

void Transfer::store(int64_t offset, const Data& data, isa::Touch touch) {
  if (!fits(offset, touch.bytes)) return report_outside(offset, touch.bytes, "store");
  copy(function_.memory_ + offset, data.bytes, touch.bytes);
  record(offset, touch);
  function_.shadow_.store(offset, touch.bytes, data, site());
}

void Transfer::store_perhaps(int64_t offset, diag::Site origin, isa::Touch touch) {
  if (!fits(offset, touch.bytes)) return report_steering("whether this store passes the end of UB", origin);
  record(offset, touch);
  function_.shadow_.store(offset, touch.bytes, {nullptr, kAllBits.data(), origin}, site());
}

void Transfer::note_carry(const Unaligned& carry) {
  std::erase_if(function_.carried_, [&](const Function::Carried& known) { return known.carry == &carry; });
  if (carry.held_bytes) function_.carried_.push_back({&carry, site()});
}

void Transfer::note_scatter(std::span<isa::ScatteredLane> lanes, uint32_t bytes) {
  std::optional<isa::Collision> collision = isa::find_collision(lanes, bytes);
  if (!collision || collision->first.address >= function_.capacity_) return;
  collision->first.address = collision->second.address += reinterpret_cast<uintptr_t>(function_.memory_);
  collision->site = site();
  function_.flow_.add(*collision);
}

void begin_function() { Function::current().begin(__builtin_frame_address(0)); }
void end_function() { Function::current().end(); }

void check_call(bool takes_only_pointers_and_numbers) {
  if (!Function::current().is_marked())
    warn("asc_vf_call", "needs a function that is declared `__simd_vf__`");
  if (takes_only_pointers_and_numbers) return;
  constexpr auto kLeniency = diag::Leniency::StructInVectorCall;
  Core::current()
      .report(
          FindingKind::BadParameter, diag::severity_of(kLeniency),
          "`asc_vf_call` passes only pointers and numbers, but this function takes a struct or a reference")
      .note(diag::note_on(kLeniency));
}

void check_is_inside_function(const char* api) {
  if (!Function::current().is_running()) warn(api, "works only inside a vector function");
}

void check_is_outside_function(const char* api) {
  if (Function::current().is_running()) warn(api, "works only outside a vector function");
}

void barrier(uint8_t from, uint8_t to) { Step().barrier(from, to); }

}  // namespace jumar::abi::vector::reg
