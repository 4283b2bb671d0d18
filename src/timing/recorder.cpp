#include "timing/recorder.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/memory/global_memory.h"
#include "machine/pipes/signals.h"
#include "timing/reserve.h"

namespace jumar::timing {
namespace {

using isa::FenceKind;
using machine::Core;
using machine::Op;

auto scalars_of(const Shape& shape) {
  return std::tie(shape.action, shape.pipe, shape.fence_origin, shape.cross_core, shape.site, shape.name,
                  shape.opcode, shape.origin, shape.work, shape.modes, shape.simt, shape.scalar);
}

class ShapeTable {
 public:
  uint32_t intern(const Shape& shape) {
    const auto found = ids_.find(&shape);
    if (found != ids_.end()) return found->second;
    Shape& kept = shapes.emplace_back(shape);
    if (shape.body) kept.body = shared(*shape.body);
    ids_.emplace(&kept, ids_.size());
    return shapes.size() - 1;
  }

  std::deque<Shape> shapes;

 private:
  struct Hash {
    size_t operator()(const Shape* shape) const {
      uint64_t hash = shape->site.id + (index_of(shape->pipe) << 20) + (shape->work.repeats << 24) +
                      ((shape->body ? shape->body->operations.size() : shape->scalar.accesses) << 40);
      for (const Operand& operand : shape->operands)
        hash = (hash ^ hash >> 31) * 0x9E3779B97F4A7C15U + operand.region.low() +
               (operand.region.run_bytes() << 20);
      return hash;
    }
  };
  struct Same {
    bool operator()(const Shape* one, const Shape* other) const {
      return scalars_of(*one) == scalars_of(*other) && one->operands == other->operands &&
             (one->body == other->body || *one->body == *other->body);
    }
  };

  std::shared_ptr<const isa::Body> shared(const isa::Body& body) {
    const auto [first, last] = bodies_.equal_range(body.operations.size());
    for (auto known = first; known != last; ++known)
      if (*known->second == body) return known->second;
    return bodies_.emplace(body.operations.size(), std::make_shared<isa::Body>(body))->second;
  }

  std::unordered_map<const Shape*, uint32_t, Hash, Same> ids_;
  std::unordered_multimap<size_t, std::shared_ptr<const isa::Body>> bodies_;  // by length
};

// The scalar unit's cache of GM: 32 KiB in lines of 64 bytes.
class DataCache {
 public:
  uint64_t count_misses(const isa::Region& region) {
    uint64_t misses = 0;
    region.for_each_run([&](uintptr_t begin, uintptr_t end) {
      for (uintptr_t line = begin / kLineBytes; line * kLineBytes < end; ++line) {
        if (!held_.insert(line).second) continue;
        ++misses;
        order_.push_back(line);
        if (order_.size() <= kLines) continue;
        held_.erase(order_.front());
        order_.pop_front();
      }
    });
    return misses;
  }

 private:
  static constexpr uintptr_t kLineBytes = 64, kLines = 512;

  std::unordered_set<uintptr_t> held_;
  std::deque<uintptr_t> order_;
};

struct Issued {
  uint32_t sequence, shape, scalar_steps;
  uintptr_t gm_address;
};

// What is learnt only when an op runs, which may be long after its issue.
struct Wake {
  uint32_t sequence;
  machine::OpRef signal;
};

struct AutoFence {
  uint32_t sequence, set, wait;  // shapes; a barrier has no set

  auto key() const { return std::tuple(sequence, set, wait); }
};

struct Handover {
  uint32_t sequence;
  Pipe pipe;
  uintptr_t low, high;
};

struct alignas(64) CoreLog {
  ShapeTable table;
  Shape draft;
  std::shared_ptr<isa::Body> draft_body = std::make_shared<isa::Body>();
  std::vector<Issued> issued;
  std::vector<Wake> wakes;
  std::vector<AutoFence> auto_fences;
  std::vector<Handover> handovers;
  DataCache cache;
  bool in_first_block = true;

  Shape& begin_shape(Action action, Pipe pipe, diag::Site site, const char* name) {
    draft.operands.clear();
    draft = {
        .action = action, .pipe = pipe, .site = site, .name = name, .operands = std::move(draft.operands)};
    return draft;
  }

