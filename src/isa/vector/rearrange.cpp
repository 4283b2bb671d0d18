#include "isa/vector/rearrange.h"

#include <cstring>
#include <unordered_set>

#include "numeric/convert.h"

namespace jumar::isa::vector {
namespace {

Region region_of(const Rearrange::Move& move, const Layout& side, int64_t Rearrange::Axis::* step) {
  const auto& [a, b, c, d] = move.axes;
  return {side.place.address,
          move.bytes,
          {{a.count, a.*step}, {b.count, b.*step}, {c.count, c.*step}, {d.count, d.*step}}};
}

// `Bytes` is the move's size, or 0 if that is known only at run time.
template <size_t Bytes>
void copy_points(const Rearrange::Move& move, const std::byte* source) {
  const auto [a, b, c, d] = move.axes;
  for (uint64_t l = 0; l < d.count; ++l)
    for (uint64_t k = 0; k < c.count; ++k)
      for (uint64_t j = 0; j < b.count; ++j) {
        std::byte* to = move.dst.place.data() + l * d.dst_step + k * c.dst_step + j * b.dst_step;
        const std::byte* from = source + l * d.src_step + k * c.src_step + j * b.src_step;
        for (uint64_t i = 0; i < a.count; ++i, to += a.dst_step, from += a.src_step)
          std::memcpy(to, from, Bytes == 0 ? move.bytes : Bytes);
      }
}

}  // namespace

Rearrange::Rearrange(const char* api, Opcode what, std::vector<Move> moves)
    : VectorInstruction(api, what, moves.front().src.type, 0), moves_(std::move(moves)) {
  uint64_t written = 0;
  for (const Move& move : moves_) {
    const Region dst = region_of(move, move.dst, &Axis::dst_step);
    if (dst.empty()) continue;
    cover(move.src, AccessKind::Read, region_of(move, move.src, &Axis::src_step));
    written += cover(move.dst, AccessKind::Write, dst).region.bytes();
  }
  work.repeats = divide_up(written, kRepeatBytes);
  overwrites_source_ = writes_what_it_reads(footprint);
}

void Rearrange::execute() const {
  spoil_scratch();
  for (const Move& move : moves_) {
    const std::byte* source = move.src.place.data();
    std::vector<std::byte> saved;
    if (overwrites_source_) {
      const Region read = region_of(move, move.src, &Axis::src_step);
      saved.resize(read.high() - read.low());
      read.for_each_run([&](uintptr_t begin, uintptr_t end) {
        std::memcpy(&saved[begin - read.low()], reinterpret_cast<const void*>(begin), end - begin);
      });
      source = saved.data() + (move.src.place.address - read.low());
    }
    switch (move.bytes) {
      case 1: copy_points<1>(move, source); break;
      case 2: copy_points<2>(move, source); break;
      case 4: copy_points<4>(move, source); break;
      default: copy_points<0>(move, source);
    }
  }
}

TransposeBlocks::TransposeBlocks(const char* api, DataType type, const Side& dst, const Side& src,
                                 uint64_t repeats)
    : VectorInstruction(api, Opcode::Transpose, type, repeats), dst_(dst), src_(src) {
  const uint16_t element_bytes = numeric::bytes_of(type),
                 bytes = element_bytes == 1 ? kBlockBytes / 2 : kBlockBytes;
  const auto cover_side = [&](const char* operand, AccessKind kind, const Side& side) {
    for (const Place& block : side.blocks) {
      Access& access = add(operand, kind, block, bytes, {{repeats, side.repeat_step}});
      access.element_bytes = element_bytes;
      access.alignment = bytes;
    }
  };
  cover_side("srcList", AccessKind::Read, src);
  cover_side("dstList", AccessKind::Write, dst);
}

Aliasing TransposeBlocks::aliasing() const {
  const auto bounds = [&](const Side& side) {
    const auto [low, high] = std::ranges::minmax(side.blocks, {}, &Place::address);
    return std::pair(low.address, high.address + (work.repeats - 1) * side.repeat_step);
  };
  if (work.repeats == 0 || bounds(dst_).second < bounds(src_).first ||
      bounds(src_).second < bounds(dst_).first)
    return Aliasing::None;
  std::unordered_set<uintptr_t> written;
  Aliasing worst = Aliasing::None;
  for (uint64_t repeat = 0; repeat < work.repeats; ++repeat) {
    const auto is_written = [&](const Place& block) {
      return written.contains(block.address + repeat * src_.repeat_step);
    };
    if (std::ranges::any_of(src_.blocks, is_written)) return Aliasing::Chained;
    for (const Place& block : dst_.blocks) written.insert(block.address + repeat * dst_.repeat_step);
    if (std::ranges::any_of(src_.blocks, is_written) && !std::ranges::all_of(src_.blocks, is_written))
      worst = Aliasing::Shifted;
  }
  return worst;
}

template <class Word>
void TransposeBlocks::transpose_as() const {
  constexpr size_t kLanes = std::min(kBlocks, kBlockBytes / sizeof(Word));
  Word rows[kBlocks][kLanes], columns[kLanes * kBlocks];
  for (uint64_t repeat = 0; repeat < work.repeats; ++repeat) {
    for (size_t block = 0; block < kBlocks; ++block)
      std::memcpy(rows[block], (src_.blocks[block] + repeat * src_.repeat_step).data(), sizeof rows[block]);
    for (size_t lane = 0; lane < kLanes; ++lane)
      for (size_t block = 0; block < kBlocks; ++block) columns[lane * kBlocks + block] = rows[block][lane];
    for (size_t block = 0; block < kBlocks; ++block)
      std::memcpy((dst_.blocks[block] + repeat * dst_.repeat_step).data(), columns + block * kLanes,
                  sizeof rows[block]);
  }
}

void TransposeBlocks::execute() const {
  switch (bits_of(work.type)) {
    case 16: return transpose_as<uint16_t>();
    case 32: return transpose_as<uint32_t>();
    default: return transpose_as<uint8_t>();
  }
}

}  // namespace jumar::isa::vector
