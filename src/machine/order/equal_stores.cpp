#include "machine/order/equal_stores.h"

#include <algorithm>

namespace jumar::machine {

template <class Visit>
void EqualStores::for_each_class(const PastAccess& store, uintptr_t begin, uintptr_t end, Visit visit) const {
  for (auto at = memberships_.upper_bound({key_of(store), begin});
       at != memberships_.end() && at->first.first == key_of(store) && at->second.begin < end; ++at)
    visit(at->second.index, std::max(begin, at->second.begin), std::min(end, at->first.second));
}

void EqualStores::add(size_t index, const Member& member) {
  classes_[index].emplace(member.store.agent, member);
  memberships_.emplace(std::pair(key_of(member.store), member.end), Membership{member.begin, index});
}

void EqualStores::join(const PastAccess& earlier, const PastAccess& later, uintptr_t begin, uintptr_t end) {
  bool covered = false;
  for_each_class(earlier, begin, end, [&](size_t index, uintptr_t from, uintptr_t to) {
    add(index, {later, from, to});
    covered |= from == begin && to == end;
  });
  if (covered) return;
  classes_.emplace_back();
  for (const PastAccess& store : {earlier, later}) add(classes_.size() - 1, {store, begin, end});
}

bool EqualStores::is_harmless(const PastAccess& store, const PastAccess& reader, uintptr_t begin,
                              uintptr_t end, const std::function<bool(const PastAccess&)>& follows) const {
  // A class may have a member from every block. A reader waits for few of them, or for nearly all.
  constexpr size_t kOthersToTry = 128;
  while (begin < end) {
    uintptr_t reached = begin;
    for_each_class(store, begin, end, [&](size_t index, uintptr_t from, uintptr_t to) {
      if (from != begin) return;
      const auto reach = [&](const Member& member) {
        const bool own = member.store.agent == reader.agent && member.store.program == reader.program &&
                         member.store.sequence <= reader.sequence;
        if (member.begin <= begin && (own || follows(member.store)))
          reached = std::max(reached, std::min(to, member.end));
      };
      const auto& members = classes_[index];
      for (auto [at, last] = members.equal_range(reader.agent); at != last && reached == begin; ++at)
        reach(at->second);
      size_t tried = 0;
      for (auto at = members.begin(); at != members.end() && reached == begin && tried++ < kOthersToTry; ++at)
        reach(at->second);
    });
    if (reached == begin) return false;
    begin = reached;
  }
  return true;
}

}  // namespace jumar::machine
