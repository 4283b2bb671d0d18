#include "api/simt/array_bounds.h"

#include "api/core/allocation.h"
#include "api/simt/function.h"
#include "jumar/numbers/multiples.h"
#include "machine/memory/bounds.h"
#include "machine/memory/buffer_table.h"

namespace jumar::api::simt {

ArrayBounds::ArrayBounds(machine::Core& core) : core_(core), base_(core.base_of(Space::UB)) {}

bool ArrayBounds::find_buffer(const Span& span) {
  buffer_ = core_.buffers().longest_at(Space::UB, span.address - base_);
  const machine::BufferInfo& buffer = core_.buffers()[buffer_];
  begin_ = base_ + buffer.offset;
  end_ = begin_ + buffer.bytes;
  return buffer_ != 0;
}

// The dynamic part counts even if the kernel reaches it by address, and never declares it.
uint64_t ArrayBounds::allotted_bytes() const {
  uint64_t end = 0, undeclared = core_.launch().spec().dynamic_ub_bytes;
  for (const machine::BufferInfo& buffer : core_.buffers().all()) {
    if (buffer.space != Space::UB || is_unreserved(core_, &buffer - core_.buffers().all().data())) continue;
    end = std::max<uint64_t>(end, buffer.offset + buffer.bytes);
    if (buffer.bytes == core_.launch().spec().dynamic_ub_bytes) undeclared = 0;
  }
  // An operator's tiling states all the UB that its kernel takes, and the TPipe allocates within that.
  if (!core_.launch().spec().is_direct) return round_up(std::max(end, undeclared), 32);
  return round_up(end, 32) + round_up(undeclared, 32);
}

void ArrayBounds::report(const Span& span, diag::Site site) {
  const machine::BufferInfo& buffer = core_.buffers()[buffer_];
  const bool whole_kernel = is_whole_kernel(core_);
  const uint64_t allotted = whole_kernel ? allotted_bytes() : UINT64_MAX, end = span.end() - base_;
  const bool in_cache = end > allotted;
  // A mixed kernel may choose addresses for itself, and its buffers are whole blocks.
  if (!whole_kernel &&
      (buffer_ == 0 || buffer.hand_placed || std::cmp_less_equal(span.end(), round_up(end_, 32))))
    return;
  if (!in_cache && buffer_ == 0 &&
      core_.buffers().longest_at(Space::UB, (span.address - base_) / 32 * 32) == 0)
    return;
  const char* verb = span.manner.kind() == isa::AccessKind::Read ? "reads" : "writes";
  diag::FindingDraft draft =
      in_cache
          ? core_.findings().add(FindingKind::OutOfBounds, Severity::Error, {"past a kernel's UB", site, {}},
                                 core_.name(), "a thread {} outside the {} bytes of UB that the kernel has",
                                 verb, allotted)
          : core_.findings().add(FindingKind::OutOfBounds, Severity::Warning, {machine::kOverrun, site, {}},
                                 core_.name(), "a thread {} past the end of its array in UB", verb);
  if (!draft) return;
  draft.here(fmt::format("thread {} {} {}", span.end_thread - 1, verb,
                         machine::describe_bytes(Space::UB, span.last_address, span.end())),
             Pipe::V);
  if (buffer_ != 0)
    draft.label({buffer.site, fmt::format("this has {} bytes", buffer.bytes), {}, core_.name()})
        .buffer(buffer.site);
  if (in_cache) draft.note("the rest of UB is the threads' cache of GM");
  draft.fix(
      "test the index, or make the array larger; a launch's third argument sizes an `extern __ubuf__` array");
}

}  // namespace jumar::api::simt
