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

struct NddmaRegisters {
  abi::Axes axes;
  DataType pad_type;  // Opaque until a value is set
};

JUMAR_INLINE void set_axis_strides(const char* api, int axis, uint64_t dst_stride, uint64_t src_stride) {
  in_range(api, "dst_stride", dst_stride, 0, (1 << 20) - 1);
  in_range(api, "src_stride", src_stride, 0, kMostInGm);
  abi::Axes::Axis& held = state<NddmaRegisters>().axes.axes[axis];
  held.dst_stride = dst_stride;
  held.src_stride = src_stride;
}

// Types that no call can set a value of take theirs as int8_t.
JUMAR_INLINE void check_pad_type(const abi::Axes& axes, DataType held, DataType moved) {
  uint32_t pads = 0;
  for (const abi::Axes::Axis& axis : axes.axes) pads |= axis.left_pad | axis.right_pad;
  if (pads == 0 || axes.pad_with_nearest) return;
  if (held == DataType::Opaque)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`asc_ndim_copy_gm2ub` pads with a value that `asc_set_ndim_pad_value` has not set");
  else if (held != (is_in(kNumbers, moved) ? moved : DataType::Int8))
    abi::report(
        FindingKind::BadParameter, Severity::Warning,
        "`asc_set_ndim_pad_value` was given another type than `asc_ndim_copy_gm2ub` moves, and its bits are "
        "not converted");
}

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

#define JUMAR_STRIDES(axis)                                                        \
  JUMAR_INLINE void asc_set_ndim_loop##axis##_stride(uint64_t dst, uint64_t src) { \
    set_axis_strides(__func__, axis, dst, src);                                    \
  }
JUMAR_STRIDES(0)
JUMAR_STRIDES(1)
JUMAR_STRIDES(2)
JUMAR_STRIDES(3)
JUMAR_STRIDES(4)
#undef JUMAR_STRIDES

JUMAR_INLINE void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& counts) {
  abi::Axes& held = state<NddmaRegisters>().axes;
  for (int axis = 1; axis < 5; ++axis) {
    held.axes[axis].left_pad = uint8_t(counts.config >> (16 * axis - 16));
    held.axes[axis].right_pad = uint8_t(counts.config >> (16 * axis - 8));
  }
}

template <class T>
JUMAR_INLINE void asc_set_ndim_pad_value(T value) {
  takes("asc_set_ndim_pad_value", kNumbers, data_type_of<T>);
  NddmaRegisters& held = state<NddmaRegisters>();
  held.axes.pad_value = bit_pattern(value);
  held.pad_type = data_type_of<T>;
}

template <class T>
JUMAR_INLINE void asc_ndim_copy_gm2ub(T* dst, const T* src, uint32_t size0, uint32_t size1, uint32_t size2,
                                      uint32_t size3, uint32_t size4, U8 left, U8 right,
                                      bool pads_with_constant, LoadCache cache) {
  const abi::Transfer transfer =
      JUMAR_TRANSFER(asc_ndim_copy_gm2ub, UB, GM, kNumbers | kFp8 | kScale | kFp4, cache.bypasses);
  const NddmaRegisters& held = state<NddmaRegisters>();
  abi::Axes axes = held.axes;
  const uint32_t sizes[] = {size0, size1, size2, size3, size4};
  axes.rank = 0;
  for (const uint32_t size : sizes) {
    if (size == 0)
      abi::report(FindingKind::BadParameter, Severity::Error,
                  "`asc_ndim_copy_gm2ub` needs every size to be at least 1; give an unused axis size 1");
    axes.axes[axes.rank++].size = size;
  }
  axes.axes[0].left_pad = left;
  axes.axes[0].right_pad = right;
  axes.pad_with_nearest = !pads_with_constant;
  check_pad_type(axes, held.pad_type, transfer.type);
  abi::copy_axes(transfer, axes);
}

JUMAR_INLINE void asc_ndim_copy_dci() { abi::invalidate_nddma_cache(); }

}  // namespace jumar::c_api::calls
