#include "machine/order/tile_history.h"

namespace jumar::machine {
namespace {

// These bound the memory, and the time to spill. Smaller writes are as quick in the bytes' history.
constexpr size_t kMostTiles = 64, kMostPieces = 128, kLeastTileBytes = 128;

bool share_pipe(const PastAccess& a, const PastAccess& b) { return a.pipe == b.pipe && a.core == b.core; }

bool fills_tile(const PastAccess& access) { return access.displaces_all() && access.pipe != Pipe::S; }

}  // namespace

void TileHistory::record(const isa::Region& region, ConflictSearch& search) {
  const PastAccess& access = search.access();
  const uintptr_t low = region.low(), high = region.high();
  const Tiles tiles = tiles_under(low, high);
  if (fills_exactly(tiles, region)) {
    if (access.is_ordinary_read()) {
      for (Tile& tile : tiles) read_whole(tile, search);
      return;
    }
    const auto follows = [&](const Tile& tile) { return follows_pieces(tile, search); };
    if (fills_tile(access) && std::ranges::all_of(tiles, follows)) return overwrite(tiles, search);
  } else if (tiles.size() == 1 && access.is_ordinary_read()) {
    if (Tile& tile = tiles.front();
        tile.begin <= low && high <= tile.end && tile.pieces.size() < kMostPieces) {
      search.add(tile.write, low, low + region.run_bytes());
      return tile.pieces.push_back({access, region});
    }
  }
  record_bytes(tiles, region, search);
}

bool TileHistory::is_unread(uintptr_t address) {
  const Tiles tiles = tiles_under(address, address + 1);
  if (tiles.empty()) return bytes_.is_unread(address);
  const auto reads_it = [&](const Piece& piece) { return piece.region.touches(address, address + 1); };
  return tiles.front().reads.empty() && std::ranges::none_of(tiles.front().pieces, reads_it);
}

TileHistory::Tiles TileHistory::tiles_under(uintptr_t begin, uintptr_t end) {
  const auto first = std::ranges::upper_bound(tiles_, begin, {}, &Tile::end);
  auto last = first;
  while (last != tiles_.end() && last->begin < end) ++last;
  return {first, last};
}

bool TileHistory::fills_exactly(Tiles tiles, const isa::Region& region) {
  if (!region.contiguous()) return false;
  uintptr_t reached = region.low();
  for (const Tile& tile : tiles)
    if (std::exchange(reached, tile.end) != tile.begin) return false;
  return !tiles.empty() && reached == region.high();
}

void TileHistory::read_whole(Tile& tile, ConflictSearch& search) {
  const PastAccess& read = search.access();
  search.add(tile.write, tile.begin, tile.end);
  if (!tile.pieces.empty())
    std::erase_if(tile.pieces, [&](const Piece& piece) { return share_pipe(piece.access, read); });
  for (PastAccess& earlier : tile.reads)
    if (share_pipe(earlier, read)) return void(earlier = read);
  tile.reads.push_back(read);
}

// Which of the pieces and the write are the last at some byte matters only if one of them is unordered.
bool TileHistory::follows_pieces(const Tile& tile, const ConflictSearch& search) {
  const auto follows = [&](const Piece& piece) { return search.is_ordered_after(piece.access); };
  return tile.pieces.empty() ||
         (search.is_ordered_after(tile.write) && std::ranges::all_of(tile.pieces, follows));
}

void TileHistory::overwrite(Tiles tiles, ConflictSearch& search) {
  for (const Tile& tile : tiles) {
    if (tile.reads.empty()) search.add(tile.write, tile.begin, tile.end);
    for (const PastAccess& read : tile.reads) search.add(read, tile.begin, tile.end);
    if (!search.wants_all()) continue;
    for (size_t at = 0; at < tile.pieces.size(); ++at)
      if (const auto& [read, region] = tile.pieces[at];
          at + 1 == tile.pieces.size() || !share_pipe(read, tile.pieces[at + 1].access))
        search.add(read, region.low(), region.low() + region.run_bytes());
  }
  Tile& kept = tiles.front();
  kept.end = tiles.back().end;
  kept.write = search.access();
  kept.reads.clear();
  kept.pieces.clear();
  if (tiles.size() > 1) erase(tiles.subspan(1));
}

[[gnu::noinline]] void TileHistory::record_bytes(Tiles tiles, const isa::Region& region,
                                                 ConflictSearch& search) {
  for (const Tile& tile : tiles) {
    const isa::Region whole(tile.begin, tile.end - tile.begin);
    bytes_.enter(tile.write, whole);
    for (const PastAccess& read : tile.reads) bytes_.enter(read, whole);
    for (const Piece& piece : tile.pieces) bytes_.enter(piece.access, piece.region);
  }
  const auto place = tiles.data() - tiles_.data();
  erase(tiles);
  bytes_.record(region, search);
  if (fills_tile(search.access()) && region.contiguous() && region.run_bytes() >= kLeastTileBytes &&
      tiles_.size() < kMostTiles)
    tiles_.insert(tiles_.begin() + place, {region.low(), region.high(), search.access()});
}

void TileHistory::erase(Tiles tiles) {
  const auto first = tiles_.begin() + (tiles.data() - tiles_.data());
  tiles_.erase(first, first + std::ssize(tiles));
}

}  // namespace jumar::machine
