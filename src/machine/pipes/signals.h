// Counters that pipes wait on: a core's own flags, and the cross-core flags and barriers.
#pragma once

#include <map>
#include <vector>

#include "machine/observer.h"
#include "machine/order/clock.h"

namespace jumar::machine {

// One unit of a counter, and what passing it tells the waiter.
struct Token {
  Clock clock;
  OpRef signal{};
  std::vector<OpRef> joined;  // in its place, if several signals made the token together

  std::span<const OpRef> signals() const {
    return joined.empty() ? std::span(&signal, 1) : std::span(joined);
  }
};

// Counters hold a token or two, so a vector is the quickest queue.
using Counter = std::vector<Token>;

inline Token take_token(Counter& counter) {
  Token token = std::move(counter.front());
  counter.erase(counter.begin());
  return token;
}

// Delivers cross-core signals. Those within a group arrive at once, as its cores share a thread; the rest
// arrive between rounds, in core order.
class Signals {
 public:
  Signals(const Launch& launch, size_t cores) : launch_(launch), cores_(cores) {}

  void send(const Core& sender, const isa::Fence& signal, Token token);
  // The counter that this Await waits on.
  Counter& counter(const Core& waiter, const isa::Fence& await);
  void commit();

 private:
  // Modes 0, 1 and 2 raise the same counters. Mode 4 and the library's signals have their own.
  enum class Bank : uint8_t { Shared, Peer, Direct };
  struct Sent {
    isa::Fence signal;
    Token token;
  };
  struct PerCore {
    std::map<std::pair<Bank, uint32_t>, Counter> inbox;
    std::map<std::pair<isa::Scope, uint32_t>, Counter> gathering;  // sent, but others have yet to
    std::vector<Sent> outbox;
  };

  static Bank bank_of(isa::Scope scope);
  std::vector<const Core*> cores_of(const Core& member, isa::Scope scope, CoreKind kind) const;
  void deliver(const Core& sender, const isa::Fence& signal, Token token);

  const Launch& launch_;
  std::vector<PerCore> cores_;
  std::map<uint32_t, Counter> mailboxes_;
};

}  // namespace jumar::machine
