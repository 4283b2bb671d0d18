// Names in a chip file. The compiler hashes those that the code asks for, so a lookup is an index and a
// comparison, and no header has to list them. tools/check_chips.py finds the misspelt ones.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace jumar::arch {

// FNV-1a.
constexpr uint64_t hash_of(std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

struct Key {
  consteval Key(const char* literal) : hash(hash_of(literal)), name(literal) {}

  uint64_t hash;
  const char* name;
};

// A hash table with open addressing, in the order of insertion.
template <class T>
class KeyMap {
 public:
  const T* find(uint64_t hash) const {
    const Slot& slot = slots_[place_of(hash)];
    return slot.hash == hash ? &values_[slot.index] : nullptr;
  }
  const T* find(Key key) const { return find(key.hash); }

  T& operator[](std::string_view name) {
    const uint64_t hash = hash_of(name);
    if (!find(hash)) {
      if (4 * values_.size() >= slots_.size()) grow();
      slots_[place_of(hash)] = {hash, values_.size()};
      values_.emplace_back();
    }
    return values_[slots_[place_of(hash)].index];
  }

  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

 private:
  struct Slot {
    uint64_t hash = 0;
    size_t index = 0;
  };

  size_t place_of(uint64_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t place = hash & mask;
    while (slots_[place].hash != hash && slots_[place].hash != 0) place = (place + 1) & mask;
    return place;
  }

  void grow() {
    std::vector<Slot> old(4 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old)
      if (slot.hash != 0) slots_[place_of(slot.hash)] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(2);
  std::vector<T> values_;
};

}  // namespace jumar::arch
