// Entry points for synchronisation across cores.
#include "api/copy/call.h"
#include "api/core/allocation.h"
#include "diag/leniencies.h"
#include "isa/copy/copies.h"
#include "jumar/abi/sync.h"
#include "machine/core.h"
#include "machine/duties.h"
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
constexpr size_t kSlotBytes = 32;        // of a GM workspace, for each core
constexpr size_t kGroupSlotBytes = 512;  // of a GroupBarrier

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

// The hardware form of SyncAll is built on flags 11 to 14.
struct SharedFlags {
  diag::Site of_user, of_sync_all;
};

void share_flags(Core& core, diag::Site SharedFlags::* user) {
  auto& shared = core.block_state<SharedFlags>();
  if (std::exchange(shared.*user, core.site()) || !shared.of_user || !shared.of_sync_all) return;
  core.warning(FindingKind::EventMisuse,
               "this kernel sets one of the cross-core flags 11 to 14, which `SyncAll` uses")
      .label({shared.of_user, "the flag", {}, core.name()})
      .label({shared.of_sync_all, "the barrier", {}, core.name()})
      .fix("use ids 0 to 10");
}

// The forms that go through GM run as signals, named by the place in the workspace that they would poll.
class WorkspaceSync {
 public:
  WorkspaceSync(const char* call, const Operand& workspace)
      : core_(Core::current()), call_(call), address_(workspace.address) {
    require_resident(core_, call);
    if (applies()) api::library_barrier(core_);
  }

  const char* call() const { return call_; }
  // On chips with separate cores these calls act on the vector cores alone.
  bool applies() const { return core_.kind() != CoreKind::Cube || core_.launch().group_size() == 1; }
  uint32_t rank() const {
    return core_.identity().block * core_.identity().sub_blocks + core_.identity().sub_block;
  }
  uint32_t ranks() const { return core_.identity().blocks * core_.identity().sub_blocks; }

  // The call builds its words and polls in the first `bytes` of the tensor.
  void use_scratch(const Operand& scratch, size_t bytes) const {
    if (!api::UnitCall(call_, CoreKind::Vector).located("ubWorkspace", scratch.space, {Space::UB}) ||
        core_.kind() == CoreKind::Cube)
      return;
    isa::FillRuns words({call_, Pipe::MTE2, core_.resolve(scratch), {}, DataType::Int32, sizeof(int32_t)},
                        bytes, {}, 1);
    words.footprint.back().operand = "ubWorkspace";
    words.footprint.back().junk = true;
    core_.issue(std::move(words));
    api::library_barrier(core_);
  }

  const machine::Allocation* require_room(size_t bytes) const {
    const machine::Allocation* allocation = machine::GlobalMemory::instance().find(address_);
    if (allocation && address_ + bytes <= allocation->end) return allocation;
    core_.error(FindingKind::OutOfBounds, "`{}` needs {} bytes of workspace in GM", call_, bytes);
    return nullptr;
  }

