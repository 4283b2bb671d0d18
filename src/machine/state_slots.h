// Holds one value of any type, made on first use. Each API family keeps its own state on a core this way,
// and the machine need not know it.
#pragma once

#include <memory>
#include <vector>

namespace jumar::machine {

class StateSlots {
 public:
  template <class T>
  T& get() {
    static const size_t slot = new_slot();
    if (slot >= values_.size()) values_.resize(slot + 1);
    if (!values_[slot]) {
      auto value = std::make_shared<T>();
      values_[slot] = std::move(value);
    }
    return *static_cast<T*>(values_[slot].get());
  }

  void clear() { values_.clear(); }

 private:
  static size_t new_slot();

  std::vector<std::shared_ptr<void>> values_;
};

}  // namespace jumar::machine
