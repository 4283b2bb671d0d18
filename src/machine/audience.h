// The observers of each of one core's busiest topics. Most want only one or two of them.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "machine/observer.h"

namespace jumar::machine {

class Audience {
 public:
  explicit Audience(const std::vector<Observer*>& observers) {
    for (Observer* observer : observers)
      for (const Topic topic : observer->topics()) add(topic, *observer);
  }

  void add(Topic topic, Observer& observer) {
    std::vector<Observer*>& listeners = listeners_[index_of(topic)];
    if (std::ranges::find(listeners, &observer) == listeners.end()) listeners.push_back(&observer);
  }
  bool follows(Topic topic) const { return !listeners_[index_of(topic)].empty(); }

  template <class Tell>
  void announce(Topic topic, const Tell& tell) const {
    for (Observer* listener : listeners_[index_of(topic)]) tell(*listener);
  }

 private:
  std::array<std::vector<Observer*>, index_of(Topic::Count)> listeners_;
};

}  // namespace jumar::machine
