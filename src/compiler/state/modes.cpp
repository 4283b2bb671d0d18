#include <set>

#include "compiler/buffers/regions.h"
#include "compiler/state/state.h"

namespace jumar::compiler {
namespace {

class Registers {
 public:
  Registers(const CorePaths& core, const Path& path, Remarks& remarks) : path_(path), remarks_(remarks) {
    where_ = (core.block ? fmt::format("in block {}", *core.block) : "in some block") +
             (path.is_guessed ? ", on some path" : "");
  }

  void check() {
    for (const Event& event : path_.events) {
      if (event.op->opcode == Opcode::Mode) apply(*event.op);
      if (event.op->opcode == Opcode::Copy && atomic_ != nullptr) check_type(*event.op);
    }
    if (!path_.is_complete) return;
    if (atomic_ != nullptr)
      leak(*atomic_, path_.severity(), "atomic mode is still on",
           "the plain stores of what runs next accumulate", "T.set_atomic_none()");
    if (hf32_ != nullptr)
      leak(*hf32_, Severity::Warning, "HF32 mode is still on",
           "Jumar's code switches it off, but after upstream's, later float products lose precision",
           "T.set_hf32_mode(None)");
    if (direction_ != nullptr)
      leak(*direction_, Severity::Advice, "the Mmad direction is still changed",
           "that alters the speed of later products, though not their results",
           "T.set_mmad_direction(\"m\")");
  }

 private:
  void apply(const Op& mode) {
    const std::string& name = mode.text;
    if (name.starts_with("atomic_")) atomic_ = name == "atomic_none" ? nullptr : &mode;
    if (name.starts_with("hf32_")) hf32_ = name == "hf32_off" ? nullptr : &mode;
    if (name.starts_with("mmad_")) direction_ = name == "mmad_m" ? nullptr : &mode;
    if (name == "pad_set") pad_ = mode.operands[0]->type.element;
    if (name == "pad_use" && pad_ != mode.operands[0]->type.element)
      unset(mode, fmt::format("no {} pad value is set", name_of(mode.operands[0]->type.element)),
            "T.ascend_set_copy_pad_value with this type");
    is_seeded_ |= name == "random_set";
    if (name == "random_use" && !is_seeded_) unset(mode, "the random state is not set", "T.rng_init");
  }

  void check_type(const Op& store) const {
    const Element armed = atomic_->operands[0]->type.element, stored = store.operands[kTarget]->type.element;
    if (armed == stored) return;
    remarks_.add(Remark{FindingKind::StateLeak, path_.severity(), store.location,
                        fmt::format("{}, this store of {} happens while line {} has made stores atomic on {}",
                                    where_, name_of(stored), atomic_->location.line, name_of(armed)),
                        "call T.set_atomic_none() before it, or give T.set_atomic its type"});
  }

  void unset(const Op& use, const std::string& what, std::string_view cure) const {
    remarks_.add(
        Remark{FindingKind::StateLeak, path_.severity(), use.location,
               fmt::format("{}, {} before this use, so it gets what an earlier kernel left", where_, what),
               fmt::format("call {} on every path that leads here", cure)});
  }

  void leak(const Op& mode, Severity severity, std::string_view what, std::string_view effect,
            std::string_view cure) const {
    remarks_.add(Remark{FindingKind::StateLeak, severity, mode.location,
                        fmt::format("{}, {} when the kernel ends: {}", where_, what, effect),
                        fmt::format("call {} on every path out of the kernel, early exits included", cure)});
  }

  const Path& path_;
  Remarks& remarks_;
  std::string where_;
  const Op *atomic_ = nullptr, *hf32_ = nullptr,
           *direction_ = nullptr;  // that set each away from its default
  std::optional<Element> pad_;
  bool is_seeded_ = false;
};

// The register that a mark sets or uses, with its type.
std::string register_of(const Op& mark) {
  return mark.text.substr(0, mark.text.find('_')) +
         (mark.operands.empty() ? "" : to_string(mark.operands[0]->type));
}

// Reports each use that does not evidently follow its setting. The run itself cannot see these marks.
void report_unproved_uses(const Block& block, std::set<std::string> set, Remarks& remarks) {
  for (Op* op : block.ops) {
    // A pad value of one type replaces that of another, also for the next iteration of a loop.
    walk({{}, {op}}, [&](const Op& inner) {
      if (inner.opcode == Opcode::Mode && inner.text == "pad_set")
        std::erase_if(set, [&](const std::string& name) {
          return name.starts_with("pad") && name != register_of(inner);
        });
    });
    for (const Block& region : op->regions) report_unproved_uses(region, set, remarks);
    if (op->opcode != Opcode::Mode) continue;
    if (op->text.ends_with("_set")) set.insert(register_of(*op));
    const bool is_reported = std::ranges::count(remarks.findings, op->location, &Remark::location) > 0;
    if (op->text.ends_with("_use") && !set.contains(register_of(*op)) && !is_reported)
      remarks.add(
          Remark{FindingKind::Unchecked, Severity::Warning, op->location,
                 "the kernel has too many paths to check that each sets the state that this line uses",
                 "set it outside the loops and branches that lead here"});
  }
}

}  // namespace

void check_modes(const Kernel& kernel, const std::vector<CorePaths>& cores, Remarks& remarks) {
  // A line gets one remark of a kind, so what is certain comes first.
  for (const bool guessed : {false, true})
    for (const CorePaths& core : cores)
      for (const Path& path : core.paths)
        if (path.is_guessed == guessed) Registers(core, path, remarks).check();
  if (!std::ranges::all_of(cores, &CorePaths::has_all_paths)) report_unproved_uses(kernel.body, {}, remarks);
}

}  // namespace jumar::compiler
