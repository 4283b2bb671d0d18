#include "machine/pipes/skipped_work.h"

#include <algorithm>

#include "machine/core.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/engine.h"
#include "numeric/convert.h"

namespace jumar::machine {
namespace {

bool is_in_cube(const isa::Access& access) {
  const Space space = access.place.space;
  return space != Space::GM && space != Space::UB && space != Space::SSBuf;
}

}  // namespace

DefinedBytes* SkippedWork::marks_of(const isa::Access& access) {
  if (is_in_cube(access) || !access.in_bounds || access.region.empty()) return nullptr;
  const Space space = access.place.space;
  if (space == Space::GM) return &GlobalMemory::instance().find(access.region.low())->skipped;
  Core& owner = core_.owner_of(access.region.low());
  std::optional<DefinedBytes>& marks = owner.engine().skipped_work()->marks_[index_of(space)];
  if (!marks) marks.emplace(owner.base_of(space), owner.base_of(space) + owner.architecture().extent(space));
  return &*marks;
}

bool SkippedWork::is_skipped(const isa::Access& access) {
  const DefinedBytes* marks = marks_of(access);
  if (!marks) return is_in_cube(access);
  bool found = false;
  access.region.for_each_run(
      [&](uintptr_t begin, uintptr_t end) { found = found || marks->first_defined(begin, end) < end; });
  return found;
}

void SkippedWork::mark(const isa::Access& access, bool skipped) {
  if (DefinedBytes* marks = marks_of(access))
    access.region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      skipped ? marks->define(begin, end) : marks->undefine(begin, end);
    });
}

bool SkippedWork::skips(const isa::Instruction& instruction) {
  if (instruction.opcode == Opcode::VectorFunction && !instruction.rerunnable) return false;
  const isa::Footprint& footprint = instruction.footprint;
  const bool reads_memory = std::ranges::any_of(footprint, &isa::Access::reads);
  const bool skipped =
      std::ranges::any_of(footprint, is_in_cube) ||
      (isa::is_vector(instruction.opcode) && numeric::is_float(instruction.work.type) && reads_memory) ||
      std::ranges::any_of(footprint,
                          [&](const isa::Access& access) { return access.reads() && is_skipped(access); });
  for (const isa::Access& access : footprint)
    if (access.writes()) mark(access, skipped);
  has_skipped_[index_of(instruction.pipe)] |= skipped;
  return skipped;
}

void SkippedWork::apply(const Op&, const isa::Instruction& instruction, bool completed) {
  if (!skips(instruction) && !completed) instruction.execute();
}

void SkippedWork::prepare(const Op& op, const isa::Instruction& instruction) {
  const bool threads = instruction.opcode == Opcode::Simt;
  for (const isa::Access& access : instruction.footprint)
    if ((access.steers || (threads && access.reads())) && is_skipped(access))
      stop(op.site, threads
                        ? "these threads load values"
                        : fmt::format("`{}` goes by values in its `{}`", instruction.name, access.operand));
}

void SkippedWork::before_reading_results(Pipe pipe) {
  if (has_skipped_[index_of(pipe)]) stop(core_.site(), fmt::format("this reads results of pipe {}", pipe));
}

uintptr_t SkippedWork::before_scalar_load(diag::Site site, const isa::Access& access) {
  constexpr size_t kLookAhead = 4096;
  const DefinedBytes* marks = marks_of(access);
  const uintptr_t high = access.region.high();
  const uintptr_t skipped = marks ? marks->first_defined(access.region.low(), high + kLookAhead) : high;
  if (skipped < high) stop(site, fmt::format("the scalar unit loads a value from {}", access.place.space));
  return skipped;
}

void SkippedWork::stop(diag::Site site, std::string_view use) {
  core_.findings()
      .add(FindingKind::Unsupported, Severity::Error, {"timing only", site, {}}, core_.name(),
           "{} that --timing-only has skipped, and addresses or control may depend on that", use)
      .note("it skips the cube's work, arithmetic on floats, and all that uses their results")
      .fix("profile this kernel without --timing-only");
  core_.abort_launch();
}

}  // namespace jumar::machine
