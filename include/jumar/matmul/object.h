// The methods of a Matmul object. Each hands its arguments to libjumar.
#pragma once

#include "jumar/abi/cube.h"
#include "jumar/core/pipe.h"
#include "jumar/matmul/static_tiling.h"

namespace jumar::matmul {

#define JUMAR_REPLACES(Module)                     \
  template <class Policy, class = void>            \
  inline constexpr bool kReplaces##Module = false; \
  template <class Policy>                          \
  inline constexpr bool kReplaces##Module<Policy, std::void_t<typename Policy::Module>> = true;
JUMAR_REPLACES(CopyCubeInA)
JUMAR_REPLACES(CopyCubeInB)
JUMAR_REPLACES(CopyCubeOut)
#undef JUMAR_REPLACES

template <bool kMix, class A, class B, class C, class Bias, const auto& kConfig, class Callbacks,
          class Policy>
class ObjectBase {
  template <class T>
  using Global = AscendC::GlobalTensor<T>;
  template <class T>
  using Local = AscendC::LocalTensor<T>;
  using Result = typename C::T;

 public:
  using AType = A;
  using BType = B;
  using CType = C;
  using BiasType = Bias;

  static constexpr api::Description description =
      describe<A, B, C, Bias, Callbacks>(config_of(kConfig), Policy::policy, kMix && !JUMAR_HAS(coupled));
  static_assert(!config_of(kConfig).intraBlockPartSum,
                "Jumar does not support MatmulConfig::intraBlockPartSum");

  api::ObjectId id() const {
    if constexpr (kReplacesCopyCubeInA<Policy> || kReplacesCopyCubeInB<Policy> ||
                  kReplacesCopyCubeOut<Policy>)
      abi::unsupported("a Matmul policy that replaces a module");
    return id_ ? id_ : id_ = api::create(description);
  }

  void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr) {
    constexpr auto kEvaluated = kConfig;  // clang 19 emits a local of a template as zeros
    api::set_tiling(id(), effective_tiling(kEvaluated, tiling), tiling);
  }

  void SetOrgShape(int m, int n, int k) { api::set_whole_shape(id(), m, n, k, k, 0); }
  void SetOrgShape(int m, int n, int ka, int kb, int cColumns = 0) {
    api::set_whole_shape(id(), m, n, ka, kb, cColumns);
  }
  void SetSingleShape(int m, int n, int k) { api::set_shape(id(), m, n, k); }
  void SetTail(int m = -1, int n = -1, int k = -1) { api::set_shape(id(), m, n, k); }

  template <template <class> class Tensor>
  void SetTensorA(const Tensor<typename A::T>& a, bool transposed = false) {
    api::set_input(id(), api::Input::A, source(a), transposed);
  }
  template <template <class> class Tensor>
  void SetTensorB(const Tensor<typename B::T>& b, bool transposed = false) {
    api::set_input(id(), api::Input::B, source(b), transposed);
  }
  void SetTensorA(typename A::T value) { api::set_constant_input(id(), api::Input::A, bit_pattern(value)); }
  void SetTensorB(typename B::T value) { api::set_constant_input(id(), api::Input::B, bit_pattern(value)); }

  template <template <class> class Tensor>
  void SetTensorScaleA(const Tensor<fp8_e8m0_t>& scales, bool transposed = false) {
    api::set_input(id(), api::Input::ScaleA, source(scales), transposed);
  }
  template <template <class> class Tensor>
  void SetTensorScaleB(const Tensor<fp8_e8m0_t>& scales, bool transposed = true) {
    api::set_input(id(), api::Input::ScaleB, source(scales), transposed);
  }
  void SetSparseIndex(const Global<uint8_t>& indices) {
    api::set_input(id(), api::Input::SparseIndex, operand(indices));
  }

