// Hand-written flags and barriers, which stay as they are, and mode registers.
#include <algorithm>

#include "compiler/buffers/lowering.h"

namespace jumar::compiler {
namespace {

constexpr const char* kNoAtomics = "DisableDmaAtomic();";

std::string mode_call(const Op& op) {
  static const std::map<std::string, std::string> kCalls = {
      {"atomic_add", "SetAtomicAdd<{}>();"},
      {"atomic_max", "SetAtomicMax<{}>();"},
      {"atomic_min", "SetAtomicMin<{}>();"},
      {"atomic_none", kNoAtomics},
      {"hf32_off", "SetHF32Mode(HF32Mode::DISABLE);"},
      {"hf32_nearest_zero", "SetHF32Mode(HF32Mode::ENABLE); SetHF32TransMode(HF32TransMode::NEAREST_ZERO);"},
      {"hf32_nearest_even", "SetHF32Mode(HF32Mode::ENABLE); SetHF32TransMode(HF32TransMode::NEAREST_EVEN);"},
      {"mmad_m", "SetMMColumnMajor();"},
      {"mmad_n", "SetMMRowMajor();"}};
  if (!kCalls.contains(op.text))
    throw CompileError(FindingKind::Unsupported, op.location,
                       fmt::format("no instruction sets the mode `{}`", op.text));
  const std::string type = op.operands.empty() ? "" : stored_type(op.operands[0]->type.element);
  return fmt::format(fmt::runtime(kCalls.at(op.text)), type);
}

}  // namespace

// The compiler's own fences keep clear of every id that the kernel's flags may take.
void BufferLowering::reserve_events() {
  walk(values_.kernel_.body, [&](const Op& op) {
    if (op.opcode != Opcode::Sync || !op.text.starts_with("set ")) return;
    const std::vector<std::string> words = words_of(op);
    const Interval ids = values_.ranges_.of(op.operands[0]);
    for (int id = 0; id < int{arch::kMaxEventIds}; ++id)
      if (ids.contains(id))
        program_.written_events[{*pipe_named(words[1]), *pipe_named(words[2])}].insert(id);
  });
}

Statement& BufferLowering::written_fence(Code text, Pipe source, Pipe waiter) {
  Statement& fence = values_.emit(waiter, std::move(text));
  fence.kind = Statement::Kind::Written;
  fence.source = source;
  return fence;
}

void BufferLowering::end_program() {
  if (program_.has_manual_fences)
    written_fence("if (program + groups < grid.count()) tile::barrier<PIPE_ALL>();", Pipe::S, Pipe::S)
        .drains = true;
}

void BufferLowering::synchronize(const Op& op) {
  const std::vector<std::string> words = words_of(op);
  const std::string& kind = words[0];
  const Code id = op.operands.empty() ? "" : bare(values_.scalar(op.operands[0]));
  // A fence from the scalar unit to itself orders nothing.
  const auto opaque = [&](const Code& text) -> Statement& { return written_fence(text, Pipe::S, Pipe::S); };
  if (kind == "all") {
    const bool on_both = !op.numbers.empty();
    opaque(on_both                           ? "SyncAll<false>();"
           : program_.core == CoreKind::Cube ? "tile::sync_cube_cores();"
                                             : "SyncAll();")
        .drains = true;
  } else if (kind == "barrier") {
    const Pipe pipe = pipe_named(words[1]).value_or(Pipe::S);
    written_fence(fmt::format("PipeBarrier<PIPE_{}>();", words[1]), pipe, pipe).drains = words[1] == "ALL";
  } else if (kind == "cross_wait") {
    opaque(fmt::format("CrossCoreWaitFlag<{}, PIPE_{}>({});", op.numbers[0], words[1], id));
  } else if (kind == "cross_set") {
    // The scalar unit cannot signal, but what it issues comes after what it has done.
    const std::string pipe = words[1] != "S" ? words[1] : program_.core == CoreKind::Cube ? "FIX" : "MTE3";
    opaque(fmt::format("CrossCoreSetFlag<{}, PIPE_{}>({});", op.numbers[0], pipe, id));
  } else {
    const Pipe source = *pipe_named(words[1]), waiter = *pipe_named(words[2]);
    if (!program_.architecture->has_event(source, waiter))
      throw refusal(fmt::format("there is no flag from {} to {}", words[1], words[2]),
                    source == waiter ? "use a barrier on that pipe" : "use a barrier on all pipes",
                    FindingKind::EventMisuse);
    const Code call =
        fmt::format("{}Flag<HardEvent::{}_{}>({});", kind == "set" ? "Set" : "Wait", words[1], words[2], id);
    // A wait straight after its set is a whole fence, which the compiler need not repeat.
    const std::vector<Op*>& ops = values_.uses_.block(&op)->ops;
    const auto before = std::find_if(std::next(std::find(ops.rbegin(), ops.rend(), &op)), ops.rend(),
                                     [](const Op* other) { return !is_pure(other->opcode); });
    const bool completes = kind == "wait" && before != ops.rend() && (*before)->operands == op.operands &&
                           (*before)->text == fmt::format("set {} {}", words[1], words[2]);
    if (completes)
      written_fence(call, source, waiter);
    else
      opaque(call);
  }
}

void BufferLowering::set_mode(const Op& op) {
  Code text = mode_call(op);
  if (op.text.starts_with("atomic"))
    text += fmt::format(" atomic_mode = {};", std::ranges::find(atomic_modes_, text) - atomic_modes_.begin());
  written_fence(text, Pipe::S, Pipe::S);
}

// Lists the atomic modes that the kernel sets, so that a variable can say which one is in force.
void BufferLowering::track_atomic_mode() {
  walk(values_.kernel_.body, [&](const Op& op) {
    if (op.opcode != Opcode::Mode || !op.text.starts_with("atomic")) return;
    if (atomic_modes_.empty()) {
      atomic_modes_.emplace_back(kNoAtomics);
      values_.emit(Pipe::S, "[[maybe_unused]] int32_t atomic_mode = 0;");
    }
    if (std::ranges::count(atomic_modes_, mode_call(op)) == 0) atomic_modes_.push_back(mode_call(op));
  });
}

// A store to a workspace, or one that is atomic by itself, must neither obey the kernel's mode nor end it.
BufferLowering::Code BufferLowering::shielded(Code store, const Part& target, std::string_view atomic) const {
  if (atomic_modes_.empty() || (target.scope != Scope::Workspace && atomic.empty())) return store;
  store = fmt::format("{} {}", kNoAtomics, store);
  for (size_t mode = 1; mode < atomic_modes_.size(); ++mode)
    store += fmt::format(" if (atomic_mode == {}) {}", mode, atomic_modes_[mode]);
  return store;
}

}  // namespace jumar::compiler
