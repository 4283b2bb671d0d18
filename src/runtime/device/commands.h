// Runs the commands of streams. A command runs when it is issued, unless its stream is waiting. Clocks tell
// whether it could have run in another order, so one run covers every timing. The adversarial schedule holds
// commands back until the host waits for them, and then takes the streams in a random order.
//
// Use these with the device locked.
#pragma once

#include "runtime/device/device.h"
#include "runtime/device/history.h"

namespace jumar::runtime {

void submit(Stream& stream, Command command);
// Whether a command that is submitted now runs before submit() returns.
bool runs_at_once(const Stream& stream);
bool has_queued_commands();

// The next command of the calling thread, for work that is complete when its call returns.
Actor act_on_host(const char* title, diag::Site site);

// Between these calls the thread is the stream's agent, and not its own; see abi::framework.
void begin_work(Stream* stream);
void end_work();
Stream* working_stream();
Agent& acting_agent();

// Makes the command fail that is running on the stream.
void fail_command(Stream& stream, int error);

// The stream's last command has started a callback, which is to call end_callback() on its own thread.
void begin_callback(Stream& stream);
void end_callback(Stream& stream);
// Drops the commands that have not started.
void discard_commands(Stream& stream);

enum class Waited : uint8_t { Done, TimedOut, Stuck };

// Runs commands, or waits for other threads, until the condition holds. That orders nothing by itself. The
// caller must hold the lock only once. A negative time has no limit.
Waited run_until(const std::function<bool()>& holds, int milliseconds = -1);
// Wakes the threads in run_until(), after a change that no command made.
void announce_progress();

// From here on the calling thread knows that these commands are complete.
void learn(const machine::Clock& clock, diag::Site site);

}  // namespace jumar::runtime
