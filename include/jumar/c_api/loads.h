// The C API's loads that both chips spell alike: fills, image to column, sparse weights and images.
#pragma once

#include "jumar/abi/image.h"
#include "jumar/c_api/copy.h"
#include "jumar/cube/load_data.h"

inline constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
union asc_fill_value_config {
  uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
  struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
  };
};

inline constexpr uint64_t ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE = 0;
union asc_l13d_fmatrix_config {
  uint64_t config = ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE;
  struct {
    uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
  };
};

inline constexpr uint64_t ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE = 1 << 16;
union asc_load3d_v2_config {
  uint64_t config = ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE;
  struct {
    uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39;
  };
};

namespace jumar::c_api {

// The value's own bits are repeated, whatever the destination's type.
template <class T, class Value>
JUMAR_INLINE void fill(const char* api, T* dst, Space space, Value value,
                       const asc_fill_value_config& shape) {
  using Pattern = std::conditional_t<sizeof(Value) == 2 && !std::is_integral_v<Value>, Value, uint32_t>;
  takes(api, kAny16 | kAny32, data_type_of<T>);
  takes_pair(api,
             std::is_integral_v<Value> || std::is_same_v<Value, half> ||
                 (std::is_same_v<Value, bfloat16_t> && std::is_same_v<T, Value>),
             data_type_of<T>, data_type_of<Value>);
  if (space != Space::L1) only_in_version(1, api, "asc_fill_l1, and a load from there");
  abi::fill({api, operand(dst, space), {}, data_type_of<T>, sizeof(Pattern), false},
            {int64_t(shape.repeat), int64_t(shape.blk_num), 0, int64_t(shape.dst_gap)},
            bit_pattern(static_cast<Pattern>(value)));
}

JUMAR_INLINE void set_feature_map(const char* api, const asc_l13d_fmatrix_config& map, bool second) {
  in_range(api, "l1_height", map.l1_height, 1, INT16_MAX);
  in_range(api, "l1_width", map.l1_width, 1, INT16_MAX);
  abi::cube::set_feature_map({map.l1_height, map.l1_width, map.padding_left_size, map.padding_right_size,
                              map.padding_top_size, map.padding_bottom_size},
                             second);
}

// The part of asc_set_l3d_rpt_b that the C++ API lacks.
struct SecondRepeat {
  uint64_t m_start;  // in the destination, in fractals
};

JUMAR_INLINE void set_load_repeat(uint64_t bits, bool second) {
  if (second) state<SecondRepeat>().m_start = bits >> 48;
  abi::cube::set_load_repeat(
      {uint16_t(bits), uint8_t(bits >> 16), (bits >> 24 & 1) != 0, uint16_t(bits >> 32)}, second);
}

JUMAR_INLINE void set_load_padding(uint64_t bits, bool second) {
  if ((bits >> 32 & 2) != 0)
    abi::report(FindingKind::BadParameter, Severity::Error,
                "the padding modes 2 and 3 of a 3D load are reserved");
  if ((bits >> 32 & 3) == 1) abi::unsupported("a 3D load that pads each channel with a value of its own");
  abi::cube::set_load_padding(uint32_t(bits), second);
}

inline constexpr Types kBlockTypes = kNumbers | kFp8 | kHiFloat | kFp4 | kInt4;

JUMAR_INLINE constexpr Types types_of_3d_load(Space to) {
  if (kVersion2) return kNumbers | kFp8 | kHiFloat;
  return to == Space::L0A ? kFractalTypes | kInt4 : kFractalTypes & ~kInts8;
}

}  // namespace jumar::c_api

