// The mode registers that several API families share: Core::registers<Modes>(). Instructions copy what
// they need at issue. A `*_site` is the call that last changed its register.
#pragma once

#include <array>
#include <cstdint>

#include "diag/site.h"
#include "jumar/abi/copy.h"
#include "jumar/abi/cube.h"

namespace jumar::machine {

struct Modes {
  std::array<uint64_t, 2> mask = {~uint64_t{0}, ~uint64_t{0}};  // low word first; or a count, in word 0
  bool mask_counts = false;                                     // Counter mode
  diag::Site mask_site, mask_mode_site;

  abi::Atomic atomic = abi::Atomic::None;
  DataType atomic_type = DataType::Opaque;
  diag::Site atomic_site;
  uint64_t store_atomic_config = 0;

  bool hf32 = false;
  abi::cube::Ties hf32_ties = abi::cube::Ties::ToEven;
  diag::Site hf32_site;

  // The CTRL register's saturation bits, as documented at reset.
  static constexpr uint64_t kKeepsInfinity = uint64_t{1} << 48;  // in `control`
  uint64_t control = uint64_t{1} << 60;
  diag::Site control_site;
};

}  // namespace jumar::machine