  template <template <class> class Tensor>
  void SetBias(const Tensor<typename Bias::T>& bias) {
    if constexpr (config_of(kConfig).enableSetBias)
      api::set_input(id(), api::Input::Bias, JUMAR_HAS(coupled) ? operand(bias) : source(bias));
    else
      abi::report(FindingKind::MatmulMisuse, Severity::Warning,
                  "`SetBias` does nothing, since `enableSetBias` is false");
  }
  void DisableBias() { api::set(id(), api::Setting::NoBias); }
  void ClearBias() { DisableBias(); }

  void SetQuantScalar(uint64_t factor) { api::set(id(), api::Setting::QuantScalar, factor); }
  template <template <class> class Tensor>
  void SetQuantVector(const Tensor<uint64_t>& factors) {
    api::set_input(id(), api::Input::Quant, operand(factors));
  }
  void SetAntiQuantScalar(typename A::T offset, typename A::T scale) {
    api::set_constant_input(id(), api::Input::AntiQuantOffset, bit_pattern(offset));
    api::set_constant_input(id(), api::Input::AntiQuantScale, bit_pattern(scale));
  }
  void SetAntiQuantVector(const Local<typename A::T>& offsets, const Local<typename A::T>& scales) {
    api::set_input(id(), api::Input::AntiQuantOffset, operand(offsets));
    api::set_input(id(), api::Input::AntiQuantScale, operand(scales));
  }

  void SetUserDefInfo(uint64_t info) { api::set(id(), api::Setting::CallbackInfo, info); }
  void SetSelfDefineData(uint64_t data) { api::set(id(), api::Setting::CallbackData, data); }
  // A callback receives one word, so that is all that a struct may fill.
  template <class T, std::enable_if_t<std::is_class_v<T>, int> = 0>
  void SetSelfDefineData(const T& data) {
    api::note_call(id(), api::Call::SetSelfDefineStruct);
    uint64_t word = 0;
    if constexpr (sizeof(T) > sizeof word)
      abi::unsupported("Matmul::SetSelfDefineData with a struct of more than 8 bytes");
    else
      __builtin_memcpy(&word, &data, sizeof(T));
    SetSelfDefineData(word);
  }

  template <class T>
  void SetWorkspace(const Global<T>& workspace) {
    api::set_workspace(id(), operand(workspace));
  }
  template <class T>
  void SetWorkspace(const T* workspace, int count) {
    api::set_workspace(id(), {reinterpret_cast<uintptr_t>(workspace), count > 0 ? count * sizeof(T) : 0});
  }
  void SetLocalWorkspace(const Local<uint8_t>& scratch) {
    expect(is_at(scratch, AscendC::TPosition::VECCALC), "the tensor of `SetLocalWorkspace` to be in VECCALC");
    api::set_workspace(id(), operand(scratch));
  }

  void SetHF32(bool enabled = false, int32_t tiesAwayFromZero = 0) {
    if (abi::identity().kind == CoreKind::Vector) {
      if constexpr (kMix)
        abi::report(FindingKind::MatmulMisuse, Severity::Warning, "`SetHF32` works only in cube-only mode");
      return;
    }
    if (tiesAwayFromZero != 0 && tiesAwayFromZero != 1)
      abi::report(FindingKind::MatmulMisuse, Severity::Warning, "`SetHF32` needs a `transMode` of 0 or 1");
    abi::cube::set_hf32(enabled);
    abi::cube::set_hf32_rounding(tiesAwayFromZero != 0 ? abi::cube::Ties::AwayFromZero
                                                       : abi::cube::Ties::ToEven);
  }

  void SetSubBlockIdx(uint8_t index) {
    api::note_call(id(), api::Call::SubBlock);
    expect(index == 0 || (index == 1 && kMix), "an index of 0 for `SetSubBlockIdx`, or of 1 in a MIX kernel");
    sub_block_ = index;
  }
  uint8_t GetSubBlockIdx() const {
    api::note_call(id(), api::Call::SubBlock);
    expect(sub_block_ >= 0 || !description.by_messages || api::is_registered(id()),
           "`REGIST_MATMUL_OBJ` before `GetSubBlockIdx`");
    return sub_block_ < 0 ? abi::identity().sub_block : sub_block_;
  }
  void SetBatchNum(int32_t batchA, int32_t batchB) {
    api::note_call(id(), api::Call::SetBatchNum);
    expect(!kMix, "cube-only mode for `SetBatchNum`");
    batch_a_ = batchA, batch_b_ = batchB, has_batch_ = true;
  }