  void require_zeroed(size_t offset, size_t bytes) const {
    const machine::Allocation* allocation = require_room(offset + bytes);
    if (!allocation) return;
    const auto* first = reinterpret_cast<const char*>(address_ + offset);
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

// The number of the slot that IBSet and IBWait meet in, if this core takes part.
std::optional<uint32_t> mailbox_slot(const WorkspaceSync& sync, const Operand& scratch, int32_t block,
                                     int32_t event) {
  Core& core = Core::current();
  if (!sync.applies() || !core.check_range(sync.call(), "blockIdx", block, 0, sync.ranks() - 1) ||
      !core.check_range(sync.call(), "eventID", event, 0, INT32_MAX))
    return std::nullopt;
  sync.use_scratch(scratch, kSlotBytes);
  return event * sync.ranks() + block;
}

// The blocks take turns, in the order of their numbers.
struct BlockChain {
  bool opened = false, started = false;
  int64_t waits_ahead = 0;  // less the notifications
};

void count_chain_call(bool waits) {
  static constexpr machine::Duty kPairUp{
      FindingKind::EventMisuse, Severity::Warning,
      "this core calls `WaitPreBlock` and `NotifyNextBlock` different numbers of times",
      "call both once in each turn"};
  Core& core = Core::current();
  auto& duties = core.block_state<machine::Duties>();
  if ((core.block_state<BlockChain>().waits_ahead += waits ? 1 : -1) == 0)
    duties.end(kPairUp, 0);
  else
    duties.begin(kPairUp, 0, core.site());
}

bool joins_chain(const WorkspaceSync& sync, const Operand& scratch) {
  Core& core = Core::current();
  if (!sync.applies()) return false;
  if (!core.block_state<BlockChain>().opened)
    core.error(FindingKind::EventMisuse, "`{}` is called before `InitDetermineComputeWorkspace`",
               sync.call());
  sync.require_room(core.identity().blocks * kSlotBytes);
  sync.use_scratch(scratch, (core.identity().blocks + 1) * kSlotBytes);
  return true;
}

}  // namespace

void cross_core_set(uint32_t mode, Pipe pipe, uint32_t id) {
  Core& core = Core::current();
  if (mode == 0) require_resident(core, "CrossCoreSetFlag");
  core.fence(user_flag(core, FenceKind::Signal, mode, pipe, id));
  const KernelType type = core.launch().spec().type;
  if (core.launch().is_mix() &&
      (mode == 4 ? type != KernelType::Mix12 : mode != 0 && core.launch().group_size() == 1))
    core.warning(FindingKind::EventMisuse, "cross-core mode {} needs a kernel that is {}__mix__(1, 2)", mode,
                 mode == 4 ? "" : "__mix__(1, 1) or ");
  if (mode == 4) return;
  if (id < core.block_state<api::MatmulFlags>().count)
    core.warning(FindingKind::EventMisuse, "cross-core flag {} is one that this kernel's Matmul objects use",
                 id)
        .fix(fmt::format("use ids from {} on", core.block_state<api::MatmulFlags>().count));
  if (pipe == Pipe::S)
    core.warning(FindingKind::EventMisuse, "a cross-core flag of mode {} cannot be set on PIPE_S", mode)
        .fix("name the pipe that wrote the data");
  if (id >= 11 && id <= 14) share_flags(core, &SharedFlags::of_user);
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
  for (const Pipe pipe : {trigger, wait})
    if (pipe != Pipe::S && pipe != Pipe::MTE2 && pipe != Pipe::MTE3)
      core.error(FindingKind::BadParameter,
                 "SyncAllConfig takes PIPE_MTE2, PIPE_MTE3 or PIPE_ALL, not PIPE_{}", pipe);
  share_flags(core, &SharedFlags::of_sync_all);
  if (trigger == Pipe::S) api::library_barrier(core);
  const uint32_t id = vector_cores_only ? kSameKindBarrier : kEveryCoreBarrier;
  const Scope scope = vector_cores_only ? Scope::SameKind : Scope::EveryCore;
  core.fence({FenceKind::Signal, trigger, trigger, id, FenceOrigin::Library, scope});
  core.fence({FenceKind::Await, wait, wait, id, FenceOrigin::Library, scope});
}

// Everyone reports to the first core, which then lets everyone go.
void sync_all_through_gm(bool vector_cores_only, const Operand& workspace, const Operand& scratch,
                         int32_t cores) {
  const WorkspaceSync sync("SyncAll", workspace);
  if (!sync.applies()) return;
  Core& core = Core::current();
  if (!vector_cores_only && core.kind() != CoreKind::Coupled)
    core.warning(FindingKind::BadParameter, "`SyncAll` with a workspace joins only the vector cores")
        .fix("call `SyncAll<false>()` with no arguments");
  core.check_range("SyncAll", "usedCores", cores, 0, sync.ranks());
  const uint32_t count = cores > 0 ? std::min<uint32_t>(cores, sync.ranks()) : sync.ranks();
  if (sync.rank() >= count) return;
  sync.require_zeroed(sync.rank() * kSlotBytes, kSlotBytes);
  sync.use_scratch(scratch, std::min(count, core.identity().blocks) * kSlotBytes);
  if (sync.rank() != 0) {
    sync.send(0, sync.rank());
    return sync.receive(0);
  }
  for (uint32_t other = 1; other < count; ++other) sync.receive(other);
  for (uint32_t other = 1; other < count; ++other) sync.send(other, 0);
}

void mailbox_set(const Operand& workspace, const Operand& scratch, int32_t block, int32_t event) {
  const WorkspaceSync sync("IBSet", workspace);
  const auto slot = mailbox_slot(sync, scratch, block, event);
  if (!slot) return;
  sync.require_zeroed(*slot * kSlotBytes, kSlotBytes);
  sync.post(*slot);
}

void mailbox_wait(const Operand& workspace, const Operand& scratch, int32_t block, int32_t event) {
  const WorkspaceSync sync("IBWait", workspace);
  if (const auto slot = mailbox_slot(sync, scratch, block, event)) sync.collect(*slot);
}

void begin_block_chain(const Operand& workspace, const Operand& scratch) {
  Core::current().block_state<BlockChain>().opened = true;
  joins_chain(WorkspaceSync("InitDetermineComputeWorkspace", workspace), scratch);
}

// The first block goes first, and in each later turn it follows the last block.
void wait_for_previous_block(const Operand& workspace, const Operand& scratch) {
  const WorkspaceSync sync("WaitPreBlock", workspace);
  count_chain_call(true);
  const bool started = std::exchange(Core::current().block_state<BlockChain>().started, true);
  if (joins_chain(sync, scratch) && (sync.rank() != 0 || started)) sync.receive(0);
}

void notify_next_block(const Operand& workspace, const Operand& scratch) {
  const WorkspaceSync sync("NotifyNextBlock", workspace);
  count_chain_call(false);
  if (joins_chain(sync, scratch)) sync.send((sync.rank() + 1) % sync.ranks(), 0);
}

void group_arrive(const Operand& workspace, uint32_t index, uint32_t arrivers, uint32_t waiters) {
  const WorkspaceSync sync("GroupBarrier::Arrive", workspace);
  if (!sync.applies() ||
      !Core::current().check_range("Arrive", "arriveIndex", index, 0, int64_t{arrivers} - 1))
    return;
  sync.require_zeroed(index * kGroupSlotBytes, kGroupSlotBytes);
  for (uint32_t waiter = 0; waiter < waiters; ++waiter) sync.post(waiter * arrivers + index);
}

void group_wait(const Operand& workspace, uint32_t index, uint32_t arrivers, uint32_t waiters) {
  const WorkspaceSync sync("GroupBarrier::Wait", workspace);
  if (!sync.applies() || !Core::current().check_range("Wait", "waitIndex", index, 0, int64_t{waiters} - 1))
    return;
  sync.require_zeroed(index * kGroupSlotBytes, kGroupSlotBytes);
  for (uint32_t arriver = 0; arriver < arrivers; ++arriver) sync.collect(index * arrivers + arriver);
}

void lacks_sub_blocks(const char* api) {
  machine::Core& core = machine::Core::current();
  core.report(FindingKind::BadParameter, diag::severity_of(diag::Leniency::SubBlockOfCoupledCore),
              "{} does not have `{}`; each block is one core", core.arch(), api);
}

}  // namespace jumar::abi