  void add(const Op& op, uintptr_t gm_address = 0) {
    const bool same_batch = !issued.empty() && issued.back().sequence == op.sequence;
    issued.push_back({op.sequence, table.intern(draft), same_batch ? 0 : op.scalar_steps, gm_address});
  }
};

// Spreads the allocations out so that each starts a 2 MiB page, wherever the host happened to put it.
uintptr_t model_address(uintptr_t address) {
  constexpr uintptr_t kHostPagesPerPage = 512;
  const machine::Allocation* allocation = machine::GlobalMemory::instance().find(address);
  return allocation ? allocation->begin * kHostPagesPerPage + (address - allocation->begin) : address;
}

// The flags of a queue carry the names of the calls that they stand for.
std::pair<Action, const char*> action_of(const isa::Fence& fence) {
  const bool of_queue = fence.origin == isa::FenceOrigin::Queue;
  switch (fence.kind) {
    case FenceKind::SetFlag: return {Action::Set, of_queue ? "queue signal" : "SetFlag"};
    case FenceKind::WaitFlag: return {Action::Wait, of_queue ? "queue wait" : "WaitFlag"};
    case FenceKind::Barrier: return {Action::Barrier, "PipeBarrier"};
    case FenceKind::BarrierAll: return {Action::BarrierAll, "PipeBarrier<PIPE_ALL>"};
    case FenceKind::Signal: return {Action::Set, "signal to another core"};
    case FenceKind::Await: return {Action::Wait, "wait for another core"};
    case FenceKind::Claim:
    case FenceKind::Lock: return {Action::Wait, "Lock"};
    case FenceKind::Unlock: return {Action::Set, "Unlock"};
  }
  return {};
}

class Recorder final : public machine::Observer {
 public:
  explicit Recorder(Trace& trace) : trace_(trace) {}

  Topics topics() const override {
    return {Topic::Issue, Topic::Fence, Topic::Wake, Topic::QueueFence, Topic::QueueWake};
  }

  void on_launch_begin(const machine::Launch& launch) override { logs_.resize(launch.cores().size()); }

  void on_block_begin(const Core& core) override {
    CoreLog& log = logs_[core.index()];
    if (std::exchange(log.in_first_block, false)) return;
    log.begin_shape(Action::NextBlock, Pipe::S, {}, "start of a block");
    log.add({log.issued.empty() ? 0 : log.issued.back().sequence});
  }

  void on_issue(const Core& core, const Op& op, const isa::Instruction& instruction) override {
    CoreLog& log = logs_[core.index()];
    Shape& shape = log.begin_shape(Action::Work, instruction.pipe, op.site, instruction.name);
    shape.opcode = instruction.opcode;
    shape.origin = instruction.origin;
    shape.work = instruction.work;
    shape.modes = instruction.modes;
    if (shape.opcode == Opcode::VectorFunction) {
      log.draft_body->operations.clear();
      instruction.describe(*log.draft_body);
      shape.body = log.draft_body;
    }
    if (shape.is_simt()) shape.simt = static_cast<const isa::SimtInstruction&>(instruction).simt;
    const isa::Region* far = nullptr;
    for (const isa::Access& access : instruction.footprint) {
      if (!access.in_bounds || access.region.empty()) continue;
      const Space space = access.place.space;
      if (space == Space::GM && (!far || access.region.bytes() > far->bytes())) far = &access.region;
      const uintptr_t low = access.region.low();
      const uintptr_t offset = space != Space::GM ? low - core.owner_of(low).base_of(space)
                               : shape.is_simt()  ? model_address(low)
                                                  : 0;
      shape.operands.push_back({space, access.kind, moved_to(access.region, offset), access.operand});
    }
    log.add(op, far ? model_address(far->low()) : 0);
    if (instruction.unit_flag != isa::UnitFlag::Off) hand_over(core, op, shape, instruction.unit_flag);
  }

  void on_fence(const Core& core, const Op& op, const isa::Fence& fence) override {
    CoreLog& log = logs_[core.index()];
    const auto [action, name] = action_of(fence);
    Shape& shape =
        log.begin_shape(action, action == Action::BarrierAll ? Pipe::S : fence.pipe(), op.site, name);
    shape.fence_origin = fence.origin;
    shape.cross_core = fence.kind == FenceKind::Signal || fence.kind == FenceKind::Await;
    log.add(op);
  }

  void on_scalar(const Core& core, const Op& op, const isa::Access& access,
                 machine::ScalarPath path) override {
    CoreLog& log = logs_[core.index()];
    ScalarWork& work = log.begin_shape(Action::Scalar, Pipe::S, op.site, "scalar access").scalar;
    work.accesses = std::max<uint64_t>(access.region.bytes() / access.element_bytes, 1);
    if (access.place.space == Space::GM)
      work.cache_misses =
          path == machine::ScalarPath::Bypass ? work.accesses : log.cache.count_misses(access.region);
    log.add(op);
  }

  void on_wake(const Core& core, const Op& op, const isa::Fence&, const machine::Token& token) override {
    for (const machine::OpRef signal : token.signals())
      logs_[core.index()].wakes.push_back({op.sequence, signal});
  }

