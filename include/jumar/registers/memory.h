// Loads and stores. A call's options may be given in any of the vendor's combinations, so each function
// takes them as a list and picks by type.
#pragma once

#include "jumar/registers/masks.h"

namespace AscendC::Reg {

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

}  // namespace AscendC::Reg

namespace jumar::reg {

// The enumerators below hold what they mean. A width of 0 is that of the register's elements.
constexpr int loading(abi::Spread spread, int width) { return static_cast<int>(spread) << 4 | width; }
constexpr int storing(int width, int kept) { return kept << 4 | width; }
inline constexpr int kPaired = 1 << 8, kFirstOnly = 1 << 9;

}  // namespace jumar::reg

namespace AscendC::Reg {

#define JUMAR_LOADING(spread, width) jumar::reg::loading(jumar::reg::abi::Spread::spread, width)
enum class LoadDist {
  DIST_NORM = JUMAR_LOADING(None, 0),
  DIST_BRC_B8 = JUMAR_LOADING(Broadcast, 1),
  DIST_BRC_B16 = JUMAR_LOADING(Broadcast, 2),
  DIST_BRC_B32 = JUMAR_LOADING(Broadcast, 4),
  DIST_US_B8 = JUMAR_LOADING(Upsample, 1),
  DIST_US_B16 = JUMAR_LOADING(Upsample, 2),
  DIST_DS_B8 = JUMAR_LOADING(Downsample, 1),
  DIST_DS_B16 = JUMAR_LOADING(Downsample, 2),
  DIST_UNPACK_B8 = JUMAR_LOADING(Widen, 1),
  DIST_UNPACK_B16 = JUMAR_LOADING(Widen, 2),
  DIST_UNPACK_B32 = JUMAR_LOADING(Widen, 4),
  DIST_UNPACK4_B8 = JUMAR_LOADING(WidenFourfold, 1),
  DIST_BLK = JUMAR_LOADING(Block, 8),
  DIST_E2B_B16 = JUMAR_LOADING(ToBlocks, 2),
  DIST_E2B_B32 = JUMAR_LOADING(ToBlocks, 4),
  DIST_DINTLV_B8 = jumar::reg::kPaired | 1,
  DIST_DINTLV_B16 = jumar::reg::kPaired | 2,
  DIST_DINTLV_B32 = jumar::reg::kPaired | 4,
};
#undef JUMAR_LOADING

enum class StoreDist {
  DIST_NORM = 0,
  DIST_NORM_B8 = jumar::reg::storing(1, 1),
  DIST_NORM_B16 = jumar::reg::storing(2, 2),
  DIST_NORM_B32 = jumar::reg::storing(4, 4),
  DIST_PACK_B16 = jumar::reg::storing(2, 1),
  DIST_PACK_B32 = jumar::reg::storing(4, 2),
  DIST_PACK_B64 = jumar::reg::storing(8, 4),
  DIST_PACK4_B32 = jumar::reg::storing(4, 1),
  DIST_FIRST_ELEMENT_B8 = jumar::reg::kFirstOnly | 1,
  DIST_FIRST_ELEMENT_B16 = jumar::reg::kFirstOnly | 2,
  DIST_FIRST_ELEMENT_B32 = jumar::reg::kFirstOnly | 4,
  DIST_INTLV_B8 = jumar::reg::kPaired | 1,
  DIST_INTLV_B16 = jumar::reg::kPaired | 2,
  DIST_INTLV_B32 = jumar::reg::kPaired | 4,
};

}  // namespace AscendC::Reg

namespace jumar::reg {

template <class T>
JUMAR_INLINE T* plus_bytes(T* pointer, int64_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + bytes);
}

