// The template arguments of a Matmul object, and the Description that they add up to.
#pragma once

#include "jumar/abi/matmul.h"
#include "jumar/core/tensor.h"
#include "jumar/matmul/config.h"

namespace jumar::matmul {

namespace api = abi::cube::matmul;

template <api::Policy kPolicy>
struct PolicyOf {
  static constexpr api::Policy policy = kPolicy;
};

}  // namespace jumar::matmul

namespace AscendC {

template <TPosition kPosition, CubeFormat kFormat, class Element, bool kMayTranspose = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kShared = false, TPosition kSource = TPosition::GM>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = kPosition, srcPos = kSource;
  static constexpr CubeFormat format = kFormat, scaleFormat = kFormat;
  static constexpr LayoutMode layout = kLayout;
  static constexpr bool isTrans = kMayTranspose, ibShare = kShared, isSparse = false, isScaleTrans = false;
};

template <TPosition kPosition, TPosition kScalePosition, CubeFormat kFormat, class Element,
          bool kMayTranspose = false, TPosition kSource = TPosition::GM, CubeFormat kScaleFormat = kFormat,
          bool kScaleMayTranspose = kMayTranspose, TPosition kScaleSource = kSource>
struct MatmulTypeWithScale
    : MatmulType<kPosition, kFormat, Element, kMayTranspose, LayoutMode::NONE, false, kSource> {
  static constexpr TPosition scalePosition = kScalePosition, srcScalePos = kScaleSource;
  static constexpr CubeFormat scaleFormat = kScaleFormat;
  static constexpr bool isScaleTrans = kScaleMayTranspose;
};

template <TPosition kPosition, TPosition kIndexPosition, CubeFormat kFormat, class Element,
          bool kMayTranspose = false, LayoutMode kLayout = LayoutMode::NONE, bool kShared = false>
struct SparseMatmulType : MatmulType<kPosition, kFormat, Element, kMayTranspose, kLayout, kShared> {
  static constexpr TPosition indexPosition = kIndexPosition;
  static constexpr bool isSparse = true;
};

// The type in which L0C sums products of T.
template <class T>
struct GetMmDstType {
  using Type = std::conditional_t<jumar::data_type_of<T> <= jumar::DataType::UInt8, int32_t, float>;
};

using MatrixOffset = jumar::matmul::api::TilePosition;
using DataCopyOutParams = jumar::matmul::api::CopyOutShape;

template <
    void (*kCopyOut)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t) = nullptr,
    void (*kCopyA)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t) = nullptr,
    decltype(kCopyA) kCopyB = nullptr>
struct MatmulCallBackFunc {
  static constexpr auto DataCopyOut = kCopyOut;
  static constexpr auto CopyA1 = kCopyA, CopyB1 = kCopyB;
};

namespace Impl {

inline constexpr int32_t QUEUE_DEPTH = 1;
inline constexpr int32_t L1_SIZE = TOTAL_L1_SIZE;

namespace Detail {

#define JUMAR_POLICY(Name, kind)   \
  template <const auto&, class...> \
  struct Name : jumar::matmul::PolicyOf<jumar::matmul::api::Policy::kind> {}
JUMAR_POLICY(MatmulPolicy, Plain);
JUMAR_POLICY(NBuffer33MatmulPolicy, ThreeByThree);  // its tiling keeps A in L1, which is all that it asks
JUMAR_POLICY(TrianUpperMatmulPolicy, UpperTriangle);
JUMAR_POLICY(TrianLowerMatmulPolicy, LowerTriangle);
JUMAR_POLICY(MatmulWithScalePolicy, Scaled);
JUMAR_POLICY(SplitMMatmulPolicy, SplitRows);
JUMAR_POLICY(SplitNMatmulPolicy, SplitColumns);
#undef JUMAR_POLICY

}  // namespace Detail
}  // namespace Impl
}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(Default) \
  template <const auto&, class...>        \
  class MATMUL_POLICY = AscendC::Impl::Detail::Default

namespace jumar::matmul {

constexpr const MatmulConfig& config_of(const MatmulConfig& config) { return config; }
constexpr const MatmulConfig& config_of(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

}  // namespace jumar::matmul

namespace AscendC {
template <class Settings>
constexpr const MatmulConfig& ToMatmulConfig(const Settings& settings) {
  return jumar::matmul::config_of(settings);
}
}  // namespace AscendC

namespace jumar::matmul {

constexpr api::Format format_of(CubeFormat format) {
  switch (format) {
    case CubeFormat::NZ: return api::Format::Fractals;
    case CubeFormat::ND_ALIGN: return api::Format::PaddedRows;
    case CubeFormat::COLUMN_MAJOR: return api::Format::Columns;
    default: return api::Format::Rows;
  }
}

template <class Type>
constexpr api::MatrixType describe_matrix(AscendC::TPosition in_ub = AscendC::TPosition::VECOUT) {
  static_assert(
      Type::format != CubeFormat::ZN && Type::format != CubeFormat::ZZ && Type::format != CubeFormat::NN,
      "Matmul takes no matrix in the ZN, ZZ or NN format");
  return {data_type_of<typename Type::T>,
          space_of(Type::pos),
          format_of(Type::format),
          static_cast<api::BatchLayout>(Type::layout),
          Type::isTrans,
          Type::ibShare,
          Type::isSparse,
          format_of(Type::scaleFormat),
          Type::isScaleTrans,
          space_of(Type::pos) != Space::UB || Type::pos == in_ub,
          space_of(Type::pos) == Space::L1 && space_of(Type::srcPos) == Space::UB};
}

inline AscendC::LocalTensor<int8_t> library_tensor(AscendC::TPosition position, uint32_t offset,
                                                   uint32_t bytes) {
  return AscendC::LocalTensor<int8_t>(address_of({0, offset, bytes}, position));
}

template <auto kFunction, AscendC::TPosition kPosition>
constexpr api::CopyIn copy_in_through() {
  if constexpr (kFunction == nullptr)
    return nullptr;
  else
    return [](uint32_t l1, uint32_t bytes, const void* gm, int row, int column, int rows, int columns,
              uint64_t info, uint64_t data) {
      kFunction(library_tensor(kPosition, l1, bytes), gm, row, column, rows, columns, info, data);
    };
}

template <auto kFunction>
constexpr api::CopyOut copy_out_through() {
  if constexpr (kFunction == nullptr)
    return nullptr;
  else
    return [](const void* gm, uint32_t l0c, uint32_t bytes, const api::CopyOutShape* shape, uint64_t info,
              uint64_t data) {
      kFunction(gm, library_tensor(AscendC::TPosition::CO1, l0c, bytes), shape, info, data);
    };
}

template <class A, class B, class C, class Bias, class Callbacks>
constexpr api::Description describe(const MatmulConfig& config, api::Policy policy, bool mix) {
  api::Description it{describe_matrix<A>(), describe_matrix<B>(),
                      describe_matrix<C>(AscendC::TPosition::VECIN), describe_matrix<Bias>(), policy};
  it.callbacks = {copy_in_through<Callbacks::CopyA1, AscendC::TPosition::A1>(),
                  copy_in_through<Callbacks::CopyB1, AscendC::TPosition::B1>(),
                  copy_out_through<Callbacks::DataCopyOut>()};
  it.dual_master = mix && config.enableMixDualMaster;
  it.by_messages = mix && !it.dual_master;
  it.bulk_loads = config.doMultiDataLoad || config.doSpecialMDL;
  it.config = config;
  return it;
}

}  // namespace jumar::matmul
