#include "machine/host/interrupt.h"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "machine/core.h"
#include "machine/launch.h"
#include "machine/pipes/engine.h"
#include "machine/scheduler.h"

namespace jumar::machine {
namespace {

using Time = std::chrono::steady_clock;

// One key press can arrive twice, from the terminal and from a parent that forwards it.
constexpr auto kSamePress = std::chrono::milliseconds(500);

struct sigaction previous_action;
std::atomic<Launch*> current_launch = nullptr;
std::atomic<int> handlers_running = 0;
std::atomic<bool> held_back = false;
std::atomic<Time::time_point> first_pressed;

void on_interrupt(int) {
  ++handlers_running;
  if (!held_back.exchange(true)) {
    first_pressed = Time::now();
    if (Launch* launch = current_launch)
      for (const auto& core : launch->cores()) core->engine().scalar().interrupt();
  } else if (Time::now() - first_pressed.load() > kSamePress) {
    sigaction(SIGINT, &previous_action, nullptr);
    raise(SIGINT);
  }
  --handlers_running;
}

}  // namespace

InterruptHandler::InterruptHandler(Launch& launch) {
  sigaction(SIGINT, nullptr, &previous_action);
  if (previous_action.sa_handler == SIG_IGN) return;
  current_launch = &launch;
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

InterruptHandler::~InterruptHandler() {
  sigaction(SIGINT, &previous_action, nullptr);
  current_launch = nullptr;
  while (handlers_running != 0) std::this_thread::yield();
  if (held_back.exchange(false)) raise(SIGINT);
}

void Scheduler::report_interruption() {
  struct Stop {
    diag::Site site;
    bool waiting;
    std::vector<std::string_view> cores;
  };
  std::vector<Stop> stops;
  size_t finished = 0;
  for (const auto& core : launch_.cores()) {
    const Task& task = tasks_[core->index()];
    const bool waiting = task.state == State::Blocked;
    if (task.state == State::Done || (waiting && task.waiting_for.empty())) {
      ++finished;
      continue;
    }
    auto stop = std::ranges::find_if(
        stops, [&](const Stop& known) { return known.site == task.site && known.waiting == waiting; });
    if (stop == stops.end()) stop = stops.insert(stop, {task.site, waiting});
    stop->cores.push_back(core->name());
  }
  diag::FindingDraft draft =
      launch_.findings().add(FindingKind::Deadlock, Severity::Warning, {"interrupted", stops.at(0).site, {}},
                             std::string(stops[0].cores[0]), "`{}` was interrupted", launch_.spec().name);
  draft->labels.clear();
  for (const auto& [site, waiting, cores] : stops)
    draft->labels.push_back({site,
                             fmt::format("{} {} {}here", fmt::join(cores, ", "),
                                         cores.size() == 1 ? "was" : "were", waiting ? "waiting " : ""),
                             Pipe::S, std::string(cores[0])});
  draft.note(fmt::format("{} of {} cores had finished", finished, tasks_.size()));
}

}  // namespace jumar::machine
