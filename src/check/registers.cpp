// Faults inside one vector function.
#include "check/factories.h"

namespace jumar::check {

std::unique_ptr<machine::Observer> make_register_check() { return std::make_unique<machine::Observer>(); }

}  // namespace jumar::check