  template <bool kSync = true>
  bool Iterate(bool accumulate = false) {
    return api::iterate(id(), kSync, accumulate, nullptr);
  }
  template <bool kSync = true, class T>
  bool Iterate(bool accumulate, const Local<T>& accumulator) {
    static_assert(C::pos == AscendC::TPosition::CO1, "this form of Iterate needs C at TPosition::CO1");
    static_assert(std::is_same_v<T, Result>, "this form of Iterate needs a tensor of C's type");
    const abi::Operand place = operand(accumulator);
    return api::iterate(id(), kSync, accumulate, &place);
  }

  template <bool kSync = true>
  void GetTensorC(const Global<Result>& c, uint8_t atomic = 0, bool sequential = false) {
    const api::Output output{operand(c), atomic, sequential};
    api::fetch_tile(id(), kSync, &output, 1);
  }
  // The manual does not say how this form pads.
  template <bool kSync = true, bool kPads = false>
  void GetTensorC(const Local<Result>& c, uint8_t atomic = 0, bool sequential = false,
                  uint32_t /*height*/ = 0, uint32_t /*width*/ = 0, uint32_t /*srcGap*/ = 0,
                  uint32_t /*dstGap*/ = 0) {
    if constexpr (kPads) abi::unsupported("Matmul::GetTensorC with doPad");
    const api::Output output{operand(c), atomic, sequential};
    api::fetch_tile(id(), kSync, &output, 1);
  }
  template <bool kSync = true>
  void GetTensorC(const Global<Result>& c, const Local<Result>& copy, uint8_t atomic = 0,
                  bool sequential = false) {
    const api::Output outputs[] = {{operand(c), atomic, sequential}, {operand(copy), 0, sequential}};
    api::fetch_tile(id(), kSync, outputs, 2);
  }
  template <bool kSync = true>
  Global<Result> GetTensorC(uint8_t /*atomic*/ = 0, bool /*sequential*/ = false) {
    return results_at(api::fetch_tile(id(), kSync, nullptr, 0));
  }
  void AsyncGetTensorC(const Local<Result>& c) { GetTensorC<false>(c, 0, true); }
  AscendC::MatrixOffset GetOffsetC() { return api::last_tile(id()); }
  void WaitGetTensorC() { api::wait_for_tile(id()); }

  template <bool kSync = true, template <class> class Tensor>
  void IterateAll(const Tensor<Result>& c, uint8_t atomic = 0, bool sequential = false, bool willWait = false,
                  bool pretend = false) {
    api::iterate_all(id(), {operand(c), atomic, sequential}, kSync, willWait, pretend);
  }
  void WaitIterateAll() { api::wait(id(), false); }

  void End() { api::end(id()); }

 protected:
  static Global<Result> results_at(void* address) {
    Global<Result> results;
    results.SetGlobalBuffer(static_cast<Result*>(address));
    return results;
  }
  void expect(bool holds, const char* rule) const {
    if (!holds) api::break_rule(id(), rule);
  }

  uint32_t batch_a_ = 1, batch_b_ = 1;
  bool has_batch_ = false;

 private:
  template <class T>
  static bool is_at(const Local<T>& tensor, AscendC::TPosition position) {
    return tensor.GetPosition() == static_cast<int32_t>(position);
  }
  template <class T>
  abi::Operand source(const Global<T>& tensor) const {
    return operand(tensor);
  }
  template <class T>
  abi::Operand source(const Local<T>& tensor) const {
    const abi::Operand place = operand(tensor);
    expect(place.space != Space::UB || is_at(tensor, AscendC::TPosition::VECOUT),
           "an input in UB to be in VECOUT");
    return place;
  }

