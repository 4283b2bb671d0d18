// Cooperative groups. Any group but a whole block is some lanes of one warp, so one class serves for all of
// those, with a mask of its members.
#pragma once

#include "jumar/simt/simt.h"

// Lanes meet by the user's line, which each call therefore hands on.
#define JUMAR_HERE uint32_t line = __builtin_LINE()

namespace cooperative_groups {
enum class group_type : unsigned { thread_block_type, tiled_group_type, coalesced_group_type };
}

namespace jumar::simt {

struct Members {
  cooperative_groups::group_type type;
  uint32_t lanes = 0;
  uint32_t place = 0, siblings = 1;  // among the groups that its parent was split into

  JUMAR_INLINE bool is_block() const { return type == cooperative_groups::group_type::thread_block_type; }
  JUMAR_INLINE uint32_t count() const {
    return is_block() ? blockDim.x * blockDim.y * blockDim.z : __popc(lanes);
  }
  JUMAR_INLINE uint32_t rank() const {
    return is_block() ? (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x
                      : __popc(lanes & lanemask_lt());
  }
  // The lanes of `wanted` members, from the one with this rank on.
  JUMAR_INLINE uint32_t lanes_from(uint32_t first, uint32_t wanted) const {
    uint32_t rest = lanes, found = 0;
    for (uint32_t index = 0; rest != 0 && index < first + wanted; ++index, rest &= rest - 1)
      if (index >= first) found |= rest & -rest;
    return found;
  }
  JUMAR_INLINE Members tile(uint32_t asked, bool evenly = false) const {
    const uint32_t size = abi::tile_size(asked, evenly ? count() : 0), index = rank() / size,
                   tiles = (count() + size - 1) / size;
    if (!is_block()) return {type, lanes_from(index * size, size), index, tiles};
    const Members warp{cooperative_groups::group_type::tiled_group_type, ~0U};
    return {warp.type, warp.lanes_from(laneid() / size * size, size), index, tiles};
  }
};

}  // namespace jumar::simt

namespace cooperative_groups {

class thread_group {
 public:
  JUMAR_INLINE explicit thread_group(jumar::simt::Members who) : members(who) {}

  JUMAR_INLINE group_type get_type() const { return members.type; }
  JUMAR_INLINE unsigned long long size() const { return members.count(); }
  JUMAR_INLINE unsigned long long num_threads() const { return size(); }
  JUMAR_INLINE unsigned long long thread_rank() const { return members.rank(); }
  JUMAR_INLINE void sync(JUMAR_HERE) const {
    members.is_block() ? asc_syncthreads(line) : void(asc_activemask(line));
  }

  jumar::simt::Members members;
};

class thread_block : public thread_group {
  JUMAR_INLINE thread_block() : thread_group({group_type::thread_block_type}) {}
  friend thread_block this_thread_block();

 public:
  static JUMAR_INLINE void sync(JUMAR_HERE) { asc_syncthreads(line); }
  static JUMAR_INLINE unsigned size() { return thread_block().members.count(); }
  static JUMAR_INLINE unsigned num_threads() { return size(); }
  static JUMAR_INLINE unsigned thread_rank() { return thread_block().members.rank(); }
  static JUMAR_INLINE dim3 group_index() { return blockIdx; }
  static JUMAR_INLINE dim3 thread_index() { return threadIdx; }
  static JUMAR_INLINE dim3 dim_threads() { return blockDim; }
  static JUMAR_INLINE dim3 group_dim() { return blockDim; }
};

class coalesced_group : public thread_group {
 public:
  using thread_group::thread_group;

  JUMAR_INLINE unsigned long long meta_group_rank() const { return members.place; }
  JUMAR_INLINE unsigned long long meta_group_size() const { return members.siblings; }

  template <class T>
  JUMAR_INLINE T shfl(T value, int rank, JUMAR_HERE) const {
    return from_rank(value, static_cast<uint32_t>(rank) % members.count(), line);
  }
  template <class T>
  JUMAR_INLINE T shfl_up(T value, unsigned distance, JUMAR_HERE) const {
    return from_rank(value, thread_rank() - distance, line);
  }
  template <class T>
  JUMAR_INLINE T shfl_down(T value, unsigned distance, JUMAR_HERE) const {
    return from_rank(value, thread_rank() + distance, line);
  }

