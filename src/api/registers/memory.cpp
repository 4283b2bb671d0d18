// Between registers and UB.
#include <algorithm>
#include <numeric>
#include <utility>

#include "api/registers/function.h"
#include "diag/leniencies.h"

namespace jumar::abi::vector::reg {
namespace {

using isa::Port;

constexpr uint32_t kBlocks = kBytes / kBlockBytes;

using Pair = Staged<2 * kBytes>;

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

Bytes spread_out(const uint8_t* from, Spread spread, uint32_t width) {
  Bytes result;
  with_width(width, [&](auto lane) { spread_into<lane>(result.data(), from, spread); });
  return result;
}

Data load_into(Transfer& step, Pair& fetched, int64_t offset, const isa::Touch& touch) {
  fetched.origin = step.load(fetched.bytes.data(), fetched.undefined.data(), offset, touch);
  return fetched;
}

void fetch(Transfer& step, Register& dst, int64_t offset, Spread spread, uint32_t width) {
  step.perform(Opcode::Load);
  const isa::Touch touch{.bytes = bytes_fetched(spread, width),
                         .grain = static_cast<uint8_t>(spread == Spread::Block ? kBlockBytes : width),
                         .value = step.add({}),
                         .through = step.into(dst)};
  if (touch.bytes == kBytes) {
    dst.tag = step.tag_of(touch.value);
    dst.origin = step.load(dst.bytes, dst.undefined, offset, touch).id;
  } else {
    Pair fetched;
    step.write_moved(
        dst, touch.value, [&](const uint8_t* from) { return spread_out(from, spread, width); },
        load_into(step, fetched, offset, touch));
  }
}

// A register that is loaded piece by piece. The rest of it is 0.
struct Pieces {
  void load(Transfer& step, int64_t offset, const isa::Touch& touch) {
    const diag::Site origin = step.load(&bytes[touch.lane], &undefined.bits[touch.lane], offset, touch);
    if (!undefined.origin) undefined.origin = origin;
  }

