// Entry points for the rules of the macros by which a kernel registers and reads its tiling.
#include "api/core/key_expression.h"
#include "jumar/abi/core.h"
#include "jumar/abi/operator.h"
#include "machine/core.h"
#include "machine/key_tests.h"
#include "machine/launch.h"

namespace jumar::abi::tiling {
namespace {

using machine::Core;

struct Registrations {
  diag::Site of_none, of_struct;
  diag::Site of_key;  // the one whose condition holds for the running key
  const void* type_of_key = nullptr;
};

void note_registration(Core& core, diag::Site Registrations::* kind) {
  auto& all = core.block_state<Registrations>();
  all.*kind = core.site();
  if (all.of_none && all.of_struct)
    core.error(FindingKind::BadParameter,
               "this kernel has both `REGISTER_NONE_TILING` and a registered tiling struct")
        .label({kind == &Registrations::of_none ? all.of_struct : all.of_none, "the other", {}, core.name()});
}

}  // namespace

void use_macro() {
  Core& core = Core::current();
  if (core.launch().spec().is_direct)
    core.warning(FindingKind::BadParameter, "the manual offers the tiling macros only in operator projects")
        .note("this kernel is launched with <<<...>>>")
        .fix("pass the tiling struct, and the key, as arguments");
}

void test_key(uint64_t key) {
  use_macro();
  Core& core = Core::current();
  auto& tests = core.launch().state<machine::KeyTests>();
  const std::scoped_lock lock(tests.mutex);
  tests.has_matched |= key == tiling_key();
  if (core.index() < tests.core) tests.first = core.site(), tests.core = core.index();
}

void register_none() {
  use_macro();
  check_listed("utility.TilingWithoutStruct", "`REGISTER_NONE_TILING`", DataType::Opaque);
  note_registration(Core::current(), &Registrations::of_none);
}

void register_default() {
  use_macro();
  note_registration(Core::current(), &Registrations::of_struct);
}

void register_for_keys(const char* condition, const void* type, bool has_default) {
  register_default();
  Core& core = Core::current();
  if (!has_default)
    core.warning(FindingKind::BadParameter,
                 "`REGISTER_TILING_FOR_TILINGKEY` needs a `REGISTER_TILING_DEFAULT` before it");
  const std::optional<uint64_t> holds = api::evaluate_for_key(condition, tiling_key());
  // The libraries' template entries name their template parameters instead.
  if (!holds && std::string_view(condition).find("TILING_KEY_VAR") != std::string_view::npos)
    core.warning(FindingKind::BadParameter, "`{}` is not an expression of numbers and TILING_KEY_VAR",
                 condition);
  if (holds.value_or(0) == 0) return;
  auto& all = core.block_state<Registrations>();
  if (all.of_key && all.type_of_key != type)
    core.error(FindingKind::BadParameter, "tiling key {} is registered with two different structs",
               tiling_key())
        .label({all.of_key, "the first", {}, core.name()});
  all.of_key = core.site();
  all.type_of_key = type;
}

void check_key_list(uint64_t first, uint64_t second) {
  Core& core = Core::current();
  check_listed("utility.TilingKeyList", "`TILING_KEY_LIST`", DataType::Opaque);
  if (first == second)
    core.warning(FindingKind::BadParameter, "`TILING_KEY_LIST` names the key {} twice", first);
  const bool is_taken = tiling_key() == first || tiling_key() == second;
  // A unit test may run only one side of such a kernel.
  const KernelType own = jumar_selector.described->type;
  const bool is_mixed =
      core.launch().group_size() > 1 || own == KernelType::Mix11 || own == KernelType::Mix12;
  if (is_taken && core.kind() != CoreKind::Coupled && !is_mixed)
    core.warning(FindingKind::BadParameter,
                 "`TILING_KEY_LIST` needs a kernel with both cube and vector cores")
        .fix("use two `TILING_KEY_IS`, or KERNEL_TYPE_MIX_AIC_1_1 or KERNEL_TYPE_MIX_AIC_1_2");
}

}  // namespace jumar::abi::tiling
