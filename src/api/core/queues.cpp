// TQue. EnQue and DeQue are a flag from the producer's pipe to the consumer's; FreeTensor and the next
// AllocTensor of that buffer are a flag back. Each buffer has flags of its own, and they go round in turn.
#include "api/core/allocation.h"
#include "diag/leniencies.h"
#include "jumar/core/fractal.h"
#include "machine/memory/buffer_table.h"

namespace jumar {
namespace {

using abi::BufferState;
using isa::FenceKind;
using machine::Core;

enum class Position : uint8_t { JUMAR_POSITIONS };
constexpr auto kTscm = static_cast<uint8_t>(Position::TSCM);

struct Slot {
  abi::Buffer buffer;
  uint32_t flag;
  abi::Route enqueued_on;
  bool freed_before = false;  // so that the flag back is set
  uint8_t event_id = 0;       // as a bit, while one of its flags is set
};

struct Queue {
  abi::PoolId pool = 0;
  Space space = Space::UB;
  uint8_t position = 0;
  abi::Route route;
  uint32_t depth = 0;
  std::vector<Slot> slots;
  std::vector<size_t> enqueued;
  size_t cursor = 0;
};

struct Queues {
  std::vector<Queue> all{1};
  std::array<uint32_t, 32> in_use{};  // tensors, for each TPosition
};

Queue& queue_of(Core& core, abi::QueueId id) {
  std::vector<Queue>& queues = core.block_state<Queues>().all;
  if (id != 0 && id < queues.size() && !queues[id].slots.empty()) return queues[id];
  core.error(FindingKind::QueueMisuse, "this queue has no buffers")
      .fix("call `InitBuffer` on it first, with a count of at least 1");
  core.abort_launch();
}

void flag(Core& core, FenceKind kind, Pipe from, Pipe to, Slot& slot) {
  if (from == to) return;
  if (kind == FenceKind::SetFlag)
    slot.event_id = api::hold_event_id(core, from, to);
  else
    api::drop_event_id(core, from, to, std::exchange(slot.event_id, 0));
  core.fence({kind, from, to, slot.flag, isa::FenceOrigin::Queue});
}

BufferState state_of(Core& core, const Slot& slot) { return core.buffers()[slot.buffer.id].state; }

void count_use(Core& core, const Queue& queue, bool begins) {
  constexpr uint32_t kMostInUse = 8;
  uint32_t& in_use = core.block_state<Queues>().in_use[queue.position];
  in_use += begins ? 1 : -1;
  if (begins && in_use > kMostInUse)
    core.warning(FindingKind::QueueMisuse,
                 "{} tensors of this position's queues are in use at once; the limit is {}", in_use,
                 kMostInUse)
        .fix("call `FreeTensor` sooner, or take some of the tensors from a TBuf");
}

void move_to(Core& core, const Queue& queue, const Slot& slot, BufferState state) {
  machine::BufferInfo& info = core.buffers()[slot.buffer.id];
  if ((info.state == BufferState::Free) != (state == BufferState::Free))
    count_use(core, queue, state != BufferState::Free);
  info.state = state;
  info.state_site = core.site();
}

diag::Label last_move(Core& core, const Slot& slot) {
  constexpr std::array kTexts = {"freed here", "allocated here", "enqueued here", "dequeued here"};
  const machine::BufferInfo& info = core.buffers()[slot.buffer.id];
  return {info.state_site, kTexts.at(index_of(info.state)), {}, core.name()};
}

Slot* find_slot(Core& core, Queue& queue, abi::BufferId buffer, const char* call) {
  for (Slot& slot : queue.slots)
    if (slot.buffer.id == buffer) return &slot;
  core.error(FindingKind::QueueMisuse, "`{}` is given a tensor that did not come from this queue", call)
      .buffer(core.buffers()[buffer].site);
  return nullptr;
}

void wait_until_free(Core& core, const Queue& queue, Slot& slot) {
  if (std::exchange(slot.freed_before, false))
    flag(core, FenceKind::WaitFlag, queue.route.consumer, queue.route.producer, slot);
}

}  // namespace

bool api::has_queues(Core& core) { return core.block_state<Queues>().all.size() > 1; }

void api::close_queues(Core& core, abi::PoolId pool) {
  auto& queues = core.block_state<Queues>();
  for (Queue& queue : queues.all) {
    if (pool != 0 && queue.pool != pool) continue;
    for (Slot& slot : queue.slots) {
      machine::BufferInfo& info = core.buffers()[slot.buffer.id];
      if (slot.freed_before)
        drop_event_id(core, queue.route.consumer, queue.route.producer, std::exchange(slot.event_id, 0));
      // An EnQue with no DeQue leaves its flag set for the next kernel.
      if (info.state == BufferState::Enqueued)
        core.findings()
            .add(FindingKind::QueueMisuse, Severity::Warning, {"left enqueued", info.state_site, {}},
                 core.name(), "this tensor is enqueued but never dequeued, so its flag stays set")
            .buffer(info.site);
      else if (info.state != BufferState::Free)
        core.findings()
            .add(FindingKind::Leak, Severity::Advice, {"never freed", info.state_site, {}}, core.name(),
                 "this tensor is never given back to its queue")
            .buffer(info.site)
            .fix("call `FreeTensor` after its last use");
      if (info.state == BufferState::Free) continue;
      --queues.in_use[queue.position];
      info.state = BufferState::Free;
      info.state_site = {};
    }
    queue.enqueued.clear();
    if (pool == 0) queue.slots.clear();
  }
}

namespace abi {

QueueId make_queue(PoolId pool, Space space, uint8_t position, Route route, uint32_t depth) {
  std::vector<Queue>& queues = Core::current().block_state<Queues>().all;
  queues.push_back({pool, space, position, route, depth});
  return queues.size() - 1;
}

void add_to_queue(QueueId id, uint32_t offset, uint32_t bytes) {
  Core& core = Core::current();
  Queue& queue = core.block_state<Queues>().all.at(id);
  // Empty buffers all start at one place, but each needs an id of its own.
  const uint32_t apart = bytes == 0 ? queue.slots.size() : 0;
  const BufferId buffer = core.buffers().add({.site = core.site(),
                                              .space = queue.space,
                                              .offset = offset + apart,
                                              .bytes = bytes,
                                              .queue = id,
                                              .state = BufferState::Free,
                                              .pool = queue.pool});
  queue.slots.push_back({{buffer, offset, bytes}, core.private_flag()});
}

Buffer alloc_from_queue(QueueId id) {
  Core& core = Core::current();
  const Core::ActingFor call(core, core.site());
  Queue& queue = queue_of(core, id);
  size_t tried = 0;
  while (tried < queue.slots.size() &&
         state_of(core, queue.slots[(queue.cursor + tried) % queue.slots.size()]) != BufferState::Free)
    ++tried;
  Slot& slot = queue.slots[(queue.cursor + tried) % queue.slots.size()];
  queue.cursor += tried + 1;
  if (tried == queue.slots.size())
    core.error(FindingKind::QueueMisuse, "`AllocTensor` finds all {} buffers of its queue in use", tried)
        .label(last_move(core, slot))
        .fix("call `FreeTensor` on an earlier tensor first, or give `InitBuffer` more buffers");
  if (const machine::BufferInfo& info = core.buffers()[slot.buffer.id]; info.reset_site)
    machine::report_use_after_reset(core, core.site(), info);
  wait_until_free(core, queue, slot);
  move_to(core, queue, slot, BufferState::Allocated);
  return slot.buffer;
}

bool enqueue(QueueId id, BufferId buffer, Route route) {
  Core& core = Core::current();
  const Core::ActingFor call(core, core.site());
  Queue& queue = queue_of(core, id);
  Slot* slot = find_slot(core, queue, buffer, "EnQue");
  if (!slot) return false;
  const BufferState state = state_of(core, *slot);
  if (state == BufferState::Free || state == BufferState::Enqueued)
    core.error(FindingKind::QueueMisuse, "`EnQue` is given a tensor that is already {}",
               state == BufferState::Free ? "freed" : "enqueued")
        .label(last_move(core, *slot));
  if (queue.depth != 0 && queue.enqueued.size() >= queue.depth)
    core.error(FindingKind::QueueMisuse, "`EnQue` overfills a queue of depth {}", queue.depth)
        .label(last_move(core, queue.slots[queue.enqueued.back()]))
        .fix("raise the depth in the queue's type, or call `DeQue` first");
  slot->enqueued_on = route;
  flag(core, FenceKind::SetFlag, route.producer, route.consumer, *slot);
  queue.enqueued.push_back(slot - queue.slots.data());
  move_to(core, queue, *slot, BufferState::Enqueued);
  return queue.depth == 0 || queue.enqueued.size() <= queue.depth;
}

Buffer dequeue(QueueId id, BufferId wanted) {
  Core& core = Core::current();
  const Core::ActingFor call(core, core.site());
  Queue& queue = queue_of(core, id);
  if (queue.enqueued.empty()) {
    const Slot& latest = queue.slots[(queue.cursor + queue.slots.size() - 1) % queue.slots.size()];
    const bool held = state_of(core, latest) == BufferState::Dequeued;
    core.report(FindingKind::QueueMisuse,
                held ? diag::severity_of(diag::Leniency::DeQueOfHeldTensor) : Severity::Error,
                "`DeQue` finds its queue empty")
        .fix("call `EnQue` on the tensor first");
    return latest.buffer;
  }
  auto entry = std::find_if(queue.enqueued.begin(), queue.enqueued.end(),
                            [&](size_t index) { return queue.slots[index].buffer.id == wanted; });
  if (entry == queue.enqueued.end()) entry = queue.enqueued.begin();
  Slot& slot = queue.slots[*entry];
  queue.enqueued.erase(entry);
  flag(core, FenceKind::WaitFlag, slot.enqueued_on.producer, slot.enqueued_on.consumer, slot);
  move_to(core, queue, slot, BufferState::Dequeued);
  return slot.buffer;
}

Buffer dequeue_on(QueueId id, Route route) {
  Core& core = Core::current();
  if (const Queue& queue = queue_of(core, id); !queue.enqueued.empty()) {
    const Slot& slot = queue.slots[queue.enqueued.front()];
    if (const Route set = slot.enqueued_on; set.producer != route.producer || set.consumer != route.consumer)
      core.error(FindingKind::QueueMisuse,
                 "`DeQue` waits for a flag from {} to {}, but `EnQue` has set one from {} to {}",
                 route.producer, route.consumer, set.producer, set.consumer)
          .label(last_move(core, slot))
          .fix("give both calls the same positions");
  }
  return dequeue(id, 0);
}

void free_to_queue(QueueId id, BufferId buffer) {
  Core& core = Core::current();
  const Core::ActingFor call(core, core.site());
  Queue& queue = queue_of(core, id);
  Slot* slot = find_slot(core, queue, buffer, "FreeTensor");
  if (!slot) return;
  const BufferState state = state_of(core, *slot);
  if (state == BufferState::Free || state == BufferState::Enqueued)
    core.error(FindingKind::QueueMisuse, "`FreeTensor` is given a tensor that is {}",
               state == BufferState::Free ? "already freed" : "still enqueued")
        .label(last_move(core, *slot));
  if (state == BufferState::Allocated && queue.position == kTscm)
    core.report(FindingKind::QueueMisuse, diag::severity_of(diag::Leniency::ShortTscmRound),
                "a tensor of a TSCM queue must pass `EnQue` and `DeQue` before `FreeTensor`");
  if (state == BufferState::Free) return;
  flag(core, FenceKind::SetFlag, queue.route.consumer, queue.route.producer, *slot);
  slot->freed_before = true;
  move_to(core, queue, *slot, BufferState::Free);
}

void free_queue_events(QueueId id) {
  Core& core = Core::current();
  Queue& queue = queue_of(core, id);
  for (Slot& slot : queue.slots) wait_until_free(core, queue, slot);
}

QueueStatus queue_status(QueueId id) {
  Core& core = Core::current();
  const Queue& queue = queue_of(core, id);
  const auto idle = std::count_if(queue.slots.begin(), queue.slots.end(), [&](const Slot& slot) {
    return state_of(core, slot) == BufferState::Free;
  });
  return {static_cast<uint32_t>(queue.enqueued.size()), static_cast<uint32_t>(idle)};
}

BufferState buffer_state(BufferId buffer) { return Core::current().buffers()[buffer].state; }

}  // namespace abi
}  // namespace jumar
