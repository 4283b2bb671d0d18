// Copy atoms. An operation is a type with a static `Copy`; users add their own by specialising CopyTraits.
#pragma once

#include "jumar/tensor/view.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };

struct FixpipeParams {
  constexpr FixpipeParams(uint8_t unit_flag = 0, bool second_sub_block = false)
      : unitFlag(unit_flag), subBlockId(second_sub_block) {}
  uint8_t unitFlag;
  bool subBlockId;
};

}  // namespace AscendC::Te

namespace jumar::tensors {

struct NoSettings {};

struct StoreSettings {
  Te::RoundMode roundMode = Te::RoundMode::DEFAULT;
  bool enableRelu = false;
  bool enableChannelSplit = false;
  Te::DualDstMode dualDstCtl = Te::DUAL_DST_DISABLE;
};

// `Path` is the operation itself, which names its buffers.
template <class Path>
struct Move {
  using DefaultTrait = tensors::DefaultTrait<NoSettings>;

  template <class Settings, const Settings&, class Dst, class Src>
  JUMAR_INLINE static void Copy(const Dst& dst, const Src& src) {
    abi::copy_tensor(Path::path, view_of(dst, Path::path.to), view_of(src, Path::path.from));
  }
};

// The ways out of L0C.
template <class Path>
struct Store {
  using DefaultTrait = tensors::DefaultTrait<StoreSettings>;

  template <class Settings, const Settings& settings, class Dst, class Src>
  JUMAR_INLINE static void Copy(const Dst& dst, const Src& src, const Te::FixpipeParams& params = {}) {
    Copy<Settings, settings>(dst, src, nullptr, params);
  }

  // `quant` is one 64-bit word for all columns, or a tensor of one for each.
  template <class Settings, const Settings& settings, class Dst, class Src, class Quant,
            std::enable_if_t<!std::is_same_v<Quant, Te::FixpipeParams>, int> = 0>
  JUMAR_INLINE static void Copy(const Dst& dst, const Src& src, const Quant& quant,
                                const Te::FixpipeParams& params = {}) {
    using abi::cube::Split;
    abi::cube::Fixpipe options;
    options.hybrid_rounding = settings.roundMode == Te::RoundMode::HYBRID;
    options.relu = settings.enableRelu;
    options.channel_split = settings.enableChannelSplit;
    if (settings.dualDstCtl == Te::DUAL_DST_SPLIT_M) options.split = Split::Rows;
    if (settings.dualDstCtl == Te::DUAL_DST_SPLIT_N) options.split = Split::Columns;
    options.unit_flag = params.unitFlag;
    abi::TensorView table;
    if constexpr (Te::IsAttrTensorV<Quant>) {
      table = view_of(quant, Space::L1);
    } else if constexpr (!std::is_null_pointer_v<Quant>) {
      options.scaling = abi::cube::Scaling::Scalar;
      options.quant = quant;
    }
    abi::cube::store_tensor(Path::path, view_of(dst, Path::path.to), view_of(src, Space::L0C),
                            Te::IsAttrTensorV<Quant> ? &table : nullptr, options, params.subBlockId);
  }
};

}  // namespace jumar::tensors

namespace AscendC::Te {

#define JUMAR_COPY_OPERATION(Name, Kind, from, to)                                             \
  struct Name : jumar::tensors::Kind<Name> {                                                   \
    static constexpr jumar::abi::TensorPath path{#Name, jumar::Space::from, jumar::Space::to}; \
  };                                                                                           \
  using Name##With = Name;                                                                     \
  using Name##TraitDefault = Name::DefaultTrait;                                               \
  using Name##Trait = Name##TraitDefault::TraitType

JUMAR_COPY_OPERATION(CopyGM2L1, Move, GM, L1);
JUMAR_COPY_OPERATION(CopyGM2UB, Move, GM, UB);
JUMAR_COPY_OPERATION(CopyUB2GM, Move, UB, GM);
JUMAR_COPY_OPERATION(CopyUB2UB, Move, UB, UB);
JUMAR_COPY_OPERATION(CopyUB2L1, Move, UB, L1);
JUMAR_COPY_OPERATION(CopyL12UB, Move, L1, UB);
JUMAR_COPY_OPERATION(CopyL12L0A, Move, L1, L0A);
JUMAR_COPY_OPERATION(CopyL12L0B, Move, L1, L0B);
JUMAR_COPY_OPERATION(CopyL12L0ScaleA, Move, L1, L0AMx);
JUMAR_COPY_OPERATION(CopyL12L0ScaleB, Move, L1, L0BMx);
JUMAR_COPY_OPERATION(CopyL12BT, Move, L1, BT);
JUMAR_COPY_OPERATION(CopyL12FB, Move, L1, FB);
JUMAR_COPY_OPERATION(CopyL0C2GM, Store, L0C, GM);
JUMAR_COPY_OPERATION(CopyL0C2UB, Store, L0C, UB);
JUMAR_COPY_OPERATION(CopyL0C2L1, Store, L0C, L1);
#undef JUMAR_COPY_OPERATION

template <class Operation, class... Rest>
struct CopyTraits : CopyTraits<Operation, typename Operation::DefaultTrait> {};

template <class Operation, class Trait>
struct CopyTraits<Operation, Trait> : CopyTraits<Operation, Trait, Operation, Trait> {};

// The second pair takes over after `with`.
template <class Operation, class Trait, class BoundOperation, class BoundTrait>
struct CopyTraits<Operation, Trait, BoundOperation, BoundTrait> {
  using AfterWith = CopyTraits<BoundOperation, BoundTrait, BoundOperation, BoundTrait>;

  template <class... Operands>
  JUMAR_INLINE void Call(const Operands&... operands) const {
    Operation::template Copy<typename Trait::TraitType, Trait::value>(operands...);
  }
};

template <class Operation>
struct CopyAtom : CopyAtom<CopyTraits<Operation>> {};

template <class... Parts>
struct CopyAtom<CopyTraits<Parts...>> : CopyTraits<Parts...> {
  template <class Parameters>
  JUMAR_INLINE constexpr auto with(const Parameters& parameters) const {
    return CopyAtom<jumar::tensors::Bound<typename CopyAtom::AfterWith, Parameters>>{{parameters}};
  }
};

template <class... Parts>
struct CopyAtom<jumar::tensors::Bound<Parts...>> : jumar::tensors::Bound<Parts...> {};

template <class Operation, class... Trait>
JUMAR_INLINE constexpr auto MakeCopy(const Operation&, const Trait&...) {
  return CopyAtom<CopyTraits<Operation, Trait...>>{};
}

template <class Traits, class Dst, class Src, class... Extra>
JUMAR_INLINE void Copy(const CopyAtom<Traits>& atom, const Dst& dst, const Src& src, const Extra&... extra) {
  atom.Call(dst, src, extra...);
}

}  // namespace AscendC::Te