// The address of an access whose `offset` is an address register, or a count of `unit` bytes by which the
// pointer moves on afterwards. With POST_MODE_NORMAL the count is added first instead.
template <auto... kOptions, class Pointer, class Offset = AddressOffset>
JUMAR_INLINE auto address(Pointer& pointer, uint32_t unit = 0, Offset offset = kNoOffset) {
  using Post = AscendC::Reg::PostLiteral;
  if constexpr (std::is_same_v<Offset, AddressOffset>) {
    if (!offset.is_set)
      jumar::abi::report(FindingKind::Uninitialized, Severity::Error,
                         "this access takes its offset from an address register that nothing has set");
    return plus_bytes(+pointer, offset.bytes);
  } else if constexpr (option(Post::POST_MODE_NORMAL, kOptions...) == Post::POST_MODE_NORMAL) {
    return plus_bytes(+pointer, int64_t{static_cast<int32_t>(offset)} * unit);
  } else {
    const auto before = pointer;
    pointer = plus_bytes(before, int64_t{static_cast<int32_t>(offset)} * unit);
    return before;
  }
}

// Only the forms by blocks have POST_MODE_NORMAL. The hardware has more, which the C API uses without naming
// it.
template <auto... kOptions>
JUMAR_INLINE void require_post_update(const char* api) {
  using Post = AscendC::Reg::PostLiteral;
  if constexpr (option(Post::POST_MODE_UPDATE, kOptions...) == Post::POST_MODE_NORMAL)
    warn(api, "has no POST_MODE_NORMAL in this form in the vendor's manual");
}

// The bytes by which an address register moves, from its loops' counters and strides, outermost first.
JUMAR_INLINE AddressOffset address_offset(uint32_t, uint32_t bytes = 0, uint32_t step = 0) {
  return {bytes, step, true};
}
template <class... Inner>
JUMAR_INLINE AddressOffset address_offset(uint32_t unit, uint32_t bytes, uint32_t, uint16_t index,
                                          uint32_t stride, Inner... inner) {
  return address_offset(unit, bytes + index * stride * unit, stride * unit, inner...);
}

template <class Pointer>
using Pointee = std::remove_pointer_t<std::decay_t<Pointer>>;
template <class Pointer, class R>
using IfAccess = std::enable_if_t<std::is_pointer_v<std::decay_t<Pointer>> && is_vector<R>, int>;
template <class Pointer>
using IfPointer = std::enable_if_t<std::is_pointer_v<std::decay_t<Pointer>>, int>;

template <class Pointer, class R>
JUMAR_INLINE void check_pointer(const char* api) {
  expect<data_type_of<std::remove_cv_t<Pointee<Pointer>>> == type_of<R>, R>(
      api, "needs a pointer to the type of its register");
}

template <class Pointer, class R>
JUMAR_INLINE void check_blocks(const char* api) {
  check_pointer<Pointer, R>(api);
  expect<width_of<R> <= 4, R>(api, "has DATA_BLOCK_COPY only for types of up to 32 bits");
}

// For a gather or scatter of elements of type E. A byte is gathered into 16 bits.
template <class E, class R, class I>
JUMAR_INLINE void check_indexed(const char* api, bool gathers) {
  check_indices<I>(api);
  if constexpr (!is_ordinary<Vector<E>>) require_types<R, Vector<E>>(abi::LaneMove::Indexed);
  if (sizeof(E) == 1 && gathers)
    expect<width_of<R> == 2 && std::is_integral_v<Element<R>> &&
               std::is_signed_v<E> == std::is_signed_v<Element<R>>,
           R>(api, "takes int8_t into an int16_t register, and uint8_t into a uint16_t one");
  else
    check_pointer<E*, R>(api);
}

template <class R>
JUMAR_INLINE void load(R& dst, abi::Address src, int form) {
  if (form != 0 && (R::REG_NUM == 2 || width_of<R> == 8))
    jumar::abi::not_on_this_chip("this LoadDist for a 64-bit type or a pair", "DIST_NORM");
  if constexpr (R::REG_NUM == 2) {
    require_pair_type<R>();
    abi::load_pair(dst.reg[0], dst.reg[1], src, width_of<R> / 2);
  } else {
    abi::load(single(dst), src, static_cast<abi::Spread>(form >> 4), form & 15 ? form & 15 : width_of<R>);
  }
}

