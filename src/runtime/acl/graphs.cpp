// Capture and replay. A stream that captures keeps its commands in a graph, and runs none of them. Another
// stream joins in when it waits for one of the graph's events. A replay gives each of those a stream again,
// so their races are found as any others are.
#include "runtime/acl/host_call.h"
#include "runtime/device/commands.h"

namespace jumar::runtime {
namespace {

std::shared_ptr<Graph> find_graph(HostCall& call, aclmdlRI handle) {
  const auto& graphs = Devices::instance().graphs;
  if (const auto found = graphs.find(handle); found != graphs.end()) return found->second;
  call.error(FindingKind::BadParameter, "was given a graph that was never captured, or has been destroyed");
  return nullptr;
}

// Whether the first stream has waited for the last command of every other.
bool is_joined(const Graph& graph) {
  std::vector<machine::Clock> clocks;
  for (uint32_t lane = 0; lane < graph.streams.size(); ++lane) clocks.emplace_back(lane);
  std::map<const Mark*, machine::Clock> marks;
  uint32_t sequence = 0;
  for (const auto& [lane, command] : graph.commands) {
    if (command.awaited) clocks[lane].merge(marks.at(command.awaited.get()));
    if (command.does_work) clocks[lane].advance(Pipe::S, ++sequence);
    if (command.recorded) marks[command.recorded.get()] = clocks[lane];
  }
  for (uint32_t lane = 0; lane < clocks.size(); ++lane)
    if (!Epoch{lane, clocks[lane].own(Pipe::S)}.is_known_to(clocks[0])) return false;
  return true;
}

void replay(Graph& graph, Stream& stream) {
  if (graph.replaying.empty())
    for (size_t lane = 0; lane < graph.streams.size(); ++lane)
      graph.replaying.push_back(std::make_shared<Stream>());
  std::map<const Mark*, std::shared_ptr<Mark>> marks;
  for (auto [lane, command] : graph.commands) {
    if (command.awaited) command.awaited = marks.at(command.awaited.get());
    if (const Mark* captured = command.recorded.get())
      command.recorded = marks[captured] = std::make_shared<Mark>();
    graph.replaying[lane]->context = stream.context;
    submit(lane == 0 ? stream : *graph.replaying[lane], std::move(command));
  }
}

}  // namespace
}  // namespace jumar::runtime

using namespace jumar::runtime;
using jumar::FindingKind;

aclError aclmdlRICaptureBegin(aclrtStream handle, aclmdlRICaptureMode) {
  HostCall call(__func__);
  Stream* const stream = call.stream_for_work(handle);
  if (!stream || !call.require_no_capture(*stream)) return call.status();
  if (stream->handle == stream->context->default_stream) {
    call.error(FindingKind::BadParameter, "cannot capture a default stream");
    return call.set_status(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT);
  }
  const auto graph = std::make_shared<Graph>(Graph{Devices::instance().new_handle()});
  graph->streams.push_back(stream->shared_from_this());
  stream->capture = Devices::instance().graphs[graph->handle] = graph;
  return call.status();
}

aclError aclmdlRICaptureGetInfo(aclrtStream handle, aclmdlRICaptureStatus* status, aclmdlRI* graph) {
  HostCall call(__func__);
  const Stream* stream = call.stream(handle);
  if (!stream) return call.status();
  if (graph && stream->capture) *graph = stream->capture->handle;
  if (status)
    *status = stream->capture ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
  return call.status();
}

aclError aclmdlRICaptureEnd(aclrtStream handle, aclmdlRI* result) {
  HostCall call(__func__);
  const Stream* stream = call.stream(handle);
  if (!stream) return call.status();
  const std::shared_ptr<Graph> graph = stream->capture;
  if (!graph || graph->streams[0].get() != stream) {
    call.error(FindingKind::BadParameter, "was given a stream on which no capture has begun");
    return call.set_status(ACL_ERROR_RT_STREAM_NOT_CAPTURED);
  }
  for (const auto& member : graph->streams) member->capture = nullptr;
  if (is_joined(*graph)) return call.answer(result, graph->handle);
  call.error(FindingKind::BadParameter,
             "ends a capture before its stream has waited for another that joined it")
      .fix("record an event at the end of the other stream, and wait for it on this one");
  return call.set_status(ACL_ERROR_RT_STREAM_UNJOINED);
}

aclError aclmdlRIExecuteAsync(aclmdlRI graph_handle, aclrtStream handle) {
  HostCall call(__func__);
  Stream* const stream = call.stream_for_work(handle);
  const std::shared_ptr<Graph> graph = find_graph(call, graph_handle);
  if (stream && graph && call.require_no_capture(*stream) &&
      call.require_no_capture(*graph->streams[0], graph.get()))
    replay(*graph, *stream);
  return call.status();
}

aclError aclmdlRIDestroy(aclmdlRI handle) {
  // It goes after the lock does, since a framework's commands may need other locks to end.
  std::shared_ptr<Graph> graph;
  HostCall call(__func__);
  graph = find_graph(call, handle);
  if (!graph || !call.require_no_capture(*graph->streams[0], graph.get())) return call.status();
  run_until([] { return !has_queued_commands(); }, 0);
  Devices::instance().graphs.erase(handle);
  return call.status();
}
