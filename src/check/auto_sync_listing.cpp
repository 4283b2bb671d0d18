// --show-auto-sync: lists the fences that the program leaves to the vendor's compiler.
#include "check/factories.h"
#include "check/fence_text.h"
#include "check/per_core.h"

namespace jumar::check {
namespace {

class AutoSyncListing final : public machine::Observer {
 public:
  void on_auto_fence(const machine::Core& core, const machine::Op& op, Pipe from, Pipe to) override {
    // One rule for each source pipe, as a line may need several fences.
    diag::FindingDraft draft = core.findings().count(FindingKind::AutoSync, Severity::Advice,
                                                     {name_of(from), op.site, {}}, core.name());
    if (!draft) return;
    draft->message = fmt::format("the vendor's compiler supplies {} before this",
                                 name_of_fence(core.architecture(), from, to));
    draft.here("", to).note("with --cce-auto-sync=off this is a race");
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_auto_sync_listing() { return std::make_unique<AutoSyncListing>(); }

}  // namespace jumar::check