  mutable api::ObjectId id_ = 0;
  int16_t sub_block_ = -1;
};

}  // namespace jumar::matmul

namespace AscendC {

// The object of a cube-only kernel. Its calls do nothing on a vector core.
template <class A, class B, class C, class Bias = C, const auto& kConfig = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl : public jumar::matmul::ObjectBase<false, A, B, C, Bias, kConfig, Callbacks,
                                                    MATMUL_POLICY<kConfig, void, A, B, C, Bias>> {
 public:
  template <template <class> class Tensor>
  void IterateBatch(const Tensor<typename C::T>& c, bool accumulate, uint8_t atomic, bool sequential,
                    uint32_t strideA = 0, uint32_t strideB = 0, uint32_t /*strideC*/ = 0) {
    this->expect(this->has_batch_, "`SetBatchNum` before `IterateBatch` in cube-only mode");
    const jumar::matmul::api::Output output{jumar::operand(c), atomic, sequential};
    jumar::matmul::api::iterate_batch(
        this->id(), {1, this->batch_a_, this->batch_b_, strideA, strideB, sequential, accumulate}, &output,
        true, false);
  }
};

// The object of a MIX kernel: a vector core's handle on work that the cube core does.
template <class A, class B, class C, class Bias = C, const auto& kConfig = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulClient : public jumar::matmul::ObjectBase<true, A, B, C, Bias, kConfig, Callbacks,
                                                      MATMUL_POLICY<kConfig, void, A, B, C, Bias>> {
 public:
  template <bool kSync = true, bool kWillWait = false, template <class> class Tensor>
  void IterateBatch(const Tensor<typename C::T>& c, uint32_t batchA, uint32_t batchB, bool sequential,
                    uint32_t strideA = 0, uint32_t strideB = 0, uint32_t /*strideC*/ = 0,
                    bool accumulate = false, uint8_t atomic = 0) {
    const jumar::matmul::api::Output output{jumar::operand(c), atomic, sequential};
    jumar::matmul::api::iterate_batch(
        this->id(), {1, batchA, batchB, strideA, strideB, sequential, accumulate}, &output, kSync, kWillWait);
  }

  template <bool kSync = true, bool kWillWait = false>
  void IterateNBatch(uint32_t rounds, uint32_t batchA, uint32_t batchB, bool sequential, uint32_t strideA = 0,
                     uint32_t strideB = 0, uint32_t /*strideC*/ = 0) {
    jumar::matmul::api::iterate_batch(this->id(), {rounds, batchA, batchB, strideA, strideB, sequential},
                                      nullptr, kSync, kWillWait);
  }

  template <bool kSync = true>
  GlobalTensor<typename C::T> GetBatchC(uint32_t batchA, uint32_t batchB, bool /*sequential*/ = false) {
    return this->results_at(
        jumar::matmul::api::fetch_batch(this->id(), batchA > batchB ? batchA : batchB, nullptr));
  }
  template <bool kSync = true>
  void GetBatchC(const LocalTensor<typename C::T>& c, uint32_t batchA, uint32_t batchB,
                 bool /*sequential*/ = false) {
    const jumar::abi::Operand place = jumar::operand(c);
    jumar::matmul::api::fetch_batch(this->id(), batchA > batchB ? batchA : batchB, &place);
  }
  template <bool kSync = true>
  GlobalTensor<typename C::T> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool sequential = false) {
    this->expect(!kSync, "`sync` to be false for `GetBatchTensorC`");
    return GetBatchC(batchA, batchB, sequential);
  }
  template <bool kSync = true>
  void GetBatchTensorC(const LocalTensor<typename C::T>& c, uint32_t batchA, uint32_t batchB,
                       bool sequential = false) {
    this->expect(!kSync, "`sync` to be false for `GetBatchTensorC`");
    GetBatchC(c, batchA, batchB, sequential);
  }
  void WaitIterateBatch() { jumar::matmul::api::wait(this->id(), true); }
};

}  // namespace AscendC

// Older programs name everything through this namespace.
namespace matmul {
using namespace AscendC;
}
