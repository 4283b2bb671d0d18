// Tracks the accesses to global memory that the other kind of core has not yet waited for, by whole arrays.
#include <algorithm>
#include <set>
#include <utility>

#include "compiler/analysis/arrays.h"
#include "compiler/analysis/ranges.h"
#include "compiler/buffers/cores.h"

namespace jumar::compiler {
namespace {

// SyncAll uses the ids above.
constexpr int64_t kLastCrossCoreFlag = 10;

struct Sender {
  CoreKind core;
  Pipe pipe;

  auto operator<=>(const Sender&) const = default;
};

struct SharedAccess {
  int64_t array;  // negative for a workspace
  Sender by;
  bool writes;

  auto operator<=>(const SharedAccess&) const = default;
};
using SharedAccesses = std::set<SharedAccess>;

class CoreOrder {
 public:
  explicit CoreOrder(Kernel& kernel) : kernel_(kernel), is_manual_(has_pragma(kernel, "manual_core_sync")) {}

  void run() {
    // A group's next program uses the same workspace, and one core must not run far ahead of the other.
    SharedAccesses pending;
    visit_repeatedly({&kernel_.body}, pending);
    Insertions insertions;
    for (const Op* op : ordered_) {
      Builder build(kernel_, insertions.before(op), op->location);
      for (const Sender& sender : waits_[op]) signal(sender, build, op->location);
    }
    // Hand-written flags count within one block, so the cores of a group must start their next together.
    const Sender cube{CoreKind::Cube, Pipe::FIX}, vector{CoreKind::Vector, Pipe::MTE3};
    if (is_written_by_hand(std::nullopt) && flag_of(cube) && flag_of(vector)) {
      Builder build(kernel_, insertions.after(kernel_.body.ops.back()), kernel_.location);
      for (const Sender& sender : {cube, vector}) signal(sender, build, kernel_.location);
    }
    insertions.apply(kernel_.body);
  }

 private:
  // `region` may also be pointers.
  void add(Value* region, Sender by, bool writes, SharedAccesses& found) const {
    if (scope_of(region) == Scope::Workspace)
      found.insert({-1 - base_of(region)->op->numbers[kAddress], by, writes});
    else if (scope_of(region) == Scope::Global && !is_manual_)
      for (const int array : arrays_of(kernel_, base_of(region))) found.insert({array, by, writes});
  }

  void collect(const Op& op, std::optional<CoreKind> scope, SharedAccesses& found) const {
    for (size_t index = 0; index < op.regions.size(); ++index)
      for (const Op* inner : op.regions[index].ops)
        collect(*inner, scope ? scope : scope_core(op, index), found);
    if (op.opcode == Opcode::Read) {
      for (const CoreKind core : {CoreKind::Cube, CoreKind::Vector})
        if (scope.value_or(core) == core) add(op.operands[0], {core, Pipe::S}, false, found);
    } else if (op.opcode == Opcode::Write) {
      add(op.operands[kTarget], {scope.value_or(CoreKind::Vector), Pipe::S}, true, found);
    } else if (op.opcode == Opcode::Copy) {
      const CoreKind core = *core_of(op, scope);
      add(op.operands[kSource], {core, Pipe::MTE2}, false, found);
      add(op.operands[kTarget], {core, core == CoreKind::Cube ? Pipe::FIX : Pipe::MTE3}, true, found);
    } else if (is_access(op.opcode)) {
      // As a scalar loop it has ended before either pipe can signal.
      const bool writes = is_write(op.opcode);
      add(op.operands[kPointer], {scope.value_or(CoreKind::Vector), writes ? Pipe::MTE3 : Pipe::MTE2}, writes,
          found);
    }
  }

  // Whether all three cores take the same path through a loop or a branch.
  static bool is_common(const Op& op) {
    return std::ranges::none_of(computed_from(steering_of(op)), [](Value* value) {
      return value->made_by(Opcode::Core) || (is_region(value) && scope_of(value) == Scope::UB);
    });
  }

