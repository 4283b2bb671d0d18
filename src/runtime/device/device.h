// The devices of this process, and their contexts, streams and events. Use them with the device locked.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "diag/site.h"
#include "machine/launch.h"
#include "runtime/device/agent.h"

namespace jumar::runtime {

struct Actor;
struct Context;
struct Graph;
struct Stream;

// What the API gives out. No value is used twice, so a stale one is always recognised.
using Handle = void*;

struct Device {
  int id = 0;
  uint32_t uses = 0;         // calls of aclrtSetDevice that no reset has undone
  Handle primary = nullptr;  // the default context, while there is one
  std::set<int> peers;       // the devices whose memory it may reach
  std::shared_ptr<machine::ChipRegisters> registers = std::make_shared<machine::ChipRegisters>();
};

// The point that a stream had reached when an event was recorded in it.
struct Mark {
  bool recorded = false, reached = false;
  bool polled = false;  // see aclrtStreamQuery
  Epoch epoch;
  machine::Clock clock;
  std::chrono::steady_clock::time_point time;
  double time_us = 0;  // modelled
  int error = 0;
  std::weak_ptr<Graph> graph;  // if it was recorded in a capture, and so is reached only in replays
};

struct Command {
  const char* title;  // see Actor
  diag::Site site;
  std::function<void(const Actor&, Stream&)> run;
  std::shared_ptr<const Mark> awaited;  // it starts once that is reached
  bool does_work = true;                // false for records and waits, which a failure does not stop
  std::shared_ptr<Mark> recorded;

  uint32_t issued = 0;
  machine::Clock known_to_host, known_to_any_thread;  // when it was issued
};

struct Stream : std::enable_shared_from_this<Stream> {
  Handle handle = nullptr;
  std::shared_ptr<Context> context;
  uint32_t flags = 0;
  Agent agent{Agent::Kind::Stream};
  std::deque<Command> queue;
  bool in_callback = false;
  bool polled = false;                 // since its last command; see aclrtStreamQuery
  int error = 0;                       // of the last command that failed, until a synchronisation takes it
  std::optional<uint64_t> subscriber;  // the thread that runs its callbacks
  std::shared_ptr<Graph> capture;      // which gets its commands for now
  double time_us = 0;                  // the modelled time of its commands, as far as they were timed

  bool is_idle() const { return queue.empty() && !in_callback; }
};

struct Graph {
  Handle handle = nullptr;
  std::vector<std::shared_ptr<Stream>> streams, replaying;
  std::vector<std::shared_ptr<void>> kept;           // memory that its commands use
  std::vector<std::pair<size_t, Command>> commands;  // each with the index of its stream
};

struct Context {
  Device* device = nullptr;
  Handle handle = nullptr, default_stream = nullptr;
  bool stops_on_failure = false;
  int failure = 0;  // which has stopped it for good
};

struct Event {
  enum class Sort : uint8_t { Plain, WithFlag, Extended };  // by the call that created it

  Device* device = nullptr;
  Sort sort = Sort::Plain;
  uint32_t flags = 0;
  std::shared_ptr<Mark> mark = std::make_shared<Mark>();
};

class Devices {
 public:
  static constexpr int kMost = 8;

  // How a handle went, if its user did not destroy it.
  struct Release {
    const char* call;
    diag::Site site;
  };

  static Devices& instance();

  // Null if it is not visible.
  Device* find(int64_t id) { return id >= 0 && id < std::ssize(devices_) ? &devices_[id] : nullptr; }
  size_t count() const { return devices_.size(); }

  Handle new_handle();
  std::shared_ptr<Context> add_context(Device& device);
  Stream& add_stream(const std::shared_ptr<Context>& context);
  // Makes the device's default context if need be, and gives it to the calling thread.
  std::shared_ptr<Context> choose(Device& device);
  // With its streams.
  void remove(const Context& context, const Release& release);

  // The calling thread's, or null.
  std::shared_ptr<Context> current_context() const;
  void make_current(const Context& context);
  std::vector<std::shared_ptr<Stream>> streams_if(const std::function<bool(const Context&)>& wanted) const;

  std::map<Handle, std::shared_ptr<Context>> contexts;
  std::map<Handle, std::shared_ptr<Stream>> streams;
  std::map<Handle, Event> events;
  std::map<Handle, std::shared_ptr<Graph>> graphs;
  std::map<Handle, Release> released;
  // A thread with no context gets this one, and no warning.
  std::optional<int> default_device;
  bool is_scripted = false;  // from Python

 private:
  Devices();

  std::vector<Device> devices_;
  uintptr_t last_handle_ = 0;
};

}  // namespace jumar::runtime
