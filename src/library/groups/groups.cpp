// A message is real bytes in GM, but nobody polls them: each post and each release is a signal between the
// two cores, named by the message's place. So waits are ordered, timed and checked for deadlock like any
// other.
#include "jumar/abi/groups.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "jumar/abi/buffers.h"
#include "jumar/abi/core.h"
#include "jumar/numbers/multiples.h"
#include "library/matmul/link.h"
#include "machine/launch.h"
#include "machine/memory/global_memory.h"

namespace jumar::abi::groups {
namespace {

using machine::Core;

constexpr uint32_t kUbBytes = 1600;  // that the library takes at the end of UB
constexpr uint32_t kBarrierAlignment = 512;
constexpr int kMostPolls = 1000;  // then the caller is taken to spin, and waits, so that a deadlock is seen

struct Queue {
  const Core* peer = nullptr;  // on the cube core, the vector core that has the queue
  uint32_t next = 0;           // place
  bool has_quit = false;
  // Posted and not yet seen to be free; or, on the cube core, received and not yet freed.
  std::array<bool, kQueueDepth> in_use{};
};

// One core's side of one group.
struct Member {
  Group group;
  std::vector<Queue> queues;
  int own = -1;         // a vector core's queue
  Pipe pipe = Pipe::S;  // that the last AllocMessage named
  uint32_t turn = 0;    // the queue that the cube core tries first
  int failed_polls = 0;
  int64_t unskipped = 0;  // fake messages that were freed, less those that SetSkipMsg named
};

using Members = std::map<const uint8_t*, Member>;

bool require(Core& core, bool holds, const char* rule) {
  if (!holds)
    core.findings().add(FindingKind::BadParameter, Severity::Error, {rule, core.site(), {}}, core.name(),
                        "a cube group needs {}", rule);
  return holds;
}

void insist(Core& core, bool holds, const char* rule) {
  if (!require(core, holds, rule)) core.abort_launch();
}

Member& member_of(Core& core, const Group& group) {
  auto& members = core.block_state<Members>();
  const auto found = members.find(group.messages);
  insist(core, found != members.end(), "a handle that was constructed with a workspace");
  return found->second;
}

uint32_t queues_per_cube(const Group& group) {
  return static_cast<uint32_t>(divide_up(group.queues, group.blocks / 2));
}

uint8_t* message_at(const Group& group, uint32_t queue, uint32_t place) {
  return group.messages + size_t{place * group.queues + queue} * group.message_bytes;
}
MessageState& state_of(void* message) { return *static_cast<MessageState*>(message); }

// Channels 0 to 3 are those of the places. The rest say which core has taken the queue.
uint32_t signal_id(const Group& group, uint32_t queue, uint32_t channel) {
  const auto address = reinterpret_cast<uintptr_t>(message_at(group, queue, 0));
  return static_cast<uint32_t>((address * 0x9E3779B97F4A7C15U >> 32) + channel) | 1U << 31;
}
uint32_t greeting_id(const Group& group, uint32_t queue, const Core& client) {
  return signal_id(group, queue, kQueueDepth + client.index());
}

void signal(Core& core, Pipe pipe, uint32_t target, uint32_t id) {
  core.fence({isa::FenceKind::Signal, pipe, pipe, id, isa::FenceOrigin::Library, isa::Scope::Direct, target});
}
void await(Core& core, uint32_t id) {
  core.fence({isa::FenceKind::Await, Pipe::S, Pipe::S, id, isa::FenceOrigin::Library});
}

// A block's cube core is the first of its cores.
uint32_t server_of(const Core& core, const Group& group, uint32_t queue) {
  return (group.first_block / 2 + queue / queues_per_cube(group)) * core.launch().group_size();
}

void check_room(Core& core, const char* api, uint32_t ub_bytes) {
  if (core.kind() != CoreKind::Vector) return;
  if (matmul::Link::of(core).connected())
    core.error(FindingKind::MatmulMisuse, "{} cannot be used together with `REGIST_MATMUL_OBJ`", api);
  if (current_pipe() != nullptr && unreserved(Space::UB).bytes < ub_bytes)
    core.error(FindingKind::Capacity,
               "{} takes the last {} bytes of UB, but the TPipe has given some of them out", api, ub_bytes);
}

void check_surroundings(Core& core, const char* api, uint32_t ub_bytes) {
  if (core.kind() == CoreKind::Coupled) core.not_on_this_chip(api);
  check_listed("utility.CubeGroups", api, DataType::Opaque);
  check_room(core, api, ub_bytes);
}

void check_zeroed(Core& core, const Group& group, uint32_t queue) {
  for (uint32_t place = 0; place < kQueueDepth; ++place) {
    uint8_t* message = message_at(group, queue, place);
    const auto address = reinterpret_cast<uintptr_t>(message);
    const machine::Allocation* allocation = machine::GlobalMemory::instance().find(address);
    insist(core, allocation && address + group.message_bytes <= allocation->end,
           "room in GM for four messages of each queue");
    const bool unwritten = core.launch().options().track_order &&
                           allocation->defined.first_undefined(address, address + 1) == address;
    require(core, !unwritten && state_of(message) == MessageState::FREE, "a workspace that starts as zeros");
  }
}

Member& client_of(Core& core, const Group& group) {
  Member& member = member_of(core, group);
  insist(core, member.own >= 0, "`AssignQueue` before any message");
  return member;
}

void wait_until_free(Core& core, Member& member, uint32_t place) {
  if (std::exchange(member.queues[member.own].in_use[place], false))
    await(core, signal_id(member.group, member.own, place));
}

void receive(Core& core, Member& member, uint32_t index, uint32_t place) {
  Queue& queue = member.queues[index];
  await(core, signal_id(member.group, index, place));
  queue.in_use[place] = true;
  queue.next = (place + 1) % kQueueDepth;
  for (const auto& other : core.launch().cores()) {
    if (!core.has_signal(greeting_id(member.group, index, *other))) continue;
    await(core, greeting_id(member.group, index, *other));
    insist(core, std::exchange(queue.peer, &*other) == nullptr,
           "each queue to be assigned to one vector core");
  }
}

}  // namespace

void create(const Group& group) {
  Core& core = Core::current();
  check_surroundings(core, "a cube group", kUbBytes + group.message_bytes);
  const machine::Launch& launch = core.launch();
  insist(core, core.peer(CoreKind::Cube) && core.peer(CoreKind::Vector), "a MIX kernel");
  insist(core, group.blocks > 0 && group.blocks % 2 == 0 && group.first_block % 2 == 0,
         "an even `blockStart`, and an even `blockSize` above 0");
  insist(core,
         (group.first_block + group.blocks) / 2U <= launch.spec().blocks &&
             launch.spec().blocks <= launch.group_count(),
         "its cube cores to be in the launch, and all blocks to run at once");
  insist(core,
         (group.blocks / 2 - 1) * queues_per_cube(group) < group.queues &&
             group.queues <= launch.spec().soc->vector_cores,
         "a queue for each cube core, and no more queues than the chip has vector cores");
  auto& members = core.block_state<Members>();
  for (const auto& [messages, other] : members) {
    insist(core,
           group.first_block + group.blocks <= other.group.first_block ||
               other.group.first_block + other.group.blocks <= group.first_block,
           "cube cores that no other group has");
    insist(core,
           message_at(group, 0, kQueueDepth) <= messages ||
               message_at(other.group, 0, kQueueDepth) <= group.messages,
           "a workspace that no other group has");
  }
  members[group.messages] = {group, std::vector<Queue>(group.queues)};
}

void check_barrier(const void* workspace) {
  Core& core = Core::current();
  check_surroundings(core, "`GroupBarrier`", kUbBytes);
  if (reinterpret_cast<uintptr_t>(workspace) % kBarrierAlignment != 0)
    core.error(FindingKind::Misaligned, "the workspace of `GroupBarrier` does not start on {} bytes",
               kBarrierAlignment);
}

void assign_queue(const Group& group, uint32_t queue) {
  Core& core = Core::current();
  if (core.kind() != CoreKind::Vector) return;
  Member& member = member_of(core, group);
  if (!core.check_range("AssignQueue", "queueIdIn", queue, 0, group.queues - 1)) core.abort_launch();
  if (std::cmp_equal(std::exchange(member.own, queue), queue)) return;
  check_zeroed(core, group, queue);
  signal(core, Pipe::S, server_of(core, group, queue), greeting_id(group, queue, core));
}

void* allocate_message(const Group& group, Pipe pipe) {
  Core& core = Core::current();
  if (core.kind() != CoreKind::Vector) return group.messages;
  Member& member = client_of(core, group);
  const uint32_t place = member.queues[member.own].next;
  member.pipe = pipe;
  wait_until_free(core, member, place);
  return message_at(group, member.own, place);
}

uint16_t post(const Group& group, void* message, MessageState state, const void* contents, Pipe pipe) {
  Core& core = Core::current();
  if (core.kind() != CoreKind::Vector) return 0;
  check_room(core, "a cube group", kUbBytes + group.message_bytes);
  Member& member = client_of(core, group);
  Queue& queue = member.queues[member.own];
  const uint32_t place = queue.next;
  insist(core, message == message_at(group, member.own, place) && !queue.in_use[place] && !queue.has_quit,
         "each message to come from the last `AllocMessage`, before `SetQuit`");
  require(
      core, pipe == member.pipe,
      "one `PipeMode` for `AllocMessage` and the call that posts, which must be `PostMessage` for MTE3_MODE");
  if (contents) std::memcpy(message, contents, group.message_bytes);
  state_of(message) = state;
  queue.in_use[place] = true;
  queue.has_quit = state == MessageState::QUIT;
  queue.next = (place + 1) % kQueueDepth;
  signal(core, pipe, server_of(core, group, member.own), signal_id(group, member.own, place));
  return place;
}

bool is_served(const Group& group, uint16_t place, bool wait) {
  Core& core = Core::current();
  if (core.kind() != CoreKind::Vector || !core.check_range("Wait", "offset", place, 0, kQueueDepth - 1))
    return true;
  Member& member = client_of(core, group);
  const bool pending =
      member.queues[member.own].in_use[place] && !core.has_signal(signal_id(group, member.own, place));
  if (!wait && pending && ++member.failed_polls < kMostPolls) {
    core.between_rounds([] {});  // lets the other cores run
    return false;
  }
  member.failed_polls = 0;
  wait_until_free(core, member, place);
  return true;
}

bool serves(const Group& group) {
  const Core& core = Core::current();
  const uint32_t block = 2 * core.identity().block;
  return core.kind() == CoreKind::Cube && block >= group.first_block &&
         block < group.first_block + group.blocks;
}

// A fake message waits for the callback of the real one that stands for it.
void* next_message(const Group& group) {
  Core& core = Core::current();
  Member& member = member_of(core, group);
  require(core, std::exchange(member.unskipped, 0) == 0,
          "`SetSkipMsg` to count the fake messages that its callback has freed");
  const uint32_t first = (core.identity().block - group.first_block / 2) * queues_per_cube(group),
                 count = std::min(queues_per_cube(group), group.queues - first);
  const auto own = std::span(member.queues).subspan(first, count);
  while (!std::ranges::all_of(own, &Queue::has_quit)) {
    uint32_t index = 0;
    const auto finds_one = [&] {
      for (uint32_t tried = 0; tried < count; ++tried) {
        index = first + (member.turn + tried) % count;
        const uint32_t place = member.queues[index].next;
        if (core.has_signal(signal_id(group, index, place)) &&
            state_of(message_at(group, index, place)) != MessageState::FAKE)
          return true;
      }
      return false;
    };
    core.wait_until(finds_one, "a message, or `SetQuit`, in each queue of its cube group");
    finds_one();
    const uint32_t place = member.queues[index].next;
    member.turn = index - first + 1;
    receive(core, member, index, place);
    void* message = message_at(group, index, place);
    if (state_of(message) == MessageState::VALID) return message;
    member.queues[index].has_quit = true;
  }
  return nullptr;
}

uint16_t free_message(const Group& group, void* message, const MessageState* expected) {
  Core& core = Core::current();
  if (core.kind() != CoreKind::Cube) return 0;
  Member& member = member_of(core, group);
  const auto number =
      static_cast<size_t>(static_cast<uint8_t*>(message) - group.messages) / group.message_bytes;
  const uint32_t index = number % group.queues, place = number / group.queues;
  insist(core, number < kQueueDepth * group.queues && server_of(core, group, index) == core.index(),
         "`FreeMessage` to get a message of this core's queues");
  insist(core, !expected || *expected == MessageState::VALID || *expected == MessageState::FAKE,
         "a `waitState` of VALID or FAKE");
  Queue& queue = member.queues[index];
  if (!queue.in_use[place]) {
    receive(core, member, index, place);
    ++member.unskipped;
  }
  if (expected && state_of(message) != *expected) {
    core.error(FindingKind::Deadlock, "`FreeMessage` waits for a state that its message never gets");
    core.abort_launch();
  }
  state_of(message) = MessageState::FREE;
  queue.in_use[place] = false;
  core.order(Pipe::FIX, Pipe::S);  // the results come before the news of them
  signal(core, Pipe::S, queue.peer->index(), signal_id(group, index, place));
  return place;
}

void skip_messages(const Group& group, uint32_t count) {
  Core& core = Core::current();
  if (require(core, core.kind() == CoreKind::Cube, "`SetSkipMsg` to be called in its callback"))
    member_of(core, group).unskipped -= count;
}

}  // namespace jumar::abi::groups
