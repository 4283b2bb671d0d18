// Data movement. The operands' spaces choose the path, and the path chooses the pipe. A path that the
// chip lacks is reported by name. Parameters keep the hardware's units, so that their ranges can be checked.
#pragma once

#include "jumar/abi/types.h"

namespace jumar::abi {

// What every movement has.
struct Transfer {
  const char* api;  // what the user called; static storage
  Operand dst, src;
  DataType type = DataType::Opaque;  // of the source
  // Counts of elements are in this unit. Four-bit types move as bytes.
  uint32_t element_bytes = (bits_of(type) + 7) / 8;
  bool auto_synced = true;  // false for the C API
  bool bypass_l2 = false;
  uint8_t sub_block = 0;  // from a cube core to UB: whose UB
};

// `count` bursts. A gap runs from the end of one burst to the start of the next.
struct Bursts {
  int64_t count = 1, length = 0, src_gap = 0, dst_gap = 0;
};

// Contiguous elements. The hardware rounds their size down to 32 bytes.
JUMAR_ENTRY void copy_elements(const Transfer& transfer, uint64_t count);

// Lengths and gaps are in 32 bytes, with these exceptions for `length` and `dst_gap`: to BT 64 bytes on
// dav-2201; to FB 128 bytes on dav-2201 and 64 on dav-3510. A 16-bit float bias widens to float in BT.
JUMAR_ENTRY void copy_bursts(const Transfer& transfer, const Bursts& bursts);

struct Padding {
  uint32_t left = 0, right = 0;  // elements
  bool has_value = false;        // otherwise that of set_pad_value, or none
  uint64_t value = 0;            // one element's bits
  bool compact = false;          // bursts follow each other on chip, and only the last is padded
  bool repeats_first = false;    // each burst is padded with its first element, whatever the values say
};

// Between GM and the chip. `length` and the gap in GM are in bytes; on chip, bursts start on 32-byte
// boundaries and the gap is in 32 bytes.
JUMAR_ENTRY void copy_padded(const Transfer& transfer, const Bursts& bursts, const Padding& padding);
// Every byte of a size that should have been whole blocks, with a finding.
JUMAR_ENTRY void copy_unaligned_size(const Transfer& transfer, uint32_t bytes);

// Cuts matrices into columns of 32 bytes, and fills the last column with zeros.
struct NdToNz {
  int64_t matrices = 1, rows = 0, columns = 0;
  int64_t src_matrix_stride = 0, src_pitch = 0;       // elements
  int64_t dst_column_stride = 0, dst_row_stride = 1;  // 32 bytes
  int64_t dst_matrix_stride = 0;                      // elements
  bool column_major = false;                          // DN2NZ: src_pitch leads from column to column
  bool small_c0 = false;                              // rows of at most 4 elements are packed 4 apart
  bool by_library = false;                            // which transposes in UB on a chip that has no DN2NZ
};
JUMAR_ENTRY void copy_nd_to_nz(const Transfer& transfer, const NdToNz& shape);

// From UB to L1, as if copy_padded wrote `bursts` to GM and copy_nd_to_nz read them back.
JUMAR_ENTRY void copy_padded_to_nz(const Transfer& transfer, const Bursts& bursts, const NdToNz& shape);

// From UB to GM. The source's columns are 16 elements wide.
struct NzToNd {
  int64_t matrices = 1, rows = 0, columns = 0;
  int64_t src_matrix_stride = 0;                 // 256 elements
  int64_t src_column_stride = 0;                 // 16 elements
  int64_t dst_pitch = 0, dst_matrix_stride = 0;  // elements
};
JUMAR_ENTRY void copy_nz_to_nd(const Transfer& transfer, const NzToNd& shape);

// Indices first to last of an axis of `extent`, in pieces `gap` apart. On the innermost axis a piece is
// `length` blocks of 32 bytes; on the others it is one index.
struct Slice {
  uint32_t first, last, gap, length, extent;
};
inline constexpr uint32_t kMaxSliceRank = 8;
JUMAR_ENTRY void copy_slices(const Transfer& transfer, const Slice* dst, const Slice* src, uint32_t rank);

// NDDMA, from GM to UB. Everything is in elements, and axis 0 is the innermost.
struct Axes {
  struct Axis {
    uint64_t size = 1, src_stride = 0, dst_stride = 0;
    uint32_t left_pad = 0, right_pad = 0;
  };
  Axis axes[5];
  uint32_t rank = 1;
  bool pad_with_nearest = false;
  uint64_t pad_value = 0;  // one element's bits
};
JUMAR_ENTRY void copy_axes(const Transfer& transfer, const Axes& axes);

// Later NDDMA copies read GM afresh.
JUMAR_ENTRY void invalidate_nddma_cache();

// From GM to L1, changing the width of pixels. Modes 1 to 5 pad each 1, 2, 4, 8 or 16 bytes to a block, with
// `value` or else that of set_load_padding. Modes 6 to 8 keep the first 4, 8 or 16 bytes of each block.
// `bursts` counts on the side that has whole blocks; the other side is contiguous.
JUMAR_ENTRY void copy_channels(const Transfer& transfer, const Bursts& bursts, uint32_t mode,
                               const uint64_t* value);

// Bursts of the source's blocks, from L1 to L0C. A float may narrow on the way.
JUMAR_ENTRY void copy_converted(const Transfer& transfer, const Bursts& bursts, DataType dst_type);

// One loop around a copy. The steps are in bytes, from start to start.
struct Loop {
  uint64_t count = 1;
  int64_t src_step = 0, dst_step = 0;
};

// For APIs that split a copy themselves: runs of `bytes`, with no limit on any count or step.
JUMAR_ENTRY void copy_strided(const Transfer& transfer, uint64_t bytes, const Loop& inner, const Loop& outer);

// Fills L1 in blocks of 32 bytes, or L0A or L0B in blocks of 512. `src` and `src_gap` are unused.
JUMAR_ENTRY void fill(const Transfer& transfer, const Bursts& bursts, uint64_t element);
// Fills GM from a vector core, on MTE3. It reads all of `src`, which may be empty.
JUMAR_ENTRY void fill_global(const Transfer& transfer, uint64_t count, uint64_t element);
// The library's Fill, which first puts the value in free UB.
JUMAR_ENTRY void fill_global_through_ub(const Transfer& transfer, uint64_t count, uint64_t element);

// The SPM, where a kernel parks what UB cannot hold: in a workspace in GM, or else in L1.
JUMAR_ENTRY void open_spill_buffer(const Operand* workspace, int32_t bytes);
// Copies bursts of 32-byte blocks between UB and the SPM, and waits for them.
JUMAR_ENTRY void spill(const char* api, bool outwards, const Operand& tensor, const Bursts& bursts,
                       int32_t offset);

// Mode registers.
JUMAR_ENTRY void set_pad_value(uint64_t element, DataType type = DataType::Opaque);
enum class LoopPath : uint8_t { ToUb, ToGm, ToL1 };  // from GM, from UB, and from GM
// Repeats later copies on this path. Two default loops turn that off.
JUMAR_ENTRY void set_loop_mode(LoopPath path, const Loop& inner, const Loop& outer);

enum class Atomic : uint8_t { None, Add, Max, Min };
// Turns later copies to GM into atomic updates. Opaque keeps the type as it is.
JUMAR_ENTRY void set_atomic(Atomic operation, DataType type);
JUMAR_ENTRY void set_atomic_type(DataType type);
// The register for the scalar unit's atomic stores. It outlives the kernel.
JUMAR_ENTRY void set_store_atomic_config(uint64_t bits);
JUMAR_ENTRY uint64_t store_atomic_config();

}  // namespace jumar::abi
