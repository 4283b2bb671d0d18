// One core's fences and the dependences that they satisfied, kept so that the question "would this still be
// ordered without that fence?" can be answered by replay.
#pragma once

#include <map>
#include <vector>

#include "diag/names.h"
#include "diag/site.h"

namespace jumar::check {

struct PipeEdge {
  Pipe from, to;

  auto operator<=>(const PipeEdge&) const = default;
};

// For each fence site that is changed, what stands there instead; no edges means that it is gone.
using FenceChanges = std::map<diag::Site, std::vector<PipeEdge>>;

class FenceTrace {
 public:
  enum class Kind : uint8_t {
    // At one sequence number they apply in this order.
    BlockStart,
    Given,      // `to` knows op `other` of `from`, whatever becomes of the user's fences
    Automatic,  // `to` learns all earlier work of `from`
    Set,
    Wait,  // `other` is the Set's sequence number
    Barrier,
    BarrierAll,
    Need,      // `to` must know op `other` of `from`
    FlagNeed,  // a Need of a store that may be a hand-made flag
  };
  struct Step {
    uint32_t sequence;
    uint32_t other;
    diag::Site site;  // of a user's fence; nowhere for one that cannot be changed
    Kind kind;
    Pipe from, to;
  };

  void add(const Step& step) {
    // An op mostly has several needs of one pipe, and the latest implies the rest.
    if (step.kind == Kind::Need && !steps_.empty()) {
      Step& last = steps_.back();
      if (last.kind == Kind::Need && last.sequence == step.sequence && last.from == step.from &&
          last.to == step.to) {
        last.other = std::max(last.other, step.other);
        return;
      }
    }
    steps_.push_back(step);
  }

  void clear() { steps_ = {}; }
  size_t size() const { return steps_.size(); }

  // Call once, after the last add(), saying whether any core took a store for a flag.
  void finish(bool flags_seen);

  // The first need that the changes leave unmet, or null.
  const Step* first_unmet(const FenceChanges& changes) const;

 private:
  std::vector<Step> steps_;
};

}  // namespace jumar::check
