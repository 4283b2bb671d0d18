// Entry points for synchronisation across cores.
#include "jumar/abi/sync.h"
#include "machine/core.h"
#include "machine/launch.h"
#include "machine/memory/global_memory.h"

namespace jumar::abi {
namespace {

using isa::FenceKind;
using isa::FenceOrigin;
using isa::Scope;
using machine::Core;

// Ids past the users' 0 to 15, so that the library's barriers cannot be confused with their flags.
constexpr uint32_t kSameKindBarrier = 32;
constexpr uint32_t kEveryCoreBarrier = 33;
constexpr size_t kSlotBytes = 32;  // of a GM workspace, for each core

isa::Fence user_flag(Core& core, FenceKind kind, uint32_t mode, Pipe pipe, uint32_t id) {
  if (core.kind() == CoreKind::Coupled)
    core.not_on_this_chip("cross-core flags", "use SyncAll with a workspace, or IBSet and IBWait");
  if (mode == 4 && !core.has("cross_core_mode_4")) core.not_on_this_chip("cross-core mode 4", "use mode 2");
  if (mode == 3 || mode > 4)
    core.not_on_this_chip(fmt::format("cross-core mode {}", mode), "use mode 0, 1, 2 or 4");
  const uint32_t ids = mode == 4 && core.kind() == CoreKind::Cube ? 32 : 16;
  if (id >= ids)
    core.warning(FindingKind::EventMisuse, "cross-core flag id {} is taken as {}; ids run from 0 to {}", id,
                 id % ids, ids - 1);
  const Scope scope = mode == 4 ? Scope::Peer : static_cast<Scope>(mode);
  return {kind, pipe, pipe, id % ids, FenceOrigin::User, scope};
}

// Blocks that share a core run one after another, so they can never meet.
void require_resident(Core& core, const char* call) {
  const machine::Launch& launch = core.launch();
  if (launch.spec().blocks <= launch.group_count()) return;
  core.error(FindingKind::Deadlock, "`{}` hangs: the launch has {} blocks, but only {} can run at once on {}",
             call, launch.spec().blocks, launch.group_count(), launch.spec().soc->name)
      .fix("launch no more blocks than the chip has cores");
  core.abort_launch();
}

void barrier(Core& core) { core.fence({.kind = FenceKind::BarrierAll, .origin = FenceOrigin::Library}); }

// The forms that go through GM run as signals, named by the place in the workspace that they would poll.
class WorkspaceSync {
 public:
  WorkspaceSync(const char* call, const Operand& workspace)
      : core_(Core::current()), call_(call), address_(workspace.address) {
    require_resident(core_, call);
    if (applies()) barrier(core_);
  }

  // On chips with separate cores these calls act on the vector cores alone.
  bool applies() const { return core_.kind() != CoreKind::Cube || core_.launch().group_size() == 1; }
  uint32_t rank() const {
    return core_.identity().block * core_.identity().sub_blocks + core_.identity().sub_block;
  }
  uint32_t ranks() const { return core_.identity().blocks * core_.identity().sub_blocks; }

  void require_zeroed(size_t offset, size_t bytes) const {
    const machine::Allocation* allocation = machine::GlobalMemory::instance().find(address_);
    const auto* first = reinterpret_cast<const char*>(address_ + offset);
    if (!allocation || address_ + offset + bytes > allocation->end) {
      core_.error(FindingKind::OutOfBounds, "`{}` needs {} bytes of workspace in GM", call_, offset + bytes);
      return;
    }
    const uintptr_t end = address_ + offset + sizeof(int32_t);
    const bool dirty = std::any_of(first, first + sizeof(int32_t), [](char byte) { return byte != 0; });
    const bool unwritten = core_.launch().options().track_order &&
                           allocation->defined.first_undefined(address_ + offset, end) < end;
    if (dirty || unwritten)
      core_
          .report(FindingKind::Uninitialized, dirty ? Severity::Error : Severity::Warning,
                  "`{}` needs a workspace that starts as zeros", call_)
          .fix("clear it from the host before the launch");
  }

  void send(uint32_t to_rank, uint32_t channel) const {
    const machine::Launch& launch = core_.launch();
    const uint32_t per_group = core_.identity().sub_blocks;
    const uint32_t target =
        to_rank / per_group * launch.group_size() + (launch.group_size() - per_group) + to_rank % per_group;
    core_.fence(
        {FenceKind::Signal, Pipe::S, Pipe::S, id_of(channel), FenceOrigin::Library, Scope::Direct, target});
  }
  void receive(uint32_t channel) const {
    core_.fence({FenceKind::Await, Pipe::S, Pipe::S, id_of(channel), FenceOrigin::Library});
  }
  // For a slot that any core may empty.
  void post(uint32_t channel) const {
    core_.fence({FenceKind::Signal, Pipe::S, Pipe::S, id_of(channel), FenceOrigin::Library, Scope::Mailbox});
  }
  void collect(uint32_t channel) const {
    core_.fence({FenceKind::Await, Pipe::S, Pipe::S, id_of(channel), FenceOrigin::Library, Scope::Mailbox});
  }

