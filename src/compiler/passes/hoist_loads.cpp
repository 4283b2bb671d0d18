// A load of an array that the loop also writes must wait for that store, and holds up everything behind it. A
// tile load that depends on neither is moved in front, so that its DMA overlaps the wait.
#include "compiler/analysis/arrays.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

bool orders_memory(const Op& op) {
  return op.opcode == Opcode::Atomic || op.opcode == Opcode::Barrier || op.opcode == Opcode::Sync ||
         (op.opcode == Opcode::Load && op.text == "volatile");
}

class Hoister {
 public:
  Hoister(const Kernel& kernel, Block& body, Remarks& remarks)
      : kernel_(kernel), body_(body), remarks_(remarks) {}

  void run() {
    const auto first = std::ranges::find_if(
        body_.ops, [&](const Op* op) { return op->opcode == Opcode::Load && writer_of(*op) != nullptr; });
    if (first == body_.ops.end()) return;
    const Op* blocked = *first;
    for (Op* op : std::vector<Op*>(first + 1, body_.ops.end()))
      if (op->opcode == Opcode::Load && !op->type().is_scalar() && !orders_memory(*op))
        try_to_hoist(*op, *blocked);
  }

 private:
  // A store in the loop that may reach what `load` reads.
  const Op* writer_of(const Op& load) const {
    const ArraySet read = arrays_of(kernel_, load.operands[kPointer]);
    const Op* writer = nullptr;
    walk(body_, [&](const Op& op) {
      if (intersect(written_arrays(kernel_, op), read)) writer = &op;
    });
    return writer;
  }

  void try_to_hoist(Op& load, const Op& blocked) {
    const auto report = [&](bool applied, std::string_view reason, const Op& other) {
      remarks_.add(RewriteNote{.name = "hoist-load",
                               .applied = applied,
                               .location = load.location,
                               .reason = fmt::format("{} on line {}", reason, other.location.line),
                               .before_line = applied ? other.location.line : 0});
    };
    if (const Op* writer = writer_of(load))
      return report(false, "its array may overlap that of the store", *writer);

    // The arithmetic of its address and mask moves with it.
    const auto first = std::ranges::find(body_.ops, &blocked), last = std::ranges::find(body_.ops, &load);
    std::set<const Op*> moving{&load};
    std::set<const Value*> needed(load.operands.begin(), load.operands.end());
    for (auto place = last; place != first;) {
      Op& op = **--place;
      if (any_op({{}, {&op}}, orders_memory))
        return report(false, "it cannot cross the atomic, barrier or volatile load", op);
      if (std::ranges::none_of(op.results, [&](const Value* result) { return needed.contains(result); }))
        continue;
      if (!is_pure(op.opcode)) return report(false, "its address or mask needs the value made", op);
      moving.insert(&op);
      needed.insert(op.operands.begin(), op.operands.end());
    }
    for (auto place = first, front = first; place <= last; ++place)
      if (moving.contains(*place)) std::rotate(front++, place, place + 1);
    report(true, "no store can reach it, so it now comes before the load that waits", blocked);
  }

  const Kernel& kernel_;
  Block& body_;
  Remarks& remarks_;
};

}  // namespace

void hoist_loads(Kernel& kernel, Remarks& remarks) {
  walk(kernel.body, [&](Op& op) {
    if (op.opcode == Opcode::For || op.opcode == Opcode::While)
      Hoister(kernel, op.regions.back(), remarks).run();
  });
}

}  // namespace jumar::compiler
