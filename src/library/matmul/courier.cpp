#include "library/matmul/courier.h"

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

}  // namespace jumar::matmul
