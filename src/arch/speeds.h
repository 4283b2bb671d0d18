// The constants of the timing model. A chip file gives the source of each, or says "fitted" or "assumed".
// Times are in core cycles unless a name says otherwise, and rates in bytes per cycle.
#pragma once

#include "arch/opcode.h"
#include "arch/soc.h"

namespace jumar::arch {

// A figure for each opcode: for elements of up to 16 bits, of 32 and of 64. It is 1 unless the chip's file
// gives one.
class OpcodeTable {
 public:
  using Row = std::array<double, 3>;

  OpcodeTable() { rows_.fill({1, 1, 1}); }
  Row& operator[](Opcode opcode) { return rows_[index_of(opcode)]; }
  double of(Opcode opcode, DataType type) const {
    return rows_[index_of(opcode)][bits_of(type) <= 16 ? 0 : bits_of(type) == 32 ? 1 : 2];
  }

 private:
  std::array<Row, kOpcodeCount> rows_{};
};

struct Speeds {
  bool calibrated;  // whether any published time went into the constants

  // Launch
  double launch_us;      // before the first core starts and after the last ends
  double core_start_us;  // more for each cube core, or pair of vector cores, that it uses
  double block_us;       // between two blocks on one core

  // Scalar unit and fences
  double scalar_step;   // one basic block
  double issue;         // one instruction
  double matmul_issue;  // one instruction of the Matmul library, whose own scalar code is not traced
  double matmul_setup;  // before its first
  double scalar_access;
  double queue_depth;
  double flag;             // from a pipe's completion to the release of another
  double cross_core_flag;  // the same between cores
  double message;          // a library's request to another core

  // GM
  double hbm_gbps, l2_gbps;
  double hbm_latency, l2_latency;
  double page_walk;        // a core's first touch of a 2 MiB page, on one walker that all cores share
  double fetch_bytes;      // what a miss brings into L2
  double write_back_cost;  // of a byte written to HBM, against a byte read
  double straddle_cost;    // of the extra line that a misaligned burst touches, against a useful one
  double uncached_cost;    // of a short burst that bypasses L2, against its bytes
  double same_line_cost;   // of an uncached line that another core is reading, against a free one
  double copy, nz_copy;    // the least that a copy occupies its pipe: plain, and with a change of layout
  double burst;            // the least that one burst takes
  double gm_to_ub, gm_to_l1, to_gm, fixpipe;

  // Cube side
  double l1_to_l0a, l1_to_l0b, load_head, load_latency;
  double l1_conflict;  // how much longer a read of L1 takes while MTE2 writes its bank
  double mmad_head, mmad_latency;
  double float_macs;  // per cycle

  // Vector side
  double vector_head, vector_latency;
  double vector_repeat;                 // the simplest operation on 256 bytes, in the memory-based API
  double register_op, register_access;  // in a vector function

  // Of one repeat of a vector instruction. For LoadTransposed, how many plain loads to L0B it is worth.
  OpcodeTable cycles;
  OpcodeTable slots;  // how long an operation of a vector function holds its port, against a float addition

  // SIMT. An access is what the lanes of one warp do together.
  double simt_dispatch;           // more for each block of a kernel that is all SIMT
  double simt_setup;              // before the first function that a core's scalar unit starts
  double simt_cold;               // before a core's first load from GM
  double simt_warp, simt_step;    // to start one warp, and for it to run a basic block
  double simt_access, simt_line;  // GM's port is taken this long for each access, or for each line
  double simt_round_trip;         // a load from GM, which stalls its warp
  double simt_ub_turn;
  double atomic_returning, atomic_posted;  // how long L2 keeps a line for one
  double atomic_trip;                      // more between two from one core
};

inline const Speeds& speeds(Arch arch) { return *architecture(arch).speeds; }

}  // namespace jumar::arch
