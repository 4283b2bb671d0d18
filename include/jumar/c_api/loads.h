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
  abi::fill({api, operand(dst, space), {}, data_type_of<T>, sizeof(Pattern), false},
            {int64_t(shape.repeat), int64_t(shape.blk_num), 0, int64_t(shape.dst_gap)},
            bit_pattern(static_cast<Pattern>(value)));
}

JUMAR_INLINE void set_feature_map(const asc_l13d_fmatrix_config& map, bool second) {
  if (map.l1_height == 0 || map.l1_width == 0)
    abi::report(FindingKind::BadParameter, Severity::Error,
                "a feature map needs an l1_height and an l1_width");
  abi::cube::set_feature_map({map.l1_height, map.l1_width, map.padding_left_size, map.padding_right_size,
                              map.padding_top_size, map.padding_bottom_size},
                             second);
}

JUMAR_INLINE void set_load_repeat(uint64_t bits, bool second) {
  if (bits >> 48 != 0) abi::unsupported("a start along m in the repeat register of a 3D load");
  abi::cube::set_load_repeat(
      {uint16_t(bits), uint8_t(bits >> 16), (bits >> 24 & 1) != 0, uint16_t(bits >> 32)}, second);
}

JUMAR_INLINE void set_load_padding(uint64_t bits, bool second) {
  if ((bits >> 32 & 3) != 0) abi::unsupported("a 3D load that pads each channel with a value of its own");
  abi::cube::set_load_padding(uint32_t(bits), second);
}

}  // namespace jumar::c_api

#define JUMAR_FILL(name, space)                                                     \
  template <class T, class Value>                                                   \
  JUMAR_INLINE void name(T* dst, Value value, const asc_fill_value_config& shape) { \
    jumar::c_api::fill(#name, dst, jumar::Space::space, value, shape);              \
  }                                                                                 \
  JUMAR_WITH_SYNC(name)
JUMAR_FILL(asc_fill_l1, L1)
JUMAR_FILL(asc_fill_l0a, L0A)
JUMAR_FILL(asc_fill_l0b, L0B)
#undef JUMAR_FILL

JUMAR_INLINE void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& map) {
  jumar::c_api::set_feature_map(map, false);
}
JUMAR_INLINE void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& map) {
  jumar::c_api::set_feature_map(map, true);
}
JUMAR_INLINE void asc_set_l13d_rpt(const asc_load3d_v2_config& repeat) {
  jumar::c_api::set_load_repeat(repeat.config, false);
}
JUMAR_INLINE void asc_set_l3d_rpt_b(uint64_t bits) {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_set_l3d_rpt_b`");
  jumar::c_api::set_load_repeat(bits, true);
}
template <class T>
JUMAR_INLINE void asc_set_l13d_padding(T value) {
  jumar::c_api::set_load_padding(jumar::bit_pattern(value), false);
}
JUMAR_INLINE void asc_set_l12l0_padding_val(uint64_t bits) {
  jumar::abi::needs(JUMAR_HAS(c_api_v2), "`asc_set_l12l0_padding_val`");
  jumar::c_api::set_load_padding(bits, true);
}
JUMAR_INLINE void asc_set_l13d_size(uint64_t bytes) { jumar::abi::cube::set_load_boundary(bytes); }

// c_api/cube.h has the other forms of these two names, and their `_sync`.
#define JUMAR_LOAD_3D(name, to)                                                                              \
  template <class T>                                                                                         \
  JUMAR_INLINE void name(T* dst, const T* src, uint16_t k, uint16_t m, uint16_t k_start, uint16_t m_start,   \
                         uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,             \
                         uint8_t dilation_w, uint8_t dilation_h, bool wide, bool tall, bool transpose,       \
                         bool second_map, uint16_t channels) {                                               \
    jumar::abi::cube::load_3d(                                                                               \
        JUMAR_TRANSFER(name, to, L1),                                                                        \
        {jumar::cube::window_of(filter_w, filter_h, wide, tall, stride_w, stride_h, dilation_w, dilation_h), \
         channels, m_start, k_start, m, k, transpose, second_map});                                          \
  }
JUMAR_LOAD_3D(asc_copy_l12l0a, L0A)
JUMAR_LOAD_3D(asc_copy_l12l0b, L0B)
#undef JUMAR_LOAD_3D

JUMAR_INLINE void asc_copy_l12l0b_sparse(int8_t* dst, const int8_t* src, const int8_t* indices,
                                         uint16_t start, uint8_t repeat) {
  jumar::abi::cube::load_sparse(JUMAR_TRANSFER(asc_copy_l12l0b_sparse, L0B, L1),
                                jumar::operand(indices, jumar::Space::L1), start, repeat);
}
JUMAR_WITH_SYNC(asc_copy_l12l0b_sparse)

// The image is the one that SetAippFunctions has named. Each size is one less than the count of pixels.
template <class T>
JUMAR_INLINE void asc_load_image_to_cbuf(T* dst, uint16_t width, uint16_t height, uint16_t left, uint16_t top,
                                         uint16_t src_width, uint8_t pad_top, uint8_t pad_bottom,
                                         uint16_t pad_left, uint16_t pad_right) {
  jumar::abi::needs(!JUMAR_HAS(c_api_v2), "`asc_load_image_to_cbuf`");
  const T* src = nullptr;
  jumar::abi::load_image(
      JUMAR_TRANSFER(asc_load_image_to_cbuf, L1, GM),
      {width + 1, height + 1, left, top, src_width + 1, pad_top, pad_bottom, pad_left, pad_right});
}
JUMAR_WITH_SYNC(asc_load_image_to_cbuf)
