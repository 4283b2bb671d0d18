// Sharing a kernel of the buffer level between the cube core and the vector cores of a group.
#pragma once

#include "compiler/buffers/regions.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {

// The text of the Core operation that tests for this kind.
const char* core_word(CoreKind core);
// Whether a core has to be started for the sake of this effect.
bool needs_core(const Op& op);
// The core whose buffers or pipes an operation uses, if only one kind has them.
std::optional<CoreKind> native_core(const Op& op);
// The core that alone runs a region, if the operation is an `if` on the kind of core.
std::optional<CoreKind> scope_core(const Op& op, size_t region);
// The core that runs an effect, given the scope that it stands in. Nothing means both.
std::optional<CoreKind> core_of(const Op& op, std::optional<CoreKind> scope);
// Builds a scope for one kind of core.
void on_core(Builder& build, CoreKind core, const std::function<void(Builder&)>& body);

// Makes two copies, through a workspace, of each copy that no pipe can do.
void route_through_workspace(Kernel& kernel);

// Adds the cross-core flags that order the two kinds of core wherever they share global memory. Both
// cores meet the set and the wait at one point of the kernel, so they balance on every path.
void order_cores(Kernel& kernel);

// Runs the two passes above, and gives each core its own effects and the scalar code that they need.
CorePrograms split_buffer_kernel(Kernel kernel);

}  // namespace jumar::compiler
