// The observers that listen to one core's busiest topics. Most want only one or two of them, and a hook that
// is not overridden takes its observer off that topic's list.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "machine/observer.h"

namespace jumar::machine {

class Audience {
 public:
  explicit Audience(const std::vector<Observer*>& observers) {
    std::fill_n(listeners_.begin(), index_of(Topic::QueueFence), observers);
  }

  void add(Topic topic, Observer& observer) {
    std::vector<Observer*>& listeners = listeners_[index_of(topic)];
    if (std::ranges::find(listeners, &observer) == listeners.end()) listeners.push_back(&observer);
  }
  bool follows(Topic topic) const { return !listeners_[index_of(topic)].empty(); }

  template <class Tell>
  void announce(Topic topic, const Tell& tell) {
    std::vector<Observer*>& listeners = listeners_[index_of(topic)];
    for (auto listener = listeners.begin(); listener != listeners.end();) {
      tell(**listener);
      if (declined_) [[unlikely]] {
        declined_ = false;
        listener = listeners.erase(listener);
      } else {
        ++listener;
      }
    }
  }

  // From within the hook that is being called.
  void decline() { declined_ = true; }

 private:
  std::array<std::vector<Observer*>, index_of(Topic::Count)> listeners_;
  bool declined_ = false;
};

}  // namespace jumar::machine
