#include "diag/shared_causes.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace jumar::diag {
namespace {

struct Table {
  std::mutex mutex;
  std::map<std::pair<Site, Site>, std::vector<MissingFence>> fences;
};

// Never destroyed: the report is written by an exit handler.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

}  // namespace

void note_missing_fence(Site one, Site other, const MissingFence& fence) {
  const std::scoped_lock lock(table().mutex);
  std::vector<MissingFence>& fences = table().fences[std::minmax(one, other)];
  if (std::ranges::count(fences, fence) == 0) fences.push_back(fence);
}

std::optional<MissingFence> missing_fence_of(Site one, Site other) {
  const std::scoped_lock lock(table().mutex);
  const std::vector<MissingFence>& fences = table().fences[std::minmax(one, other)];
  if (fences.size() == 1) return fences[0];
  const auto is_own = [&](const MissingFence& fence) { return !fence.after && fence.before == one; };
  if (std::ranges::count_if(fences, is_own) != 1) return std::nullopt;
  return *std::ranges::find_if(fences, is_own);
}

}  // namespace jumar::diag
