#include "machine/memory/bounds.h"

#include <algorithm>

#include "diag/leniencies.h"
#include "jumar/numbers/multiples.h"
#include "machine/core.h"
#include "machine/kernel_facts.h"
#include "machine/launch.h"
#include "machine/memory/buffer_table.h"
#include "machine/memory/global_memory.h"
#include "machine/memory/on_chip_memory.h"

namespace jumar::machine {
namespace {

using diag::Leniency;

std::string name_before_comma(const Allocation& allocation) {
  return allocation.name.empty() ? "" : fmt::format("`{}`, ", allocation.name);
}

// An access and who makes it.
struct Subject {
  Core& core;
  diag::Site site;
  const char* what;
  Pipe pipe;
  isa::Access& access;

  const BufferInfo& buffer() const { return core.buffers()[access.place.buffer]; }
  std::string actor() const { return what ? fmt::format("`{}`", what) : "the scalar unit"; }
  const char* verb() const { return access.writes() ? "writes" : "reads"; }

  // `describe` runs only for the first finding of its cause.
  template <class Describe>
  [[gnu::cold, gnu::noinline]] diag::FindingDraft report(FindingKind kind, Severity severity,
                                                         std::string_view rule, Describe describe) const {
    diag::FindingDraft draft = core.findings().count(kind, severity, {rule, site, {}}, core.name());
    if (!draft) return draft;
    draft->message = describe();
    draft.here(fmt::format("pipe {} {} {}", pipe, verb(),
                           describe_bytes(access.place.space, access.region.low(), access.region.high())),
               pipe);
    return draft.buffer(buffer().site);
  }
};

[[noreturn]] void wild(const Subject& subject) {
  const uintptr_t address = subject.access.region.low();
  const diag::Site freed = GlobalMemory::instance().find_released(address);
  diag::FindingDraft draft = subject.report(FindingKind::OutOfBounds, Severity::Error, "wild", [&] {
    const char* problem = freed            ? "device memory that has been freed"
                          : address < 4096 ? "through a null pointer, or a tensor that was never given memory"
                                           : "far outside any memory that this core can reach";
    return fmt::format("{} {} {}", subject.actor(), subject.verb(), problem);
  });
  draft.label({freed, "it was allocated here"}).note("the launch ends here");
  if (!freed && address >= 4096 && subject.access.place.space == Space::GM)
    draft.fix("check the index; and pass kernels only memory from `aclrtMalloc`, never host memory");
  subject.core.abort_launch();
}

void check_global(const Subject& subject) {
  const uintptr_t low = subject.access.region.low(), high = subject.access.region.high();
  Allocation* allocation = GlobalMemory::instance().find(low);
  if (!allocation || high < low) wild(subject);
  if (!__atomic_load_n(&allocation->touched, __ATOMIC_RELAXED))
    __atomic_store_n(&allocation->touched, true, __ATOMIC_RELAXED);
  if (low >= allocation->begin && high <= allocation->end) return;
  subject.access.in_bounds = false;
  // The runtime rounds allocations up to 32 bytes, and before dav-3510 adds 32 more.
  const bool gains_block = subject.core.has("allocation_gains_block") && allocation->has_spare_block;
  const uintptr_t padded_end = (allocation->end + 31) / 32 * 32 + (gains_block ? 32 : 0);
  const bool in_padding = low >= allocation->begin && high <= padded_end;
  const Severity severity =
      in_padding && !subject.access.writes() ? diag::severity_of(Leniency::ReadInPadding) : Severity::Error;
  subject
      .report(FindingKind::OutOfBounds, severity, severity == Severity::Error ? "allocation" : "padding",
              [&] {
                const bool before = low < allocation->begin;
                return fmt::format("{} {} {} bytes {} {}a GM allocation of {} bytes", subject.actor(),
                                   subject.verb(), before ? allocation->begin - low : high - allocation->end,
                                   before ? "before the start of" : "past the end of",
                                   name_before_comma(*allocation), allocation->end - allocation->begin);
              })
      .label({allocation->site, "allocated here"})
      .culprit(allocation->site,
               fmt::format("{} {}{}", low < allocation->begin ? "before" : "past",
                           name_before_comma(*allocation), allocation->end - allocation->begin))
      .fix("shorten the last tile to what is left (`DataCopyPad` takes a length in bytes), or allocate more");
  if (high > allocation->end + GlobalMemory::kGuardBytes) subject.core.abort_launch();
}

// Cube and vector cores that run different kernels each have an equal part of their cluster's SSBuffer.
void check_share_of_ssbuffer(const Subject& subject, uint64_t end) {
  const arch::Architecture& chip = subject.core.architecture();
  const uint32_t share = chip.capacity(Space::SSBuf) / chip.cores_per_cluster();
  const abi::KernelType type = subject.core.launch().spec().type;
  if (end <= share || type == abi::KernelType::Mix11 || type == abi::KernelType::Mix12) return;
  subject.report(FindingKind::OutOfBounds, Severity::Error, "share", [&] {
    return fmt::format("{} {} {} bytes past the {} of SSBuffer that a core has outside a MIX kernel",
                       subject.actor(), subject.verb(), end - share, share);
  });
}

void check_on_chip(const Subject& subject) {
  const isa::Access& access = subject.access;
  const Space space = access.place.space;
  const uint32_t capacity = subject.core.architecture().capacity(space);
  const uintptr_t own = subject.core.base_of(space);
  if (access.region.low() - own < capacity && access.region.high() - own <= capacity &&
      arch::has_space(subject.core.kind(), space) && space != Space::SSBuf) [[likely]]
    return;
  const auto location = OnChipMemory::instance().locate(access.region.low());
  if (!location || location->space != space || !subject.core.find_owner(access.region.low())) wild(subject);
  const uint64_t end = location->offset + (access.region.high() - access.region.low());
  if (space == Space::SSBuf && end <= capacity) return check_share_of_ssbuffer(subject, end);
  if (end <= usable_bytes(subject.core, space)) return;
  if (end <= subject.core.architecture().extent(space)) {
    subject.report(FindingKind::OutOfBounds, diag::severity_of(Leniency::ReservedUb), "reserved", [&] {
      return fmt::format("{} {} the last 8 KiB of UB, which {} reserves for the compiler", subject.actor(),
                         subject.verb(), subject.core.arch());
    });
    return;
  }
  subject.access.in_bounds = false;
  subject.report(FindingKind::OutOfBounds, Severity::Error, "buffer", [&] {
    return fmt::format("{} {} {} bytes past the end of {}, which has {} on {}", subject.actor(),
                       subject.verb(), end - capacity, space, capacity, subject.core.arch());
  });
  if (end > OnChipMemory::kMappedBytes) subject.core.abort_launch();
}

// Whether the access touches another buffer in [begin, end).
bool reaches_another_buffer(const Subject& subject, uintptr_t begin, uintptr_t end) {
  const isa::Access& access = subject.access;
  const uintptr_t base = subject.core.base_of(access.place.space);
  return std::ranges::any_of(subject.core.buffers().all(), [&](const BufferInfo& other) {
    const uintptr_t first = base + other.offset, last = first + other.bytes;
    return other.space == access.place.space && first >= begin && first < end &&
           access.region.touches(first, std::min(last, end));
  });
}

// Buffers are whole blocks, so the rest of a tensor's last block is no one else's.
void check_tensor_end(const Subject& subject) {
  const isa::Access& access = subject.access;
  const Space space = access.place.space;
  const uintptr_t high = access.region.high(), tensor_end = access.place.tensor_end;
  if (tensor_end == 0 || high <= tensor_end) [[likely]]
    return;
  Severity severity = Severity::Warning;
  if (high < tensor_end + access.rounding) return;
  if (space != Space::GM) {
    const BufferInfo& own = subject.buffer();
    const uintptr_t own_end = subject.core.base_of(space) + round_up(own.offset + own.bytes, 32);
    if (high < tensor_end + 32 && (own.bytes == 0 || !reaches_another_buffer(subject, own_end, high))) return;
    const bool fractals = space == Space::L0A || space == Space::L0B || space == Space::L0C;
    if (fractals && !reaches_another_buffer(subject, tensor_end, high))
      severity = diag::severity_of(Leniency::ShortFractalTensor);
  }
  const std::string_view rule = severity == Severity::Warning ? kOverrun : "past a tensor into spare memory";
  subject
      .report(FindingKind::OutOfBounds, severity, rule,
              [&] {
                return fmt::format("{} {} {} bytes past the end of its `{}` tensor in {}", subject.actor(),
                                   subject.verb(), high - tensor_end, access.operand, space);
              })
      .culprit(subject.buffer().site, "past " + subject.buffer().name());
}

void check_buffer_start(const Subject& subject) {
  const isa::Access& access = subject.access;
  const Space space = access.place.space;
  if (access.place.buffer == 0 || !arch::has_space(subject.core.kind(), space)) return;
  const BufferInfo& own = subject.buffer();
  const uintptr_t begin = subject.core.base_of(space) + own.offset, low = access.region.low();
  if (low >= begin || own.space != space) [[likely]]
    return;
  subject
      .report(FindingKind::OutOfBounds, Severity::Warning, kOverrun,
              [&] {
                return fmt::format("{} {} {} bytes before the start of the buffer of its `{}` in {}",
                                   subject.actor(), subject.verb(), begin - low, access.operand, space);
              })
      .culprit(own.site, "before " + own.name());
}

void check_alignment(const Subject& subject) {
  const isa::Access& access = subject.access;
  if (access.alignment <= 1 || access.place.address % access.alignment == 0) return;
  const bool tolerated = subject.core.has("tolerates_unaligned_vectors") && subject.pipe == Pipe::V;
  subject
      .report(FindingKind::Misaligned,
              tolerated ? diag::severity_of(Leniency::UnalignedVectorOperand) : Severity::Error, "alignment",
              [&] {
                return fmt::format("the `{}` of {} starts {} bytes past a {}-byte boundary in {}",
                                   access.operand, subject.actor(), access.place.address % access.alignment,
                                   access.alignment, access.place.space);
              })
      .culprit(subject.buffer().site,
               fmt::format("{} in {}", access.place.address % access.alignment, subject.buffer().name()))
      .fix(fmt::format("round the offset up to a multiple of {} bytes", access.alignment));
}

}  // namespace

void check_bounds(Core& core, diag::Site site, const char* what, Pipe pipe, isa::Access& access) {
  if (access.region.empty()) return;
  const Subject subject{core, access.site ? access.site : site, what, pipe, access};
  if (access.place.space == Space::GM) {
    check_global(subject);
  } else {
    check_on_chip(subject);
  }
  if (access.in_bounds) {
    check_tensor_end(subject);
    check_buffer_start(subject);
  }
  check_alignment(subject);
}

std::string describe_bytes(Space space, uintptr_t begin, uintptr_t end) {
  if (const auto location = OnChipMemory::instance().locate(begin))
    return fmt::format("{} {:#06x}..{:#06x}", location->space, location->offset,
                       location->offset + (end - begin));
  if (const Allocation* allocation = GlobalMemory::instance().find(begin))
    return fmt::format("GM bytes {}..{} of {}a {}-byte allocation",
                       static_cast<int64_t>(begin - allocation->begin),
                       static_cast<int64_t>(end - allocation->begin), name_before_comma(*allocation),
                       allocation->end - allocation->begin);
  return fmt::format("{} bytes of {} at a wild address", end - begin, space);
}

}  // namespace jumar::machine
