// GM that the host reads and writes with plain loads and stores, as it does what GmAlloc gives.
//
// Host code has no hooks, and protecting the pages would fail the system calls that read files into them. But
// the operating system can tell. While the host has the memory, it is a private mapping of a file with no
// page mapped yet: a page that the host reads becomes the file's, and one that it writes the process's own.
//
// That tells whole pages. To tell words, the host finds a marker in each undefined one; those that still hold
// it are unwritten, and are zero again before a kernel runs. Memory to which a kernel has stored gets no
// markers, because the host is about to read its results. There a word that has changed is written. One that
// has not is in doubt, since the host may have stored the value that it had.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "isa/instruction.h"
#include "machine/memory/global_memory.h"

namespace jumar::machine {

// Call it with the device locked.
class SharedMemory {
 public:
  using Ranges = std::vector<std::pair<uintptr_t, uintptr_t>>;
  struct Listener {
    std::function<void(const Allocation&, const Ranges&)> on_read;  // by the host, after a launch
    std::function<void(const Allocation&)> on_failure;              // from then on it counts as defined
  };

  static SharedMemory& instance();

  void add(Allocation& allocation, const Listener& listener);
  // Takes it back from the host for good.
  void remove(Allocation& allocation);

  // Before a launch: finds out what the host has done.
  void take_back();
  // After a launch.
  void lend();

  bool has_doubts() const;
  // For each access of a launch, from any thread. Returns whether it reads a word that is in doubt.
  bool meets_doubt(const isa::Access& access);

 private:
  struct Watched {
    Listener listener;
    std::vector<bool> filled;   // the pages that may hold more than zeros
    std::vector<bool> written;  // by the host
    bool launched = false, is_marked = false;
    // With no markers: the pages that held more than zeros when lent, with their undefined words that did.
    std::map<size_t, std::vector<std::pair<uintptr_t, uint32_t>>> lent;
    DefinedBytes doubts;
  };

  static bool take_back(Allocation& allocation, Watched& watched);
  static bool lend(Allocation& allocation, Watched& watched);
  static void note_doubts(const Allocation& allocation, Watched& watched, const std::vector<size_t>& pages);
  void for_each(bool (*step)(Allocation&, Watched&));

  std::map<uintptr_t, Watched> watched_;  // by the allocation's start
};

}  // namespace jumar::machine
