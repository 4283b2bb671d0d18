// A device's generator is a seed and an offset, as on a chip, where kernels read both from its state. Each
// random operator draws from a CPU generator that is seeded from the two.
#include <ATen/CPUGeneratorImpl.h>

#include "backend.h"

namespace jumar::npu {
namespace {

class Generator final : public c10::GeneratorImpl {
 public:
  explicit Generator(c10::DeviceIndex device)
      : GeneratorImpl({kNpu, device}, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)) {}

  void set_current_seed(uint64_t seed) override { state_ = {seed, 0}; }
  uint64_t current_seed() const override { return state_[0]; }
  void set_offset(uint64_t offset) override { state_[1] = offset; }
  uint64_t get_offset() const override { return state_[1]; }
  uint64_t seed() override {
    set_current_seed(c10::detail::getNonDeterministicRandom(true));
    return current_seed();
  }
  void set_state(const c10::TensorImpl& state) override {
    at::detail::check_rng_state(state);
    TORCH_CHECK(state.numel() == sizeof state_, "RNG state is wrong size");
    std::memcpy(state_.data(), state.data(), sizeof state_);
  }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
    const at::Tensor state = at::empty({sizeof state_}, at::kByte);
    std::memcpy(state.data_ptr(), state_.data(), sizeof state_);
    return state.getIntrusivePtr();
  }

 private:
  Generator* clone_impl() const override {
    auto* const copy = new Generator(device().index());
    copy->state_ = state_;
    return copy;
  }

  std::array<uint64_t, 2> state_{c10::default_rng_seed_val, 0};
};

}  // namespace

at::Generator new_generator(c10::DeviceIndex device) { return at::make_generator<Generator>(device); }

const at::Generator& default_generator(c10::DeviceIndex device) {
  // Never destroyed: Python holds them until it has shut down.
  static const auto& generators = *[] {
    auto* const all = new std::vector<at::Generator>;
    for (c10::DeviceIndex index = 0; index < c10_npu::device_count(); ++index)
      all->push_back(new_generator(index));
    return all;
  }();
  return generators.at(device);
}

at::Generator next_on_cpu(const at::Generator& generator) {
  constexpr uint64_t kStep = 4, kOdd = 0x9E3779B97F4A7C15U;
  TORCH_CHECK(generator.device().type() == kNpu, "Expected a 'npu' device type for generator but found '",
              generator.device().type(), "'");
  c10::GeneratorImpl& impl = *generator.unsafeGetGeneratorImpl();
  const std::scoped_lock lock(impl.mutex_);
  impl.set_offset(impl.get_offset() + kStep);
  // The CPU's engine takes only the low half of a seed.
  return at::detail::createCPUGenerator(((impl.current_seed() * kOdd) + impl.get_offset()) * kOdd >> 32);
}

}  // namespace jumar::npu
