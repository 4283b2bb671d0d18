// The C API's NDDMA copy. Most of its parameters come from registers.
#pragma once

#include "jumar/c_api/copy.h"

inline constexpr uint64_t ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE = 0;
union asc_ndim_pad_count_config {
  uint64_t config = ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG_VALUE;
  struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

namespace jumar::c_api {

JUMAR_INLINE void set_axis_strides(int axis, uint64_t dst_stride, uint64_t src_stride) {
  abi::Axes::Axis& held = state<abi::Axes>().axes[axis];
  held.dst_stride = dst_stride;
  held.src_stride = src_stride;
}

}  // namespace jumar::c_api

JUMAR_INLINE void asc_set_ndim_loop0_stride(uint64_t dst, uint64_t src) {
  jumar::c_api::set_axis_strides(0, dst, src);
}
JUMAR_INLINE void asc_set_ndim_loop1_stride(uint64_t dst, uint64_t src) {
  jumar::c_api::set_axis_strides(1, dst, src);
}
JUMAR_INLINE void asc_set_ndim_loop2_stride(uint64_t dst, uint64_t src) {
  jumar::c_api::set_axis_strides(2, dst, src);
}
JUMAR_INLINE void asc_set_ndim_loop3_stride(uint64_t dst, uint64_t src) {
  jumar::c_api::set_axis_strides(3, dst, src);
}
JUMAR_INLINE void asc_set_ndim_loop4_stride(uint64_t dst, uint64_t src) {
  jumar::c_api::set_axis_strides(4, dst, src);
}

JUMAR_INLINE void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& counts) {
  auto& held = jumar::c_api::state<jumar::abi::Axes>();
  for (int axis = 1; axis < 5; ++axis) {
    held.axes[axis].left_pad = uint8_t(counts.config >> (16 * axis - 16));
    held.axes[axis].right_pad = uint8_t(counts.config >> (16 * axis - 8));
  }
}

template <class T>
JUMAR_INLINE void asc_set_ndim_pad_value(T value) {
  static_assert(sizeof(T) <= 4, "the padding register has 32 bits");
  jumar::c_api::state<jumar::abi::Axes>().pad_value = jumar::bit_pattern(value);
}

template <class T>
JUMAR_INLINE void asc_ndim_copy_gm2ub(T* dst, const T* src, uint32_t size0, uint32_t size1, uint32_t size2,
                                      uint32_t size3, uint32_t size4, uint8_t left, uint8_t right,
                                      bool pads_with_constant, jumar::c_api::CacheMode cache) {
  jumar::abi::Axes axes = jumar::c_api::state<jumar::abi::Axes>();
  const uint32_t sizes[] = {size0, size1, size2, size3, size4};
  axes.rank = 0;
  for (const uint32_t size : sizes) {
    if (size == 0)
      jumar::abi::report(
          jumar::FindingKind::BadParameter, jumar::Severity::Error,
          "`asc_ndim_copy_gm2ub` needs every size to be at least 1; give an unused axis size 1");
    axes.axes[axes.rank++].size = size;
  }
  axes.axes[0].left_pad = left;
  axes.axes[0].right_pad = right;
  axes.pad_with_nearest = !pads_with_constant;
  jumar::abi::copy_axes(JUMAR_TRANSFER(asc_ndim_copy_gm2ub, UB, GM, cache), axes);
}
