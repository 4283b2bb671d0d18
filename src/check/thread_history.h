// For each word that SIMT threads have touched, the accesses that a later one can conflict with: the stores
// of its present value, and the loads and atomics since. An access is forgotten only for a later one that
// knows it, or once their conflict is found.
//
// Most memory is only read. Its loads are set aside as they come, and get a shadow only at the first write.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "check/thread_order.h"
#include "check/thread_visits.h"

namespace jumar::check {

// Two accesses to the same bytes that nothing orders.
struct ThreadConflict {
  struct Side {
    Origin origin;
    uint32_t thread;
    bool writes;
    bool hands_over;
  };
  enum class Finding : uint8_t {
    Race,
    EqualStores,
    Unknown,  // `earlier` stood in for accesses that may or may not be ordered
  };

  Side earlier, later;
  uintptr_t begin, end;
  Finding finding;
  bool after_short_wait = false;  // it is ordered only by a write that the wait does not need
};

class ThreadHistory {
 public:
  using Event = machine::ThreadEvent;

  // What a read of a flag would learn.
  struct Flag {
    Release released;
    bool written = false;
    bool races = false;   // with the latest write
    uint64_t before = 0;  // the value that this write replaced
  };

  void set_aside(const Event& loads, const ThreadOrder& order);
  void begin_writing(uintptr_t end);
  // A load that is not `kept` is compared with stores alone, and no later write is compared with it.
  void load(const Event& event, const ThreadOrder& order, bool kept);
  void write(const Event& event, ThreadOrder& order);
  // Call it before the read is entered.
  Flag flag_at(const Event& read, const ThreadOrder& order);
  // The thread goes by the value that it has read, so whatever follows comes after that value's writes.
  void note_seen(const Event& read, const ThreadOrder& order);
  // The write that gave these bytes of one word their value, if any did. It holds until the history changes.
  struct Write {
    const Origin* origin;
    uint32_t thread;
  };
  std::optional<Write> last_write(uintptr_t address, uint32_t bytes);
  // Whether the reading thread is among the latest that wrote the word.
  bool has_written(const Event& read, const ThreadOrder& order);
  // Takes over the loads and stores of a function that has so far had no dealings with those in here.
  void absorb(ThreadHistory& other, const ThreadOrder& order);
  void clear();
  // In chunks, whether in use or kept by clear().
  size_t capacity() { return chunks_.all().capacity(); }

  std::vector<ThreadConflict> found;  // for the caller to take

 private:
  struct Values {
    uint32_t now, before;
  };
  struct Chunk {
    uintptr_t start;
    Visit *stores = nullptr, *loads = nullptr, *updates = nullptr;
    Values* values = nullptr;
  };
  // The part of an access that lies in one word.
  struct Part {
    Chunk& chunk;
    uint32_t word;
    Visit visit;
    const ThreadOrder* order;  // null for loads that were set aside
  };
  struct Loads {
    uintptr_t address;
    uint32_t origin, bytes;
    uint16_t thread, threads;
    bool same_address;
  };
  struct Memory {
    bool written = false;
    size_t bytes = 0;
    std::vector<Loads> set_aside;
  };
  // What the atomics on a word have released since its last store: to all, and to each agent.
  struct Chain {
    ThreadClock device;
    std::map<uint32_t, ThreadClock> blocks;
  };

  uint32_t origin_of(const Event& event, const ThreadOrder& order);
  template <class Step>
  void for_each_word(uintptr_t address, uint32_t bytes, Visit visit, const ThreadOrder* order, Step step);
  void add(Memory& memory, const Loads& loads, const ThreadOrder* order);
  void enter(const Loads& loads, const ThreadOrder* order);
  void enter_set_aside(Memory& memory);

  void load(const Part& part, bool kept);
  void store(Part& part, uint32_t value, uint32_t before);
  void update(Part& part, uint32_t value, uint32_t before);
  void note_value(const Part& part, uint32_t value, uint32_t before);
  bool meet_updates(const Part& part, bool reports);
  void meet_loads(const Part& part);
  void meet_stores(const Part& part);
  void remember(Visit& head, const Part& part);
  bool stand_in(Visit& head, const Part& part);
  void absorb_word(ThreadHistory& other, const Chunk& from, Part part, uint32_t first_origin);

  static constexpr uint32_t kNobody = UINT32_MAX;
  uint32_t unknown_thread(const Part& part, const Visit& earlier) const;
  bool conflicts(const Part& part, const Visit& earlier,
                 ThreadConflict::Finding finding = ThreadConflict::Finding::Race);
  void report(const Part& part, const Visit& earlier, uint32_t thread, ThreadConflict::Finding finding);

  machine::ChunkTable<Chunk> chunks_;
  WordArrays<Visit> heads_;
  WordArrays<Values> values_;
  VisitLists lists_;
  std::vector<Origin> origins_;
  std::array<uint32_t, 64> recent_origins_{};  // by site
  std::map<uintptr_t, Memory> memories_;       // by their ends
  std::unordered_map<uintptr_t, Chain> chains_;
  std::array<std::vector<Visit>, 2> absorbed_;  // scratch space for one word
};

}  // namespace jumar::check
