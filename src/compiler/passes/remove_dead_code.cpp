#include <algorithm>
#include <set>

#include "compiler/analysis/waits.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

class Liveness {
 public:
  explicit Liveness(const Kernel& kernel) : uses_(kernel) {
    walk(kernel.body, [&](Op& op) {
      if (has_effect(op.opcode) || is_wait(op)) need(&op);
    });
    while (!pending_.empty()) {
      Value* value = pending_.back();
      pending_.pop_back();
      need(value->op);
      if (const std::optional<Carried> carried = carried_by(value)) {
        need(carried->sources());
        need(carried->aliases());
      }
    }
  }

  void prune(Block& block) const {
    std::erase_if(block.ops, [&](const Op* op) { return op->opcode != Opcode::Yield && !ops_.contains(op); });
    for (Op* op : block.ops) {
      for (Block& region : op->regions) prune(region);
      if (!is_control(op->opcode)) continue;
      for (size_t slot = op->results.size(); slot-- > 0;)
        if (!values_.contains(op->results[slot])) Carried{op, slot}.erase();
    }
  }

 private:
  void need(const Values& values) {
    for (Value* value : values)
      if (values_.insert(value).second) pending_.push_back(value);
  }

  // A loop or a branch needs what steers it; each carried value is live by itself.
  void need(const Op* op) {
    for (; op != nullptr && ops_.insert(op).second; op = uses_.parent(op)) {
      need(is_control(op->opcode) ? steering_of(*op) : op->operands);
      if (op->opcode == Opcode::Reduce || op->opcode == Opcode::Scan) need(op->regions[0].yielded());
    }
  }

  Uses uses_;
  std::set<const Op*> ops_;
  std::set<const Value*> values_;
  Values pending_;
};

}  // namespace

void remove_dead_code(Kernel& kernel) { Liveness(kernel).prune(kernel.body); }

}  // namespace jumar::compiler