template <class R>
JUMAR_INLINE void store(abi::Address dst, const R& src, int form, const abi::Mask& mask) {
  if (form != 0 && (R::REG_NUM == 2 || (width_of<R> == 8 && form != storing(8, 4))))
    jumar::abi::not_on_this_chip("this StoreDist for a 64-bit type or a pair", "DIST_NORM");
  if constexpr (R::REG_NUM == 2) {
    const Joined joined(src);
    for (const bool high : {false, true})
      abi::store(plus_bytes(dst, high * abi::kBytes), joined.part[high], width_of<R>, width_of<R>,
                 half_of(mask, high));
  } else if (form & kFirstOnly) {
    abi::store_prefix(dst, single(src), form & 15, form & 15);
  } else {
    abi::store(dst, single(src), form ? form & 15 : width_of<R>, form ? form >> 4 : width_of<R>, mask);
  }
}

// Stores one bit for each lane of type T, and moves the pointer past them.
template <class T>
JUMAR_INLINE void store_mask_bits(T*& dst, const abi::Mask& src, abi::Unaligned& carry) {
  constexpr uint32_t kBytes = 32 / sizeof(T);
  Vector<T> bits;
  abi::mask_to_bits(bits, src, sizeof(T));
  abi::store_unaligned(address<AscendC::Reg::PostLiteral::POST_MODE_UPDATE>(dst, 1, kBytes), bits, carry,
                       kBytes, sizeof(T) == 1 ? 1 : kBytes);
}

// Calls use(register, offset, bytes) for each register that holds some of the first `bytes`.
template <class R, class Use>
JUMAR_INLINE void for_leading_bytes(const R& src, uint32_t bytes, Use use) {
  if constexpr (R::REG_NUM == 1) {
    use(single(src), 0, bytes);
  } else {
    const Joined joined(src);
    use(joined.part[0], 0, bytes < abi::kBytes ? bytes : abi::kBytes);
    if (bytes > abi::kBytes) use(joined.part[1], abi::kBytes, bytes - abi::kBytes);
  }
}

// Calls move(half, indices, form, mask) for the register of a gather or scatter, or for each half of a pair.
template <class R, class E, uint8_t kLane = width_of<R>, class I, class Move>
JUMAR_INLINE void for_indexed_halves(const I& indices, const abi::Mask& mask, Move move) {
  constexpr uint8_t kWidth = kLane == 1 ? 2 : kLane, kElement = sizeof(E);
  needs(kWidth == 8 ? width_of<I> >= 4 : width_of<I> == kWidth,
        "a gather or scatter with indices of this type",
        "16 bits for types of up to 16 bits, and otherwise 32 or the type's 64");
  needs(R::REG_NUM == 1 || I::REG_NUM == 2 || width_of<I> == 4,
        "a gather or scatter of a pair with 32 indices");
  if constexpr (R::REG_NUM == 1 && I::REG_NUM == 1) {
    move(0, single(indices), abi::Indexing{kWidth, kElement, width_of<I>, kElement}, mask);
  } else {
    Joined wide;
    if constexpr (I::REG_NUM == 2)
      wide = Joined(indices);
    else
      for (const bool high : {false, true}) abi::unpack(wide.part[high], single(indices), high, 4, false);
    for (int half = 0; half < R::REG_NUM; ++half)
      move(half, wide.part[half], abi::Indexing{8, 8, 8, 8}, R::REG_NUM == 2 ? half_of(mask, half) : mask);
  }
}

// Loads pass loads, scalar accesses keep their order, and the kinds that end in ALL go only with each other.
constexpr bool has_barrier(AscendC::Reg::MemType from, AscendC::Reg::MemType to) {
  using Type = AscendC::Reg::MemType;
  if (from >= Type::VEC_ALL || to >= Type::VEC_ALL)
    return from >= Type::VEC_ALL && to >= Type::VEC_ALL && (from == Type::VEC_ALL || to == Type::VEC_ALL);
  const auto loads = [](Type type) { return type == Type::VEC_LOAD || type == Type::SCALAR_LOAD; };
  return !(loads(from) && loads(to)) && (from <= Type::VEC_LOAD || to <= Type::VEC_LOAD);
}

constexpr uint8_t ports_of(AscendC::Reg::MemType type) {
  const int index = static_cast<int>(type);
  return index < 4 ? 1 << index : 3 << 2 * (index - 4);
}

}  // namespace jumar::reg

