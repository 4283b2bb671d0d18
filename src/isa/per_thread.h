// A thread_local that the exit of the process does not destroy. The main thread's thread_local objects go
// before a program's static destructors run, and those may still call the host API and launch kernels.
#pragma once

#include <pthread.h>

#include <cstdlib>

namespace jumar::isa {

// Declare it `static const`. A thread's value is made on first use, and freed when that thread ends.
template <class T>
class PerThread {
 public:
  PerThread() {
    if (pthread_key_create(&key_, [](void* value) { delete static_cast<T*>(value); }) != 0) std::abort();
  }
  PerThread(const PerThread&) = delete;

  T& operator*() const {
    auto* value = static_cast<T*>(pthread_getspecific(key_));
    if (!value) pthread_setspecific(key_, value = new T);
    return *value;
  }
  T* operator->() const { return &**this; }

 private:
  pthread_key_t key_{};
};

}  // namespace jumar::isa
