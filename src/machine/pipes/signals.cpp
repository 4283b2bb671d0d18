#include "machine/pipes/signals.h"

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/pipes/engine.h"

namespace jumar::machine {
namespace {

using isa::Scope;

constexpr uint32_t kIdsPerPeer = 16;

CoreKind opposite(CoreKind kind) { return kind == CoreKind::Cube ? CoreKind::Vector : CoreKind::Cube; }

}  // namespace

Signals::Bank Signals::bank_of(Scope scope) {
  return scope == Scope::Peer ? Bank::Peer : scope >= Scope::Mailbox ? Bank::Direct : Bank::Shared;
}

Counter& Signals::counter(const Core& waiter, const isa::Fence& await) {
  return cores_[waiter.index()].inbox[{bank_of(await.scope), await.id}];
}

void Signals::send(const Core& sender, const isa::Fence& signal, Token token) {
  const bool leaves_group =
      signal.scope == Scope::SameKind || signal.scope == Scope::EveryCore || signal.scope == Scope::Mailbox ||
      (signal.scope == Scope::Direct && launch_.cores().at(signal.target)->group() != sender.group());
  if (leaves_group) return cores_[sender.index()].outbox.push_back({signal, std::move(token)});
  deliver(sender, signal, std::move(token));
}

void Signals::commit() {
  for (const auto& sender : launch_.cores())
    for (Sent& sent : std::exchange(cores_[sender->index()].outbox, {}))
      deliver(*sender, sent.signal, std::move(sent.token));
  if (mailboxes_.empty()) return;
  for (const auto& core : launch_.cores()) {
    const QueuedOp* head = core->engine().head_of(Pipe::S);
    if (!head || head->fence.scope != Scope::Mailbox) continue;
    Counter& mailbox = mailboxes_[head->fence.id];
    if (!mailbox.empty()) counter(*core, head->fence).push_back(take_token(mailbox));
  }
}

std::vector<const Core*> Signals::cores_of(const Core& member, Scope scope, CoreKind kind) const {
  const bool whole_launch = scope == Scope::SameKind || scope == Scope::EveryCore;
  const Launch& launch = launch_;
  std::vector<const Core*> result;
  for (const Core* core : whole_launch ? std::span(launch.cores()) : launch.cores_of(member.group()))
    if (scope == Scope::EveryCore || core->kind() == kind) result.push_back(core);
  return result;
}

void Signals::deliver(const Core& sender, const isa::Fence& signal, Token token) {
  if (signal.scope == Scope::Mailbox) return mailboxes_[signal.id].push_back(std::move(token));
  if (signal.scope == Scope::Direct)
    return counter(*launch_.cores()[signal.target], signal).push_back(std::move(token));
  if (signal.scope == Scope::Peer) {
    const bool from_cube = sender.kind() == CoreKind::Cube;
    isa::Fence arriving = signal;
    arriving.id = signal.id % kIdsPerPeer + (from_cube ? 0 : sender.identity().sub_block * kIdsPerPeer);
    if (const Core* peer = sender.peer(opposite(sender.kind()), from_cube ? signal.id / kIdsPerPeer : 0))
      counter(*peer, arriving).push_back(std::move(token));
    return;
  }

  const auto gathering = [&](const Core* core) -> Counter& {
    return cores_[core->index()].gathering[{signal.scope, signal.id}];
  };
  gathering(&sender).push_back(std::move(token));
  const std::vector<const Core*> senders = cores_of(sender, signal.scope, sender.kind());
  if (std::any_of(senders.rbegin(), senders.rend(),
                  [&](const Core* core) { return gathering(core).empty(); }))
    return;
  Token all{Clock(sender.engine().ordering().agent())};
  for (const Core* core : senders) {
    const Token part = take_token(gathering(core));
    all.clock.merge(part.clock);
    all.joined.push_back(part.signal);
  }
  const CoreKind receivers = signal.scope == Scope::Group ? opposite(sender.kind()) : sender.kind();
  for (const Core* core : cores_of(sender, signal.scope, receivers)) counter(*core, signal).push_back(all);
}

}  // namespace jumar::machine
