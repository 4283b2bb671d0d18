// The rules of vector instructions that depend on values in UB: the offsets of a gather or scatter, and the
// distances of a shift.
#include "check/factories.h"
#include "check/per_core.h"
#include "isa/registers/vector_function.h"
#include "isa/vector/gather.h"
#include "isa/vector/map.h"
#include "machine/memory/bounds.h"
#include "machine/memory/definedness.h"
#include "numeric/convert.h"

namespace jumar::check {
namespace {

class VectorOperandCheck final : public machine::Observer {
 public:
  Topics topics() const override { return {Topic::Execute}; }

  void on_execute(const machine::Core& core, const machine::Op& op,
                  const isa::Instruction& instruction) override {
    if (const isa::VectorFunction* function = isa::VectorFunction::of(instruction)) {
      for (const isa::Collision& collision : function->flow.collisions())
        report_collision(core, collision.site, collision);
      return;
    }
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const bool shifts = opcode == ShiftLeft || opcode == ShiftRight;
    if (!(shifts || opcode == Gather || opcode == GatherBlocks || opcode == Scatter) ||
        !std::ranges::all_of(instruction.footprint, &isa::Access::in_bounds))
      return;
    if (shifts) return check_distances(core, op.site, static_cast<const isa::vector::Map&>(instruction));
    const auto& move = static_cast<const isa::vector::IndexedMove&>(instruction);
    if (const auto collision = move.collision()) report_collision(core, op.site, *collision);
    check_offsets(core, op.site, move);
  }

 private:
  static void check_distances(const machine::Core& core, diag::Site site, const isa::vector::Map& shift) {
    const isa::vector::Source& distances = shift.source(1);
    if (!distances.is_vector() || shift.origin != isa::Origin::User) return;
    const uintptr_t size = distances.layout.bytes(1), start = distances.layout.place.address;
    const machine::DefinedBytes& defined = machine::defined_bytes(core, Space::UB, start);
    // Only the form with a count takes such distances, so they adjoin. A sign is in the last byte of each.
    for (uintptr_t sign = start + size - 1; sign < start + distances.layout.extent(shift.lanes());
         sign += size)
      if (*reinterpret_cast<const int8_t*>(sign) < 0 && defined.first_undefined(sign, sign + 1) != sign)
        return void(report(core, FindingKind::BadParameter, Severity::Error, site, {},
                           "`{}` has a negative distance for element {}", shift.name, (sign - start) / size));
  }

  static void check_offsets(const machine::Core& core, diag::Site site,
                            const isa::vector::IndexedMove& move) {
    const uint64_t size = numeric::bytes_of(move.work.type),
                   limit = size << core.architecture().number("narrow_index_bits");
    if (size <= 2 && move.opcode != Opcode::GatherBlocks && move.largest_offset() >= limit)
      report(core, FindingKind::BadParameter, Severity::Error, site, {},
             "`{}` has an offset of {}, but on {} those of {} must be below {}", move.name,
             move.largest_offset(), core.arch(), move.work.type, limit)
          .fix("move part of the offset into the base address");
    const isa::vector::Aliasing aliasing = move.aliasing();
    if (aliasing == isa::vector::Aliasing::None) return;
    const bool harms = aliasing == isa::vector::Aliasing::Chained;
    report(core, FindingKind::Overlap, harms ? Severity::Error : Severity::Warning, site, {},
           "the destination of `{}` overlaps its source", move.name)
        .note(
            harms
                ? "a repeat reads what an earlier one has replaced, so a chip gives wrong values; Jumar "
                  "reads all first"
                : "the manual rules this out, although here no repeat reads what an earlier one has replaced")
        .fix("give the destination a buffer of its own");
  }

  static void report_collision(const machine::Core& core, diag::Site site, const isa::Collision& collision) {
    if (!collision.does_harm())
      return void(report(core, FindingKind::BadParameter, Severity::Warning, site, {},
                         "elements {} and {} of a scatter have one offset, which the manual forbids",
                         collision.first.lane, collision.second.lane)
                      .note("in this run their values are equal"));
    const uintptr_t address = collision.first.address;
    report(core, FindingKind::Race, Severity::Error, site, {},
           "elements {} and {} of a scatter store different values to the same bytes", collision.first.lane,
           collision.second.lane)
        .here(fmt::format("both write {}",
                          machine::describe_bytes(Space::UB, address, address + collision.bytes)),
              Pipe::V)
        .note("a chip may keep either value; Jumar keeps the later element's")
        .fix("give each element its own offset, or leave repeated ones out with the mask");
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_vector_operand_check() {
  return std::make_unique<VectorOperandCheck>();
}

}  // namespace jumar::check
