// The matrix product, and its modes.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/core/tensor.h"
#include "jumar/cube/bit_mode.h"

namespace jumar::cube {

template <class T>
inline constexpr bool kHasScales =
    std::is_same_v<T, AscendC::mx_fp8_e4m3_t> || std::is_same_v<T, AscendC::mx_fp8_e5m2_t> ||
    data_type_of<T> == DataType::Fp4E2M1 || data_type_of<T> == DataType::Fp4E1M2;

// Either kind of parameters, as Mmad takes them.
struct AnyMmadParams : AscendC::MmadParams {
  using MmadParams::MmadParams;
  JUMAR_INLINE AnyMmadParams(const MmadParams& plain) : MmadParams(plain) {}
  JUMAR_INLINE AnyMmadParams(const AscendC::MmadBitModeParams& p)
      : MmadParams(p.GetM(), p.GetN(), p.GetK(), p.GetUnitFlag(), p.GetCmatrixSource(),
                   p.GetCmatrixInitVal()) {
    abi::needs(JUMAR_HAS(bit_mode), "MmadBitModeParams", "MmadParams");
    disableGemv = p.GetDisableGemv();
  }
};

// With no tensor for it, the bias is at the start of BT.
template <class C, class A, class B>
JUMAR_INLINE abi::cube::Mmad mmad_of(const char* api, const C& c, const A& a, const B& b,
                                     const AscendC::MmadParams& p) {
  using abi::cube::Initial;
  const Initial initial = p.cmatrixInitVal && !p.isBias ? Initial::Zero
                          : p.cmatrixSource             ? Initial::Bias
                                                        : Initial::Accumulator;
  return {api,
          in_l0c(api, c),
          operand(a),
          operand(b),
          {0, 0, 0, Space::BT},
          data_type_of<typename C::PrimType>,
          data_type_of<typename A::PrimType>,
          data_type_of<typename B::PrimType>,
          p.m,
          p.n,
          p.k,
          initial,
          p.unitFlag,
          !p.disableGemv,
          p.kDirectionAlign,
          kHasScales<typename A::PrimType>};
}

// A bias tensor's place says where the sums start.
template <class T>
JUMAR_INLINE abi::cube::Mmad with_bias(abi::cube::Mmad mmad, const AscendC::LocalTensor<T>& tensor) {
  using abi::cube::Initial;
  const abi::Operand bias = operand(tensor);
  if (data_type_of<AscendC::PrimT<T>> != mmad.c_type)
    abi::report(FindingKind::BadParameter, Severity::Error, "the bias of `%s` must have the result's type",
                mmad.api);
  mmad.bias = bias;
  if (mmad.initial != Initial::Zero)
    mmad.initial = bias.space == Space::L0C ? Initial::Accumulator : Initial::Bias;
  else if (bias.space == Space::BT)
    abi::report(FindingKind::BadParameter, Severity::Warning,
                "`%s` ignores its bias, because cmatrixInitVal is true", mmad.api);
  return mmad;
}

JUMAR_INLINE void scaled_mmad(abi::cube::Mmad mmad) {
  mmad.scaled = true;
  abi::cube::mmad(mmad);
}

}  // namespace jumar::cube

namespace AscendC {

template <class T, class U, class S>
JUMAR_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const jumar::cube::AnyMmadParams& params) {
  jumar::abi::cube::mmad(jumar::cube::mmad_of("Mmad", dst, fm, filter, params));
}
template <class T, class U, class S, class V>
JUMAR_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const LocalTensor<V>& bias, const jumar::cube::AnyMmadParams& params) {
  jumar::abi::cube::mmad(jumar::cube::with_bias(jumar::cube::mmad_of("Mmad", dst, fm, filter, params), bias));
}

template <class T, class U, class S>
JUMAR_INLINE void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                         const jumar::cube::AnyMmadParams& params) {
  jumar::cube::scaled_mmad(jumar::cube::mmad_of("MmadMx", dst, fm, filter, params));
}
template <class T, class U, class S, class V>
JUMAR_INLINE void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                         const LocalTensor<V>& bias, const jumar::cube::AnyMmadParams& params) {
  jumar::cube::scaled_mmad(
      jumar::cube::with_bias(jumar::cube::mmad_of("MmadMx", dst, fm, filter, params), bias));
}

template <class T = int32_t, class U = int8_t>
JUMAR_INLINE void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                                 const LocalTensor<U>& filter, const MmadParams& params) {
  jumar::abi::cube::Mmad mmad = jumar::cube::mmad_of("MmadWithSparse", dst, fm, filter, params);
  mmad.sparse = true;
  jumar::abi::cube::mmad(mmad);
}

JUMAR_INLINE void SetHF32Mode(bool enabled) { jumar::abi::cube::set_hf32(enabled); }
JUMAR_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
JUMAR_INLINE void SetHF32TransMode(bool towards_zero) {
  jumar::abi::needs(JUMAR_HAS(hf32), "`SetHF32TransMode`");
  using jumar::abi::cube::Ties;
  jumar::abi::cube::set_hf32_rounding(towards_zero ? Ties::TowardsZero : Ties::ToEven);
}
JUMAR_INLINE void SetHF32TransMode(HF32TransMode mode) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

// The order in which Mmad produces its fractals changes no result. The manual does not list it for dav-2002,
// but published kernels for that chip set it.
JUMAR_INLINE void SetMMLayoutTransform(bool /*n_first*/) {
  jumar::abi::needs(JUMAR_HAS(mmad_order), "a choice of the order in which Mmad works");
}
JUMAR_INLINE void SetMMRowMajor() { SetMMLayoutTransform(true); }
JUMAR_INLINE void SetMMColumnMajor() { SetMMLayoutTransform(false); }

}  // namespace AscendC
