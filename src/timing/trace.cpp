#include "timing/trace.h"

namespace jumar::timing {

isa::Region moved_to(const isa::Region& region, uintptr_t start) {
  if (region.contiguous()) return {start, region.run_bytes()};
  return {
      start, region.run_bytes(), {region.stride(0), region.stride(1), region.stride(2), region.stride(3)}};
}

const Operand* Shape::operand_in(Space space) const {
  const Operand* largest = nullptr;
  for (const Operand& operand : operands)
    if (operand.space == space && (!largest || operand.region.bytes() > largest->region.bytes()))
      largest = &operand;
  return largest;
}

const Operand* Shape::on_chip_destination() const {
  for (const Operand& operand : operands)
    if (operand.writes() && operand.space != Space::GM) return &operand;
  return nullptr;
}

}  // namespace jumar::timing
