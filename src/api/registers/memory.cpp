// Between registers and UB.
#include <algorithm>
#include <numeric>
#include <utility>

#include "api/registers/function.h"

namespace jumar::abi::vector::reg {
namespace {

using isa::Port;

constexpr uint32_t kBlocks = kBytes / kBlockBytes;

using Pair = std::array<uint8_t, 2 * kBytes>;

uint32_t bytes_fetched(Spread spread, uint32_t width) {
  switch (spread) {
    case Spread::Broadcast: return width;
    case Spread::Upsample:
    case Spread::Widen: return kBytes / 2;
    case Spread::Downsample: return 2 * kBytes;
    case Spread::WidenFourfold: return kBytes / 4;
    case Spread::Block: return kBlockBytes;
    case Spread::ToBlocks: return kBlocks * width;
    default: return kBytes;
  }
}

template <uint32_t kWidth>
void spread_into(uint8_t* to, const uint8_t* from, Spread spread) {
  const auto each = [&](auto element) {
    for (uint32_t i = 0; i < kBytes / kWidth; ++i) set_lane(to, kWidth, i, element(i));
  };
  const auto at = [&](uint32_t i) { return lane_of(from, kWidth, i); };
  const auto widen = [&](uint32_t width) {
    for (uint32_t i = 0; i < kBytes / width; ++i) set_lane(to, width, i, at(i));
  };
  switch (spread) {
    case Spread::Broadcast: return each([&](uint32_t) { return at(0); });
    case Spread::Upsample: return each([&](uint32_t i) { return at(i / 2); });
    case Spread::Downsample: return each([&](uint32_t i) { return at(i * 2); });
    case Spread::Widen: return widen(std::min(2 * kWidth, 8U));
    case Spread::WidenFourfold: return widen(std::min(4 * kWidth, 8U));
    case Spread::Block: return each([&](uint32_t i) { return at(i % (kBlockBytes / kWidth)); });
    default: return each([&](uint32_t i) { return at(i / (kBlockBytes / kWidth)); });
  }
}

void fetch(Transfer& step, Register& dst, int64_t offset, Spread spread, uint32_t width) {
  step.count_load();
  const isa::Touch touch{.bytes = bytes_fetched(spread, width),
                         .grain = static_cast<uint8_t>(spread == Spread::Block ? kBlockBytes : width),
                         .value = step.add({}),
                         .through = &dst};
  dst.tag = step.tag_of(touch.value);
  if (touch.bytes == kBytes) {
    step.load(dst.bytes, offset, touch);
  } else {
    Pair fetched;
    step.load(fetched.data(), offset, touch);
    with_width(width, [&](auto lane) { spread_into<lane>(dst.bytes, fetched.data(), spread); });
  }
}

isa::Touch begin_store(Transfer& step, const Register& src, const Source& source, const MaskSource& active) {
  step.count_store();
  return {.value = step.add(stored(source.value, 0, active.value, active.bits.reach())), .through = &src};
}

isa::Touch sized(isa::Touch touch, uint32_t bytes) {
  touch.bytes = bytes;
  return touch;
}

isa::Touch into_lane(isa::Touch touch, uint32_t lane, uint32_t span, uint32_t bytes) {
  touch.lane = lane;
  touch.span = span;
  touch.grain = touch.bytes = bytes;
  return touch;
}

// The first `bytes` of a register; at most all of it.
isa::Touch begin_prefix_store(Transfer& step, const Register& src, const Source& source, uint32_t& bytes) {
  if (!step.core().check_range("StoreUnAlign", "the number of bytes", bytes, 0, kBytes)) bytes = kBytes;
  step.count_store();
  return {.bytes = bytes, .value = step.add(stored(source.value, 0, 0, bytes)), .through = &src};
}

void store_through(Transfer& step, int64_t offset, const Register& src, Unaligned& carry, uint32_t bytes) {
  const Source source = step.read(src);
  const isa::Touch touch = begin_prefix_store(step, src, source, bytes);
  if (offset < 0) return;
  if (carry.held_bytes && carry.offset + carry.held_bytes != offset) {
    step.core()
        .warning(FindingKind::StateLeak,
                 "an unaligned store does not continue the one before, whose last {} bytes are lost",
                 carry.held_bytes)
        .fix("call `StoreUnAlignPost` before moving to another address");
    carry.held_bytes = 0;
  }
  std::array<uint8_t, kBlockBytes + kBytes> stream;
  std::memcpy(stream.data(), carry.held, carry.held_bytes);
  std::memcpy(&stream[carry.held_bytes], source.bytes, bytes);
  const int64_t begin = offset - carry.held_bytes, end = offset + bytes;
  const int64_t whole = std::max(begin, end / kBlockBytes * kBlockBytes);
  if (whole > begin) step.store(begin, stream.data(), sized(touch, whole - begin));
  carry.offset = whole;
  carry.held_bytes = end - whole;
  std::memcpy(carry.held, &stream[whole - begin], carry.held_bytes);
  carry.tag = step.tag_of(touch.value);
  carry.through = &src;
  step.note_carry(carry);
}

// Calls visit(lane, offset) for each active lane.
template <class Visit>
void for_each_indexed(Transfer& step, int64_t base, const Source& indices, Indexing form, const Bits& mask,
                      Visit visit) {
  for (uint32_t i = 0; i < kBytes / form.width; ++i) {
    if (!mask[i * form.width]) continue;
    const uint64_t index = std::min<uint64_t>(lane_of(indices.bytes, form.index_width, i), UINT32_MAX);
    if (index * form.scale % form.element)
      step.core().error(FindingKind::Misaligned, "the offset {} of a gathered block is not a multiple of 32",
                        index);
    visit(i * form.width, base + static_cast<int64_t>(index * form.scale));
  }
}

// How many of a register's eight blocks meet in one of UB's 16 banks, or of its 8 groups, and so take turns.
uint32_t bank_turns(uint32_t block_stride, uint32_t banks) {
  return block_stride == 0 ? 1 : std::max(8 * std::gcd(block_stride, banks) / banks, 1U);
}

}  // namespace

void load(Register& dst, Address src, Spread spread, uint32_t width) {
  Transfer step(Port::VectorLoad);
  const uint32_t alignment =
      spread == Spread::Unaligned ? width : std::min(kBlockBytes, bytes_fetched(spread, width));
  fetch(step, dst, step.locate(src, alignment, "load"), spread, width);
}

void load_pair(Register& even, Register& odd, Address src, uint32_t width) {
  Transfer step(Port::VectorLoad);
  step.count_load();
  const ValueId value = step.add({});
  Pair fetched;
  step.load(fetched.data(), step.locate(src, kBlockBytes, "load"),
            {.bytes = 2 * kBytes,
             .grain = static_cast<uint8_t>(2 * width),
             .value = value,
             .through = {&even, &odd}});
  Bytes result;
  for (const uint32_t parity : {0, 1}) {
    with_width(width, [&](auto lane) {
      spread_into<lane>(result.data(), &fetched[parity * lane], Spread::Downsample);
    });
    step.write(parity ? odd : even, result, value);
  }
}

void load_blocks(Register& dst, Address src, uint32_t block_stride, const Mask& mask) {
  Transfer step(Port::VectorLoad);
  for (uint32_t turn = bank_turns(block_stride, 16); turn > 0; --turn) step.count_load();
  const MaskSource active = step.read(mask);
  const isa::Touch touch{.value = step.add({.in_place = {active.value}}), .through = &dst};
  const int64_t offset = step.locate(src, kBlockBytes, "load");
  Bytes result{};
  for (uint32_t lane = 0; lane < kBytes; lane += kBlockBytes) {
    if (active.bits.find(true, lane) >= lane + kBlockBytes) continue;
    isa::Touch block = into_lane(touch, lane, kBlockBytes, kBlockBytes);
    block.grain = 1;
    step.load(&result[lane], offset + int64_t{lane} * block_stride, block);
  }
  step.write(dst, result, touch.value);
}

void prime(Unaligned& carry, Address src) {
  Transfer step(Port::VectorLoad);
  step.count_load();
  carry.offset = step.locate(src, 1, "load") / kBlockBytes * kBlockBytes;
}

void load_unaligned(Register& dst, Unaligned& carry, Address src, uint32_t advance) {
  Transfer step(Port::VectorLoad);
  const int64_t offset = step.locate(src, 1, "load");
  if (offset >= 0 && offset % kBlockBytes && carry.offset != offset / kBlockBytes * kBlockBytes) {
    step.core()
        .warning(FindingKind::Uninitialized,
                 "an unaligned load takes its first bytes from a register that does not hold them")
        .fix("call `LoadUnAlignPre` with this address first");
  }
  fetch(step, dst, offset, Spread::Unaligned, 1);
  carry.offset = (offset + advance) / kBlockBytes * kBlockBytes;
}

void store(Address dst, const Register& src, uint32_t width, uint32_t kept, const Mask& mask) {
  Transfer step(Port::VectorStore);
  const Source source = step.read(src);
  const MaskSource active = step.read(mask, width);
  const isa::Touch touch = begin_store(step, src, source, active);
  const int64_t offset = step.locate(dst, kBlockBytes, "store");
  const uint8_t* bytes = source.bytes;
  Bytes packed;
  if (kept != width) {
    // Each lane's high bytes are overwritten by the next lane.
    with_width(width, [&](auto lane) {
      for (uint32_t i = 0; i < kBytes / lane; ++i) std::memcpy(&packed[i * kept], bytes + i * lane, lane);
    });
    bytes = packed.data();
  }
  const int shift = std::countr_zero(width) - std::countr_zero(kept);
  active.bits.for_each_run([&](uint32_t begin, uint32_t end) {
    step.store(offset + (begin >> shift), bytes + (begin >> shift), sized(touch, (end - begin) >> shift));
  });
}

void store_prefix(Address dst, const Register& src, uint32_t bytes, uint32_t width) {
  Transfer step(Port::VectorStore);
  const Source source = step.read(src);
  const isa::Touch touch = begin_prefix_store(step, src, source, bytes);
  step.store(step.locate(dst, width, "store"), source.bytes, touch);
}

void store_pair(Address dst, const Register& even, const Register& odd, uint32_t width) {
  Transfer step(Port::VectorStore);
  step.count_store();
  const Source sources[] = {step.read(even), step.read(odd)};
  Pair woven;
  with_width(width, [&](auto lane) {
    for (uint32_t i = 0; i < 2 * kBytes / lane; ++i)
      set_lane(woven.data(), lane, i, lane_of(sources[i % 2].bytes, lane, i / 2));
  });
  const ValueId value = step.add(stored(sources[0].value, sources[1].value, 0, kBytes));
  step.store(step.locate(dst, kBlockBytes, "store"), woven.data(),
             {.bytes = 2 * kBytes, .value = value, .through = {&even, &odd}});
}

void store_blocks(Address dst, const Register& src, uint32_t block_stride, uint32_t width, const Mask& mask) {
  Transfer step(Port::VectorStore);
  for (uint32_t turn = bank_turns(block_stride, 8); turn > 1; --turn) step.count_store();
  const Source source = step.read(src);
  const MaskSource active = step.read(mask, width);
  const isa::Touch touch = begin_store(step, src, source, active);
  const int64_t offset = step.locate(dst, kBlockBytes, "store");
  active.bits.for_each_run([&](uint32_t begin, uint32_t end) {
    for (uint32_t next = 0; begin < end; begin = next) {
      const uint32_t block = begin / kBlockBytes * kBlockBytes;
      next = std::min(end, block + kBlockBytes);
      step.store(offset + int64_t{block} * block_stride + (begin - block), source.bytes + begin,
                 sized(touch, next - begin));
    }
  });
}

void store_unaligned(Address dst, const Register& src, Unaligned& carry, uint32_t bytes) {
  Transfer step(Port::VectorStore);
  store_through(step, step.locate(dst, 1, "store"), src, carry, bytes);
}

void store_squeezed(Address dst, const Register& src, Unaligned& carry, bool append) {
  Transfer step(Port::VectorStore);
  SqueezeCount& count = step.core().registers<SqueezeCount>();
  const uint32_t bytes = std::exchange(count.last, 0);
  store_through(step, step.locate(dst, 1, "store") + static_cast<int64_t>(count.total - bytes), src, carry,
                bytes);
  if (!append) count.total -= bytes;
}

void flush(Unaligned& carry) {
  Transfer step(Port::VectorStore);
  step.count_store();
  if (!carry.held_bytes) return;
  const ValueId value = step.add({.sources = {step.value_of(carry.tag)}});
  step.store(carry.offset, carry.held, {.bytes = carry.held_bytes, .value = value, .through = carry.through});
  carry.held_bytes = 0;
  step.note_carry(carry);
}

void gather(Register& dst, Address base, const Register& indices, Indexing form, const Mask& mask) {
  Transfer step(Port::VectorLoad);
  step.count_load();
  const Source from = step.read(indices);
  const MaskSource active = step.read(mask);
  const uint16_t index_bytes = divide_up(active.bits.reach(), form.width) * form.index_width;
  const isa::Value value{
      .sources = {from.value}, .in_place = {active.value}, .map = {.reach = index_bytes, .bias = kBytes}};
  const isa::Touch touch{.value = step.add(value), .through = &dst};
  Bytes result{};
  for_each_indexed(step, step.locate(base, form.element, "gather"), from, form, active.bits,
                   [&](uint32_t lane, int64_t offset) {
                     step.load(&result[lane], offset, into_lane(touch, lane, form.width, form.element));
                   });
  step.write(dst, result, touch.value);
}

void scatter(Address base, const Register& src, const Register& indices, Indexing form, const Mask& mask) {
  Transfer step(Port::VectorStore);
  step.count_store();
  const Source source = step.read(src), to = step.read(indices);
  const MaskSource active = step.read(mask, form.width);
  const ValueId value = step.add(stored(source.value, to.value, active.value, active.bits.reach()));
  std::array<isa::ScatteredLane, kBytes / 2> lanes;
  size_t count = 0;
  for_each_indexed(step, step.locate(base, form.element, "scatter"), to, form, active.bits,
                   [&](uint32_t lane, int64_t offset) {
                     step.store(offset, source.bytes + lane,
                                {.bytes = form.element, .value = value, .through = &src});
                     lanes[count++] = {static_cast<uintptr_t>(offset),
                                       lane_of(source.bytes + lane, form.element, 0), lane / form.width};
                   });
  step.note_scatter(std::span(lanes).first(count), form.element);
}

void load_mask(Mask& dst, Address src, uint32_t spread) {
  Transfer step(Port::VectorLoad);
  step.count_load();
  const uint32_t bytes = spread ? kBytes / 8 / spread : kBytes / 4;
  const ValueId value = step.add({});
  std::array<uint8_t, kBytes / 4> fetched;
  step.load(fetched.data(), step.locate(src, std::min(bytes, kBlockBytes), "load"),
            {.bytes = bytes, .value = value, .through = &dst});
  step.write(dst, spread_bits(fetched.data(), spread), value);
}

void store_mask(Address dst, const Mask& src, uint32_t spread) {
  Transfer step(Port::VectorStore);
  step.count_store();
  const MaskSource source = step.read(src);
  const uint32_t bytes = kBytes / 8 / spread;
  step.store(step.locate(dst, bytes, "store"), pack_bits(source.bits, spread).data(),
             {.bytes = bytes, .value = step.add(stored(source.value, 0, 0, kBytes)), .through = &src});
}

}  // namespace jumar::abi::vector::reg
