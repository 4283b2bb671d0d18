#include "api/registers/support.h"

#include "diag/leniencies.h"

namespace jumar::abi::vector::reg {
namespace {

using arch::Key;
using machine::Core;

Key entry_of(Arithmetic form, bool scalar) {
  using enum Operation;
  switch (form.operation) {
    case Copy: return scalar ? Key("registers.Duplicate") : Key("registers.Move");
    case RoundToInteger: return "registers.Truncate";
    case Abs: return "registers.Abs";
    case Neg: return "registers.Neg";
    case Not: return "registers.Not";
    case Relu: return "registers.Relu";
    case Exp: return "registers.Exp";
    case Ln: return "registers.Ln";
    case Sqrt: return "registers.Sqrt";
    case Add: return scalar ? Key("registers.Adds") : Key("registers.Add");
    case Sub: return "registers.Sub";
    case Mul: return scalar ? Key("registers.Muls") : Key("registers.Mul");
    case MulHigh: return "registers.Mull";
    case Div: return "registers.Div";
    case Max: return scalar ? Key("registers.Maxs") : Key("registers.Max");
    case Min: return scalar ? Key("registers.Mins") : Key("registers.Min");
    case And: return "registers.And";
    case Or: return form.variant == Variant::Exclusive ? Key("registers.Xor") : Key("registers.Or");
    case ShiftLeft: return "registers.ShiftLeft";
    case ShiftRight: return "registers.ShiftRight";
    case AbsSub: return "registers.AbsSub";
    case ExpSub: return "registers.ExpSub";
    case LeakyRelu: return scalar ? Key("registers.LeakyRelu") : Key("registers.Prelu");
    case MulAddDst: return scalar ? Key("registers.Axpy") : Key("registers.MulAddDst");
    case MulDstAdd: return "registers.MulDstAdd";
    default: __builtin_unreachable();  // the others exist only on tensors
  }
}

const char* name_in(Key entry) { return entry.name + std::string_view("registers.").size(); }

void require_pair(Core& core, Key entry, DataType result, DataType source) {
  api::require_types(core, name_in(entry), core.architecture().operation(entry), result, source);
}

// The C API lists the types that the basic API only tolerates.
void require_for_api(Core& core, Key entry, const arch::Operation& rules, DataType type, bool of_c_api) {
  if (!of_c_api || (rules.tolerated_types & arch::set_of(type)) == 0)
    api::require_type(core, name_in(entry), rules, type);
}

[[noreturn]] void refuse_merging(Core& core, Key entry) {
  core.not_on_this_chip(fmt::format("`{}` with MERGING", name_in(entry)),
                        "ZEROING into another register, and then `Move` under the mask");
}

}  // namespace

void require(Core& core, Key entry, DataType type) {
  api::require_type(core, name_in(entry), core.architecture().operation(entry), type);
}

void require(Core& core, Arithmetic form, bool scalar) {
  const Key entry = entry_of(form, scalar);
  const arch::Operation& rules = core.architecture().operation(entry);
  require_for_api(core, entry, rules, form.type, form.of_c_api);
  if (form.rounding > RoundMode::Trunc) refuse("Truncate", "does not have this rounding mode");
  if (form.merging && !rules.has_form("merging")) refuse_merging(core, entry);
}

void require(Core& core, Cast form) {
  constexpr Key kEntry = "registers.Cast";
  require_pair(core, kEntry, form.to, form.from);
  if (!form.merging) return;
  if (!core.architecture().operation(kEntry).has_form("tolerated_merging")) refuse_merging(core, kEntry);
  constexpr auto kLeniency = diag::Leniency::MergingCast;
  core.report(FindingKind::BadParameter, diag::severity_of(kLeniency),
              "`Cast` has no MERGING mode in the manual")
      .note(diag::note_on(kLeniency));
}

void require(Core& core, Fold form) {
  const bool whole = form.span == kBytes;
  if (form.span < 32) return require(core, "registers.PairReduceElem", form.from);
  if (form.reduction != Reduction::Sum && form.to != form.from)
    core.not_on_this_chip(fmt::format("a maximum or minimum from {} to {}", form.from, form.to));
  if (form.reduction != Reduction::Sum)
    return require(core, whole ? Key("registers.Reduce") : Key("registers.ReduceDataBlock"), form.from);
  require_pair(core, whole ? Key("registers.ReduceSum") : Key("registers.ReduceDataBlockSum"), form.to,
               form.from);
}

void require_types(LaneMove move, DataType result, DataType source, bool of_c_api) {
  // In the order of LaneMove.
  static constexpr std::array<Key, 8> kEntries = {
      "registers.Pack",      "registers.UnPack", "registers.Gather",     "registers.Squeeze",
      "registers.Unsqueeze", "registers.Select", "registers.Interleave", "registers.Scatter"};
  Core& core = Core::current();
  const Key entry = kEntries[index_of(move)];
  if (move <= LaneMove::UnPack) return require_pair(core, entry, result, source);
  require_for_api(core, entry, core.architecture().operation(entry), source, of_c_api);
}

}  // namespace jumar::abi::vector::reg
