// The history of an on-chip buffer. Kernels fill the same few tiles over and over, so while accesses keep to
// a tile it has one record, and no byte is visited. A tile that they cut across is spilled to the bytes'
// history.
//
// The unordered conflicts are exactly those that the bytes' history would find. Of the ordered ones, those
// that a later access of the same pipe implies may be left out, and others that are implied may be added.
#pragma once

#include "machine/order/access_history.h"

namespace jumar::machine {

class TileHistory {
 public:
  explicit TileHistory(uintptr_t base) : bytes_(base) {}

  void record(const isa::Region& region, ConflictSearch& search);
  bool is_unread(uintptr_t address);

 private:
  struct Piece {
    PastAccess access;
    isa::Region region;
  };
  // What one instruction wrote, and the reads since. `bytes_` is out of date there.
  struct Tile {
    uintptr_t begin, end;
    PastAccess write;
    std::vector<PastAccess> reads;  // of all of it, the last of each pipe
    std::vector<Piece> pieces;      // reads of a part, each after its pipe's entry in `reads`
  };
  using Tiles = std::span<Tile>;

  Tiles tiles_under(uintptr_t begin, uintptr_t end);
  static bool fills_exactly(Tiles tiles, const isa::Region& region);
  static void read_whole(Tile& tile, ConflictSearch& search);
  static bool follows_pieces(const Tile& tile, const ConflictSearch& search);
  void overwrite(Tiles tiles, ConflictSearch& search);
  void record_bytes(Tiles tiles, const isa::Region& region, ConflictSearch& search);
  void erase(Tiles tiles);

  std::vector<Tile> tiles_;  // disjoint, by address
  AccessHistory bytes_;
};

}  // namespace jumar::machine
