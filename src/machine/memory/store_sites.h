// Where the stores to an allocation ended, so that a gap in an output can name the store beside it.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "diag/site.h"

namespace jumar::machine {

// Threads may note stores at once, and the result does not depend on their order. Addresses are in bounds.
class StoreSites {
 public:
  StoreSites() = default;
  StoreSites(uintptr_t begin, uintptr_t end);

  // A store's run of bytes ends just before `end`.
  void note(uintptr_t end, diag::Site site);
  // The store that ends where this gap begins; or else the next after it; or else the last before it.
  diag::Site nearest(uintptr_t gap) const;

 private:
  struct Free {
    void operator()(uint32_t* entries) const { std::free(entries); }
  };

  uintptr_t begin_ = 0;
  size_t count_ = 0;
  // For each line of memory, the store that ends furthest into it: how far, above the site's id.
  std::unique_ptr<uint32_t[], Free> entries_;
};

}  // namespace jumar::machine
