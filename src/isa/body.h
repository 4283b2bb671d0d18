// The operations of one call of a vector function, in program order, each with those whose results it takes.
// Loops are unrolled. It holds no addresses or values, so most calls of one function have equal bodies.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "isa/opcode.h"
#include "jumar/abi/types.h"

namespace jumar::isa {

struct Body {
  // An operation's place in the body, from 1.
  using Id = uint32_t;

  struct Operation {
    Opcode opcode;
    DataType type = DataType::Opaque;
    // How often it takes its port: once for each register of a library's step, or for each turn at UB's
    // banks.
    uint32_t repeats = 1;
    std::array<Id, 5> inputs{};  // distinct, and then zeros

    void take(Id input) {
      const auto free = std::ranges::find_if(inputs, [&](Id known) { return known == 0 || known == input; });
      if (free != inputs.end()) *free = input;
    }
    bool operator==(const Operation&) const = default;
  };

  Id add(const Operation& operation) {
    operations.push_back(operation);
    return operations.size();
  }
  bool operator==(const Body&) const = default;

  std::vector<Operation> operations;
};

}  // namespace jumar::isa
