// The lists in which a ThreadHistory keeps the accesses to one word of memory.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "machine/memory/chunk_table.h"

namespace jumar::check {

inline constexpr uintptr_t kWordBytes = 4, kChunkWords = machine::kChunkBytes / kWordBytes;

// One access to a word, or the same access by neighbouring threads, one after another.
struct Visit {
  uint32_t origin = 0;
  uint32_t next = 0;  // the one before it, or 0
  uint32_t first : 11 = 0, last : 11 = 0;
  uint32_t bytes : 4 = 0;       // a mask. A list is empty if its head has none.
  uint32_t changes : 1 = 0;     // it wrote, and a store wrote something new
  uint32_t saw : 1 = 0;         // the thread went by the value that it read, so all earlier writes were done
  uint32_t hands_over : 1 = 0;  // it raised a flag after a fence, or gave back a lock
  uint32_t folded : 1 = 0;      // its release, and those before it, are in the word's chain
  uint32_t stands_in : 1 = 0;   // for others of its block, which were dropped to save memory
};

// A list's head is its newest visit, and stands in the word's shadow. The rest are here.
class VisitLists {
 public:
  size_t size() const { return nodes_.size() - free_.size(); }
  Visit* after(const Visit& visit) { return visit.next ? &nodes_[visit.next] : nullptr; }

  [[gnu::always_inline]] void push(Visit& head, Visit visit) {
    visit.next = head.bytes ? keep(head) : 0;
    head = visit;
  }

  // Calls step(visit) from the newest on, while it returns true. A visit left with no bytes is removed.
  template <class Step>
  [[gnu::always_inline]] void walk(Visit& head, Step step) {
    if (!head.bytes) return;
    Visit* previous = nullptr;
    for (Visit* visit = &head; visit;) {
      const bool going = step(*visit);
      if (visit->bytes) {
        previous = visit;
        visit = after(*visit);
      } else if (const uint32_t next = visit->next) {
        *visit = nodes_[next];
        free_.push_back(next);
      } else {
        if (previous) free_.push_back(previous->next), previous->next = 0;
        return;
      }
      if (!going) return;
    }
  }

  void clear() {
    nodes_.resize(1);
    free_.clear();
  }

 private:
  uint32_t keep(const Visit& visit) {
    if (free_.empty()) {
      nodes_.push_back(visit);
      return nodes_.size() - 1;
    }
    const uint32_t index = free_.back();
    free_.pop_back();
    nodes_[index] = visit;
    return index;
  }

  std::vector<Visit> nodes_{1};
  std::vector<uint32_t> free_;
};

// Hands out one value for each word of a chunk, and takes all back at once.
template <class Value>
class WordArrays {
 public:
  Value* take() {
    if (used_ == arrays_.size()) {
      arrays_.emplace_back();
    } else {
      arrays_[used_] = {};
    }
    return arrays_[used_++].data();
  }
  void clear() { used_ = 0; }

 private:
  std::deque<std::array<Value, kChunkWords>> arrays_;
  size_t used_ = 0;
};

}  // namespace jumar::check
