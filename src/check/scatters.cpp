// Finds two lanes of one scatter that store different values to the same bytes. The chip keeps either.
#include "check/factories.h"
#include "check/per_core.h"
#include "isa/registers/vector_function.h"
#include "isa/vector/gather.h"
#include "machine/memory/bounds.h"

namespace jumar::check {
namespace {

class ScatterCheck final : public machine::Observer {
 public:
  Topics topics() const override { return {Topic::Execute}; }

  void on_execute(const machine::Core& core, const machine::Op& op,
                  const isa::Instruction& instruction) override {
    const isa::Footprint& footprint = instruction.footprint;
    if (const isa::VectorFunction* function = isa::VectorFunction::of(instruction)) {
      for (const isa::Collision& collision : function->flow.collisions())
        report_collision(core, collision.site, collision);
    } else if (!footprint.empty() && footprint.front().steers &&
               std::ranges::all_of(footprint, &isa::Access::in_bounds)) {
      const auto* move = dynamic_cast<const isa::vector::IndexedMove*>(&instruction);
      if (const auto collision = move ? move->collision() : std::nullopt)
        report_collision(core, op.site, *collision);
    }
  }

 private:
  static void report_collision(const machine::Core& core, diag::Site site, const isa::Collision& collision) {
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

std::unique_ptr<machine::Observer> make_scatter_check() { return std::make_unique<ScatterCheck>(); }

}  // namespace jumar::check
