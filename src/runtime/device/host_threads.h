// What each host thread knows to be complete on the devices.
//
// Host code has no hooks, so Jumar takes the place of a few calls of the C library. A new thread knows what
// its parent knew, and a join passes a thread's knowledge back. A thread that uses a lock passes what it
// knows to all the others, which is more than a lock does but never too little. Where those calls are not
// Jumar's, as in Python, or where OpenMP orders threads without them, all threads are one agent.
#pragma once

#include "runtime/device/agent.h"

namespace jumar::runtime {

// Locks the devices, and marks the locks and threads of this scope as Jumar's own.
class DeviceLock {
 public:
  DeviceLock();
  ~DeviceLock();
  DeviceLock(const DeviceLock&) = delete;
  DeviceLock& operator=(const DeviceLock&) = delete;

  static bool is_held();  // by the calling thread
};

// The rest need the lock.

Agent& this_host_thread();

// Whether another thread could still issue work that this one's past is not ordered before.
bool has_other_host_threads();
bool is_known_to_every_host_thread(const Epoch& epoch);
// Threads that order each other by atomics may have passed any of this on.
machine::Clock known_to_any_host_thread();

}  // namespace jumar::runtime
