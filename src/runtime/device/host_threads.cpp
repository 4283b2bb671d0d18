#include "runtime/device/host_threads.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <list>
#include <map>
#include <utility>

#include "jumar/abi/types.h"
#include "machine/memory/global_memory.h"

namespace jumar::runtime {
namespace {

using machine::Clock;

struct HostThread {
  Agent agent{Agent::Kind::HostThread};
  std::atomic<bool> used_lock = false;  // since its knowledge was last passed on
};

// Never destroyed: threads and the destructors of globals may outlive it.
struct Threads {
  std::list<HostThread> live;
  std::map<pthread_t, Clock> ended;  // until they are joined
  Clock passed_on{Agent(Agent::Kind::HostThread).clock};
  Clock known_to_ended = passed_on;
};

Threads& threads() {
  static auto& all = *new Threads;
  return all;
}

// A thread that has started and has not yet used a device.
struct Newcomer {
  void* (*run)(void*);
  void* argument;
  Clock inherited;
  bool is_new = true;
};

std::atomic<unsigned> newcomers = 0;
constinit thread_local Newcomer* newcomer = nullptr;
constinit thread_local HostThread* current = nullptr;
constinit thread_local unsigned lock_depth = 0;

template <class Function>
Function* original(const char* name) {
  // There is no next one if the program links the C library before Jumar's.
  void* const next = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<Function*>(next ? next : dlsym(RTLD_DEFAULT, name));
}

bool sees_threads() {
#if defined(JUMAR_TSAN)
  return false;
#else
  static const bool sees = dlsym(RTLD_DEFAULT, "pthread_join") == reinterpret_cast<void*>(&pthread_join) &&
                           dlsym(RTLD_DEFAULT, "omp_get_max_threads") == nullptr;
  return sees;
#endif
}

void pass_on_knowledge() {
  for (HostThread& thread : threads().live)
    if (thread.used_lock.exchange(false)) threads().passed_on.merge(thread.agent.clock);
}

void end_thread(void*) {
  const DeviceLock lock;
  pass_on_knowledge();
  threads().known_to_ended.merge(current->agent.clock);
  threads().ended[pthread_self()] = current->agent.clock;
  threads().live.remove_if([](const HostThread& thread) { return &thread == current; });
  current = nullptr;
}

HostThread& this_thread() {
  std::list<HostThread>& live = threads().live;
  if (current) return *current;
  if (!sees_threads()) return *(current = live.empty() ? &live.emplace_back() : &live.front());
  // A key's destructor runs after those of the program's thread-local objects, which may call the API.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, end_thread);
    return made;
  }();
  current = &live.emplace_back();
  pthread_setspecific(key, current);
  if (newcomer && std::exchange(newcomer->is_new, false)) {
    current->agent.clock.merge(newcomer->inherited);
    --newcomers;
  }
  return *current;
}

[[maybe_unused]] void* start_thread(void* start) {
  const auto leave = [](Newcomer* thread) {
    newcomers -= thread->is_new;
    newcomer = nullptr;
    delete thread;
  };
  const std::unique_ptr<Newcomer, decltype(leave)> owned(newcomer = static_cast<Newcomer*>(start), leave);
  return owned->run(owned->argument);
}

[[maybe_unused]] void note_lock() {
  if (current && lock_depth == 0) current->used_lock.store(true, std::memory_order_relaxed);
}

}  // namespace

DeviceLock::DeviceLock() {
  ++lock_depth;
  machine::GlobalMemory::instance().device_lock().lock();
}

DeviceLock::~DeviceLock() {
  machine::GlobalMemory::instance().device_lock().unlock();
  --lock_depth;
}

bool DeviceLock::is_held() { return lock_depth != 0; }

Agent& this_host_thread() {
  Agent& agent = this_thread().agent;
  pass_on_knowledge();
  agent.clock.merge(threads().passed_on);
  return agent;
}

bool has_other_host_threads() {
  this_thread();
  return threads().live.size() > 1 || newcomers != 0;
}

bool is_known_to_every_host_thread(const Epoch& epoch) {
  return newcomers == 0 && std::ranges::all_of(threads().live, [&](const HostThread& thread) {
           return epoch.is_known_to(thread.agent.clock);
         });
}

Clock known_to_any_host_thread() {
  Clock known = threads().known_to_ended;
  for (const HostThread& thread : threads().live) known.merge(thread.agent.clock);
  return known;
}

}  // namespace jumar::runtime

// TSan has its own.
#if !defined(JUMAR_TSAN)
using namespace jumar::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" JUMAR_ENTRY int pthread_create(pthread_t* id, const pthread_attr_t* attributes,
                                          void* (*run)(void*), void* argument) noexcept {
  static auto* const create = original<decltype(pthread_create)>("pthread_create");
  if (lock_depth != 0 || !sees_threads()) return create(id, attributes, run, argument);
  const DeviceLock lock;
  auto start = std::make_unique<Newcomer>(Newcomer{run, argument, this_host_thread().clock});
  ++newcomers;
  const int failure = create(id, attributes, start_thread, start.get());
  newcomers -= failure != 0;
  if (failure == 0) std::ignore = start.release();
  return failure;
}

extern "C" JUMAR_ENTRY int pthread_join(pthread_t id, void** result) {
  static auto* const join = original<decltype(pthread_join)>("pthread_join");
  const int failure = join(id, result);
  if (failure != 0 || lock_depth != 0 || !sees_threads()) return failure;
  const DeviceLock lock;
  if (const auto ended = threads().ended.extract(id)) this_host_thread().clock.merge(ended.mapped());
  return 0;
}

extern "C" JUMAR_ENTRY int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  static auto* const unlock = original<decltype(pthread_mutex_unlock)>("pthread_mutex_unlock");
  note_lock();
  return unlock(mutex);
}

// A promise is kept through this.
extern "C" JUMAR_ENTRY int pthread_once(pthread_once_t* control, void (*run)()) {
  static auto* const once = original<decltype(pthread_once)>("pthread_once");
  note_lock();
  return once(control, run);
}

extern "C" JUMAR_ENTRY int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  static auto* const wait = original<decltype(pthread_barrier_wait)>("pthread_barrier_wait");
  note_lock();
  return wait(barrier);
}

extern "C" JUMAR_ENTRY int sem_post(sem_t* semaphore) noexcept {
  static auto* const post = original<decltype(sem_post)>("sem_post");
  note_lock();
  return post(semaphore);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif
