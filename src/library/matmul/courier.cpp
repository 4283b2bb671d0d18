#include "library/matmul/courier.h"

#include "jumar/abi/buffers.h"
#include "jumar/abi/copy.h"
#include "library/matmul/link.h"

namespace jumar::matmul {

abi::Operand Courier::area(abi::Operand& kept, int64_t bytes) {
  if (kept.length < static_cast<uint64_t>(bytes)) {
    kept = Link::of(core_).reserve_staging(core_, bytes);
    kept.length = bytes;
  }
  return kept;
}

void Courier::send_inputs(Settings& settings, const Job& job, bool batch) {
  Link::of(core_).wait_for_all(core_);
  const machine::Core::ActingFor call(core_, core_.site(), isa::Origin::Matmul);
  for (size_t index = 0; index < Settings::kInputCount; ++index) {
    std::optional<Settings::Input>& input = settings.inputs[index];
    if (!input || input->tensor.space != Space::UB) continue;
    const int64_t bytes = batch ? input->tensor.length : input_bytes(job, static_cast<api::Input>(index));
    abi::Operand copy = area(inputs_[index], bytes);
    abi::copy_strided({"Matmul (copy of an input to GM)", copy, input->tensor, DataType::UInt8}, bytes, {},
                      {});
    copy.length = input->tensor.length;
    input->tensor = copy;
    input->staged = true;
  }
}

// A Fixpipe that can write to UB does so only in whole blocks.
bool Courier::carries(const api::Description& description, const Canvas& result) const {
  if (result.data.space != Space::UB || core_.kind() != CoreKind::Vector) return false;
  if (core_.architecture().path(Space::L0C, Space::UB) == Pipe::FIX)
    return !is_joint(description) && bytes_of(result.type, result.stride()) % kBlockBytes != 0;
  if (is_joint(description) || description.dual_master)
    core_.not_on_this_chip("a result in UB that both vector cores share", "an output in GM");
  return true;
}

void Courier::prepare(bool directly_to_ub) {
  core_.order(Pipe::MTE2, Pipe::MTE3);
  if (directly_to_ub) core_.order(Pipe::V, Pipe::MTE3);
}

void Courier::fetch(const Canvas& from, const Canvas& to) {
  const machine::Core::ActingFor call(core_, core_.site(), isa::Origin::Matmul);
  const abi::Transfer transfer{"Matmul (copy of C to UB)", to.data, from.data, from.type};
  const int64_t run = bytes_of(from.type, from.stride());
  if (from.stride() == to.stride()) return abi::copy_strided(transfer, from.bytes(), {}, {});
  abi::copy_strided(transfer, run,
                    {static_cast<uint64_t>(from.bytes() / run), run, bytes_of(to.type, to.stride())}, {});
}

void Courier::fetch_now(const Canvas& from, const Canvas& to) {
  core_.order(Pipe::V, Pipe::MTE2);
  fetch(from, to);
  core_.order(Pipe::MTE2, Pipe::V);
}

void Courier::forward(const Canvas& from, const Canvas& to) {
  const machine::Core::ActingFor call(core_, core_.site(), isa::Origin::Matmul);
  const abi::Buffer free = abi::unreserved(Space::UB);
  const abi::Operand ub{free.offset, free.bytes, 0, Space::UB};
  const int64_t run = bytes_of(from.type, from.stride()), runs = from.bytes() / run,
                pitch = round_up(run, kBlockBytes), step = bytes_of(to.type, to.stride());
  const auto at_once = static_cast<int64_t>(free.bytes) / pitch;
  if (at_once == 0)
    core_.unsupported("`GetTensorC` to GM after `Iterate<false>`, when the TPipe has given out all of UB");
  core_.order(Pipe::V, Pipe::MTE2);
  for (int64_t first = 0; first < runs; first += at_once) {
    const auto count = static_cast<uint64_t>(std::min(at_once, runs - first));
    abi::copy_strided({"Matmul (copy of C to UB)", ub, from.data + first * run, from.type}, run,
                      {count, run, pitch}, {});
    core_.order(Pipe::MTE2, Pipe::MTE3);
    if (to.atomic != 0) abi::set_atomic(static_cast<abi::Atomic>(to.atomic), to.type);
    abi::copy_strided({to.writer(), to.data + first * step, ub, to.type}, run, {count, pitch, step}, {});
    if (to.atomic != 0) abi::set_atomic(abi::Atomic::None, DataType::Opaque);
    core_.order(Pipe::MTE3, Pipe::MTE2);
  }
  core_.order(Pipe::MTE3, Pipe::V);
}

}  // namespace jumar::matmul
