// Races between the threads of one SIMT function.
#include "check/factories.h"

namespace jumar::check {

std::unique_ptr<machine::Observer> make_thread_race_check() { return std::make_unique<machine::Observer>(); }

}  // namespace jumar::check
