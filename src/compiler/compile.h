// From tile IR to Ascend C.
#pragma once

#include "arch/soc.h"
#include "compiler/remarks.h"

namespace jumar::compiler {

struct Settings {
  const arch::Soc* soc;
  bool rewrites = true;
  // Called with the IR after each pass.
  std::function<void(std::string_view pass, const Kernel&)> observe;
};

// The passes that need no knowledge of the chip. Afterwards the parameters say what was specialised.
void optimize(Kernel& kernel, const Settings& settings, Remarks& remarks);

// Takes an optimized kernel. Throws CompileError if it cannot be made to fit, or is unsupported.
std::string generate(const Kernel& kernel, const Settings& settings, Remarks& remarks);

}  // namespace jumar::compiler
