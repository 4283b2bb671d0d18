#include "machine/memory/buffer_table.h"

#include "machine/core.h"

namespace jumar::machine {

void report_use_after_reset(const Core& core, diag::Site use, const BufferInfo& buffer) {
  if (!arch::has_space(core.kind(), buffer.space)) return;
  core.findings()
      .add(FindingKind::QueueMisuse, Severity::Warning, {"after reset", use, {}}, core.name(),
           "this buffer is used after the `Reset` of its custom pool")
      .label({buffer.reset_site, "reset here", {}, core.name()})
      .buffer(buffer.site)
      .fix("call the pool's `InitBuffer` again, and take a new tensor");
}

}  // namespace jumar::machine
