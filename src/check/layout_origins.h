// Where the data in the cube's buffers came from. An ND2NZ copy or an Mmad knows the row and column of every
// element that it writes; loads carry that along, and any other write erases it.
#pragma once

#include <map>
#include <vector>

#include "diag/site.h"
#include "isa/copy/copies.h"
#include "isa/cube/fixpipe.h"
#include "isa/cube/loads.h"
#include "isa/cube/mmad.h"
#include "machine/memory/shadow_map.h"

namespace jumar::machine {
class Core;
}

namespace jumar::check {

// Counts a group's writes, so that a larger one is later. 0 is none.
using WriteId = uint32_t;

// A write to L1 that laid out matrices in cells of 32 bytes.
struct CellWrite {
  WriteId id = 0;
  diag::Site site;
  int32_t rows = 0, cell_columns = 0;
  int32_t column_cells = 0;  // from one column of cells to the next
};

// A fractal in L0A or L0B. `across` runs over its 16 rows and `along` within them, which Mmad takes as k;
// both are indices into the source matrix.
struct FractalOrigin {
  WriteId write = 0;  // of the L1 cell that it starts with
  CellWrite source;   // its id is 0 if that write laid out no matrix
  diag::Site load;    // nowhere, if no load made the fractal
  int32_t matrix = 0, across = 0, along = 0;
  int32_t across_end = 0, along_end = 0;  // the source's extents
  bool transposed = false;
  bool torn = false;  // transposed from fractals that are no square of the source

  bool known() const { return source.id != 0; }
  bool same_matrix(const FractalOrigin& other) const {
    return known() && write == other.write && matrix == other.matrix && transposed == other.transposed;
  }
};

// The Mmad that last wrote a part of L0C.
struct Product {
  WriteId id = 0;
  diag::Site site;  // nowhere, if the write was no Mmad
  uintptr_t begin = 0;
  int32_t bands = 0, columns = 0;  // of fractals
};

class Origins {
 public:
  explicit Origins(const machine::Core& core);

  // Each instruction that writes one of the cube's buffers goes through one of these.
  void erase(const isa::Instruction& instruction);
  void record(const isa::NdToNzCopy& copy, diag::Site site);
  void record(const isa::Fixpipe& fixpipe, diag::Site site);
  void record(const isa::FractalLoad& load, diag::Site site);
  void record(const isa::Mmad& mmad, diag::Site site);

  // Outside the buffer, these are unknown.
  const FractalOrigin& fractal(Space space, uintptr_t address) const {
    return (space == Space::L0A ? l0a_ : l0b_).at(address);
  }
  const Product& product(uintptr_t address) const;

 private:
  // Where in its source matrices a cell of L1 came from.
  struct Cell {
    WriteId write = 0;
    int32_t matrix = 0, row = 0, column = 0;
  };
  struct LaidOut {
    CellWrite write;
    int32_t first_cell = 0, matrices = 1, matrix_cells = 0;
  };
  struct Stretch {
    uintptr_t begin;
    Product product;
  };

  // One entry for each fractal of L0A or L0B.
  class Fractals {
   public:
    Fractals(const machine::Core& core, Space space);
    const FractalOrigin& at(uintptr_t address) const {
      static constexpr FractalOrigin kUnknown{};
      return index_of(address) < entries_.size() ? entries_[index_of(address)] : kUnknown;
    }
    FractalOrigin* find(uintptr_t address) {
      return index_of(address) < entries_.size() ? &entries_[index_of(address)] : nullptr;
    }
    void erase(const isa::Region& region);

   private:
    size_t index_of(uintptr_t address) const { return (address - base_) / isa::kFractalBytes; }

    uintptr_t base_;
    std::vector<FractalOrigin> entries_;
  };

  int32_t cell_index(uintptr_t address) const { return (address - l1_base_) / isa::kBlockBytes; }
  void note_l1_write(const isa::Region& region, WriteId id);
  void lay_out(uintptr_t start, const CellWrite& write, const isa::Loop& matrices);
  const LaidOut& laid_out_by(WriteId id) const;
  Cell cell_at(uintptr_t address) const;
  void assign(const isa::Region& region, const Product& product);
  int64_t record_walk(Fractals& buffer, uintptr_t target, uintptr_t source, const isa::Loop& line,
                      const isa::FractalMoves& moves, diag::Site site) const;
  FractalOrigin origin_of_square(uintptr_t start, const isa::FractalMoves& moves, int32_t width,
                                 diag::Site site) const;

  WriteId latest_ = 0;  // of L1 or L0C
  uintptr_t l1_base_;
  machine::ShadowMap l1_;  // the last write to each cell
  Fractals l0a_, l0b_;
  std::map<uintptr_t, Stretch> l0c_;  // by their ends
  // By id. A write that a later one has displaced counts as unknown.
  static constexpr WriteId kRemembered = 4096;
  std::vector<LaidOut> recent_;
};

}  // namespace jumar::check
