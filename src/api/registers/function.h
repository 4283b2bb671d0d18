// The vector function that a core is running, and one operation's view of it.
#pragma once

#include "api/control/control.h"
#include "api/registers/limits.h"
#include "api/registers/memory_shadow.h"
#include "isa/registers/vector_function.h"
#include "machine/core.h"
#include "machine/native_work.h"

namespace jumar::abi::vector::reg {

using isa::ValueId;

// The AR register, which outlives a function.
struct SqueezeCount {
  uint64_t total = 0;
  uint32_t last = 0;
  bool is_cleared = false;
  bool awaits_store = false;  // the hardware needs a counted Squeeze and its store to take turns
};

class Function final : public machine::NativeWork {
 public:
  Function();
  static Function& current() { return machine::Core::current().block_state<Function>(); }

  // `frame` is that of the entry point which the kernel has called.
  void begin(const void* frame);
  void end();
  bool is_running() const { return depth_ > 0; }
  // Whether the running function was begun twice: by its caller, and by its own body.
  bool is_marked() const { return is_marked_; }

  UnalignedRegisters unaligned_loads, unaligned_stores;

  // Scalar code cannot be followed, so a scalar operand may come from any scalar load before it.
  Tag scalar_tag() const { return first_tag_ + last_scalar_load_; }

  // The function's own scalar loads and stores of UB are part of its instruction.
  bool claim(uintptr_t address, size_t bytes, isa::AccessKind kind, machine::ScalarPath,
             uintptr_t caller) override;

  size_t debug_bytes = 0;  // that this call has printed and dumped

 private:
  friend class Step;
  friend class Transfer;

  struct Unwritten {
    ValueId value;
    diag::Site site;
  };
  struct Carried {
    const Unaligned* carry;
    diag::Site site;
  };

  uint32_t line_of(const void* frame, isa::Port port);
  void retire();
  void check_limits();
  diag::FindingDraft warn(FindingKind kind, std::string_view message, diag::Site site);

  uint8_t* memory_;
  uint32_t capacity_;
  isa::RegisterFlow flow_;
  isa::FootprintBuilder footprint_;
  MemoryShadow shadow_;
  uint32_t depth_ = 0;
  bool is_marked_ = false;
  std::vector<uint64_t> judged_;       // the functions whose spills have been counted, by their first lines
  uintptr_t outer_frame_ = 0;          // of the code that began the function
  std::vector<uint64_t> line_stacks_;  // for each of the flow's lines, a hash of its calls below that frame
  uint32_t last_line_ = 0;
  ValueId last_scalar_load_ = 0;
  api::Control control_;
  Tag first_tag_ = kConstant;  // of this function's value 0
  std::vector<Unwritten> unwritten_;
  std::vector<Carried> carried_;  // unaligned stores that still hold bytes
};

struct Source : Data {
  ValueId value = 0;
};

struct MaskSource {
  Bits bits, undefined;
  diag::Site origin;
  ValueId value = 0;

  // The same with each plane changed.
  template <class Change>
  MaskSource changed(Change change) const {
    if (!origin) return {change(bits), {}, {}, value};
    const Bits moved = change(undefined);
    return {change(bits), moved, moved.reach() ? origin : diag::Site{}, value};
  }
};

// Every entry point makes one of these.
class Step {
 public:
  explicit Step(const void* frame = __builtin_frame_address(0));
  ~Step() noexcept(false) {
    if (alone_) function_.end();
  }
  Step(const Step&) = delete;

  machine::Core& core() const { return function_.core_; }
  Function& function() const { return function_; }
  api::Control control() const { return function_.control_; }

  // A register that nothing has written reads as poison, and is reported if that reaches a store.
  Source read(const Register& source) {
    if (source.tag == kUnwritten) return {unwritten_data(), unwritten()};
    return {{source.bytes, source.origin ? source.undefined : kNoBits.data(), {source.origin}},
            value_of(source.tag)};
  }
  MaskSource read(const Mask& source) {
    if (source.tag == kUnwritten) return unwritten_mask();
    return {std::bit_cast<Bits>(source.bits),
            source.origin ? std::bit_cast<Bits>(source.undefined) : Bits{},
            {source.origin},
            value_of(source.tag)};
  }
  // The bytes of the active lanes.
  MaskSource read(const Mask& source, uint32_t width) {
    return read(source).changed([&](const Bits& bits) { return bits.widened(width); });
  }

