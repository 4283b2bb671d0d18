#include "diag/paths.h"

#include <mutex>

namespace jumar::diag {
namespace {

constinit std::mutex mutex;

// Never destroyed: the report is written by an exit handler.
Paths& known() {
  static auto* const instance = new Paths;
  return *instance;
}

}  // namespace

void add_paths(Paths more) {
  const std::scoped_lock lock(mutex);
  known().steps.merge(more.steps);
  known().fences.merge(more.fences);
  known().fills.merge(more.fills);
  known().refills.merge(more.refills);
}

Paths paths_taken() {
  const std::scoped_lock lock(mutex);
  return known();
}

}  // namespace jumar::diag
