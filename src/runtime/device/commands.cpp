#include "runtime/device/commands.h"

#include <unistd.h>

#include <condition_variable>
#include <filesystem>
#include <random>

#include "machine/memory/global_memory.h"
#include "runtime/device/host_threads.h"
#include "runtime/device/pinned_memory.h"
#include "runtime/session.h"

namespace jumar::runtime {
namespace {

using Time = std::chrono::steady_clock;

// The adversary holds back no more of one stream, so that memory stays bounded.
constexpr size_t kMostHeldBack = 1024;
// How long another host thread may take to record an event or to take a callback.
constexpr std::chrono::seconds kPatience(20);

struct Queues {
  std::vector<std::shared_ptr<Stream>> waiting;  // the streams that have commands
  uint32_t issued = 0;
  bool running = false;    // a command
  unsigned callbacks = 0;  // that threads of Jumar's are running
  std::mt19937_64 random{Session::instance().options().seed};
  std::condition_variable_any progress;
  pid_t owner = getpid();
};

constinit thread_local Stream* working = nullptr;
constinit thread_local unsigned work_depth = 0;

void finish_at_exit();

// Never destroyed: the destructors of a user's globals may call the API.
Queues& queues() {
  static auto& all = *new Queues;
  // After the session's handler, so that it runs before the report is written.
  [[maybe_unused]] static const int registered = std::atexit(finish_at_exit);
  return all;
}

bool is_adversarial() { return Session::instance().options().adversarial; }

bool can_start(const Stream& stream) {
  if (stream.queue.empty() || stream.in_callback) return false;
  const auto& awaited = stream.queue.front().awaited;
  return !awaited || awaited->reached;
}

void run_next(const std::shared_ptr<Stream>& stream) {
  const Command command = std::move(stream->queue.front());
  stream->queue.pop_front();
  machine::Clock& clock = stream->agent.clock;
  clock.merge(command.known_to_host);
  if (command.awaited) {
    clock.merge(command.awaited->clock);
    stream->time_us = std::max(stream->time_us, command.awaited->time_us);
  }
  const Actor actor{command.title,        command.site, command.issued,
                    stream->agent.step(), clock,        command.known_to_any_thread};
  const bool skipped = command.does_work && stream->context->failure != 0;
  queues().running = true;
  if (command.run && !skipped) command.run(actor, *stream);
  queues().running = false;
  if (Mark* mark = command.recorded.get())
    *mark = {true, true, mark->polled, actor.epoch, clock, Time::now(), stream->time_us, stream->error};
  if (stream->queue.empty()) std::erase(queues().waiting, stream);
  announce_progress();
}

// Returns false if nothing can run.
bool run_one() {
  if (queues().running) return false;
  std::vector<std::shared_ptr<Stream>> ready;
  for (const auto& stream : queues().waiting)
    if (can_start(*stream)) ready.push_back(stream);
  if (ready.empty()) return false;
  const auto issue_of = [](const auto& stream) { return stream->queue.front().issued; };
  run_next(is_adversarial() ? ready[queues().random() % ready.size()]
                            : *std::ranges::min_element(ready, {}, issue_of));
  return true;
}

void run_what_is_due() {
  while (!is_adversarial() && run_one()) {
  }
}

void finish_at_exit() {
  std::recursive_mutex& mutex = machine::GlobalMemory::instance().device_lock();
  const std::unique_lock free_to_take(mutex, std::try_to_lock);
  if (!free_to_take || queues().owner != getpid()) return;
  const DeviceLock lock;
  while (run_one()) {
  }
  PinnedMemory::instance().end_all_watches();
}

bool is_only_thread() {
  std::error_code ignored;
  return std::distance(std::filesystem::directory_iterator("/proc/self/task", ignored), {}) == 1;
}

}  // namespace

bool runs_at_once(const Stream& stream) { return stream.is_idle() && !stream.capture && !is_adversarial(); }

bool has_queued_commands() { return !queues().waiting.empty(); }

void submit(Stream& stream, Command command) {
  if (Graph* graph = stream.capture.get()) {
    if (command.recorded) command.recorded->graph = stream.capture;
    const size_t index =
        std::ranges::find(graph->streams, stream.shared_from_this()) - graph->streams.begin();
    return graph->commands.emplace_back(index, std::move(command)), void();
  }
  command.issued = ++queues().issued;
  command.known_to_host = acting_agent().clock;
  command.known_to_any_thread = known_to_any_host_thread();
  const std::shared_ptr<Stream> kept = stream.shared_from_this();
  if (stream.queue.empty()) queues().waiting.push_back(kept);
  stream.queue.push_back(std::move(command));
  stream.polled = false;
  run_what_is_due();
  while (stream.queue.size() > kMostHeldBack && run_one()) {
  }
}

Actor act_on_host(const char* title, diag::Site site) {
  Agent& thread = acting_agent();
  return {title, site, ++queues().issued, thread.step(), thread.clock, known_to_any_host_thread()};
}

void begin_work(Stream* stream) {
  if (work_depth++ != 0 || !stream) return;
  // A command that is being replayed has its order from when it was issued.
  if (!stream->capture && !queues().running) stream->agent.clock.merge(this_host_thread().clock);
  working = stream;
}

void end_work() {
  if (--work_depth == 0) working = nullptr;
}

Stream* working_stream() { return working; }

Agent& acting_agent() { return working ? working->agent : this_host_thread(); }

void fail_command(Stream& stream, int error) {
  stream.error = error;
  if (stream.context->stops_on_failure) stream.context->failure = error;
}

void begin_callback(Stream& stream) {
  stream.in_callback = true;
  queues().callbacks += !stream.subscriber;
}

void end_callback(Stream& stream) {
  stream.in_callback = false;
  queues().callbacks -= !stream.subscriber;
  stream.agent.clock.merge(this_host_thread().clock);
  run_what_is_due();
  announce_progress();
}

void discard_commands(Stream& stream) {
  stream.queue.clear();
  std::erase(queues().waiting, stream.shared_from_this());
}

Waited run_until(const std::function<bool()>& holds, int milliseconds) {
  const Time::time_point deadline =
      milliseconds < 0 ? Time::time_point::max() : Time::now() + std::chrono::milliseconds(milliseconds);
  while (!holds()) {
    if (run_one()) continue;
    const bool in_callback = queues().callbacks != 0;
    if (!in_callback && milliseconds < 0 && is_only_thread()) return Waited::Stuck;
    const Time::time_point limit = std::min(deadline, Time::now() + kPatience);
    const bool woken = queues().progress.wait_until(machine::GlobalMemory::instance().device_lock(), limit) ==
                       std::cv_status::no_timeout;
    if (woken || holds()) continue;
    if (limit == deadline) return Waited::TimedOut;
    if (!in_callback && milliseconds < 0) return Waited::Stuck;
  }
  return Waited::Done;
}

void announce_progress() { queues().progress.notify_all(); }

void learn(const machine::Clock& clock, diag::Site site) {
  acting_agent().clock.merge(clock);
  if (!working) PinnedMemory::instance().end_watches_known_to(clock, site);
}

}  // namespace jumar::runtime