namespace AscendC::Reg {

template <MemType kFrom, MemType kTo>
JUMAR_INLINE void LocalMemBar() {
  if constexpr (!jumar::reg::has_barrier(kFrom, kTo))
    jumar::reg::refuse("LocalMemBar", "does not have this pair of kinds");
  jumar::reg::abi::barrier(jumar::reg::ports_of(kFrom), jumar::reg::ports_of(kTo));
}

template <class T, class... Loops>
JUMAR_INLINE AddrReg CreateAddrReg(Loops... indices_and_strides) {
  static_assert(sizeof...(Loops) % 2 == 0 && sizeof...(Loops) >= 2 && sizeof...(Loops) <= 8,
                "CreateAddrReg takes an index and a stride for each of one to four loops");
  return jumar::reg::address_offset(sizeof(T), 0, 0, indices_and_strides...);
}

#define JUMAR_ACCESS                                                                           \
  template <class T = DefaultType, auto... kOptions, class P, class R, class Offset = AddrReg, \
            jumar::reg::IfAccess<P, R> = 0>                                                    \
  JUMAR_INLINE
#define JUMAR_MASK_ACCESS                                                             \
  template <class T = DefaultType, auto... kOptions, class P, class Offset = AddrReg, \
            jumar::reg::IfPointer<P> = 0>                                             \
  JUMAR_INLINE
#define JUMAR_ADDRESS(pointer, offset) \
  jumar::reg::address<kOptions...>(pointer, sizeof(jumar::reg::Pointee<P>), offset)
#define JUMAR_FORM(Dist) static_cast<int>(jumar::reg::option(Dist::DIST_NORM, kOptions...))

JUMAR_ACCESS void LoadAlign(R& dst, P&& src, Offset offset = jumar::reg::kNoOffset) {
  static_assert(!(JUMAR_FORM(LoadDist) & jumar::reg::kPaired), "a DIST_DINTLV load needs two registers");
  if constexpr (R::REG_NUM == 2 && std::is_same_v<Offset, AddrReg>)
    if (offset.step != 0)
      jumar::abi::not_on_this_chip("a load of a pair with an AddrReg", "POST_MODE_UPDATE");
  jumar::reg::require_post_update<kOptions...>("LoadAlign");
  jumar::reg::check_pointer<P, R>("LoadAlign");
  jumar::reg::load(dst, JUMAR_ADDRESS(src, offset), JUMAR_FORM(LoadDist));
}
JUMAR_ACCESS void LoadAlign(R& dst0, R& dst1, P&& src, Offset offset = jumar::reg::kNoOffset) {
  static_assert(JUMAR_FORM(LoadDist) & jumar::reg::kPaired, "a load of two registers needs DIST_DINTLV");
  jumar::reg::require_post_update<kOptions...>("LoadAlign");
  jumar::reg::check_pointer<P, R>("LoadAlign");
  jumar::reg::abi::load_pair(jumar::reg::single(dst0), jumar::reg::single(dst1), JUMAR_ADDRESS(src, offset),
                             JUMAR_FORM(LoadDist) & 15);
}
JUMAR_ACCESS void LoadAlign(R& dst, P&& src, uint32_t blockStride, uint32_t repeatStride,
                            const MaskReg& mask) {
  jumar::reg::check_blocks<P, R>("LoadAlign");
  jumar::reg::abi::load_blocks(jumar::reg::single(dst),
                               jumar::reg::address<kOptions...>(src, 32, repeatStride), blockStride, mask);
}
JUMAR_ACCESS void LoadAlign(R& dst, P&& src, uint32_t blockStride, const MaskReg& mask) {
  LoadAlign(dst, src, blockStride, 0, mask);
}
JUMAR_MASK_ACCESS void LoadAlign(MaskReg& dst, P&& src, Offset offset = jumar::reg::kNoOffset) {
  static_assert(JUMAR_FORM(MaskDist) != static_cast<int>(MaskDist::DIST_PACK), "DIST_PACK is for stores");
  jumar::reg::require_post_update<kOptions...>("LoadAlign");
  jumar::reg::abi::load_mask(dst, jumar::reg::address<kOptions...>(src, 1, offset),
                             (JUMAR_FORM(MaskDist) + 1) % 3);
}

JUMAR_ACCESS std::enable_if_t<!jumar::reg::is_vector<Offset>> StoreAlign(P&& dst, const R& src, Offset offset,
                                                                         const MaskReg& mask) {
  static_assert(!(JUMAR_FORM(StoreDist) & jumar::reg::kPaired), "a DIST_INTLV store needs two registers");
  if constexpr (R::REG_NUM == 2 && std::is_same_v<Offset, AddrReg>)
    if (offset.step != 0)
      jumar::abi::not_on_this_chip("a store of a pair with an AddrReg", "POST_MODE_UPDATE");
  if constexpr ((std::is_same_v<decltype(kOptions), DataCopyMode> || ...)) {
    jumar::reg::check_blocks<P, R>("StoreAlign");
    jumar::reg::abi::store_blocks(dst, jumar::reg::single(src), offset, jumar::reg::width_of<R>, mask);
  } else {
    jumar::reg::require_post_update<kOptions...>("StoreAlign");
    jumar::reg::check_pointer<P, R>("StoreAlign");
    jumar::reg::store(JUMAR_ADDRESS(dst, offset), src, JUMAR_FORM(StoreDist), mask);
  }
}
JUMAR_ACCESS void StoreAlign(P&& dst, const R& src, const MaskReg& mask) {
  StoreAlign<T, kOptions...>(dst, src, jumar::reg::kNoOffset, mask);
}
JUMAR_ACCESS void StoreAlign(P&& dst, const R& src0, const R& src1, Offset offset, const MaskReg&) {
  static_assert(JUMAR_FORM(StoreDist) & jumar::reg::kPaired, "a store of two registers needs DIST_INTLV");
  jumar::reg::check_pointer<P, R>("StoreAlign");
  jumar::reg::expect<std::is_same_v<Offset, AddrReg>, R>("StoreAlign",
                                                         "of two registers has no form with a stride");
  jumar::reg::abi::store_pair(JUMAR_ADDRESS(dst, offset), jumar::reg::single(src0), jumar::reg::single(src1),
                              JUMAR_FORM(StoreDist) & 15);
}
JUMAR_ACCESS void StoreAlign(P&& dst, const R& src0, const R& src1, const MaskReg& mask) {
  StoreAlign<T, kOptions...>(dst, src0, src1, jumar::reg::kNoOffset, mask);
}
JUMAR_ACCESS void StoreAlign(P&& dst, const R& src, uint32_t blockStride, uint32_t repeatStride,
                             const MaskReg& mask) {
  jumar::reg::check_blocks<P, R>("StoreAlign");
  jumar::reg::abi::store_blocks(jumar::reg::address<kOptions...>(dst, 32, repeatStride),
                                jumar::reg::single(src), blockStride, jumar::reg::width_of<R>, mask);
}
JUMAR_MASK_ACCESS void StoreAlign(P&& dst, const MaskReg& src, Offset offset = jumar::reg::kNoOffset) {
  constexpr MaskDist kDist = jumar::reg::option(MaskDist::DIST_NORM, kOptions...);
  static_assert(kDist == MaskDist::DIST_NORM || kDist == MaskDist::DIST_PACK,
                "a mask is stored with DIST_NORM or DIST_PACK");
  jumar::reg::require_post_update<kOptions...>("StoreAlign");
  jumar::reg::abi::store_mask(jumar::reg::address<kOptions...>(dst, 1, offset), src,
                              kDist == MaskDist::DIST_PACK ? 2 : 1);
}

// Unaligned access.
JUMAR_ACCESS void Load(R& dst, P&& src) {
  jumar::reg::check_pointer<P, R>("Load");
  jumar::reg::abi::load(jumar::reg::single(dst), src, jumar::reg::abi::Spread::Unaligned,
                        jumar::reg::width_of<R>);
}
JUMAR_ACCESS void Store(P&& dst, const R& src, uint32_t count = R::REG_NUM * 256 / jumar::reg::width_of<R>) {
  jumar::reg::check_pointer<P, R>("Store");
  jumar::reg::for_leading_bytes(
      src, count * jumar::reg::width_of<R>, [&](auto& part, uint32_t at, uint32_t bytes) JUMAR_INLINED {
        jumar::reg::abi::store_prefix(jumar::reg::plus_bytes(+dst, at), part, bytes, jumar::reg::width_of<R>);
      });
}

JUMAR_MASK_ACCESS void LoadUnAlignPre(UnalignReg& carry, P&& src, AddrReg offset = jumar::reg::kNoOffset) {
  jumar::reg::abi::prime(carry, JUMAR_ADDRESS(src, offset));
}
JUMAR_ACCESS void LoadUnAlign(R& dst, UnalignReg& carry, P&& src) {
  jumar::reg::check_pointer<P, R>("LoadUnAlign");
  jumar::reg::abi::load_unaligned(jumar::reg::single(dst), carry, src, 256);
}
JUMAR_ACCESS void LoadUnAlign(R& dst, UnalignReg& carry, P&& src, uint32_t stride) {
  jumar::reg::require_post_update<kOptions...>("LoadUnAlign");
  jumar::reg::check_pointer<P, R>("LoadUnAlign");
  const auto from = jumar::reg::address<PostLiteral::POST_MODE_UPDATE>(src, sizeof(*src), stride);
  if constexpr (R::REG_NUM == 1) {
    jumar::reg::abi::load_unaligned(jumar::reg::single(dst), carry, from, stride * sizeof(*src));
  } else {
    jumar::reg::Joined joined;
    jumar::reg::abi::load_unaligned(joined.part[0], carry, from, 256);
    jumar::reg::abi::load_unaligned(joined.part[1], carry, jumar::reg::plus_bytes(from, 256),
                                    stride * sizeof(*src) - 256);
    joined.split_into(dst);
  }
}
// The hardware's address register knows its own stride, so there is no wrong place for the next load.
JUMAR_ACCESS void LoadUnAlign(R& dst, UnalignReg& carry, P&& src, AddrReg offset, uint32_t) {
  if (carry.offset != UnalignReg().offset) LoadUnAlignPre(carry, src, offset);
  LoadUnAlign(dst, carry, JUMAR_ADDRESS(src, offset));
}

JUMAR_ACCESS void StoreUnAlign(P&& dst, const R& src, UnalignReg& carry, uint32_t stride) {
  jumar::reg::require_post_update<kOptions...>("StoreUnAlign");
  jumar::reg::check_pointer<P, R>("StoreUnAlign");
  const auto to = jumar::reg::address<PostLiteral::POST_MODE_UPDATE>(dst, sizeof(*dst), stride);
  jumar::reg::for_leading_bytes(
      src, stride * sizeof(*dst), [&](auto& part, uint32_t at, uint32_t bytes) JUMAR_INLINED {
        jumar::reg::abi::store_unaligned(jumar::reg::plus_bytes(to, at), part, carry, bytes);
      });
}
JUMAR_ACCESS void StoreUnAlign(P&& dst, const R& src, UnalignReg& carry, AddrReg offset) {
  jumar::reg::check_pointer<P, R>("StoreUnAlign");
  jumar::reg::abi::store_unaligned(JUMAR_ADDRESS(dst, offset), jumar::reg::single(src), carry, offset.step);
}
JUMAR_ACCESS void StoreUnAlign(P&& dst, const R& src, UnalignReg& carry) {
  constexpr PostLiteral kUpdate = PostLiteral::POST_MODE_UPDATE;
  jumar::reg::check_pointer<P, R>("StoreUnAlign");
  jumar::reg::abi::store_squeezed(dst, jumar::reg::single(src), carry,
                                  jumar::reg::option(kUpdate, kOptions...) == kUpdate);
}
JUMAR_MASK_ACCESS void StoreUnAlign(P&& dst, const MaskReg& src, UnalignReg& carry) {
  jumar::reg::require_half_or_word<jumar::reg::Pointee<P>>("`StoreUnAlign` of a mask for this type");
  jumar::reg::store_mask_bits(dst, src, carry);
}
JUMAR_MASK_ACCESS void StoreUnAlignPost(P&& dst, UnalignReg& carry, Offset offset = jumar::reg::kNoOffset) {
  jumar::reg::require_post_update<kOptions...>("StoreUnAlignPost");
  if constexpr (std::is_same_v<Offset, AddrReg>)
    jumar::reg::abi::flush(carry);
  else
    jumar::reg::abi::flush(
        carry, jumar::reg::address<PostLiteral::POST_MODE_UPDATE, kOptions...>(dst, sizeof(*dst), offset),
        offset * sizeof(*dst));
}

template <class T = DefaultType, class U = DefaultType, class V = DefaultType, class R, class E, class I>
JUMAR_INLINE void Gather(R& dst, E* base, const I& indices, const MaskReg& mask) {
  // Elements of 16 bits with indices of 32 fill the lower half of the index's lane.
  constexpr bool kSpread = sizeof(E) == 2 && jumar::reg::width_of<I> == 4;
  jumar::reg::check_indexed<std::remove_cv_t<E>, R, I>("Gather", true);
  jumar::reg::expect<!kSpread, R>("Gather", "needs uint16_t indices for a type of 16 bits");
  jumar::reg::Joined halves;
  jumar::reg::for_indexed_halves<R, E, kSpread ? 4 : jumar::reg::width_of<R>>(
      indices, mask, [&](int half, const auto& at, auto form, const auto& active) JUMAR_INLINED {
        jumar::reg::abi::gather(R::REG_NUM == 2 ? halves.part[half] : jumar::reg::part_of(dst, 0), base, at,
                                form, active);
      });
  if constexpr (R::REG_NUM == 2) halves.split_into(dst);
}
template <class T = DefaultType, class R, class I, class E>
JUMAR_INLINE void GatherB(R& dst, const E* base, const I& offsets, const MaskReg& mask) {
  jumar::reg::needs(jumar::reg::width_of<I> == 4, "`GatherB` with offsets of this type", "uint32_t");
  jumar::reg::check_indices<I>("GatherB");
  jumar::reg::check_pointer<E*, R>("GatherB");
  jumar::reg::abi::gather(jumar::reg::single(dst), base, jumar::reg::single(offsets), {32, 32, 4, 1}, mask);
}
template <class T = DefaultType, class U = DefaultType, class E, class R, class I>
JUMAR_INLINE void Scatter(E* base, const R& src, const I& indices, const MaskReg& mask) {
  jumar::reg::check_indexed<E, R, I>("Scatter", false);
  jumar::reg::for_indexed_halves<R, E>(
      indices, mask, [&](int half, const auto& at, auto form, const auto& active) JUMAR_INLINED {
        if constexpr (R::REG_NUM == 2)
          jumar::reg::abi::scatter(base, jumar::reg::Joined(src).part[half], at, form, active);
        else
          jumar::reg::abi::scatter(base, jumar::reg::single(src), at, form, active);
      });
}

// Older names. DataCopy loads or stores, by whether it starts with a pointer.
#define JUMAR_EITHER_WAY(alias, load, store)                                     \
  template <class T = DefaultType, auto... kOptions, class First, class... Rest, \
            jumar::reg::IfRegisters<First, Rest...> = 0>                         \
  JUMAR_INLINE void alias(First&& first, Rest&&... rest) {                       \
    if constexpr (std::is_pointer_v<std::decay_t<First>>)                        \
      store<T, kOptions...>(first, rest...);                                     \
    else                                                                         \
      load<T, kOptions...>(first, rest...);                                      \
  }
JUMAR_EITHER_WAY(DataCopy, LoadAlign, StoreAlign)
JUMAR_EITHER_WAY(DataCopyUnAlign, LoadUnAlign, StoreUnAlign)
JUMAR_REG_ALIAS(DataCopyUnAlignPre, LoadUnAlignPre, T)
JUMAR_REG_ALIAS(DataCopyUnAlignPost, StoreUnAlignPost, T)
JUMAR_REG_ALIAS(DataCopyGatherB, GatherB, T)
JUMAR_REG_ALIAS_OF_TWO_TYPES(DataCopyScatter, Scatter, T, U)
template <class T = DefaultType, class U = DefaultType, class V = DefaultType, class R, class E, class I>
JUMAR_INLINE void DataCopyGather(R& dst, E* base, const I& indices, const MaskReg& mask) {
  Gather(dst, base, indices, mask);
}

#undef JUMAR_EITHER_WAY
#undef JUMAR_FORM
#undef JUMAR_ADDRESS
#undef JUMAR_MASK_ACCESS
#undef JUMAR_ACCESS

}  // namespace AscendC::Reg
