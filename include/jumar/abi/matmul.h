// The Matmul object. Its state and its schedule are in libjumar; the templates only describe it.
#pragma once

#include "jumar/abi/types.h"
#include "jumar/matmul/config.h"

namespace jumar::abi::cube::matmul {

// Names an object of the current core; 0 is none yet.
using ObjectId = uint32_t;

enum class Format : uint8_t { Rows, PaddedRows, Columns, Fractals };
// How the matrices of a batch interleave; the API's values.
enum class BatchLayout : uint8_t { None, BSNGD, SBNGD, BNGS1S2, Normal };
enum class Policy : uint8_t {
  Plain,
  ThreeByThree,
  UpperTriangle,
  LowerTriangle,
  Scaled,
  SplitRows,
  SplitColumns
};

struct MatrixType {
  DataType type;
  Space space;
  Format format;
  BatchLayout layout;
  bool may_transpose;
  bool shared;  // by both vector cores of a group
  bool sparse;
  Format scale_format;
  bool scales_may_transpose;
  bool at_listed_position;  // the manual has one position in UB for inputs, and another for results
  bool staged_from_ub;      // in L1
};

struct CopyOutShape {
  uint16_t cBurstNum, burstLen, srcStride;
  uint32_t dstStride;
  uint16_t oriNSize;
  bool enUnitFlag;
  uint64_t quantScalar, cbufWorkspaceAddr;
};

// The user's replacements for the copies into L1 and out of L0C. On-chip places are offsets.
using CopyIn = void (*)(uint32_t l1, uint32_t bytes, const void* gm, int row, int column, int rows,
                        int columns, uint64_t info, uint64_t data);
using CopyOut = void (*)(const void* gm, uint32_t l0c, uint32_t bytes, const CopyOutShape* shape,
                         uint64_t info, uint64_t data);
struct Callbacks {
  CopyIn a, b;
  CopyOut c;
};

struct Description {
  MatrixType a, b, c, bias;
  Policy policy;
  Callbacks callbacks;
  bool by_messages;  // a vector core drives it, and the cube core serves
  bool dual_master;  // both kinds of core run the same calls
  bool bulk_loads;   // MDL: a copy into L1 brings a whole step of base blocks
  MatmulConfig config;
};

JUMAR_ENTRY ObjectId create(const Description& description);
// `tiling` is the `given` one, which may be null, with what the object's template fixes.
JUMAR_ENTRY void set_tiling(ObjectId object, const TCubeTiling& tiling, const TCubeTiling* given);

// The calls that a chip, a config or a mode can rule out.
enum class Call : uint8_t {
  Iterate,
  IterateAll,
  IterateBatch,
  IterateNBatch,
  GetTensorC,
  GetBatch,
  Wait,
  SetOrgShape,
  SetTail,
  SetQuant,
  SetSelfDefineData,
  SetSelfDefineStruct,
  SetUserDefInfo,
  SetWorkspace,
  SetLocalWorkspace,
  SetScales,
  SetSparseIndex,
  SetBatchNum,
  SubBlock,
};
// For a call that leaves nothing in libjumar.
JUMAR_ENTRY void note_call(ObjectId object, Call call);
// Warns that "Matmul needs `rule`", on a core that takes the object's calls.
JUMAR_ENTRY void break_rule(ObjectId object, const char* rule);
JUMAR_ENTRY bool is_registered(ObjectId object);

// REGIST_MATMUL_OBJ. On the cube core of a MIX kernel `connect` serves the vector cores until they have
// all disconnected, and then returns true: the kernel has nothing more to do there.
JUMAR_ENTRY bool connect(const ObjectId* objects, uint32_t count, void* system_workspace);
JUMAR_ENTRY void disconnect();

enum class Input : uint8_t {
  A,
  B,
  ScaleA,
  ScaleB,
  Bias,
  Quant,
  AntiQuantOffset,
  AntiQuantScale,
  SparseIndex
};
JUMAR_ENTRY void set_input(ObjectId object, Input input, const Operand& tensor, bool transposed = false);
JUMAR_ENTRY void set_constant_input(ObjectId object, Input input, uint64_t element);

// A size of -1 keeps the present one.
JUMAR_ENTRY void set_shape(ObjectId object, int32_t m, int32_t n, int32_t k);
JUMAR_ENTRY void set_whole_shape(ObjectId object, int32_t m, int32_t n, int32_t ka, int32_t kb,
                                 int32_t c_columns);

enum class Setting : uint8_t { NoBias, QuantScalar, CallbackInfo, CallbackData };
JUMAR_ENTRY void set(ObjectId object, Setting setting, uint64_t value = 0);
// In GM for asynchronous results; in UB for dav-2002's output.
JUMAR_ENTRY void set_workspace(ObjectId object, const Operand& workspace);

struct Output {
  Operand tensor;
  uint8_t atomic = 0;       // an abi::Atomic
  bool sequential = false;  // tiles are packed, not put in their place in C
};

// `accumulator` is the user's own L0C tensor, or null.
JUMAR_ENTRY bool iterate(ObjectId object, bool sync, bool accumulate, const Operand* accumulator);
// Delivers the next tile to each of `outputs`. Returns its address in the workspace, if it is there.
JUMAR_ENTRY void* fetch_tile(ObjectId object, bool sync, const Output* outputs, uint32_t count);
JUMAR_ENTRY void wait_for_tile(ObjectId object);
// Where the last tile that Iterate gave lies in C.
struct TilePosition {
  int32_t offset, row, col, height, width;
};
JUMAR_ENTRY TilePosition last_tile(ObjectId object);

// A pretended call only keeps the two vector cores in step.
JUMAR_ENTRY void iterate_all(ObjectId object, const Output& output, bool sync, bool will_wait, bool pretend);

struct Batch {
  uint32_t rounds, a_count, b_count;
  uint32_t a_stride, b_stride;  // elements, or 0 for what the layout implies
  bool sequential = false;
  bool accumulate = false;  // onto the last result, which is still in L0C
};
// With no `output`, the results go to the workspace.
JUMAR_ENTRY void iterate_batch(ObjectId object, const Batch& batch, const Output* output, bool sync,
                               bool will_wait);
JUMAR_ENTRY void* fetch_batch(ObjectId object, uint32_t count, const Operand* tensor);

JUMAR_ENTRY void wait(ObjectId object, bool for_batch);
JUMAR_ENTRY void end(ObjectId object);

}  // namespace jumar::abi::cube::matmul
