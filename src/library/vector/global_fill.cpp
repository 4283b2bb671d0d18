// Fill of GM. The value goes through UB, so the call needs room there, and fences around it.
#include "jumar/abi/buffers.h"
#include "jumar/abi/copy.h"
#include "library/vector/routine.h"

namespace jumar::abi {
namespace {

using namespace library;
using isa::vector::kBlockBytes;

struct Staged {
  uint64_t offset = 0, element_bytes = 0, element = 0;

  bool operator==(const Staged&) const = default;
};

}  // namespace

// How much of the free UB a chip's routine takes is not documented, so this one takes its first block.
void fill_global_through_ub(const Transfer& transfer, uint64_t count, uint64_t element) {
  const vector::Invocation invocation{transfer.api, {}};
  Routine routine(invocation);
  if (!routine) return;
  machine::Core& core = routine.request().core();
  routine.request().require("library.FillGlobal", transfer.type);
  if (current_pipe() == nullptr || count == 0) return fill_global(transfer, count, element);

  const Buffer stack = unreserved(Space::UB);
  if (stack.bytes < kBlockBytes) {
    core.error(FindingKind::Capacity, "`{}` needs some UB, but the TPipe has given out all of it",
               transfer.api)
        .fix("call it before `InitBuffer`");
    return fill_global(transfer, count, element);
  }
  routine.require(stack.offset == 0, "to come before `InitBuffer`", Severity::Warning);

  // A second call with the same value changes nothing in the block, and so needs no fence.
  const Staged staged{stack.offset, transfer.element_bytes, element};
  Transfer copy = transfer;
  if (std::exchange(core.block_state<Staged>(), staged) != staged) {
    copy.src = {stack.offset, kBlockBytes, stack.id, Space::UB};
    const Extents extents = one_row(kBlockBytes / transfer.element_bytes);
    Pass& pass = routine.pass(1, extents.columns);
    pass.store(routine.output("scratch space", {copy.src, transfer.type, vector::Form::Vector}, extents),
               pass.load_as_is(View::of_scalar(transfer.type, element)));
    routine.run({Scratch::None});
  }
  core.order(Pipe::V, Pipe::MTE3);
  fill_global(copy, count, element);
}

}  // namespace jumar::abi
