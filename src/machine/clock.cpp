#include "machine/clock.h"

namespace jumar::machine {

void Clock::merge_table(const std::shared_ptr<const Table>& table) {
  if (!others_) {
    others_ = table;
    return;
  }
  bool ahead = others_->size() > table->size(), behind = others_->size() < table->size();
  for (size_t core = 0; core < std::min(others_->size(), table->size()); ++core) {
    for (size_t pipe = 0; pipe < kPipeCount + 1; ++pipe) {
      ahead |= (*others_)[core][pipe] > (*table)[core][pipe];
      behind |= (*others_)[core][pipe] < (*table)[core][pipe];
    }
  }
  if (!ahead) others_ = table;
  if (!ahead || !behind) return;
  Table merged = *others_;
  merged.resize(std::max(merged.size(), table->size()));
  for (size_t core = 0; core < table->size(); ++core) raise(merged[core], (*table)[core]);
  others_ = std::make_shared<const Table>(std::move(merged));
}

void Clock::merge_foreign(const Clock& other) {
  Table theirs = other.others_ ? *other.others_ : Table{};
  theirs.resize(std::max<size_t>(theirs.size(), std::max(other.owner_, owner_) + 1));
  raise(theirs[other.owner_], other.own_);
  raise(own_, theirs[owner_]);
  merge_table(std::make_shared<const Table>(std::move(theirs)));
}

}  // namespace jumar::machine
