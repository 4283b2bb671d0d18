// The TPipe's SPM buffer.
#include "api/copy/call.h"
#include "api/core/allocation.h"
#include "isa/copy/copies.h"
#include "jumar/abi/buffers.h"
#include "jumar/abi/copy.h"

namespace jumar::abi {
namespace {

using isa::kBlockBytes;

struct SpillBuffer {
  std::optional<Operand> place;
};

}  // namespace

void open_spill_buffer(const Operand* workspace, int32_t bytes) {
  machine::Core& core = machine::Core::current();
  if (!core.check_range("InitSpmBuffer", "bufferSize", bytes, 0, INT32_MAX)) return;
  Operand place = workspace ? *workspace : Operand{.space = Space::L1};
  if (!workspace) {
    if (!core.has("coupled")) core.not_on_this_chip("an SPM buffer in L1", "pass a workspace in GM");
    place.address = reserve(0, Space::L1, 1, bytes, Placement::OwnPartOfTop);
  }
  place.length = bytes;
  core.block_state<SpillBuffer>().place = place;
}

void spill(const char* api, bool outwards, const Operand& tensor, const Bursts& bursts, int32_t offset) {
  api::UnitCall call(api, CoreKind::Vector);
  if (!call || !call.located("the tensor", tensor.space, {Space::UB})) return;
  machine::Core& core = call.core();
  const std::optional<Operand>& buffer = core.block_state<SpillBuffer>().place;
  if (!buffer) {
    core.error(FindingKind::QueueMisuse, "`{}` is called before `InitSpmBuffer`", api);
    return;
  }
  call.range("blockCount", bursts.count, 1, 4095);
  call.range("blockLen", bursts.length, 1, UINT16_MAX);
  call.range("the offset", offset, 0, INT32_MAX);
  if (!call.sound() || bursts.count == 0 || bursts.length == 0) return;
  const int64_t bytes = bursts.length * kBlockBytes;
  const isa::Loop loop{bursts.count, bytes + bursts.src_gap * kBlockBytes,
                       bytes + bursts.dst_gap * kBlockBytes};
  const int64_t end = offset + (loop.count - 1) * (outwards ? loop.dst_step : loop.src_step) + bytes;
  if (end > static_cast<int64_t>(buffer->length))
    core.error(FindingKind::OutOfBounds, "`{}` reaches byte {} of an SPM buffer of {}", api, end,
               buffer->length);
  const isa::Place parked = core.resolve({.address = buffer->address + offset, .space = buffer->space}),
                   local = core.resolve(tensor);
  const Pipe inwards = buffer->space == Space::GM ? Pipe::MTE2 : Pipe::MTE1;
  const isa::Endpoints ends =
      outwards ? isa::Endpoints{api, Pipe::MTE3, parked, local} : isa::Endpoints{api, inwards, local, parked};
  api::library_barrier(core);
  core.issue(isa::BurstCopy(ends, {bytes, {loop}}));
  api::library_barrier(core);
}

}  // namespace jumar::abi
