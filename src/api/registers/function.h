// The vector function that a core is running, and one operation's view of it.
#pragma once

#include "api/control/control.h"
#include "api/registers/lanes.h"
#include "isa/registers/vector_function.h"
#include "machine/core.h"
#include "machine/native_work.h"

namespace jumar::abi::vector::reg {

using isa::ValueId;

// The AR register, which outlives a function.
struct SqueezeCount {
  uint64_t total = 0;
  uint32_t last = 0;
};

class Function final : public machine::NativeWork {
 public:
  Function();
  static Function& current() { return machine::Core::current().block_state<Function>(); }

  // `frame` is that of the entry point which the kernel has called.
  void begin(const void* frame);
  void end();

  // Scalar code cannot be followed, so a scalar operand may come from any scalar load before it.
  Tag scalar_tag() const { return first_tag_ + last_scalar_load_; }

  // The function's own scalar loads and stores of UB are part of its instruction.
  bool claim(uintptr_t address, size_t bytes, isa::AccessKind kind, machine::ScalarPath,
             uintptr_t caller) override;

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
  diag::FindingDraft warn(FindingKind kind, std::string_view message, diag::Site site);

  uint8_t* memory_;
  uint32_t capacity_;
  isa::RegisterFlow flow_;
  isa::FootprintBuilder footprint_;
  uint32_t depth_ = 0;
  uintptr_t outer_frame_ = 0;          // of the code that began the function
  std::vector<uint64_t> line_stacks_;  // for each of the flow's lines, a hash of its calls below that frame
  uint32_t last_line_ = 0;
  ValueId last_scalar_load_ = 0;
  api::Control control_;
  Tag first_tag_ = kConstant;  // of this function's value 0
  isa::Work work_;
  std::vector<Unwritten> unwritten_;
  std::vector<Carried> carried_;  // unaligned stores that still hold bytes
};

extern const Bytes kPoisoned;

struct Source {
  const uint8_t* bytes = nullptr;
  ValueId value = 0;
};

struct MaskSource {
  Bits bits;
  ValueId value = 0;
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
  api::Control control() const { return function_.control_; }

  // A register that nothing has written reads as poison, and is reported if that reaches a store.
  Source read(const Register& source) {
    return {source.tag == kUnwritten ? kPoisoned.data() : source.bytes, value_of(source.tag)};
  }
  MaskSource read(const Mask& source) {
    if (source.tag == kUnwritten) return {{{~0UL, ~0UL, ~0UL, ~0UL}}, unwritten()};
    return {std::bit_cast<Bits>(source.bits), value_of(source.tag)};
  }
  // The bytes of the active lanes.
  MaskSource read(const Mask& source, uint32_t width) {
    const MaskSource mask = read(source);
    return {mask.bits.widened(width), mask.value};
  }

  ValueId value_of(Tag tag) {
    if (tag == kUnwritten) return unwritten();
    const Tag value = tag - function_.first_tag_;
    return value < function_.flow_.values().size() ? value : 0;
  }
  Tag tag_of(ValueId value) const { return function_.first_tag_ + value; }
  ValueId scalar_operand() const { return function_.last_scalar_load_; }
  ValueId add(const isa::Value& value) { return function_.flow_.add(value); }
  void write(Register& dst, const Bytes& bytes, ValueId value) const {
    std::memcpy(dst.bytes, bytes.data(), kBytes);
    dst.tag = tag_of(value);
  }
  void write(Mask& dst, const Bits& bits, ValueId value) const {
    std::memcpy(dst.bits, bits.words.data(), sizeof dst.bits);
    dst.tag = tag_of(value);
  }
  // Writes the active bytes; the rest become 0, or stay as they are if `merging`.
  void write(Register& dst, const Bytes& bytes, isa::Value value, const MaskSource& active, bool merging);

  // Each of these counts one operation for the timing model.
  void count_compute(DataType type = DataType::Opaque) {
    ++function_.work_.repeats;
    if (type != DataType::Opaque) function_.work_.type = type;
  }
  void count_load() { ++function_.work_.loads; }
  void count_store() { ++function_.work_.stores; }

  void barrier(uint8_t from, uint8_t to) { function_.flow_.add_barrier(from, to); }

 protected:
  Function& function_;

 private:
  ValueId unwritten();

  bool alone_;
};

// A step that loads from UB or stores to it.
class Transfer : public Step {
 public:
  explicit Transfer(isa::Port port, const void* frame = __builtin_frame_address(0))
      : Step(frame), line_(function_.line_of(frame, port)) {}

  // The offset in UB, or a negative number after an error. A misaligned address is reported, and used.
  int64_t locate(Address address, uint32_t alignment, const char* access);
  // These fill in the touch's offset and line. Bytes outside UB are reported, and read as poison.
  void load(uint8_t* to, int64_t offset, isa::Touch touch);
  void store(int64_t offset, const uint8_t* from, isa::Touch touch);
  void note_carry(const Unaligned& carry);
  // The lanes' addresses are offsets in UB.
  void note_scatter(std::span<isa::ScatteredLane> lanes, uint32_t bytes);

 private:
  diag::Site site() const { return function_.flow_.lines()[line_].site; }
  void record(int64_t offset, isa::Touch touch);
  void report_outside(int64_t offset, uint32_t bytes, const char* access) const;

  uint32_t line_;
};

// A store needs these leading bytes of its sources.
inline isa::Value stored(ValueId a, ValueId b, ValueId mask, uint16_t reach) {
  return {.sources = {a, b}, .in_place = {mask}, .map = {.reach = reach}, .demand = kBytes};
}

// Every byte of the result may depend on any of the sources'.
inline constexpr isa::LaneMap kAcrossLanes{.bias = kBytes};

}  // namespace jumar::abi::vector::reg
