// Finds data that a kernel keeps at the top of UB across a call that uses those bytes as its own scratch
// space.
//
// The manual says how much to reserve, but not which bytes a call writes. So the start of the area counts as
// overwritten, and the rest as at risk.
#include "check/factories.h"
#include "check/per_core.h"
#include "isa/vector/vector_instruction.h"
#include "machine/memory/definedness.h"

namespace jumar::check {
namespace {

using isa::vector::kBlockBytes;
using machine::Core;

struct State {
  uintptr_t start = 0;
  std::vector<bool> at_risk;  // for each block; empty while none holds data
  uintptr_t overwritten_end = 0;
  diag::Site site;  // of the last such call
  const char* name = nullptr;
};

class ReservedUbCheck final : public PerCoreCheck<State> {
 public:
  Topics topics() const override { return {Topic::Execute}; }

  void on_block_begin(const Core& core) override { state(core) = {}; }

  void on_execute(const Core& core, const machine::Op& op, const isa::Instruction& instruction) override {
    if (isa::is_vector(instruction.opcode))
      if (const uint32_t bytes =
              static_cast<const isa::vector::VectorInstruction&>(instruction).reserved_bytes)
        note_use(core, op.site, instruction.name, bytes);
    if (state(core).at_risk.empty()) return;
    for (const isa::Access& access : instruction.footprint) follow_access(core, op.site, access);
  }

  void on_scalar(const Core& core, const machine::Op& op, const isa::Access& access,
                 machine::ScalarPath) override {
    if (!state(core).at_risk.empty()) follow_access(core, op.site, access);
  }

 private:
  void note_use(const Core& core, diag::Site site, const char* name, uint32_t bytes) {
    const uintptr_t end = core.base_of(Space::UB) + core.architecture().capacity(Space::UB),
                    start = end - core.architecture().number("select_scratch_bytes");
    if (start == end) return;
    const machine::DefinedBytes& defined = machine::defined_bytes(core, Space::UB, start);
    if (defined.first_defined(start, end) == end) return;
    State& own =
        state(core) = {start, std::vector<bool>((end - start) / kBlockBytes), start + bytes, site, name};
    for (uintptr_t block = start; block < end; block += kBlockBytes)
      own.at_risk[(block - start) / kBlockBytes] =
          defined.first_defined(block, block + kBlockBytes) < block + kBlockBytes;
  }

  void follow_access(const Core& core, diag::Site site, const isa::Access& access) {
    State& own = state(core);
    if (access.place.space != Space::UB || access.region.empty() || access.region.high() <= own.start) return;
    for (size_t index = 0; index < own.at_risk.size(); ++index) {
      const uintptr_t block = own.start + index * kBlockBytes;
      if (!own.at_risk[index] || !access.region.touches(block, block + kBlockBytes)) continue;
      own.at_risk[index] = false;
      if (!access.reads()) continue;
      const bool certain = block < own.overwritten_end;
      report(core, FindingKind::Overlap, certain ? Severity::Error : Severity::Warning, site, own.site,
             "this reads data at the top of UB, which `{}` {} with its own", own.name,
             certain ? "has overwritten" : "may have overwritten")
          .label({own.site,
                  fmt::format("this needs the last {} bytes of UB", own.at_risk.size() * kBlockBytes),
                  Pipe::V, core.name()})
          .fix("keep buffers below TOTAL_VEC_LOCAL_SIZE in a kernel that makes this call");
      std::fill(own.at_risk.begin(), own.at_risk.end(), false);
    }
  }
};

}  // namespace

std::unique_ptr<machine::Observer> make_reserved_ub_check() { return std::make_unique<ReservedUbCheck>(); }

}  // namespace jumar::check
