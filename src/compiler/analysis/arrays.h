// Where values come from, and which arrays a pointer may reach.
#pragma once

#include <set>

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// `roots` and everything that they are computed from, through loops and branches but not through memory.
std::set<Value*> computed_from(Values roots);

// Numbers of arrays, as in Parameter::array.
using ArraySet = std::set<int>;

ArraySet arrays_of(const Kernel& kernel, Value* pointer);
bool may_reach(const Kernel& kernel, Value* pointer, const ArraySet& arrays);
// Those that an operation of either level writes by itself.
ArraySet written_arrays(const Kernel& kernel, const Op& op);
ArraySet written_arrays(const Kernel& kernel);
bool intersect(const ArraySet& left, const ArraySet& right);

}  // namespace jumar::compiler
