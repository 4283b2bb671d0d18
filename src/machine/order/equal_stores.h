// Sorts stores into classes whose members put the same values in the bytes that they share. Whichever member
// a read meets, it finds the same there; so a read that follows one may race with the others.
#pragma once

#include <functional>
#include <map>

#include "machine/observer.h"

namespace jumar::machine {

class EqualStores {
 public:
  // `later` has left these bytes as `earlier` had made them.
  void join(const PastAccess& earlier, const PastAccess& later, uintptr_t begin, uintptr_t end);

  // Whether each of these bytes has a store that equals `store` there, and that `reader` has made before or
  // `follows`.
  bool is_harmless(const PastAccess& store, const PastAccess& reader, uintptr_t begin, uintptr_t end,
                   const std::function<bool(const PastAccess&)>& follows) const;

 private:
  struct Member {
    PastAccess store;
    uintptr_t begin, end;
  };
  struct Membership {
    uintptr_t begin;
    size_t index;  // of the class
  };
  using Store = std::tuple<uint32_t, uint32_t, diag::Site>;  // an agent, a sequence and a line

  static Store key_of(const PastAccess& store) { return {store.agent, store.sequence, store.site}; }
  void add(size_t index, const Member& member);
  // Calls visit(class, begin, end) for the store's classes within these bytes.
  template <class Visit>
  void for_each_class(const PastAccess& store, uintptr_t begin, uintptr_t end, Visit visit) const;

  std::vector<std::multimap<uint32_t, Member>> classes_;                // members by agent
  std::multimap<std::pair<Store, uintptr_t>, Membership> memberships_;  // by store, and the end of its bytes
};

}  // namespace jumar::machine