  void visit_repeatedly(const std::vector<const Block*>& blocks, SharedAccesses& pending) {
    for (size_t known = SIZE_MAX; std::exchange(known, pending.size()) != pending.size();) {
      SharedAccesses end = pending;
      for (const Block* block : blocks) visit(*block, end);
      pending.merge(end);
    }
  }

  void visit(const Block& block, SharedAccesses& pending) {
    for (const Op* op : block.ops) {
      SharedAccesses own;
      collect(*op, std::nullopt, own);
      const bool has_both = std::ranges::any_of(own, [&](const SharedAccess& access) {
        return access.by.core != own.begin()->by.core && conflict(own, access);
      });
      if (!has_both || !is_control(op->opcode)) {
        protect(op, own, pending);
      } else if (!is_common(*op)) {
        throw CompileError(FindingKind::Unsupported, op->location,
                           "the cube core and the vector cores exchange data inside this loop or branch, but "
                           "do not all take the same path through it",
                           "steer it by values that all cores share");
      } else if (op->opcode == Opcode::If) {
        SharedAccesses other = pending;
        visit(op->regions[0], pending);
        visit(op->regions[1], other);
        pending.merge(other);
      } else if (op->opcode == Opcode::For) {
        visit_repeatedly({&op->regions.front()}, pending);
      } else {
        visit_repeatedly({&op->regions.front(), &op->regions.back()}, pending);
      }
    }
  }

  static const SharedAccess* conflict(const SharedAccesses& earlier, const SharedAccess& access) {
    const auto found = std::ranges::find_if(earlier, [&](const SharedAccess& other) {
      return other.array == access.array && other.by.core != access.by.core &&
             (other.writes || access.writes);
    });
    return found != earlier.end() ? &*found : nullptr;
  }

  void protect(const Op* op, const SharedAccesses& own, SharedAccesses& pending) {
    const auto settle = [&](Sender sender) {
      std::erase_if(pending, [&](const SharedAccess& access) { return access.by == sender; });
    };
    if (!waits_.contains(op)) ordered_.push_back(op);
    std::ranges::for_each(waits_[op], settle);
    for (const SharedAccess& access : own)
      while (const SharedAccess* earlier = conflict(pending, access))
        settle(*waits_[op].insert(earlier->by).first);
    pending.insert(own.begin(), own.end());
  }

  bool is_written_by_hand(std::optional<int64_t> id) const {
    Ranges ranges(kernel_);
    return any_op(kernel_.body, [&](const Op& op) {
      return op.opcode == Opcode::Sync && op.text.starts_with("cross") &&
             (id ? ranges.of(op.operands[0]).contains(*id) : op.numbers[0] >= 2);
    });
  }

  std::optional<int64_t> flag_of(Sender sender) {
    if (flags_.contains(sender)) return flags_[sender];
    while (next_flag_ >= 0 && is_written_by_hand(next_flag_)) --next_flag_;
    if (next_flag_ < 0) return std::nullopt;
    return flags_[sender] = next_flag_--;
  }

  void signal(Sender sender, Builder& build, const Location& location) {
    const std::optional<int64_t> number = flag_of(sender);
    if (!number)
      throw CompileError(FindingKind::Capacity, location,
                         "the kernel's own cross-core flags leave no id with which to order this access",
                         "use fewer ids, or order all exchanges between the cores by hand");
    Value* id = build.word(*number, {});
    const auto flag = [&](CoreKind core, const std::string& text) {
      on_core(build, core, [&](Builder& inner) {
        Op* sync = inner.append(Opcode::Sync, {id});
        sync->text = text;
        sync->numbers = {2};
      });
    };
    flag(sender.core, fmt::format("cross_set {}", name_of(sender.pipe)));
    flag(sender.core == CoreKind::Cube ? CoreKind::Vector : CoreKind::Cube, "cross_wait S");
  }

  Kernel& kernel_;
  bool is_manual_;
  std::vector<const Op*> ordered_;
  std::map<const Op*, std::set<Sender>> waits_;
  std::map<Sender, int64_t> flags_;
  int64_t next_flag_ = kLastCrossCoreFlag;
};

}  // namespace

void order_cores(Kernel& kernel) { CoreOrder(kernel).run(); }

}  // namespace jumar::compiler
