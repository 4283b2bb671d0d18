// Host code for the Matmul tests: matrices of small integers, their layouts, and a plain reference.
#pragma once

#include <random>
#include <string>

#include "device.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"

namespace test {

namespace mt = matmul_tiling;

struct Matrix {
  int rows, columns;
  std::vector<float> values;

  Matrix(int rows, int columns) : rows(rows), columns(columns), values(size_t(rows) * columns) {}
  Matrix(int rows, int columns, uint32_t seed)
      : rows(rows), columns(columns), values(small_integers<float>(size_t(rows) * columns, seed)) {}

  float& operator()(int row, int column) { return values[size_t(row) * columns + column]; }
  float operator()(int row, int column) const { return values[size_t(row) * columns + column]; }

  Matrix transposed(bool really = true) const {
    if (!really) return *this;
    Matrix result(columns, rows);
    for (int row = 0; row < rows; ++row)
      for (int column = 0; column < columns; ++column) result(column, row) = (*this)(row, column);
    return result;
  }

  // The elements in NZ order, for fractals of this width.
  std::vector<float> fractals(int width) const {
    std::vector<float> result;
    for (int first = 0; first < columns; first += width)
      for (int row = 0; row < rows; ++row)
        for (int column = first; column < first + width; ++column) result.push_back((*this)(row, column));
    return result;
  }
};

inline Matrix product(const Matrix& a, const Matrix& b, const Matrix* bias = nullptr) {
  Matrix c(a.rows, b.columns);
  for (int row = 0; row < c.rows; ++row) {
    for (int k = 0; k < a.columns; ++k)
      for (int column = 0; column < c.columns; ++column) c(row, column) += a(row, k) * b(k, column);
    for (int column = 0; bias && column < c.columns; ++column) c(row, column) += (*bias)(0, column);
  }
  return c;
}

// Four-bit elements are packed in pairs.
template <class T>
std::vector<T> encoded(const std::vector<float>& values) {
  if constexpr (jumar::bits_of_type<T> == 4) {
    std::vector<T> pairs(values.size() / 2);
    for (size_t i = 0; i < pairs.size(); ++i)
      pairs[i].bits = T(values[2 * i]).bits | T(values[2 * i + 1]).bits << 4;
    return pairs;
  } else {
    return {values.begin(), values.end()};
  }
}

template <class T>
constexpr mt::DataType tiling_type() {
  using jumar::DataType;
  switch (jumar::data_type_of<T>) {
    case DataType::Int4: return mt::DataType::DT_INT4;
    case DataType::Fp4E2M1: return mt::DataType::DT_FLOAT4_E2M1;
    case DataType::Int8: return mt::DataType::DT_INT8;
    case DataType::Fp8E4M3: return mt::DataType::DT_FLOAT8_E4M3FN;
    case DataType::Half: return mt::DataType::DT_FLOAT16;
    case DataType::BFloat16: return mt::DataType::DT_BF16;
    case DataType::Int32: return mt::DataType::DT_INT32;
    default: return mt::DataType::DT_FLOAT;
  }
}

// A solver that knows the types of a Matmul object.
template <class Object>
mt::MultiCoreMatmulTiling tiler_for(int m, int n, int k, bool a_transposed = false,
                                    bool b_transposed = false) {
  using A = typename Object::AType;
  using B = typename Object::BType;
  using C = typename Object::CType;
  mt::MultiCoreMatmulTiling tiler(*platform_ascendc::PlatformAscendCManager::GetInstance());
  tiler.SetAType(mt::TPosition(A::pos), mt::CubeFormat(A::format), tiling_type<typename A::T>(),
                 a_transposed);
  tiler.SetBType(mt::TPosition(B::pos), mt::CubeFormat(B::format), tiling_type<typename B::T>(),
                 b_transposed);
  tiler.SetCType(mt::TPosition(C::pos), mt::CubeFormat(C::format), tiling_type<typename C::T>());
  tiler.SetShape(m, n, k);
  tiler.SetOrgShape(m, n, k);
  return tiler;
}

inline TCubeTiling solved(mt::MultiCoreMatmulTiling& tiler) {
  TCubeTiling tiling;
  if (tiler.GetTiling(tiling) != 0) std::exit(3);
  return tiling;
}

inline uint8_t* system_workspace() {
#ifdef SYSTEM_WORKSPACE_BYTES
  static DeviceArray<uint8_t> workspace(SYSTEM_WORKSPACE_BYTES);
#else
  static DeviceArray<uint8_t> workspace(
      platform_ascendc::PlatformAscendCManager::GetInstance()->GetLibApiWorkSpaceSize());
#endif
  return workspace.raw();
}

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> global(__gm__ T* address, uint64_t count = 0) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(address, count);
  return tensor;
}

template <class T, CubeFormat kFormat = CubeFormat::ND, LayoutMode kLayout = LayoutMode::NONE,
          bool kShared = false>
using InGm = AscendC::MatmulType<AscendC::TPosition::GM, kFormat, T, true, kLayout, kShared>;
template <class T>
using InUb = AscendC::MatmulType<AscendC::TPosition::VECIN, CubeFormat::ND, T>;

}  // namespace test
