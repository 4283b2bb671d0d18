// Register-vector operations of dav-3510. They run at once, inside a vector function, and the whole function
// becomes one instruction of the vector pipe. A `width` is the bytes of one lane.
//
// Kernel code pays for each store that it makes, so options travel in structs that fit a machine register.
#pragma once

#include "jumar/abi/vector.h"

namespace jumar::abi::vector::reg {

inline constexpr uint32_t kBytes = 256;

// Names the operation that made a value, so that data flow survives any copy of the register.
using Tag = uint64_t;
inline constexpr Tag kUnwritten = 0, kConstant = 1;

// In each of these, `origin` names the line where undefined bits came from, and `undefined` says which they
// are. With no origin all is defined, and `undefined` is not kept.
struct Register {
  uint8_t bytes[kBytes];
  Tag tag = kUnwritten;
  uint32_t origin;
  uint8_t undefined[kBytes];
  // Tell apart variables that take turns at one address: which address, and the call that first wrote it.
  uint32_t home, birth;
};

// A bit for each byte of a register. A lane is active if the bit of its first byte is set.
struct Mask {
  uint64_t bits[4];
  Tag tag = kUnwritten;
  uint32_t origin;
  uint64_t undefined[4];
};

// Carries the part of a 32-byte block that lies between two unaligned accesses.
struct Unaligned {
  uint8_t held[32];
  uint32_t held_bytes = 0;
  uint32_t offset = UINT32_MAX;  // in UB, of the block or the bytes that it holds
  Tag tag = kConstant;           // of the store that left them, and its register
  const void* through = nullptr;
  uint32_t origin;
  uint8_t undefined[32];
};

// Calls nest. An operation outside any pair is a function by itself.
JUMAR_ENTRY void begin_function();
JUMAR_ENTRY void end_function();
// Between those two, after `asc_vf_call` has run its function.
JUMAR_ENTRY void check_call(bool takes_only_pointers_and_numbers);
JUMAR_ENTRY void check_is_inside_function(const char* api);
JUMAR_ENTRY void check_is_outside_function(const char* api);
// The function has this statement at this line, or with "for" a loop that is nested too deep.
JUMAR_ENTRY void note_statement(const char* keyword, uint32_t line);

// Sets of ports, for barrier().
enum Ports : uint8_t { kVectorStores = 1, kVectorLoads = 2, kScalarStores = 4, kScalarLoads = 8 };
JUMAR_ENTRY void barrier(uint8_t from, uint8_t to);

// Memory. An address is a pointer into UB or an offset.
using Address = const volatile void*;

enum class Spread : uint8_t {
  None,
  Unaligned,      // the same, from any address
  Broadcast,      // one element to every lane
  Upsample,       // each element twice
  Downsample,     // every other element
  Widen,          // each element, and as many zero bytes
  WidenFourfold,  // each element, and three times as many
  Block,          // one block to every block
  ToBlocks,       // each element to a block
};
JUMAR_ENTRY void load(Register& dst, Address src, Spread spread, uint32_t width);
JUMAR_ENTRY void load_pair(Register& even, Register& odd, Address src, uint32_t width);
JUMAR_ENTRY void load_blocks(Register& dst, Address src, uint32_t block_stride, const Mask& mask);
JUMAR_ENTRY void prime(Unaligned& carry, Address src);
// `advance` is the bytes from this load to the next.
JUMAR_ENTRY void load_unaligned(Register& dst, Unaligned& carry, Address src, uint32_t advance);

// Stores the low `kept` bytes of each active lane, packed.
JUMAR_ENTRY void store(Address dst, const Register& src, uint32_t width, uint32_t kept, const Mask& mask);
JUMAR_ENTRY void store_prefix(Address dst, const Register& src, uint32_t bytes, uint32_t width);
JUMAR_ENTRY void store_pair(Address dst, const Register& even, const Register& odd, uint32_t width);
JUMAR_ENTRY void store_blocks(Address dst, const Register& src, uint32_t block_stride, uint32_t width,
                              const Mask& mask);
// Stores whole blocks only. The rest waits in `carry` for the next call, or for flush().
JUMAR_ENTRY void store_unaligned(Address dst, const Register& src, Unaligned& carry, uint32_t bytes,
                                 uint32_t alignment = 1);
// The same for what the last counted squeeze() kept. With `append`, it follows what earlier ones kept.
JUMAR_ENTRY void store_squeezed(Address dst, const Register& src, Unaligned& carry, bool append);
// The stores must have ended at `end`, or `advance` bytes or the AR register beyond it. Null is not checked.
JUMAR_ENTRY void flush(Unaligned& carry, Address end = nullptr, int32_t advance = 0);

// Lane i moves `element` bytes at `base` + indices[i] * `scale`.
struct Indexing {
  uint8_t width, element, index_width, scale;
};
JUMAR_ENTRY void gather(Register& dst, Address base, const Register& indices, Indexing form,
                        const Mask& mask);
JUMAR_ENTRY void scatter(Address base, const Register& src, const Register& indices, Indexing form,
                         const Mask& mask);

// Each bit in memory stands for `spread` bits of the mask; 0 takes every other bit of twice as many.
JUMAR_ENTRY void load_mask(Mask& dst, Address src, uint32_t spread);
JUMAR_ENTRY void store_mask(Address dst, const Mask& src, uint32_t spread);

// Masks. The first `lanes` lanes, or those of them whose index is a multiple of `every`.
JUMAR_ENTRY void make_mask(Mask& dst, uint32_t width, uint32_t lanes, uint32_t every);
// The same for a count that is known only at run time.
JUMAR_ENTRY void count_mask(Mask& dst, uint32_t width, uint32_t lanes);
JUMAR_ENTRY void mask_from_vector_mask(Mask& dst, uint32_t width);
// A bit for each lane, in a register: the `part`th run of such bits; or, the other way, the first.
JUMAR_ENTRY void mask_from_bits(Mask& dst, const Register& src, uint32_t width, uint32_t part);
JUMAR_ENTRY void mask_to_bits(Register& dst, const Mask& src, uint32_t width);

// Select takes `a` under the mask and `b` elsewhere; the others clear what the mask leaves out.
enum class Logic : uint8_t { And, Or, Xor, Not, Select };
JUMAR_ENTRY void combine(Logic logic, Mask& dst, const Mask& a, const Mask& b, const Mask& mask);

// Moves between lanes, the same for registers and masks. Pack and unpack take the narrow width.
JUMAR_ENTRY void interleave(Register& low, Register& high, const Register& a, const Register& b,
                            uint32_t width);
JUMAR_ENTRY void interleave(Mask& low, Mask& high, const Mask& a, const Mask& b, uint32_t width);
JUMAR_ENTRY void deinterleave(Register& even, Register& odd, const Register& a, const Register& b,
                              uint32_t width);
JUMAR_ENTRY void deinterleave(Mask& even, Mask& odd, const Mask& a, const Mask& b, uint32_t width);
JUMAR_ENTRY void pack(Register& dst, const Register& src, bool high, uint32_t width);
JUMAR_ENTRY void pack(Mask& dst, const Mask& src, bool high);
JUMAR_ENTRY void unpack(Register& dst, const Register& src, bool high, uint32_t width, bool is_signed);
JUMAR_ENTRY void unpack(Mask& dst, const Mask& src, bool high);
JUMAR_ENTRY void shuffle(Register& dst, const Register& src, const Register& indices, uint32_t width);
JUMAR_ENTRY void select(Register& dst, const Register& a, const Register& b, uint32_t width,
                        const Mask& mask);
JUMAR_ENTRY void spread_lane(Register& dst, const Register& src, uint32_t lane, uint32_t width, bool merging,
                             const Mask& mask);

// The moves take only widths, so this ends the launch unless the chip has one for these types.
enum class LaneMove : uint8_t { Pack, UnPack, Gather, Squeeze, Unsqueeze, Select, Interleave, Indexed };
JUMAR_ENTRY void require_types(LaneMove move, DataType result, DataType source, bool of_c_api);

// If `counted`, this adds the bytes that it keeps to the AR register.
JUMAR_ENTRY void squeeze(Register& dst, const Register& src, uint32_t width, bool counted, const Mask& mask);
JUMAR_ENTRY uint64_t squeezed_bytes();
JUMAR_ENTRY void clear_squeezed_bytes();
// Each lane becomes the number of active lanes before it.
JUMAR_ENTRY void count_active(Register& dst, uint32_t width, const Mask& mask);

// Arithmetic, lane by lane. A variant makes an operation that only registers have out of Or, Ln or Abs.
enum class Variant : uint8_t { None, Exclusive, Base2, Base10, Magnitude };

struct alignas(8) Arithmetic {
  Operation operation;
  DataType type;
  bool merging = false;  // inactive lanes keep their values; otherwise they become 0
  Algorithm algorithm = Algorithm::Intrinsic;
  Variant variant = Variant::None;
  RoundMode rounding = RoundMode::None;
  bool of_c_api = false;  // which has a few more types
};

// `b` is null if the operation takes one source.
JUMAR_ENTRY void compute(Arithmetic form, Register& dst, const Mask& mask, const Register& a,
                         const Register* b);
// The same with a scalar's bits in every lane of `b`; or of `a`, if that is null.
JUMAR_ENTRY void compute_scalar(Arithmetic form, Register& dst, const Mask& mask, const Register* a,
                                uint64_t scalar);

// On 32-bit lanes. With no `carry_in`, nothing is carried or borrowed.
JUMAR_ENTRY void add_with_carry(Mask& carry, Register& dst, const Register& a, const Register& b,
                                const Mask* carry_in, bool subtract, const Mask& mask);
JUMAR_ENTRY void sequence(Register& dst, DataType type, uint64_t lowest, bool descending);

// With no `b`, the lanes are compared with `scalar`.
JUMAR_ENTRY void compare(Mask& dst, Comparison comparison, DataType type, const Register& a,
                         const Register* b, uint64_t scalar, const Mask& mask);

// The narrower type's elements lie at `position` within lanes of the wider's width.
struct alignas(8) Cast {
  DataType to, from;
  uint8_t position = 0;
  RoundMode rounding = RoundMode::None;
  bool saturate = false;  // unless the control register decides
  bool merging = false;
  bool chosen_by_name = false;  // the C API has one name that saturates and one that does not
};
JUMAR_ENTRY void cast(Cast form, Register& dst, const Register& src, const Mask& mask);

// Folds each `span` bytes into one element, and packs the results. Max and Min of a whole register are
// followed by the index of the first such lane.
struct alignas(8) Fold {
  Reduction reduction;
  DataType to, from;
  uint16_t span;
};
JUMAR_ENTRY void reduce(Fold form, Register& dst, const Register& src, const Mask& mask);

// Adds the counts of the byte values from `first` on to 128 16-bit bins.
JUMAR_ENTRY void histogram(Register& bins, const Register& src, uint32_t first, bool cumulative,
                           const Mask& mask);

}  // namespace jumar::abi::vector::reg
