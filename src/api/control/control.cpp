// The entry points that set and read the CTRL register.
#include "api/control/control.h"

#include <algorithm>
#include <array>

namespace jumar::abi {
namespace {

using machine::Core;
using machine::Modes;

constexpr uint64_t field(int first, int last) { return (~uint64_t{0} >> (63 - last + first)) << first; }

// Bits 6 to 8 of CTRL are the type of DMA atomics, and bits 9 and 10 their operation.
constexpr int kAtomicType = 6, kAtomicOperation = 9;
constexpr uint64_t kAtomicBits = field(kAtomicType, kAtomicOperation + 1);
constexpr std::array kAtomicTypes = {DataType::Opaque, DataType::Float, DataType::Half,     DataType::Int16,
                                     DataType::Int32,  DataType::Int8,  DataType::BFloat16, DataType::Opaque};

constexpr uint64_t kCounterMode = field(56, 56);  // of the vector mask

uint64_t whole_register(const Modes& modes) {
  const uint64_t bits = modes.control | (modes.mask_counts ? kCounterMode : 0);
  if (modes.atomic == Atomic::None) return bits & ~field(kAtomicType, kAtomicOperation - 1);
  const uint64_t type =
      std::find(kAtomicTypes.begin(), kAtomicTypes.end(), modes.atomic_type) - kAtomicTypes.begin();
  return (bits & ~kAtomicBits) | (type % 8) << kAtomicType | (index_of(modes.atomic) - 1) << kAtomicOperation;
}

}  // namespace

void set_control(int first, int last, uint64_t value) {
  Core& core = Core::current();
  if (!core.has("ctrl_register")) core.not_on_this_chip("setting the CTRL register");
  auto& modes = core.registers<Modes>();
  const uint64_t changed = field(first, last);
  core.check_range("SetCtrlSpr", "value", value, 0, std::min<uint64_t>(changed >> first, INT64_MAX));
  modes.control = (whole_register(modes) & ~changed) | ((value << first) & changed);
  if (const bool counts = (modes.control & kCounterMode) != 0;
      std::exchange(modes.mask_counts, counts) != counts)
    modes.mask_mode_site = core.site();
  modes.control &= ~kCounterMode;
  if ((changed & ~kAtomicBits) != 0) modes.control_site = core.site();
  if ((changed & kAtomicBits) == 0) return;
  modes.atomic_type = kAtomicTypes[(modes.control >> kAtomicType) % 8];
  modes.atomic = modes.atomic_type == DataType::Opaque
                     ? Atomic::None
                     : static_cast<Atomic>((modes.control >> kAtomicOperation) % 4 % 3 + 1);
  modes.atomic_site = core.site();
  modes.control &= ~field(kAtomicType, kAtomicOperation - 1);
}

void reset_control(int first, int last) {
  set_control(first, last, (Modes().control & field(first, last)) >> first);
}

uint64_t control(int first, int last) {
  return (whole_register(Core::current().registers<Modes>()) & field(first, last)) >> first;
}

}  // namespace jumar::abi