  Bytes bytes{};
  UndefinedBytes undefined = UndefinedBytes::cleared();
};

isa::Touch begin_store(Transfer& step, const Register& src, const Source& source, const MaskSource& active,
                       uint32_t turns = 1) {
  step.perform(Opcode::Store, DataType::Opaque, turns);
  return {.value = step.add(stored(source.value, 0, active.value, active.bits.reach(), active.bits.start())),
          .through = Transfer::out_of(src)};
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

// Stores the active bytes of `data`. place(begin, end, put) calls put(offset, start, bytes) for each piece
// of that run of the register: where it goes, and where it is in `data`.
template <class Place>
void store_active(Transfer& step, const isa::Touch& touch, const Data& data, const MaskSource& active,
                  Place place) {
  active.bits.for_each_run([&](uint32_t begin, uint32_t end) {
    place(begin, end, [&](int64_t offset, uint32_t start, uint32_t bytes) {
      step.store(offset, data.from(start), sized(touch, bytes));
    });
  });
  if (!active.origin) return;
  active.undefined.for_each_run([&](uint32_t begin, uint32_t end) {
    place(begin, end, [&](int64_t offset, uint32_t, uint32_t bytes) {
      step.store_perhaps(offset, active.origin, sized(touch, bytes));
    });
  });
}

// The first `bytes` of a register; at most all of it. `held` is the store whose last bytes go first.
isa::Touch begin_prefix_store(Transfer& step, const Register& src, const Source& source, uint32_t& bytes,
                              ValueId held = 0) {
  if (!step.core().check_range("StoreUnAlign", "the number of bytes", bytes, 0, kBytes)) bytes = kBytes;
  step.perform(Opcode::Store);
  return {.bytes = bytes,
          .value = step.add(stored(source.value, held, 0, bytes)),
          .through = Transfer::out_of(src)};
}

Data held_by(const Unaligned& carry) {
  if (!carry.held_bytes || !carry.origin) return {carry.held};
  return {carry.held, carry.undefined, {carry.origin}};
}

void store_through(Transfer& step, int64_t offset, const Register& src, Unaligned& carry, uint32_t bytes) {
  step.function().unaligned_stores.use(&carry);
  const Source source = step.read(src);
  const isa::Touch touch =
      begin_prefix_store(step, src, source, bytes, carry.held_bytes ? step.value_of(carry.tag) : 0);
  if (offset < 0) return;
  if (carry.held_bytes && carry.offset + carry.held_bytes != offset) {
    step.core()
        .warning(FindingKind::StateLeak,
                 "an unaligned store does not continue the one before, whose last {} bytes are lost",
                 carry.held_bytes)
        .fix("call `StoreUnAlignPost` before moving to another address");
    carry.held_bytes = 0;
  }
  Staged<kBlockBytes + kBytes> stream;
  const auto join = [&](uint8_t* to, const uint8_t* fresh, const uint8_t* held) {
    std::memcpy(to, held, carry.held_bytes);
    std::memcpy(to + carry.held_bytes, fresh, bytes);
  };
  stream.fill(join, source, held_by(carry));
  const int64_t begin = offset - carry.held_bytes, end = offset + bytes;
  const int64_t whole = std::max(begin, end / kBlockBytes * kBlockBytes);
  if (whole > begin) step.store(begin, stream, sized(touch, whole - begin));
  const Data rest = Data(stream).from(whole - begin);
  carry.offset = whole;
  carry.held_bytes = end - whole;
  carry.origin = rest.origin.id;
  std::memcpy(carry.held, rest.bytes, carry.held_bytes);
  std::memcpy(carry.undefined, rest.undefined, carry.held_bytes);
  carry.tag = step.tag_of(touch.value);
  carry.through = &src;
  step.note_carry(carry);
}

// Calls visit(lane, offset) for each active lane, but for those whose address is undefined.
template <class Visit>
void for_each_indexed(Transfer& step, int64_t base, const Source& indices, Indexing form,
                      const MaskSource& mask, Visit visit) {
  for (uint32_t i = 0; i < kBytes / form.width; ++i) {
    if (mask.origin && mask.undefined[i * form.width]) {
      step.report_steering("the mask of a gather or scatter", mask.origin);
      continue;
    }
    if (!mask.bits[i * form.width]) continue;
    if (indices.origin && lane_of(indices.undefined, form.index_width, i)) {
      step.report_steering("an index of a gather or scatter", indices.origin);
      continue;
    }
    const uint64_t index = std::min<uint64_t>(lane_of(indices.bytes, form.index_width, i), UINT32_MAX);
    if (index * form.scale % form.element)
      step.core().error(FindingKind::Misaligned, "the offset {} of a gathered block is not a multiple of 32",
                        index);
    visit(i * form.width, base + static_cast<int64_t>(index * form.scale));
  }
}

int64_t locate_table(Transfer& step, Address base, Indexing form, const char* access) {
  const int64_t offset = step.locate(base, form.element, access);
  if (offset % kBlockBytes != 0 && offset % form.element == 0)
    step.core()
        .report(FindingKind::Misaligned, diag::severity_of(diag::Leniency::UnalignedGatherBase),
                "the base address of a register {} is not aligned to 32 bytes", access)
        .note(diag::note_on(diag::Leniency::UnalignedGatherBase));
  return offset;
}

// How many of a register's eight blocks meet in one of UB's 16 banks, or of its 8 groups, and so take turns.
uint32_t bank_turns(uint32_t block_stride, uint32_t banks) {
  return block_stride == 0 ? 1 : std::max(8 * std::gcd(block_stride, banks) / banks, 1U);
}

}  // namespace

void load(Register& dst, Address src, Spread spread, uint32_t width) {
  Transfer step(Port::VectorLoad);
  if (spread == Spread::Unaligned) step.function().unaligned_loads.begin(nullptr);
  const uint32_t alignment =
      spread == Spread::Unaligned ? width : std::min(kBlockBytes, bytes_fetched(spread, width));
  fetch(step, dst, step.locate(src, alignment, "load"), spread, width);
}

void load_pair(Register& even, Register& odd, Address src, uint32_t width) {
  Transfer step(Port::VectorLoad);
  step.perform(Opcode::Load);
  const ValueId value = step.add({});
  Pair fetched;
  const Data data = load_into(step, fetched, step.locate(src, kBlockBytes, "load"),
                              {.bytes = 2 * kBytes,
                               .grain = static_cast<uint8_t>(2 * width),
                               .value = value,
                               .through = {&even, &odd}});
  const auto every_other = [&](const uint8_t* from) { return spread_out(from, Spread::Downsample, width); };
  step.write_moved(even, value, every_other, data);
  step.write_moved(odd, value, every_other, data.from(width));
}

void load_blocks(Register& dst, Address src, uint32_t block_stride, const Mask& mask) {
  Transfer step(Port::VectorLoad);
  step.perform(Opcode::Load, DataType::Opaque, bank_turns(block_stride, 16));
  const MaskSource active = step.read(mask);
  const isa::Touch touch{.value = step.add({.in_place = {active.value}}), .through = step.into(dst)};
  const int64_t offset = step.locate(src, kBlockBytes, "load");
  const Bits certain = active.bits & ~active.undefined;
  Pieces result;
  Bits in_doubt;
  for (uint32_t lane = 0; lane < kBytes; lane += kBlockBytes) {
    const auto has_any = [&](const Bits& bits) { return bits.find(true, lane) < lane + kBlockBytes; };
    if (has_any(certain)) {
      isa::Touch block = into_lane(touch, lane, kBlockBytes, kBlockBytes);
      block.grain = 1;
      result.load(step, offset + int64_t{lane} * block_stride, block);
    } else if (active.origin && has_any(active.undefined)) {
      for (uint32_t byte = lane; byte < lane + kBlockBytes; ++byte) in_doubt.set(byte);
    }
  }
  if (active.origin) result.undefined.add(to_bytes(in_doubt), active.origin);
  step.write(dst, result.bytes, touch.value, result.undefined);
}

void prime(Unaligned& carry, Address src) {
  Transfer step(Port::VectorLoad);
  step.perform(Opcode::Load);
  step.function().unaligned_loads.begin(&carry);
  carry.offset = step.locate(src, 1, "load") / kBlockBytes * kBlockBytes;
}

void load_unaligned(Register& dst, Unaligned& carry, Address src, uint32_t advance) {
  Transfer step(Port::VectorLoad);
  step.function().unaligned_loads.use(&carry);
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
  Staged<kBytes> packed;
  // Each lane's high bytes are overwritten by the next lane.
  const auto pack = [&](uint8_t* to, const uint8_t* from) {
    with_width(width, [&](auto lane) {
      for (uint32_t i = 0; i < kBytes / lane; ++i) std::memcpy(to + i * kept, from + i * lane, lane);
    });
  };
  if (kept != width) packed.fill(pack, source);
  const int shift = std::countr_zero(width) - std::countr_zero(kept);
  store_active(step, touch, kept == width ? Data(source) : packed, active,
               [&](uint32_t begin, uint32_t end, auto put) {
                 put(offset + (begin >> shift), begin >> shift, (end - begin) >> shift);
               });
}

void store_prefix(Address dst, const Register& src, uint32_t bytes, uint32_t width) {
  Transfer step(Port::VectorStore);
  const Source source = step.read(src);
  const isa::Touch touch = begin_prefix_store(step, src, source, bytes);
  // One element alone is a mode of the aligned store.
  if (bytes > width) step.function().unaligned_stores.begin(nullptr);
  step.store(step.locate(dst, width, "store"), source, touch);
}

void store_pair(Address dst, const Register& even, const Register& odd, uint32_t width) {
  Transfer step(Port::VectorStore);
  step.perform(Opcode::Store);
  const Source sources[] = {step.read(even), step.read(odd)};
  Pair woven;
  const auto weave = [&](uint8_t* to, const uint8_t* a, const uint8_t* b) {
    with_width(width, [&](auto lane) {
      for (uint32_t i = 0; i < 2 * kBytes / lane; ++i)
        set_lane(to, lane, i, lane_of(i % 2 ? b : a, lane, i / 2));
    });
  };
  woven.fill(weave, sources[0], sources[1]);
  const ValueId value = step.add(stored(sources[0].value, sources[1].value, 0, kBytes));
  step.store(step.locate(dst, kBlockBytes, "store"), woven,
             {.bytes = 2 * kBytes, .value = value, .through = {&even, &odd}});
}

void store_blocks(Address dst, const Register& src, uint32_t block_stride, uint32_t width, const Mask& mask) {
  Transfer step(Port::VectorStore);
  const Source source = step.read(src);
  const MaskSource active = step.read(mask, width);
  const isa::Touch touch = begin_store(step, src, source, active, bank_turns(block_stride, 8));
  const int64_t offset = step.locate(dst, kBlockBytes, "store");
  store_active(step, touch, source, active, [&](uint32_t begin, uint32_t end, auto put) {
    for (uint32_t next = 0; begin < end; begin = next) {
      const uint32_t block = begin / kBlockBytes * kBlockBytes;
      next = std::min(end, block + kBlockBytes);
      put(offset + int64_t{block} * block_stride + (begin - block), begin, next - begin);
    }
  });
}

void store_unaligned(Address dst, const Register& src, Unaligned& carry, uint32_t bytes, uint32_t alignment) {
  Transfer step(Port::VectorStore);
  store_through(step, step.locate(dst, alignment, "store"), src, carry, bytes);
}

void store_squeezed(Address dst, const Register& src, Unaligned& carry, bool append) {
  Transfer step(Port::VectorStore);
  SqueezeCount& count = step.core().registers<SqueezeCount>();
  if (!std::exchange(count.awaits_store, false))
    warn("StoreUnAlign", "takes its length from a Squeeze with STORE_REG, and none came before it");
  const uint32_t bytes = std::exchange(count.last, 0);
  store_through(step, step.locate(dst, 1, "store") + static_cast<int64_t>(count.total - bytes), src, carry,
                bytes);
  if (!append) count.total -= bytes;
}

void flush(Unaligned& carry, Address end, int32_t advance) {
  Transfer step(Port::VectorStore);
  step.perform(Opcode::Store);
  step.function().unaligned_stores.use(&carry, true);
  if (!carry.held_bytes) return;
  if (end) {
    const int64_t gap = carry.offset + carry.held_bytes - step.locate(end, 1, "store");
    if (gap != 0 && gap != advance && std::cmp_not_equal(gap, step.core().registers<SqueezeCount>().total))
      step.core()
          .error(
              FindingKind::BadParameter,
              "the unaligned stores ended {} bytes from the address at which their last bytes are now stored",
              gap)
          .note("a chip stores those bytes before the given address; Jumar stores them where they belong");
  }
  const ValueId value = step.add({.sources = {step.value_of(carry.tag)}});
  step.store(carry.offset, held_by(carry),
             {.bytes = carry.held_bytes, .value = value, .through = carry.through});
  carry.held_bytes = 0;
  step.note_carry(carry);
}

void gather(Register& dst, Address base, const Register& indices, Indexing form, const Mask& mask) {
  Transfer step(Port::VectorLoad);
  step.perform(Opcode::GatherLoad);
  const Source from = step.read(indices);
  const MaskSource active = step.read(mask);
  const uint16_t index_bytes = divide_up(active.bits.reach(), form.width) * form.index_width;
  const isa::Value value{
      .sources = {from.value}, .in_place = {active.value}, .map = {.reach = index_bytes, .bias = kBytes}};
  const isa::Touch touch{.value = step.add(value), .through = step.into(dst)};
  Pieces result;
  for_each_indexed(step, locate_table(step, base, form, "gather"), from, form, active,
                   [&](uint32_t lane, int64_t offset) {
                     result.load(step, offset, into_lane(touch, lane, form.width, form.element));
                   });
  step.write(dst, result.bytes, touch.value, result.undefined);
}

void scatter(Address base, const Register& src, const Register& indices, Indexing form, const Mask& mask) {
  Transfer step(Port::VectorStore);
  step.perform(Opcode::ScatterStore);
  const Source source = step.read(src), to = step.read(indices);
  const MaskSource active = step.read(mask, form.width);
  const ValueId value = step.add(stored(source.value, to.value, active.value, active.bits.reach()));
  std::array<isa::ScatteredLane, kBytes / 2> lanes;
  size_t count = 0;
  for_each_indexed(step, locate_table(step, base, form, "scatter"), to, form, active,
                   [&](uint32_t lane, int64_t offset) {
                     step.store(offset, source.from(lane),
                                {.bytes = form.element, .value = value, .through = Transfer::out_of(src)});
                     lanes[count++] = {static_cast<uintptr_t>(offset),
                                       lane_of(source.bytes + lane, form.element, 0), lane / form.width};
                   });
  step.note_scatter(std::span(lanes).first(count), form.element);
}

void load_mask(Mask& dst, Address src, uint32_t spread) {
  Transfer step(Port::VectorLoad);
  step.perform(Opcode::Load);
  const uint32_t bytes = spread ? kBytes / 8 / spread : kBytes / 4;
  const ValueId value = step.add({});
  Pair fetched;
  const Data data = load_into(step, fetched, step.locate(src, std::min(bytes, kBlockBytes), "load"),
                              {.bytes = bytes, .value = value, .through = &dst});
  step.write_moved(dst, value, [&](const uint8_t* packed) { return spread_bits(packed, spread); }, data);
}

void store_mask(Address dst, const Mask& src, uint32_t spread) {
  Transfer step(Port::VectorStore);
  step.perform(Opcode::Store);
  const MaskSource source = step.read(src);
  const uint32_t bytes = kBytes / 8 / spread;
  const Bytes packed = pack_bits(source.bits, spread),
              undefined = source.origin ? pack_bits(source.undefined, spread) : Bytes{};
  step.store(step.locate(dst, bytes, "store"), {packed.data(), undefined.data(), source.origin},
             {.bytes = bytes, .value = step.add(stored(source.value, 0, 0, kBytes)), .through = &src});
}

}  // namespace jumar::abi::vector::reg