 private:
  uint32_t id_of(uint32_t channel) const {
    return static_cast<uint32_t>((address_ * 0x9E3779B97F4A7C15U >> 32) + channel) | 1U << 31;
  }

  Core& core_;
  const char* call_;
  uintptr_t address_;
};

}  // namespace

void cross_core_set(uint32_t mode, Pipe pipe, uint32_t id) {
  Core& core = Core::current();
  if (mode == 0) require_resident(core, "CrossCoreSetFlag");
  core.fence(user_flag(core, FenceKind::Signal, mode, pipe, id));
}

void cross_core_wait(uint32_t mode, Pipe pipe, uint32_t id) {
  Core& core = Core::current();
  const bool blocks_scalar = core.architecture().cross_core_wait_blocks_scalar;
  core.fence(user_flag(core, FenceKind::Await, blocks_scalar ? 0 : mode, blocks_scalar ? Pipe::S : pipe, id));
}

void sync_all(bool vector_cores_only, Pipe trigger, Pipe wait) {
  Core& core = Core::current();
  if (core.kind() == CoreKind::Coupled)
    core.not_on_this_chip("the hardware form of SyncAll", "pass it a GM and a UB workspace");
  if (vector_cores_only && core.kind() == CoreKind::Cube) return;
  require_resident(core, "SyncAll");
  if (!vector_cores_only && !core.peer(CoreKind::Cube)) {
    core.error(FindingKind::Deadlock,
               "`SyncAll<false>` hangs: it waits for cube cores, and this kernel has none")
        .fix("use `SyncAll<true>`");
    core.abort_launch();
  }
  if (trigger == Pipe::S) barrier(core);
  const uint32_t id = vector_cores_only ? kSameKindBarrier : kEveryCoreBarrier;
  const Scope scope = vector_cores_only ? Scope::SameKind : Scope::EveryCore;
  core.fence({FenceKind::Signal, trigger, trigger, id, FenceOrigin::Library, scope});
  core.fence({FenceKind::Await, wait, wait, id, FenceOrigin::Library, scope});
}

// Everyone reports to the first core, which then lets everyone go.
void sync_all_through_gm(bool, const Operand& workspace, int32_t cores) {
  const WorkspaceSync sync("SyncAll", workspace);
  const uint32_t count = cores > 0 ? std::min<uint32_t>(cores, sync.ranks()) : sync.ranks();
  if (!sync.applies() || sync.rank() >= count) return;
  sync.require_zeroed(sync.rank() * kSlotBytes, kSlotBytes);
  if (sync.rank() != 0) {
    sync.send(0, sync.rank());
    return sync.receive(0);
  }
  for (uint32_t other = 1; other < count; ++other) sync.receive(other);
  for (uint32_t other = 1; other < count; ++other) sync.send(other, 0);
}

void mailbox_set(const Operand& workspace, int32_t block, int32_t event) {
  const WorkspaceSync sync("IBSet", workspace);
  if (!sync.applies()) return;
  sync.require_zeroed((event * sync.ranks() + block) * kSlotBytes, kSlotBytes);
  sync.post(event * sync.ranks() + block);
}

void mailbox_wait(const Operand& workspace, int32_t block, int32_t event) {
  const WorkspaceSync sync("IBWait", workspace);
  if (sync.applies()) sync.collect(event * sync.ranks() + block);
}

void begin_block_chain(const Operand&) { barrier(Core::current()); }

// The first block goes first, and in each later turn it follows the last block.
void wait_for_previous_block(const Operand& workspace) {
  struct Turns {
    bool started = false;
  };
  const WorkspaceSync sync("WaitPreBlock", workspace);
  const bool started = std::exchange(Core::current().block_state<Turns>().started, true);
  if (sync.applies() && (sync.rank() != 0 || started)) sync.receive(0);
}

void notify_next_block(const Operand& workspace) {
  const WorkspaceSync sync("NotifyNextBlock", workspace);
  if (sync.applies()) sync.send((sync.rank() + 1) % sync.ranks(), 0);
}

void group_arrive(const Operand& workspace, uint32_t index, uint32_t arrivers, uint32_t waiters) {
  const WorkspaceSync sync("GroupBarrier::Arrive", workspace);
  if (!sync.applies() ||
      !Core::current().check_range("Arrive", "arriveIndex", index, 0, int64_t{arrivers} - 1))
    return;
  for (uint32_t waiter = 0; waiter < waiters; ++waiter) sync.post(waiter * arrivers + index);
}

void group_wait(const Operand& workspace, uint32_t index, uint32_t arrivers, uint32_t waiters) {
  const WorkspaceSync sync("GroupBarrier::Wait", workspace);
  if (!sync.applies() || !Core::current().check_range("Wait", "waitIndex", index, 0, int64_t{waiters} - 1))
    return;
  for (uint32_t arriver = 0; arriver < arrivers; ++arriver) sync.collect(index * arrivers + arriver);
}

}  // namespace jumar::abi
