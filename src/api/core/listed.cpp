// Entry points for what the manual does not list, though nothing shows that the chip lacks it.
#include <algorithm>

#include "arch/operations.h"
#include "diag/leniencies.h"
#include "jumar/abi/core.h"
#include "machine/core.h"
#include "machine/launch.h"

namespace jumar::abi {

using machine::Core;

void report_unlisted(const char* what) {
  Core& core = Core::current();
  core.warning(FindingKind::BadParameter, "the manual does not list {} for {}", what, core.arch());
}

void report_unlisted_kernel_type() {
  Core& core = Core::current();
  core.report(FindingKind::BadParameter, diag::severity_of(diag::Leniency::KernelTypeOfOtherChip),
              "the manual does not list this kernel type for {}", core.arch())
      .fix(core.has("coupled") ? "use KERNEL_TYPE_AICORE" : "use a type that names AIC or AIV");
}

void check_listed(const char* entry, const char* api, DataType type) {
  Core& core = Core::current();
  if (core.origin() != isa::Origin::User) return;
  const arch::Operation* rules = core.architecture().operations->find(arch::hash_of(entry));
  const std::string& family = core.launch().spec().soc->family;
  if (!rules || rules->name.empty())
    report_unlisted(api);
  else if (std::ranges::count(rules->unlisted_on, family) != 0)
    core.report(FindingKind::BadParameter, diag::severity_of(diag::Leniency::UnlistedFamily),
                "the manual does not list {} for {}", api, family);
  else if (rules->types != 0 && (rules->types & arch::set_of(type)) == 0)
    core.warning(FindingKind::BadParameter, "the manual does not list {} for {} on {}",
                 type == DataType::Opaque ? "this type" : name_of(type), api, core.arch())
        .note(fmt::format("it lists {}", arch::names_of(rules->types)));
}

}  // namespace jumar::abi
