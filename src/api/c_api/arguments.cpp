// Reports the arguments that the C API's headers refuse.
#include "arch/operations.h"
#include "jumar/abi/c_api.h"
#include "jumar/abi/cube.h"
#include "machine/core.h"
#include "machine/launch.h"
#include "machine/modes.h"

namespace jumar::abi::c_api {

using machine::Core;

void unlisted_call(const char* api, const char* instead) {
  Core::current().not_on_this_chip(fmt::format("`{}`", api), instead ? instead : "");
}

void unlisted_type(const char* api, DataType type, Types listed) {
  Core::current().not_on_this_chip(fmt::format("`{}` on {}", api, type), "one of " + arch::names_of(listed));
}

void unlisted_pair(const char* api, DataType first, DataType second) {
  Core::current().not_on_this_chip(fmt::format("`{}` on {} together with {}", api, first, second));
}

void out_of_range(const char* api, const char* parameter, int64_t value, int64_t low, int64_t high) {
  Core::current().check_range(api, parameter, value, low, high);
}

void truncated(int64_t given, int64_t kept) {
  Core::current()
      .warning(FindingKind::BadParameter, "the argument {} does not fit its parameter, and becomes {}", given,
               kept)
      .fix("split the work into several calls");
}

void require_mix_kernel(const char* api) {
  Core& core = Core::current();
  if (!core.launch().is_mix())
    core.warning(FindingKind::EventMisuse, "`{}` needs a MIX kernel, even for cores of one kind", api)
        .fix("declare the kernel with __mix__(0, 1) or __mix__(1, 0)");
}

void set_hf32_rounding(uint32_t mode) {
  Core& core = Core::current();
  core.check_range("asc_enable_hf32_trans", "mode", mode, 0, 1);
  if (!core.registers<machine::Modes>().hf32)
    core.warning(FindingKind::BadParameter, "`asc_enable_hf32_trans` is called while HF32 is off")
        .fix("call `asc_enable_hf32` first");
  cube::set_hf32_rounding(mode != 0 ? cube::Ties::TowardsZero : cube::Ties::ToEven);
}

}  // namespace jumar::abi::c_api
