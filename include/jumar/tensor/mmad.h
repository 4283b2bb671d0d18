// The Mmad atom.
#pragma once

#include "jumar/tensor/view.h"

namespace AscendC::Te {

enum class MmadType : uint8_t { NORMAL, MX };

struct MmadTrait {
  constexpr MmadTrait(int32_t offset = 0, bool align_k = false, bool from_bias_table = false,
                      bool no_gemv = true, MmadType type = MmadType::NORMAL)
      : fmOffset(offset),
        kDirectionAlign(align_k),
        cmatrixSource(from_bias_table),
        disableGemv(no_gemv),
        mmadType(type) {}
  int32_t fmOffset;      // documented as having no effect
  bool kDirectionAlign;  // likewise
  bool cmatrixSource;
  bool disableGemv;
  MmadType mmadType;
};
using MmadTraitDefault = jumar::tensors::DefaultTrait<MmadTrait>;

struct MmadParams {
  constexpr MmadParams(uint16_t rows = 0, uint16_t columns = 0, uint16_t depth = 0, uint8_t unit_flag = 0,
                       bool from_zero = false)
      : m(rows), n(columns), k(depth), unitFlag(unit_flag), cmatrixInitVal(from_zero) {}
  uint16_t m, n, k;
  uint8_t unitFlag;
  bool cmatrixInitVal;
};

struct MmadOperation {
  template <class Settings, const Settings& settings, class C, class A, class B>
  JUMAR_INLINE static void Mmad(const C& c, const A& a, const B& b, const MmadParams& params) {
    issue(c, a, b, nullptr, settings, params);
  }

  template <class Settings, const Settings& settings, class C, class A, class B, class Bias>
  JUMAR_INLINE static void Mmad(const C& c, const A& a, const B& b, const Bias& bias,
                                const MmadParams& params) {
    const jumar::abi::TensorView view = jumar::tensors::view_of(bias, jumar::Space::BT);
    issue(c, a, b, &view, settings, params);
  }

 private:
  template <class C, class A, class B>
  JUMAR_INLINE static void issue(const C& c, const A& a, const B& b, const jumar::abi::TensorView* bias,
                                 const MmadTrait& settings, const MmadParams& params) {
    using jumar::Space;
    using jumar::abi::cube::Initial;
    using jumar::tensors::view_of;
    jumar::abi::cube::Mmad options;
    options.m = params.m;
    options.n = params.n;
    options.k = params.k;
    options.unit_flag = params.unitFlag;
    if (!params.cmatrixInitVal)
      options.initial = settings.cmatrixSource ? Initial::Bias : Initial::Accumulator;
    options.gemv = !settings.disableGemv;
    options.scaled = settings.mmadType == MmadType::MX;
    jumar::abi::cube::multiply_tensors(view_of(c, Space::L0C), view_of(a, Space::L0A), view_of(b, Space::L0B),
                                       bias, options);
  }
};
using MmadOpWith = MmadOperation;

template <class Operation, class... Rest>
struct MmadTraits : MmadTraits<Operation, MmadTraitDefault> {};

template <class Operation, class Trait>
struct MmadTraits<Operation, Trait> : MmadTraits<Operation, Trait, Operation, Trait> {};

// The second pair takes over after `with`, which supplies the sizes.
template <class Operation, class Trait, class BoundOperation, class BoundTrait>
struct MmadTraits<Operation, Trait, BoundOperation, BoundTrait> {
  using AfterWith = MmadTraits<BoundOperation, BoundTrait, BoundOperation, BoundTrait>;

  template <class... Operands>
  JUMAR_INLINE void Call(const Operands&... operands) const {
    Operation::template Mmad<typename Trait::TraitType, Trait::value>(operands...);
  }
};

template <class Operation>
struct MmadAtom : MmadAtom<MmadTraits<Operation>> {};

template <class... Parts>
struct MmadAtom<MmadTraits<Parts...>> : MmadTraits<Parts...> {
  JUMAR_INLINE constexpr auto with(const MmadParams& params) const {
    return MmadAtom<jumar::tensors::Bound<typename MmadAtom::AfterWith, MmadParams>>{{params}};
  }
};

template <class... Parts>
struct MmadAtom<jumar::tensors::Bound<Parts...>> : jumar::tensors::Bound<Parts...> {};

template <class Operation, class... Trait>
JUMAR_INLINE constexpr auto MakeMmad(const Operation&, const Trait&...) {
  return MmadAtom<MmadTraits<Operation, Trait...>>{};
}

template <class Traits, class C, class A, class B, class... Bias>
JUMAR_INLINE void Mmad(const MmadAtom<Traits>& atom, const C& c, const A& a, const B& b,
                       const Bias&... bias) {
  atom.Call(c, a, b, bias...);
}

}  // namespace AscendC::Te