  // A bit for each rank.
  JUMAR_INLINE unsigned ballot(int predicate, JUMAR_HERE) const {
    const uint32_t votes = asc_ballot(predicate, line);
    uint32_t packed = 0;
    for (uint32_t rest = members.lanes, rank = 0; rest != 0; rest &= rest - 1, ++rank)
      if (votes & rest & -rest) packed |= 1U << rank;
    return packed;
  }
  JUMAR_INLINE int any(int predicate, JUMAR_HERE) const { return ballot(predicate, line) != 0; }
  JUMAR_INLINE int all(int predicate, JUMAR_HERE) const { return !any(!predicate, line); }

 protected:
  // A rank outside the group stands for the caller.
  template <class T>
  JUMAR_INLINE T from_rank(T value, unsigned long long rank, uint32_t line) const {
    if constexpr (!std::is_same_v<T, jumar::simt::Exchanged<T>>)
      jumar::abi::vector::warn("shfl", "has no integer types below 32 bits");
    return asc_shfl(value, rank < size() ? __builtin_ctz(members.lanes_from(rank, 1)) : laneid(), warpSize,
                    line);
  }
};

template <unsigned kSize, class Parent = void>
class thread_block_tile : public coalesced_group {
  static_assert(kSize > 0 && kSize <= 32 && (kSize & (kSize - 1)) == 0, "a tile is a power of two up to 32");

 public:
  using coalesced_group::coalesced_group;
  template <class Other>
  JUMAR_INLINE thread_block_tile(const thread_block_tile<kSize, Other>& tile)
      : coalesced_group(tile.members) {}

  static constexpr unsigned long long size() { return kSize; }
  static constexpr unsigned long long num_threads() { return kSize; }
  static JUMAR_INLINE unsigned long long thread_rank() { return laneid() % kSize; }

  template <class T>
  JUMAR_INLINE T shfl_xor(T value, unsigned mask, JUMAR_HERE) const {
    return from_rank(value, thread_rank() ^ jumar::simt::abi::lane_mask(mask, kSize), line);
  }
};

}  // namespace cooperative_groups

namespace jumar::simt {

template <class Group>
inline constexpr unsigned tile_size_of = 0;
template <unsigned kSize, class Parent>
inline constexpr unsigned tile_size_of<cooperative_groups::thread_block_tile<kSize, Parent>> = kSize;

}  // namespace jumar::simt

namespace cooperative_groups {

JUMAR_INLINE thread_block this_thread_block() { return {}; }
JUMAR_INLINE coalesced_group coalesced_threads(JUMAR_HERE) {
  return coalesced_group({group_type::coalesced_group_type, asc_activemask(line)});
}

template <unsigned kSize, class Parent>
JUMAR_INLINE thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  constexpr unsigned kOfParent = jumar::simt::tile_size_of<Parent>;
  if constexpr (kOfParent == 0 && !std::is_same_v<Parent, thread_block>)
    jumar::abi::vector::refuse("tiled_partition", "with a constant size needs a thread_block or a tile");
  if constexpr (kOfParent == kSize)
    jumar::abi::vector::warn("tiled_partition", "needs a size below that of the tile which it splits");
  return thread_block_tile<kSize, Parent>(parent.members.tile(kSize, true));
}
JUMAR_INLINE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return thread_group(parent.members.tile(size));
}
JUMAR_INLINE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  return coalesced_group(parent.members.tile(size));
}
template <unsigned kSize, class Parent>
JUMAR_INLINE thread_group tiled_partition(const thread_block_tile<kSize, Parent>& parent, unsigned size) {
  jumar::abi::vector::warn("tiled_partition",
                           "with a size as an argument needs a thread_block or a coalesced_group");
  return thread_group(parent.members.tile(size));
}
JUMAR_INLINE coalesced_group binary_partition(const coalesced_group& parent, bool label, JUMAR_HERE) {
  const uint32_t votes = asc_ballot(label, line);
  return coalesced_group(
      {group_type::coalesced_group_type, parent.members.lanes & (label ? votes : ~votes), label, 2});
}

}  // namespace cooperative_groups

#undef JUMAR_HERE
