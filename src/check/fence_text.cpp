#include "check/fence_text.h"

#include <algorithm>

#include "arch/soc.h"

namespace jumar::check {
namespace {

constexpr int kLastFreeId = 5;  // 6 and 7 are the compiler's

}  // namespace

void FenceWriter::merge(const FenceWriter& other, const machine::BufferTable& buffers) {
  uses_queues_ |= std::ranges::any_of(buffers.all(), &machine::BufferInfo::queue);
  for (size_t event = 0; event < used_ids_.size(); ++event) used_ids_[event] |= other.used_ids_[event];
}

std::vector<std::string> FenceWriter::lines(const arch::Architecture& chip, Pipe from, Pipe to) const {
  if (from == to) return {fmt::format("AscendC::PipeBarrier<PIPE_{}>();", from)};
  const unsigned used = used_ids_[index_of(from) * kPipeCount + index_of(to)];
  // Queues take the low ids, so count down.
  int free_id = kLastFreeId;
  while (free_id >= 0 && (used >> free_id & 1) != 0) --free_id;
  if (!chip.has_event(from, to) || free_id < 0) return {"AscendC::PipeBarrier<PIPE_ALL>();"};
  const std::string event = fmt::format("AscendC::HardEvent::{}_{}", from, to);
  const std::string id = uses_queues_ && used == 0 ? fmt::format("GetTPipePtr()->FetchEventID({})", event)
                                                   : fmt::format("EVENT_ID{}", free_id);
  return {fmt::format("AscendC::SetFlag<{}>({});", event, id),
          fmt::format("AscendC::WaitFlag<{}>({});", event, id)};
}

std::string name_of_fence(const arch::Architecture& chip, Pipe from, Pipe to) {
  if (from == to) return fmt::format("`PipeBarrier<PIPE_{}>`", from);
  return chip.has_event(from, to) ? fmt::format("the flag {}_{}", from, to) : "`PipeBarrier<PIPE_ALL>`";
}

}  // namespace jumar::check
