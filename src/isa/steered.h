// An instruction whose addresses or lengths come from memory: from its accesses that have Access::steers.
#pragma once

#include <cstdint>
#include <vector>

namespace jumar::isa {

class Steered {
 public:
  // The offsets or the counts that memory gives now. They alone decide what locate() adds to the footprint.
  virtual std::vector<uint32_t> course() const = 0;

 protected:
  Steered() = default;
  Steered(const Steered&) = default;
  ~Steered() = default;
};

}  // namespace jumar::isa
