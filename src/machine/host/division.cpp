#include "machine/host/division.h"

namespace jumar::machine {

#if defined(__x86_64__)
namespace {

// The bytes of a ModR/M operand, with its SIB byte and its displacement.
int operand_length(const uint8_t* operand) {
  const int mode = operand[0] >> 6, target = operand[0] & 7;
  if (mode == 3) return 1;
  const bool indexed = target == 4;
  const bool absolute = mode == 0 && (indexed ? operand[1] & 7 : target) == 5;
  return 1 + indexed + (mode == 1 ? 1 : mode == 2 || absolute ? 4 : 0);
}

}  // namespace

bool finish_division_by_zero(ucontext_t& context, std::optional<uint64_t> result) {
  constexpr uint8_t kHalfWidthPrefix = 0x66, kRexPrefix = 0x40, kRexWide = 8;
  constexpr uint8_t kByteGroup = 0xF6, kWordGroup = 0xF7, kDivide = 6;
  greg_t* registers = context.uc_mcontext.gregs;
  const auto* code = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  uint64_t kept = UINT32_MAX;
  if (*code == kHalfWidthPrefix) kept = UINT16_MAX, ++code;
  if ((*code & 0xF0) == kRexPrefix) {
    if (*code & kRexWide) kept = UINT64_MAX;
    ++code;
  }
  const uint8_t group = *code++;
  if ((group != kByteGroup && group != kWordGroup) || (*code >> 3 & 7) < kDivide) return false;

  // The dividend's low half is in A. A byte's remainder goes to AH, and any other to D.
  const uint64_t quotient = result.value_or(0), remainder = result.value_or(registers[REG_RAX]);
  if (group == kByteGroup) {
    registers[REG_RAX] = static_cast<greg_t>((remainder & UINT8_MAX) << 8 | (quotient & UINT8_MAX));
  } else {
    registers[REG_RDX] = static_cast<greg_t>(remainder & kept);
    registers[REG_RAX] = static_cast<greg_t>(quotient & kept);
  }
  registers[REG_RIP] = reinterpret_cast<greg_t>(code + operand_length(code));
  return true;
}
#else
bool finish_division_by_zero(ucontext_t&, std::optional<uint64_t>) { return false; }
#endif

}  // namespace jumar::machine
