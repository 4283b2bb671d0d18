#include "runtime/scratch.h"

#include <mutex>
#include <optional>

#include "base/temporary_folder.h"

namespace jumar::runtime {
namespace {

// Made when the library is loaded, and so destroyed after the exit handler that writes the report, which
// reads the kernels' libraries in it.
std::optional<base::TemporaryFolder> scratch;
std::mutex scratch_mutex;

}  // namespace

const std::string& scratch_folder() {
  const std::scoped_lock lock(scratch_mutex);
  if (!scratch || !scratch->is_ours()) scratch.emplace();
  return scratch->path();
}

}  // namespace jumar::runtime
