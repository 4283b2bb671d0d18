// The host memory that aclrtMallocHost gives. A copy that uses it is still pending when its call returns, so
// the host must keep off those bytes until it has waited for the copy.
//
// Host code has no hooks. A change to the bytes shows in their hash. A read of a copy's results shows in the
// page table: the pages keep their contents but are unmapped, and the host's first access maps them again.
// A use of freed memory shows there too.
#pragma once

#include <deque>
#include <map>

#include "runtime/device/history.h"

namespace jumar::runtime {

// Use it with the device locked.
class PinnedMemory {
 public:
  struct Pinned {
    uintptr_t begin, end;
    diag::Site site;

    Block block() const { return {begin, site, true}; }
  };

  static PinnedMemory& instance();

  // Zeros, or null if the host has no room.
  void* allocate(size_t bytes, diag::Site site);
  void release(const Pinned& pinned, diag::Site site);
  const Pinned* find(uintptr_t address) const;
  diag::Site find_released(uintptr_t address) const;

  // Call it when a command of a stream has read or written these bytes.
  void watch(const Actor& actor, uintptr_t begin, uintptr_t end, bool written);
  // Each of these reports what the host has done to the bytes meanwhile. Jumar must call the first before it
  // touches them itself.
  void end_watches_in(uintptr_t begin, uintptr_t end);
  void end_watches_known_to(const machine::Clock& clock, diag::Site waited_at);
  void end_all_watches();
  bool is_watching() const { return !watches_.empty(); }

 private:
  struct Watch {
    uintptr_t begin, end;
    uintptr_t first_page, pages_end;  // those that hold nothing but its results
    size_t hash;                      // if there are none
    const char* title;
    diag::Site site;
    uint32_t sequence;
    bool written;
  };

  struct Released {
    Pinned pinned;
    diag::Site freed_at;
    bool is_watched;
  };

  void judge(const Watch& watch, diag::Site waited_at) const;
  static void judge(const Released& released);

  std::map<uintptr_t, Pinned> blocks_;  // by their end
  std::deque<Released> released_;
  std::map<uintptr_t, Watch> watches_;                                        // by their end; no two overlap
  std::map<uint32_t, std::deque<std::pair<uint32_t, uintptr_t>>> by_stream_;  // each one's sequence and end
};

}  // namespace jumar::runtime
