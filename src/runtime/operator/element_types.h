// The element types of operators' tensors, as kernels name them and as Jumar computes with them.
#pragma once

#include <span>

#include "jumar/abi/types.h"
#include "jumar/operator/graph.h"

namespace jumar::operators {

struct ElementType {
  ge::DataType code;
  const char* kernel_name;
  DataType number;
};

// clang-format off
inline constexpr ElementType kElementTypes[] = {
    {ge::DT_FLOAT, "float", DataType::Float},
    {ge::DT_FLOAT16, "half", DataType::Half},
    {ge::DT_INT8, "int8_t", DataType::Int8},
    {ge::DT_INT32, "int32_t", DataType::Int32},
    {ge::DT_UINT8, "uint8_t", DataType::UInt8},
    {ge::DT_INT16, "int16_t", DataType::Int16},
    {ge::DT_UINT16, "uint16_t", DataType::UInt16},
    {ge::DT_UINT32, "uint32_t", DataType::UInt32},
    {ge::DT_INT64, "int64_t", DataType::Int64},
    {ge::DT_UINT64, "uint64_t", DataType::UInt64},
    {ge::DT_DOUBLE, "double", DataType::Double},
    {ge::DT_BOOL, "bool", DataType::Bool},
    {ge::DT_COMPLEX64, "complex64", DataType::Complex64},
    {ge::DT_BF16, "bfloat16_t", DataType::BFloat16},
    {ge::DT_INT4, "AscendC::int4b_t", DataType::Int4},
    {ge::DT_COMPLEX32, "complex32", DataType::Complex32},
    {ge::DT_HIFLOAT8, "hifloat8_t", DataType::HiFloat8},
    {ge::DT_FLOAT8_E5M2, "fp8_e5m2_t", DataType::Fp8E5M2},
    {ge::DT_FLOAT8_E4M3FN, "fp8_e4m3fn_t", DataType::Fp8E4M3},
    {ge::DT_FLOAT8_E8M0, "fp8_e8m0_t", DataType::Fp8E8M0},
    {ge::DT_FLOAT4_E2M1, "fp4x2_e2m1_t", DataType::Fp4E2M1},
    {ge::DT_FLOAT4_E1M2, "fp4x2_e1m2_t", DataType::Fp4E1M2},
};
// clang-format on

// Null for a type that kernels have no name for, such as a string.
constexpr const ElementType* element_type(uint64_t code) {
  for (const ElementType& type : kElementTypes)
    if (type.code == code) return &type;
  return nullptr;
}

// A type of no size gives 0.
inline size_t bits_of(ge::DataType type) {
  const int size = ge::GetSizeByDataType(type);
  return size > ge::kDataTypeSizeBitOffset ? size - ge::kDataTypeSizeBitOffset : std::max(size, 0) * 8;
}

}  // namespace jumar::operators
