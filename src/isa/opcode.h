// What an instruction is and who issued it. Costs and rules go by these, and never by its name.
#pragma once

#include "arch/opcode.h"

namespace jumar::isa {

enum class Origin : uint8_t {
  User,
  Library,  // a routine such as SoftMax
  Matmul,
  UnawaitedMatmul,  // a store of `IterateAll<false>`, whose caller goes on without it
};

constexpr bool is_matmul(Origin origin) { return origin >= Origin::Matmul; }

constexpr bool is_vector(Opcode opcode) { return opcode >= Opcode::Move && opcode <= Opcode::OtherStep; }
constexpr bool is_load(Opcode opcode) { return opcode >= Opcode::Load && opcode <= Opcode::ScalarLoad; }
constexpr bool is_store(Opcode opcode) { return opcode >= Opcode::Store && opcode <= Opcode::ScalarStore; }

}  // namespace jumar::isa
