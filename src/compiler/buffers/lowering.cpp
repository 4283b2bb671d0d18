#include "compiler/buffers/lowering.h"

namespace jumar::compiler {

BufferLowering::BufferLowering(Lowering& values) : values_(values), program_(values.program_) {
  const Kernel& kernel = values.kernel_;
  program_.has_buffers = true;
  program_.has_manual_fences = has_pragma(kernel, "manual_fences");
  program_.selects = any_op(kernel.body, [](const Op& op) {
    return op.opcode == Opcode::Vector
               ? op.text == "select"
               : !op.results.empty() && op.type().is(Element::Bool) && !op.type().is_scalar();
  });
  reserve_events();
  track_atomic_mode();
}

void BufferLowering::lower(const Op& op) {
  switch (op.opcode) {
    case Opcode::Alloc: return allocate(op);
    case Opcode::Read: return read(op);
    case Opcode::Write: return write(op);
    case Opcode::Copy: return copy(op);
    case Opcode::Gemm: return multiply(op);
    case Opcode::Vector: return instruction(op);
    case Opcode::Sync: return synchronize(op);
    case Opcode::Mode: return set_mode(op);
    default: return;  // a region is spelt out where it is used, and pragmas have been read
  }
}

// Loops over the lanes that exist along all axes but the last `kept`.
void BufferLowering::for_each_outer(const std::vector<Axis>& axes, size_t kept,
                                    const std::function<void(const Index&)>& body) {
  Index index;
  const std::function<void()> nest = [&] {
    if (index.size() + kept >= axes.size()) return body(index);
    const Axis& axis = axes[index.size()];
    const Code counter = index.emplace_back(values_.fresh_name("i"));
    values_.loop(fmt::format("int32_t {0} = 0; {0} < {1}; ++{0}", counter, axis.count),
                 axis.is_whole() ? Statement::Iterations::Disjoint : Statement::Iterations::DisjointOrNone,
                 nest);
  };
  nest();
}

Statement& BufferLowering::emit(Pipe pipe, Code text, const std::vector<Part>& reads, const Part& target) {
  Buffers buffers;
  for (const Part& part : reads) buffers.insert(buffers.end(), part.buffers.begin(), part.buffers.end());
  return values_.emit(pipe, std::move(text), std::move(buffers), target.buffers);
}

CompileError BufferLowering::refusal(const std::string& message, std::string fix, FindingKind kind) const {
  return {kind, values_.cursor_.location, message, std::move(fix)};
}

}  // namespace jumar::compiler