namespace jumar::c_api::calls {

#define JUMAR_FILL(name, space)                                                     \
  template <class T, class Value>                                                   \
  JUMAR_INLINE void name(T* dst, Value value, const asc_fill_value_config& shape) { \
    fill(#name, dst, Space::space, value, shape);                                   \
  }                                                                                 \
  JUMAR_WITH_SYNC(name)
JUMAR_FILL(asc_fill_l1, L1)
JUMAR_FILL(asc_fill_l0a, L0A)
JUMAR_FILL(asc_fill_l0b, L0B)
#undef JUMAR_FILL

JUMAR_INLINE void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& map) {
  set_feature_map(__func__, map, false);
}
JUMAR_INLINE void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& map) {
  set_feature_map(__func__, map, true);
}
JUMAR_INLINE void asc_set_l13d_rpt(const asc_load3d_v2_config& repeat) {
  set_load_repeat(repeat.config, false);
}
JUMAR_INLINE void asc_set_l3d_rpt_b(uint64_t bits) {
  only_in_version(2, __func__);
  set_load_repeat(bits, true);
}
template <class T>
JUMAR_INLINE void asc_set_l13d_padding(T value) {
  takes("asc_set_l13d_padding", kInts16 | kTypes<half, uint64_t>, data_type_of<T>);
  set_load_padding(bit_pattern(value), false);
}
JUMAR_INLINE void asc_set_l12l0_padding_val(uint64_t bits) {
  only_in_version(2, __func__);
  set_load_padding(bits, true);
}
JUMAR_INLINE void asc_set_l13d_size(uint64_t bytes) {
  only_in_version(1, __func__);
  if (bytes != 0) in_range("asc_set_l13d_size", "value", bytes, 1024, UINT32_MAX);
  abi::cube::set_load_boundary(bytes);
}

// c_api/cube.h has the other forms of these two names, and their `_sync`.
#define JUMAR_LOAD_3D(name, to)                                                                          \
  template <class T>                                                                                     \
  JUMAR_INLINE void name(T* dst, const T* src, U16 k, U16 m, U16 k_start, U16 m_start, U8 stride_w,      \
                         U8 stride_h, U8 filter_w, U8 filter_h, U8 dilation_w, U8 dilation_h, bool wide, \
                         bool tall, bool transpose, bool second_map, U16 channels) {                     \
    not_zero(#name, "an extension, stride, size or dilation",                                            \
             k&& m&& stride_w&& stride_h && (filter_w || wide) && (filter_h || tall) && dilation_w &&    \
                 dilation_h && channels);                                                                \
    if (second_map) dst += state<SecondRepeat>().m_start * 512 / sizeof(T);                              \
    abi::cube::load_3d(                                                                                  \
        JUMAR_TRANSFER(name, to, L1, types_of_3d_load(Space::to)),                                       \
        {cube::window_of(filter_w, filter_h, wide, tall, stride_w, stride_h, dilation_w, dilation_h),    \
         channels, m_start, k_start, m, k, transpose, second_map});                                      \
  }
JUMAR_LOAD_3D(asc_copy_l12l0a, L0A)
JUMAR_LOAD_3D(asc_copy_l12l0b, L0B)
#undef JUMAR_LOAD_3D

template <class T>
JUMAR_INLINE void asc_copy_l12l0b_sparse(T* dst, const T* src, const T* indices, U16 start, U8 repeat) {
  abi::cube::load_sparse(JUMAR_TRANSFER(asc_copy_l12l0b_sparse, L0B, L1, kTypes<int8_t>),
                         operand(indices, Space::L1), start, repeat);
}
JUMAR_WITH_SYNC(asc_copy_l12l0b_sparse)

// The image is the one that SetAippFunctions has named. Each size is one less than the count of pixels.
template <class T>
JUMAR_INLINE void asc_load_image_to_cbuf(T* dst, U16 width, U16 height, U16 left, U16 top, U16 src_width,
                                         U8 pad_top, U8 pad_bottom, U16 pad_left, U16 pad_right) {
  only_in_version(1, __func__);
  in_range("asc_load_image_to_cbuf", "hor_size", width, 1, 4094);
  in_range("asc_load_image_to_cbuf", "ver_size", height, 1, 4094);
  in_range("asc_load_image_to_cbuf", "src_hor_size", src_width, 1, 4094);
  const T* src = nullptr;
  abi::load_image(
      JUMAR_TRANSFER(asc_load_image_to_cbuf, L1, GM, kTypes<int8_t, half>),
      {width + 1, height + 1, left, top, src_width + 1, pad_top, pad_bottom, pad_left, pad_right});
}
JUMAR_WITH_SYNC(asc_load_image_to_cbuf)

}  // namespace jumar::c_api::calls