  void on_auto_fence(const Core& core, const Op& op, Pipe from, Pipe to) override {
    CoreLog& log = logs_[core.index()];
    const auto shape = [&](Action action, Pipe pipe) {
      log.begin_shape(action, pipe, op.site, "automatic fence").fence_origin = isa::FenceOrigin::Automatic;
      return log.table.intern(log.draft);
    };
    const uint32_t set = from == to ? kNone : shape(Action::Set, from);
    log.auto_fences.push_back({op.sequence, set, shape(from == to ? Action::Barrier : Action::Wait, to)});
  }

  void on_launch_end(const machine::Launch& launch) override {
    if (!launch.completed()) return;
    trace_ = {.soc = launch.spec().soc, .blocks = launch.spec().blocks};
    std::vector<std::vector<uint32_t>> step_of(logs_.size());
    for (const auto& core : launch.cores()) {
      trace_.cores.push_back({core->name(), core->kind(), core->group()});
      step_of[core->index()] = assemble(logs_[core->index()], core->index());
    }
    for (uint32_t core = 0; core < logs_.size(); ++core) link(core, step_of);
    trace_.shapes.assign(shapes_.shapes.begin(), shapes_.shapes.end());
    logs_.clear();
  }

 private:
  // Mmad and Fixpipe take turns at a stretch of L0C. Each follows the other's last flip of it.
  void hand_over(const Core& core, const Op& op, const Shape& shape, isa::UnitFlag flag) {
    const Operand* result = shape.operand_in(Space::L0C);
    if (!result) return;
    CoreLog& log = logs_[core.index()];
    const Handover own{op.sequence, shape.pipe, result->region.low(), result->region.high()};
    std::erase_if(log.handovers, [&](const Handover& earlier) {
      if (earlier.high <= own.low || own.high <= earlier.low || earlier.pipe == own.pipe) return false;
      log.wakes.push_back({op.sequence, {core.index(), earlier.sequence}});
      return true;
    });
    if (flag == isa::UnitFlag::Flip) log.handovers.push_back(own);
  }

  // Puts the automatic fences in their places. Returns the step that each sequence number became.
  std::vector<uint32_t> assemble(CoreLog& log, uint32_t core) {
    CoreTrace& out = trace_.cores[core];
    std::vector<uint32_t> shared_id(log.table.shapes.size(), kNone);
    const auto add = [&](uint32_t shape, uint32_t scalar_steps, uintptr_t gm_address) {
      if (shared_id[shape] == kNone) shared_id[shape] = shapes_.intern(log.table.shapes[shape]);
      out.steps.push_back(
          {.shape = shared_id[shape], .scalar_steps = scalar_steps, .gm_address = gm_address});
    };
    if (!std::ranges::is_sorted(log.auto_fences, {}, &AutoFence::sequence))
      std::ranges::sort(log.auto_fences, {}, &AutoFence::key);
    std::vector<uint32_t> step_of(log.issued.empty() ? 0 : log.issued.back().sequence + 1, kNone);
    reserve_at_once(out.steps, log.issued.size() + 2 * log.auto_fences.size());
    auto fence = log.auto_fences.begin();
    for (const Issued& op : log.issued) {
      for (; fence != log.auto_fences.end() && fence->sequence <= op.sequence; ++fence) {
        if (fence->set != kNone) add(fence->set, 0, 0);
        add(fence->wait, 0, 0);
        if (fence->set != kNone)
          add_signal(out, out.steps.back(), {core, static_cast<uint32_t>(out.steps.size() - 2)});
      }
      if (step_of[op.sequence] == kNone) step_of[op.sequence] = out.steps.size();
      add(op.shape, op.scalar_steps, op.gm_address);
    }
    log.issued = std::vector<Issued>();
    return step_of;
  }

  void link(uint32_t core, const std::vector<std::vector<uint32_t>>& step_of) {
    CoreTrace& out = trace_.cores[core];
    std::vector<Wake>& wakes = logs_[core].wakes;
    out.signals.reserve(out.signals.size() + wakes.size());
    // One wait's signals were logged together, which is all that add_signal() needs.
    for (const auto& [sequence, signal] : wakes)
      add_signal(out, out.steps[step_of[core][sequence]],
                 {signal.core, step_of[signal.core][signal.sequence]});
  }

  Trace& trace_;
  std::deque<CoreLog> logs_;
  ShapeTable shapes_;
};

}  // namespace

std::unique_ptr<machine::Observer> make_recorder(Trace& trace) { return std::make_unique<Recorder>(trace); }

}  // namespace jumar::timing
