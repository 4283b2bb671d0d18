// What a core runs natively may know better why it has used up its step budget.
#pragma once

#include <functional>

namespace jumar::machine {

struct EndlessLoop {
  std::function<bool()> report;  // returns whether it has made a finding; may be empty
};

}  // namespace jumar::machine
