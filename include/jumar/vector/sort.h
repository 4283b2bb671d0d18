// The sorting instructions: records of a score and an index, and on dav-2002 region proposals.
#pragma once

#include "jumar/vector/arguments.h"

namespace AscendC {

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t* lengths, bool suspends, uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(suspends),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0, repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

namespace jumar::vector {

template <class T>
JUMAR_INLINE void merge_lists(const char* api, const LocalTensor<T>& dst,
                              const AscendC::MrgSortSrcList<T>& src, const AscendC::MrgSort4Info& params,
                              bool proposals) {
  const uint16_t* lengths = params.elementLengths;
  merge(unmasked(api, params.repeatTimes), strided(dst),
        {{operand(src.src1), operand(src.src2), operand(src.src3), operand(src.src4)},
         {lengths[0], lengths[1], lengths[2], lengths[3]},
         params.validBit,
         params.ifExhaustedSuspension,
         proposals});
}

}  // namespace jumar::vector

namespace AscendC {

template <class T>
JUMAR_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                         const LocalTensor<uint32_t>& src1, int32_t repeatTime) {
  jvec::sort_32(jvec::unmasked("Sort32", repeatTime), jvec::strided(dst), jumar::operand(src0),
                jumar::operand(src1), true);
}

template <class T>
JUMAR_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                          const MrgSort4Info& params) {
  jvec::merge_lists("MrgSort", dst, src, params, false);
}

template <class T>
JUMAR_INLINE void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                           const MrgSort4Info& params) {
  jvec::merge_lists("MrgSort4", dst, src, params, true);
}

JUMAR_INLINE void GetMrgSortResult(uint16_t& list1, uint16_t& list2, uint16_t& list3, uint16_t& list4) {
  const uint64_t taken = jvec::result({"GetMrgSortResult"}, jvec::Result::Merged);
  list1 = static_cast<uint16_t>(taken);
  list2 = static_cast<uint16_t>(taken >> 16);
  list3 = static_cast<uint16_t>(taken >> 32);
  list4 = static_cast<uint16_t>(taken >> 48);
}

template <class T>
JUMAR_INLINE void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime) {
  jvec::sort_16_proposals(jvec::unmasked("RpSort16", repeatTime), jvec::strided(dst), jumar::operand(src));
}

template <class T>
JUMAR_INLINE void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                 int32_t modeNumber) {
  jvec::set_proposal_field(jvec::unmasked("ProposalConcat", repeatTime), jvec::strided(dst),
                           jumar::operand(src), modeNumber);
}

template <class T>
JUMAR_INLINE void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                  int32_t modeNumber) {
  jvec::get_proposal_field(jvec::unmasked("ProposalExtract", repeatTime), jvec::strided(dst),
                           jumar::operand(src), modeNumber);
}

}  // namespace AscendC