  ValueId value_of(Tag tag) {
    const Tag value = tag - function_.first_tag_;
    return value < function_.flow_.values().size() ? value : 0;
  }
  Tag tag_of(ValueId value) const { return function_.first_tag_ + value; }
  ValueId scalar_operand() const { return function_.last_scalar_load_; }
  ValueId add(const isa::Value& value) { return function_.flow_.add(value); }
  void write(Register& dst, const Bytes& bytes, ValueId value, const UndefinedBytes& undefined = {}) const {
    note_birth(dst);
    std::memcpy(dst.bytes, bytes.data(), kBytes);
    describe(dst, value, undefined);
  }
  void write(Mask& dst, const Bits& bits, ValueId value, const UndefinedBits& undefined = {}) const {
    std::memcpy(dst.bits, bits.words.data(), sizeof dst.bits);
    describe(dst, value, undefined);
  }
  // Writes the active bytes; the rest become 0, or stay as they are if `merging`.
  void write(Register& dst, const Bytes& bytes, isa::Value value, const UndefinedBytes& undefined,
             const MaskSource& active, bool merging);
  // Writes move(source...), where `move` only puts bits in other places. A source may be `dst`.
  template <class Target, class Move, class... Sources>
  void write_moved(Target& dst, ValueId value, Move move, const Sources&... sources) const {
    write(dst, move(plane_of(sources)...), value, undefined_after(move, sources...));
  }
  // The same for move(false, a, b) and move(true, a, b).
  template <class Target, class Move, class From>
  void write_moved(Target& first, Target& second, std::array<ValueId, 2> values, Move move, const From& a,
                   const From& b) const {
    const auto to_second = std::bind_front(move, true);
    const auto result = to_second(plane_of(a), plane_of(b));
    const auto undefined = undefined_after(to_second, a, b);
    write_moved(first, values[0], std::bind_front(move, false), a, b);
    write(second, result, values[1], undefined);
  }

  // Values from `origin` that are undefined, or were skipped, decide `what`.
  void report_steering(std::string_view what, diag::Site origin) const {
    function_.shadow_.report_steering(what, origin);
  }

  // Says what the step is, before it adds its values. `turns` are those that it takes at UB's banks.
  void perform(Opcode opcode, DataType type = DataType::Opaque, uint32_t turns = 1) {
    function_.flow_.begin_operation(opcode, type, turns);
  }

  void require_distinct(const void* first, const void* second) const {
    if (first == second)
      core().error(FindingKind::Overlap, "the two destinations of an interleaving are one register");
  }

  void barrier(uint8_t from, uint8_t to) {
    perform(Opcode::MemoryBarrier);
    function_.flow_.add_barrier(from, to);
  }

 protected:
  void note_birth(Register& dst) const {
    if (dst.tag != kUnwritten) return;
    dst.home = isa::Through::id_of(&dst);
    dst.birth = static_cast<const uintptr_t*>(frame_)[1];
  }

  Function& function_;

 private:
  static const uint8_t* plane_of(const Data& data) { return data.bytes; }
  static const Bits& plane_of(const MaskSource& mask) { return mask.bits; }
  template <class Target, class Plane>
  void describe(Target& dst, ValueId value, const Undefined<Plane>& undefined) const {
    dst.tag = tag_of(value);
    dst.origin = undefined.origin.id;
    if (undefined.origin) std::memcpy(dst.undefined, &undefined.bits, sizeof dst.undefined);
  }
  Data unwritten_data() const;
  MaskSource unwritten_mask();
  ValueId unwritten();

  const void* frame_;
  bool alone_;
};

// A step that loads from UB or stores to it.
class Transfer : public Step {
 public:
  explicit Transfer(isa::Port port, const void* frame = __builtin_frame_address(0))
      : Step(frame), line_(function_.line_of(frame, port)) {}

  // A copy has the birth of another variable, which does not count.
  static isa::Through out_of(const Register& src) {
    return {&src, src.tag != kUnwritten && src.home == isa::Through::id_of(&src) ? src.birth : 0};
  }
  isa::Through into(Register& dst) const {
    note_birth(dst);
    return {&dst, dst.home == isa::Through::id_of(&dst) ? dst.birth : 0};
  }

  // The offset in UB, or a negative number after an error. A misaligned address is reported, and used.
  int64_t locate(Address address, uint32_t alignment, const char* access);
  // These fill in the touch's offset and line. Bytes outside UB are reported, and read as poison.
  // load() returns the origin of undefined bits, and writes `undefined` only if there is one.
  diag::Site load(uint8_t* to, uint8_t* undefined, int64_t offset, isa::Touch touch);
  void store(int64_t offset, const Data& data, isa::Touch touch);
  // An undefined mask leaves open whether these bytes are written.
  void store_perhaps(int64_t offset, diag::Site origin, isa::Touch touch);
  void note_carry(const Unaligned& carry);
  // The lanes' addresses are offsets in UB.
  void note_scatter(std::span<isa::ScatteredLane> lanes, uint32_t bytes);

 private:
  diag::Site site() const { return function_.flow_.lines()[line_].site; }
  bool fits(int64_t offset, uint32_t bytes) const {
    return offset >= 0 && offset + bytes <= function_.capacity_;
  }
  void record(int64_t offset, isa::Touch touch);
  void report_outside(int64_t offset, uint32_t bytes, const char* access) const;

  uint32_t line_;
};

// A store needs these bytes of its sources.
inline isa::Value stored(ValueId a, ValueId b, ValueId mask, uint16_t reach, uint8_t start = 0) {
  return {.sources = {a, b},
          .in_place = {mask},
          .map = {.reach = reach, .start = start},
          .demand = kBytes,
          .demand_start = 0};
}

// Limits a map to the active bytes.
inline isa::LaneMap within(const Bits& active, isa::LaneMap map) {
  map.reach = round_up(active.reach(), map.grain);
  map.start = active.start();
  return map;
}

// Every byte of the result may depend on any of the sources'.
inline constexpr isa::LaneMap kAcrossLanes{.bias = kBytes};

}  // namespace jumar::abi::vector::reg
